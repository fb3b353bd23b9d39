//! An open span: the space above a walkable floor.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::height_scale::HeightScale;
use crate::tile::Side;

/// An open span as the filters leave it. The `Link` stage turns it into an [`OpenSpan`] in place.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FilteredSpan {
    /// These are the heights of solid spans. With nothing above, the ceiling is `i16::MAX`.
    pub(crate) floor: i16,
    pub(crate) ceiling: i16,
    pub(crate) area: u8,
    pub(crate) footing: Footing,
}

/// Like Recast's `rcCompactSpan`.
///
/// A neighbour connection is the offset to the neighbour among all the tile's spans. A missing
/// neighbour has offset zero, so it reads as the span itself. Most stages therefore run over one
/// flat array, with no coordinates and few branches.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OpenSpan {
    /// The floor's height, and the flag [`OpenSpan::STACKED`].
    packed_floor: u16,
    /// The offset to the west in the low four bits, and to the east in the rest.
    sideways: u8,
    south: u8,
    north: u8,
    /// The [`Footing`] until erosion ends. Then it is the distance to the nearest edge, in half
    /// cells, and once regions are built its low bits are the [`OpenSpan::TRACED`] flags.
    pub(crate) state: u8,
}

impl OpenSpan {
    /// Set in `packed_floor` if the span before is in the same column.
    const STACKED: u16 = 0x8000;
    /// For each [`Side`], the flag that is set in `state` once that side is part of a contour.
    /// Contours start only on west and south sides, so the others need no flag.
    pub(crate) const TRACED: [u8; 4] = [1, 0, 0, 2];

    #[inline(always)]
    pub(crate) fn new(floor: u16, footing: Footing) -> Self {
        debug_assert!(floor < Self::STACKED, "a floor is above the tile's height limit");
        Self { packed_floor: floor, state: footing.0, ..Self::zeroed() }
    }

    #[inline(always)]
    pub(crate) fn floor(&self) -> u16 {
        self.packed_floor & !Self::STACKED
    }

    /// Whether the span before is in the same column.
    #[inline(always)]
    pub(crate) fn is_stacked(&self) -> bool {
        self.packed_floor & Self::STACKED != 0
    }

    #[inline(always)]
    pub(crate) fn set_stacked(&mut self) {
        self.packed_floor |= Self::STACKED;
    }

    /// Valid until distances are measured, unless the span is removed.
    #[inline(always)]
    pub(crate) fn footing(&self) -> Footing {
        Footing(self.state)
    }

    /// The height of the walkable ground, which a step from this span starts at. It is below the
    /// floor if that is the top of a kerb's edge or of a steep bank.
    #[inline]
    pub(crate) fn ground(&self, scale: &HeightScale) -> i32 {
        i32::from(self.floor()) - self.footing().depth(scale)
    }

    /// Valid until distances are measured.
    #[inline(always)]
    pub(crate) fn is_removed(&self) -> bool {
        self.footing().slope() == Footing::REMOVED
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, cause: Removal) {
        self.state = cause.state();
    }

    pub(crate) fn was_removed_as(&self, cause: Removal) -> bool {
        self.state == cause.state()
    }

    /// The longest offset that a span can hold on a side.
    #[inline(always)]
    pub(crate) const fn max_offset(side: Side) -> usize {
        if matches!(side, Side::West | Side::East) { 0xf } else { 0xff }
    }

    /// The offset on a side. In a tile with `FarOffsets`, it says only whether there is one.
    #[inline(always)]
    pub(super) fn offset(&self, side: Side) -> usize {
        usize::from(match side {
            Side::West => self.sideways & 0xf,
            Side::North => self.north,
            Side::East => self.sideways >> 4,
            Side::South => self.south,
        })
    }

    #[inline(always)]
    pub(super) fn set_offset(&mut self, side: Side, offset: usize) {
        debug_assert!(offset <= Self::max_offset(side));
        match side {
            Side::West => self.sideways = self.sideways & 0xf0 | offset as u8,
            Side::North => self.north = offset as u8,
            Side::East => self.sideways = self.sideways & 0xf | (offset as u8) << 4,
            Side::South => self.south = offset as u8,
        }
    }

    #[inline(always)]
    pub(crate) fn is_connected(&self, side: Side) -> bool {
        self.offset(side) != 0
    }

    /// A bit for each [`Side`] that has no connection.
    #[inline(always)]
    pub(crate) fn missing_sides(&self) -> u32 {
        let bit = |side: Side| u32::from(!self.is_connected(side)) << side as u32;
        bit(Side::West) | bit(Side::North) | bit(Side::East) | bit(Side::South)
    }

    #[inline(always)]
    pub(crate) fn is_enclosed(&self) -> bool {
        // Taking one from each offset turns on its top bit only if one of them was zero.
        let offsets = u32::from_le_bytes([self.sideways, self.south, self.north, self.state]);
        offsets.wrapping_sub(0x01_01_11) & !offsets & 0x80_80_88 == 0
    }
}

/// The indices of the spans in the same column as the span at `index`.
#[inline(always)]
pub(crate) fn column_containing(spans: &[OpenSpan], index: usize) -> Range<usize> {
    let is_stacked = |index: usize| spans.get(index).is_some_and(OpenSpan::is_stacked);
    let mut column = index..index + 1;
    while is_stacked(column.start) {
        column.start -= 1;
    }
    while is_stacked(column.end) {
        column.end += 1;
    }
    column
}

/// The ground under an open span: its slope code in the low three bits, and in the rest its depth
/// below the span's floor, in 31sts of the agent's climb. Zero is plain, flat ground.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Footing(u8);

impl Footing {
    const DEPTH_STEPS: i32 = 31;
    /// A slope code that no ground has. The rest of the byte is then a [`Removal`].
    const REMOVED: u8 = 7;

    #[inline(always)]
    pub(super) fn new(depth: i32, slope: u8, scale: &HeightScale) -> Self {
        // One unit is only rounding.
        if depth <= 1 {
            return Self(slope);
        }
        let climb = scale.climb.max(depth);
        Self((((depth * Self::DEPTH_STEPS + climb - 1) / climb) as u8) << 3 | slope)
    }

    #[inline(always)]
    pub(crate) fn slope(self) -> u8 {
        self.0 & 7
    }

    /// Whether the ground is the span's floor.
    #[inline(always)]
    pub(crate) fn is_on_top(self) -> bool {
        self.0 >> 3 == 0
    }

    pub(crate) fn is_deeper_than(self, other: Self) -> bool {
        self.0 >> 3 > other.0 >> 3
    }

    #[inline(always)]
    fn depth(self, scale: &HeightScale) -> i32 {
        i32::from(self.0 >> 3) * scale.climb / Self::DEPTH_STEPS
    }
}

/// Why an open span was removed. Each is described at the `DropReason` of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Removal {
    Ledge,
    Lintel,
    Blocked,
    Eroded,
}

impl Removal {
    #[inline(always)]
    fn state(self) -> u8 {
        (self as u8) << 3 | Footing::REMOVED
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_is_enclosed_just_when_no_offset_is_zero() {
        let offsets = [[0, 1, 7, 8, 15], [0, 1, 127, 128, 255]];
        for choice in 0..5_usize.pow(4) {
            let mut span = OpenSpan::new(9, Footing(choice as u8));
            let chosen = Side::ALL.map(|side| {
                let offset = offsets[side as usize % 2][choice / 5_usize.pow(side as u32) % 5];
                span.set_offset(side, offset);
                offset
            });
            assert_eq!(Side::ALL.map(|side| span.offset(side)), chosen);
            assert_eq!(span.is_enclosed(), !chosen.contains(&0), "{chosen:?}");
        }
    }
}
