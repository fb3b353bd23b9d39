//! The first step in expanding a node: listing the portals that lead to polygons which aren't
//! closed.
//!
//! Often there are none, and the node's funnel then needn't be unpacked.

use super::{node::NodeRecord, node_table::NodeTable};
use crate::{
    nav::tiles::{LoadedTiles, PolygonIndex, PolygonView, Portal},
    tile::TilePoint,
};

/// Portals into polygons that aren't closed, each with that polygon's node or `NO_NODE`. An edge on
/// a tile's border can have any number of portals, so they are taken in batches.
pub(super) type PortalBatch<'a> = heapless::Vec<(Portal<'a>, u16), 8>;

/// What a scan of a polygon's portals found, besides the batch.
pub(super) struct NeighborScan {
    /// The ends of the portal back into the parent's polygon.
    pub(super) parent_portal: Option<[TilePoint; 2]>,
    /// How many portals were scanned before the batch filled.
    pub(super) scanned: usize,
    /// Whether portals remain for another batch.
    pub(super) has_more: bool,
    pub(super) meets_missing_tile: bool,
}

impl<'a> LoadedTiles<'a> {
    /// Fills `batch` from a polygon's portals, after the first `skipped`. Two convex polygons share
    /// one portal at most, so relaxing one leaves the node indices listed for the others correct.
    #[inline(always)]
    pub(super) fn scan_neighbors(
        &self,
        nodes: &NodeTable<'_>,
        view: &PolygonView<'a>,
        (parent_polygon, skipped): (PolygonIndex, usize),
        batch: &mut PortalBatch<'a>,
    ) -> NeighborScan {
        let mut parent_portal = None;
        let mut seen = 0;
        let mut scanned = 0;
        let meets_missing_tile = self.for_each_portal(
            view,
            #[inline(always)]
            |portal| {
                seen += 1;
                if portal.into == parent_polygon {
                    parent_portal = Some(portal.ends);
                }
                if seen <= skipped || batch.is_full() {
                    return;
                }
                scanned = seen;
                if portal.into == parent_polygon {
                    return;
                }
                let known = nodes.find(portal.into);
                if !nodes.get(known).is_some_and(NodeRecord::is_closed) {
                    let pushed = batch.push((portal, known));
                    debug_assert!(pushed.is_ok(), "a full batch takes no more portals");
                }
            },
        );
        NeighborScan { parent_portal, scanned, has_more: scanned < seen, meets_missing_tile }
    }
}
