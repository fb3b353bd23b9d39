//! Names for polygons and links: a `Place` within one query, and a [`PolygonRef`] between queries.

use bytemuck::{Pod, Zeroable};

use crate::{error::Limit, memory::NONE};

/// A polygon, by its tile's slot and its index there; or past the last slot, one end of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Place(pub(super) u32);

const FIRST_LINK: u32 = (Limit::NavMeshTiles.maximum() as u32) << 15;

const _: () = assert!(2 * Limit::NavMeshLinks.maximum() < (NONE - FIRST_LINK) as usize);

impl Place {
    pub(super) const NONE: Self = Self(NONE);

    #[inline]
    pub(super) fn new(slot: u32, polygon: u16) -> Self {
        Self(slot << 15 | u32::from(polygon))
    }

    /// A link as it is taken from one of its ends: 0 for its start, or 1.
    pub(super) fn of_link(slot: u32, end: usize) -> Self {
        Self(FIRST_LINK + 2 * slot + end as u32)
    }

    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.0 >> 15
    }

    #[inline]
    pub(super) fn polygon(self) -> usize {
        self.0 as usize & 0x7fff
    }

    /// What [`Self::of_link`] was given.
    #[inline]
    pub(super) fn link(self) -> Option<(u32, usize)> {
        self.0.checked_sub(FIRST_LINK).map(|number| (number / 2, number as usize % 2))
    }
}

/// Names a polygon in a [`NavMesh`](super::NavMesh), or a link that a route takes. It is refused
/// once its tile or link is removed or replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct PolygonRef {
    pub(super) place: Place,
    pub(super) generation: u32,
}

impl PolygonRef {
    /// A reference that is always refused, to fill buffers with.
    pub const NONE: Self = Self { place: Place(0), generation: 0 };

    /// Whether it names a link.
    pub fn is_link(self) -> bool {
        self.place.link().is_some()
    }

    /// The reference as a number, to store in a table or pass through a script.
    pub const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.place.0 as u64
    }

    /// The reference that [`Self::to_bits`] gave `bits` for.
    pub const fn from_bits(bits: u64) -> Self {
        Self { place: Place(bits as u32), generation: (bits >> 32) as u32 }
    }
}

/// The polygons that a query found, in a buffer of the caller's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Polygons<'a> {
    found: &'a [PolygonRef],
    needed: usize,
}

impl<'a> Polygons<'a> {
    /// As many as there was room for.
    pub fn found(&self) -> &'a [PolygonRef] {
        self.found
    }

    /// Whether there were more.
    pub fn overflow(&self) -> bool {
        self.needed > self.found.len()
    }

    /// How many there were in all.
    pub fn needed(&self) -> usize {
        self.needed
    }
}

/// Those polygons, while the query is finding them.
#[derive(Debug)]
pub(super) struct PolygonList<'a> {
    slots: &'a mut [PolygonRef],
    /// Those that didn't fit are counted too.
    pub(super) len: usize,
}

impl<'a> PolygonList<'a> {
    pub(super) fn new(slots: &'a mut [PolygonRef]) -> Self {
        Self { slots, len: 0 }
    }

    pub(super) fn found(&self) -> &[PolygonRef] {
        self.slots.get(..self.len).unwrap_or(self.slots)
    }

    pub(super) fn finish(self) -> Polygons<'a> {
        let slots = &*self.slots;
        Polygons { found: slots.get(..self.len).unwrap_or(slots), needed: self.len }
    }

    #[inline]
    pub(super) fn push_with(&mut self, polygon: impl FnOnce() -> PolygonRef) {
        if let Some(slot) = self.slots.get_mut(self.len) {
            *slot = polygon();
        }
        self.len += 1;
    }
}
