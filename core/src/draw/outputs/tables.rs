//! The layout of the storage of a set of outputs.

use super::output::OutputRecord;
use crate::{
    error::Buffer,
    memory::{Extent, HashIndex, Heap, Layout, Pool},
};

/// An output's slot indexes both its record and its block of geometry.
#[derive(Clone, Copy, Debug)]
pub(super) struct OutputTables {
    pub(super) records: Pool<OutputRecord>,
    pub(super) by_key: HashIndex,
    /// The occupied slots, in scene order.
    pub(super) order: Extent<u32>,
    /// The slots whose outputs the last update removed.
    pub(super) removed: Extent<u32>,
    pub(super) geometry: Heap,
}

impl OutputTables {
    pub(super) const fn new(layout: &mut Layout, slots: usize) -> Self {
        Self {
            records: Pool::new(Buffer::Outputs, layout, slots),
            by_key: HashIndex::new(layout, slots),
            order: layout.take(slots),
            removed: layout.take(slots),
            geometry: Heap::new(Buffer::OutputGeometry, layout, slots),
        }
    }
}
