//! Reads a span's gates, wherever each is stored.

use crate::{
    bake::raster::{GateGroup, SpanGates, SpanGraph},
    tile::Side,
};

/// Finds the gates that a span owns.
pub(crate) trait GateLookup: Copy {
    fn of(self, span: usize) -> SpanGates;
}

/// The gates of a run of spans, from `first` on. All others are wide open.
#[derive(Clone, Copy)]
pub(super) struct GateRun<'a> {
    pub(super) first: usize,
    pub(super) gates: &'a [SpanGates],
}

impl GateLookup for GateRun<'_> {
    #[inline(always)]
    fn of(self, span: usize) -> SpanGates {
        self.gates.get(span.wrapping_sub(self.first)).copied().unwrap_or(SpanGates::WIDE_OPEN)
    }
}

/// A field's `PackedGates`, borrowed from the scratch.
#[derive(Clone, Copy)]
pub(crate) struct PackedGateReader<'a> {
    pub(crate) groups: &'a [GateGroup],
    pub(crate) gates: &'a [SpanGates],
}

impl GateLookup for PackedGateReader<'_> {
    #[inline(always)]
    fn of(self, span: usize) -> SpanGates {
        let GateGroup { first, members } = self.groups[span / GateGroup::SPANS];
        // The span's own bit goes to the top, with those before it below.
        let up_to_span = members << (GateGroup::SPANS - 1 - span % GateGroup::SPANS);
        if up_to_span.cast_signed() >= 0 {
            return SpanGates::WIDE_OPEN;
        }
        self.gates[(first + up_to_span.count_ones() - 1) as usize]
    }
}

/// Reads the gates of a tile's spans.
#[derive(Clone, Copy)]
pub(crate) struct Gates<'a, L> {
    pub(crate) graph: SpanGraph<'a>,
    pub(crate) lookup: L,
    /// The length of a cell's side, in the units of insets.
    pub(crate) side_length: i32,
}

impl<L: GateLookup> Gates<'_, L> {
    /// The insets from the start and from the end of a span's side, unless the side has no
    /// connection or is shut.
    #[inline(always)]
    pub(crate) fn insets(&self, index: usize, side: Side) -> Option<[i32; 2]> {
        self.insets_between([index, self.graph.neighbor(index, side)?], side)
    }

    /// As [`Self::insets`], for a span and its neighbour on that side.
    #[inline(always)]
    pub(crate) fn insets_between(
        &self,
        [index, neighbor]: [usize; 2],
        side: Side,
    ) -> Option<[i32; 2]> {
        let owner = if matches!(side, Side::West | Side::South) { index } else { neighbor };
        let [lower, upper] = self.lookup.of(owner).insets(side as usize % 2);
        let [lower, upper] = [i32::from(lower), i32::from(upper)];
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
