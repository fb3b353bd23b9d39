//! Names for polygons and off-mesh links: a [`PolygonIndex`] within one query, and a
//! [`PolygonRef`], which adds a generation, between queries.

use bytemuck::{Pod, Zeroable};

use crate::{error::Limit, memory::NONE};

/// A polygon, as its tile's slot (the high bits) and its index in that tile (the low 15). Values
/// past the last tile slot name an off-mesh link and the end from which it is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct PolygonIndex(pub(crate) u32);

const FIRST_LINK: u32 = (Limit::NavMeshTiles.maximum() as u32) << 15;

const _: () = assert!(2 * Limit::NavMeshLinks.maximum() < (NONE - FIRST_LINK) as usize);

impl PolygonIndex {
    pub(crate) const NONE: Self = Self(NONE);

    #[inline]
    pub(crate) fn new(slot: u32, in_tile: u16) -> Self {
        debug_assert!(slot < FIRST_LINK >> 15, "a tile's slot is below the links' range");
        Self(slot << 15 | u32::from(in_tile))
    }

    /// The link in `slot`, as taken from `end`: 0 for the link's start, 1 for its end.
    pub(super) fn of_link(slot: u32, end: usize) -> Self {
        debug_assert!(end < 2 && (slot as usize) < Limit::NavMeshLinks.maximum());
        Self(FIRST_LINK + 2 * slot + end as u32)
    }

    #[inline]
    pub(crate) fn slot(self) -> u32 {
        self.0 >> 15
    }

    #[inline]
    pub(crate) fn in_tile(self) -> usize {
        self.0 as usize & 0x7fff
    }

    /// The same link, as taken from its other end.
    pub(crate) fn reversed(self) -> Self {
        debug_assert!(self.is_link());
        Self(self.0 ^ 1)
    }

    #[inline]
    pub(crate) fn is_link(self) -> bool {
        self.0 >= FIRST_LINK
    }

    /// The link's slot and the end from which it is taken, unless this is a polygon.
    #[inline]
    pub(super) fn link(self) -> Option<(u32, usize)> {
        self.0.checked_sub(FIRST_LINK).map(|number| (number / 2, number as usize % 2))
    }
}

/// Names a polygon in a [`NavMesh`](crate::NavMesh), or an off-mesh link that a route takes. The
/// reference is refused as stale once its tile or link is removed or replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct PolygonRef {
    pub(crate) index: PolygonIndex,
    pub(super) generation: u32,
}

impl PolygonRef {
    /// A reference that is always refused, to fill buffers with.
    pub const NONE: Self = Self { index: PolygonIndex(0), generation: 0 };

    /// Whether the reference names an off-mesh link.
    pub fn is_link(self) -> bool {
        self.index.is_link()
    }

    /// The reference as a number, to store in a table or pass through a script.
    pub const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.index.0 as u64
    }

    /// The reference that [`Self::to_bits`] gave `bits` for.
    pub const fn from_bits(bits: u64) -> Self {
        Self { index: PolygonIndex(bits as u32), generation: (bits >> 32) as u32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAST_TILE: u32 = Limit::NavMeshTiles.maximum() as u32 - 1;

    #[test]
    fn a_polygon_s_index_gives_back_its_slot_and_its_index_in_the_tile() {
        assert_eq!(PolygonIndex::new(3, 5).0, 3 * 32_768 + 5);
        for (slot, in_tile) in [(0, 0), (1, 0x7fff), (LAST_TILE, 0x7fff)] {
            let index = PolygonIndex::new(slot, in_tile);
            assert_eq!((index.slot(), index.in_tile(), index.link()), (slot, in_tile.into(), None));
        }
    }

    #[test]
    fn a_link_s_index_is_past_every_tile_and_is_never_none() {
        for (slot, end) in [(0, 0), (0, 1), (Limit::NavMeshLinks.maximum() as u32 - 1, 1)] {
            let index = PolygonIndex::of_link(slot, end);
            assert_eq!(index.link(), Some((slot, end)));
            assert!(index.slot() > LAST_TILE && index != PolygonIndex::NONE);
        }
    }

    #[test]
    fn a_reference_s_bits_are_its_generation_and_then_its_index() {
        let reference = PolygonRef { index: PolygonIndex::new(2, 1), generation: 7 };
        assert_eq!(reference.to_bits(), 0x7_0001_0001);
        assert_eq!(PolygonRef::from_bits(0x7_0001_0001), reference);
        assert_eq!(PolygonRef::from_bits(0), PolygonRef::NONE);
    }
}
