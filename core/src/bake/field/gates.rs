//! Reads a span's gates, wherever each is stored.

use crate::{
    bake::raster::{OpenSpan, SpanGates},
    tile::Side,
};

/// Reads the gates of a tile's spans.
#[derive(Clone, Copy)]
pub(crate) struct Gates<'a> {
    pub(crate) spans: &'a [OpenSpan],
    pub(crate) gates: &'a [SpanGates],
    /// The length of a cell's side, in the units of insets.
    pub(crate) side_length: i32,
}

impl Gates<'_> {
    /// The insets from the start and from the end of a span's side, unless the side has no
    /// connection or is shut.
    #[inline(always)]
    pub(crate) fn insets(&self, index: usize, side: Side) -> Option<[i32; 2]> {
        let neighbor = self.spans[index].neighbor(index, side)?;
        let owner = if matches!(side, Side::West | Side::South) { index } else { neighbor };
        let [lower, upper] = self.gates[owner].insets(side as usize % 2);
        // Contours stay a unit away from a cell's corners, and a gate must outlast that.
        let is_open = lower.max(1) + upper.max(1) < self.side_length;
        let runs_upwards = matches!(side, Side::West | Side::North);
        is_open.then_some(if runs_upwards { [lower, upper] } else { [upper, lower] })
    }

    /// [`Self::insets`] for each [`Side`].
    #[inline(always)]
    pub(crate) fn all_insets(&self, index: usize) -> [Option<[i32; 2]>; 4] {
        [
            self.insets(index, Side::West),
            self.insets(index, Side::North),
            self.insets(index, Side::East),
            self.insets(index, Side::South),
        ]
    }

    /// The point that is `along` a side from its start, in the units of insets from the cell's
    /// south-west corner.
    #[inline(always)]
    pub(crate) fn point(&self, side: Side, along: i32) -> [i32; 2] {
        let [x, z] = side.start();
        let [step_x, step_z] = side.turned(1).step();
        [x * self.side_length + step_x * along, z * self.side_length + step_z * along]
    }
}
