//! What the parts of the `Erode` stage work on.

use super::wall::Wall;
use crate::{
    bake::{
        field::probes::ProbeTable,
        raster::{CompactHeightfield, SpanGates},
    },
    memory::Extent,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Erosion {
    pub(super) field: CompactHeightfield,
    /// The gates of the rows that can be stamped, which start at the span `first_gated`.
    pub(super) gates: Extent<SpanGates>,
    pub(super) first_gated: usize,
    /// The current share of the walls.
    pub(super) walls: ProbeTable<Wall>,
}
