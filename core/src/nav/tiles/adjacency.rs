//! A polygon's portals as a flat list, which is the form that searches read.
//!
//! The portal table holds such lists for every polygon. Without it, they are resolved into a small
//! buffer on demand. The lists are the same either way, so the table changes no answer.

use bytemuck::{Pod, Zeroable};

use super::reference::PolygonIndex;
use crate::{
    math::Vec2,
    tile::{StoredPolygon, TileCoord, TilePoint},
};

/// A portal out of a polygon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portal<'a> {
    /// The neighbouring polygon.
    pub(crate) into: PolygonIndex,
    /// The neighbour's record, so that a filter can test it without another lookup.
    pub(crate) beyond: &'a StoredPolygon,
    /// The portal's right and left ends as seen on leaving, in the units of the tile that is left.
    /// Their heights mean nothing.
    pub(crate) ends: [TilePoint; 2],
}

impl Portal<'_> {
    #[inline]
    pub(crate) fn ends_2d(&self) -> [Vec2; 2] {
        [self.ends[0].to_vec2(), self.ends[1].to_vec2()]
    }
}

/// All that most filters ask about a polygon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PolygonSummary {
    pub(crate) index: PolygonIndex,
    pub(crate) area: u8,
    pub(crate) is_tagged: bool,
}

impl PolygonSummary {
    #[inline]
    pub(crate) fn of(index: PolygonIndex, stored: &StoredPolygon) -> Self {
        Self { index, area: stored.area, is_tagged: stored.tag != 0 }
    }
}

/// A portal out of a polygon, with a summary of the polygon beyond it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ListedPortal {
    pub(crate) into: PolygonIndex,
    /// The x and z of the right and left ends as seen on leaving, in the units of the tile that is
    /// left.
    pub(crate) ends: [[u16; 2]; 2],
    area: u8,
    is_tagged: u8,
    /// Which way the portal crosses the mouth of a dead end, if it does. Only the table knows.
    pub(crate) mouth: u16,
}

impl ListedPortal {
    /// The portal is the only way into a dead end, which starts at the polygon beyond it.
    pub(super) const INTO_DEAD_END: u16 = 1;
    /// The portal is the only way out of a dead end, which starts at its own polygon.
    pub(super) const OUT_OF_DEAD_END: u16 = 2;

    #[inline]
    pub(super) fn new(Portal { into, beyond, ends }: Portal<'_>) -> Self {
        let ends = ends.map(|end| [end.x, end.z]);
        Self { into, ends, area: beyond.area, is_tagged: (beyond.tag != 0).into(), mouth: 0 }
    }

    #[inline]
    pub(crate) fn beyond(&self) -> PolygonSummary {
        PolygonSummary { index: self.into, area: self.area, is_tagged: self.is_tagged != 0 }
    }

    #[inline]
    pub(crate) fn ends_2d(&self) -> [Vec2; 2] {
        let [[right_x, right_z], [left_x, left_z]] = self.ends;
        [Vec2 { x: right_x.into(), z: right_z.into() }, Vec2 { x: left_x.into(), z: left_z.into() }]
    }
}

/// A polygon, and a batch of its portals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Adjacency<'a> {
    pub(crate) polygon: PolygonSummary,
    pub(crate) coord: TileCoord,
    pub(crate) portals: &'a [ListedPortal],
    /// Whether portals remain for another batch.
    pub(crate) has_more: bool,
    /// Whether a link may have an end in the polygon.
    pub(crate) may_have_links: bool,
    pub(crate) meets_missing_tile: bool,
}

/// Room for one batch. An edge on a tile's border can have any number of portals, but few polygons
/// have more than these in all.
#[derive(Debug, Default)]
pub(crate) struct PortalBatch {
    portals: heapless::Vec<ListedPortal, 8>,
    /// How many portals are still to be passed over, or once it is negative, how many were offered.
    to_skip: isize,
}

impl PortalBatch {
    /// Empties the batch, for the portals that follow a polygon's first `skipped`.
    #[inline]
    pub(crate) fn restart(&mut self, skipped: usize) {
        self.portals.clear();
        self.to_skip = skipped as isize;
    }

    #[inline(always)]
    pub(crate) fn offer(&mut self, portal: Portal<'_>) {
        self.to_skip -= 1;
        if self.to_skip < 0 {
            // `has_more` reports a portal that doesn't fit.
            let _ = self.portals.push(ListedPortal::new(portal));
        }
    }

    #[inline]
    pub(crate) fn portals(&self) -> &[ListedPortal] {
        &self.portals
    }

    #[inline]
    pub(crate) fn has_more(&self) -> bool {
        -self.to_skip > self.portals.len() as isize
    }
}
