//! The portal table: every polygon's portals, resolved once, and the dead ends that a search may
//! skip. `portal_listing.rs` and `dead_ends.rs` fill it.

use bytemuck::{Pod, Zeroable};

use super::{adjacency::ListedPortal, reference::PolygonIndex};
use crate::memory::{Extent, Layout, Usage};

/// What the table knows of one polygon.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ListedPolygon {
    pub(super) first_portal: u32,
    pub(super) portal_count: u16,
    pub(super) area: u8,
    pub(super) flags: u8,
    /// The polygon's number in a depth-first walk, from 1.
    pub(super) order: u32,
    /// The last number among its descendants in that walk.
    pub(super) last: u32,
}

impl ListedPolygon {
    pub(super) const IS_TAGGED: u8 = 1;
    pub(super) const HAS_LINKS: u8 = 2;
    pub(super) const MEETS_MISSING_TILE: u8 = 4;

    #[inline]
    pub(super) fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub(super) fn portal_range(&self) -> core::ops::Range<usize> {
        let first = self.first_portal as usize;
        first..first.wrapping_add(self.portal_count.into())
    }
}

/// Where the table lies: at the back of the storage, so that it can be written while the tiles are
/// read.
#[derive(Clone, Copy, Debug)]
pub(super) struct PortalTable {
    /// For each tile slot, where the tile's polygons start in `polygons`.
    pub(super) first_polygons: Extent<u32>,
    pub(super) polygons: Extent<ListedPolygon>,
    pub(super) portals: Extent<ListedPortal>,
    /// How many portals the last listing has counted, whether they fitted or not.
    pub(super) portal_count: u32,
    pub(super) high_water: u32,
    pub(super) phase: PortalPhase,
}

/// How far the table has been rebuilt. `tile` is a rank among the loaded tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PortalPhase {
    List {
        tile: u32,
        polygons: u32,
    },
    /// The depth-first walk is at `polygon`, or between two trees.
    FindDeadEnds {
        tile: u32,
        polygon: PolygonIndex,
        numbered: u32,
    },
    Current,
    /// The table has too little room for what is loaded, so searches do without it.
    TooSmall,
}

impl PortalTable {
    pub(super) const fn new(
        layout: &mut Layout,
        tiles: usize,
        polygons: usize,
        portals: usize,
    ) -> Self {
        let is_wanted = portals > 0;
        Self {
            portals: layout.take_back(portals),
            polygons: layout.take_back(if is_wanted { polygons } else { 0 }),
            first_polygons: layout.take_back(if is_wanted { tiles } else { 0 }),
            portal_count: 0,
            high_water: 0,
            phase: PortalPhase::List { tile: 0, polygons: 0 },
        }
    }

    pub(super) fn usage(&self) -> Usage {
        let used = self.portal_count as usize;
        Usage { used, high_water: self.high_water as usize, capacity: self.portals.len() }
    }

    /// Takes over another table of so many polygons, if it is current and fits. Otherwise this one
    /// is left to be listed again.
    pub(super) fn copy_from(
        &mut self,
        bytes: &mut [u8],
        (from, from_bytes): (&Self, &[u8]),
        polygons: usize,
    ) {
        let fits = from.portal_count as usize <= self.portals.len()
            && polygons.max(1) <= self.polygons.len();
        if !(fits && from.phase == PortalPhase::Current) {
            return self.invalidate();
        }
        self.first_polygons.copy_from(bytes, from.first_polygons, from_bytes);
        self.polygons.copy_from(bytes, from.polygons, from_bytes);
        self.portals.copy_from(bytes, from.portals, from_bytes);
        self.portal_count = from.portal_count;
        self.high_water = self.high_water.max(from.portal_count);
        self.phase = PortalPhase::Current;
    }

    pub(super) fn invalidate(&mut self) {
        self.phase = PortalPhase::List { tile: 0, polygons: 0 };
    }

    /// The table's arrays, which are empty unless it is up to date.
    #[inline]
    pub(super) fn view<'a>(&self, bytes: &'a [u8]) -> PortalTableView<'a> {
        if self.phase != PortalPhase::Current {
            return PortalTableView::default();
        }
        PortalTableView {
            first_polygons: self.first_polygons.slice(bytes),
            polygons: self.polygons.slice(bytes),
            portals: self.portals.slice(bytes),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PortalTableView<'a> {
    first_polygons: &'a [u32],
    polygons: &'a [ListedPolygon],
    portals: &'a [ListedPortal],
}

/// A polygon's number in the table's depth-first walk, by which dead ends know whether they hold it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WalkOrder(u32);

impl<'a> PortalTableView<'a> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn polygon(&self, index: PolygonIndex) -> Option<&'a ListedPolygon> {
        let first = *self.first_polygons.get(index.slot() as usize)?;
        self.polygons.get((first as usize).wrapping_add(index.in_tile()))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn portals_of(&self, polygon: &ListedPolygon) -> &'a [ListedPortal] {
        self.portals.get(polygon.portal_range()).unwrap_or_default()
    }

    pub(crate) fn walk_order(&self, index: PolygonIndex) -> Option<WalkOrder> {
        self.polygon(index).map(|polygon| WalkOrder(polygon.order))
    }

    /// Whether a path to `goal` that left `from` by this portal would have to come back by it.
    #[inline(always)]
    pub(crate) fn is_detour(
        &self,
        from: PolygonIndex,
        portal: &ListedPortal,
        WalkOrder(goal): WalkOrder,
    ) -> bool {
        let leads_in = portal.mouth == ListedPortal::INTO_DEAD_END;
        portal.mouth != 0
            && self
                .polygon(if leads_in { portal.into } else { from })
                .is_some_and(|first| ((first.order <= goal) & (goal <= first.last)) != leads_in)
    }
}
