//! Portals: the parts of a polygon's edges through which an agent can step into another polygon.
//! Within a tile a portal is a whole edge. Between tiles it is worked out from both tiles' stored
//! border portals.

use super::{
    adjacency::{Adjacency, PolygonSummary, Portal, PortalBatch},
    loaded::{LoadedTiles, PolygonView},
    portal_table::ListedPolygon,
    reference::PolygonIndex,
};
use crate::{
    math::lanes::LaneIndices,
    memory::NONE,
    tile::{BorderPortal, Neighbor, PolygonEdge, Side, Tile, TilePoint},
};

impl<'a> LoadedTiles<'a> {
    /// A polygon's portals after the first `skipped`: all of them from the portal table, or else as
    /// many as `batch` holds.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn adjacency<'b>(
        &'b self,
        index: PolygonIndex,
        skipped: usize,
        batch: &'b mut PortalBatch,
    ) -> Option<Adjacency<'b>> {
        let Some(listed) = self.portal_table.polygon(index) else {
            return self.resolve_adjacency(index, skipped, batch);
        };
        debug_assert_eq!(skipped, 0, "the table gives every portal at once");
        let is_tagged = listed.has(ListedPolygon::IS_TAGGED);
        Some(Adjacency {
            polygon: PolygonSummary { index, area: listed.area, is_tagged },
            coord: self.slot(index.slot())?.coord,
            portals: self.portal_table.portals_of(listed),
            has_more: false,
            may_have_links: listed.has(ListedPolygon::HAS_LINKS),
            meets_missing_tile: listed.has(ListedPolygon::MEETS_MISSING_TILE),
        })
    }

    #[inline(never)]
    fn resolve_adjacency<'b>(
        &self,
        index: PolygonIndex,
        skipped: usize,
        batch: &'b mut PortalBatch,
    ) -> Option<Adjacency<'b>> {
        let view = self.polygon(index)?;
        batch.restart(skipped);
        let meets_missing_tile = self.for_each_portal(
            &view,
            #[inline(always)]
            |portal| batch.offer(portal),
        );
        Some(Adjacency {
            polygon: PolygonSummary::of(index, view.stored),
            coord: view.tile.coord(),
            portals: batch.portals(),
            has_more: batch.has_more(),
            may_have_links: self.has_links(),
            meets_missing_tile,
        })
    }

    /// Calls `visit` with each portal out of a polygon. Returns whether an edge also leads into a
    /// missing tile.
    #[inline(always)]
    pub(crate) fn for_each_portal(
        &self,
        view: &PolygonView<'a>,
        mut visit: impl FnMut(Portal<'a>),
    ) -> bool {
        let mut meets_missing_tile = false;
        for index in LaneIndices(view.stored.open_edges()) {
            meets_missing_tile |=
                self.for_each_portal_on_edge(view, &view.stored.edge(index), &mut visit);
        }
        meets_missing_tile
    }

    /// As [`Self::for_each_portal`], for one edge. An edge on a tile's border may have several
    /// portals.
    #[inline(always)]
    pub(crate) fn for_each_portal_on_edge(
        &self,
        view: &PolygonView<'a>,
        edge: &PolygonEdge,
        visit: &mut impl FnMut(Portal<'a>),
    ) -> bool {
        let PolygonView { index, tile, .. } = view;
        let border_portals = match edge.neighbor {
            Neighbor::Wall => return false,
            Neighbor::Border(first) => tile.edge_portals(first),
            Neighbor::Polygon(in_tile) => {
                if let Some(beyond) = tile.polygons.get(usize::from(in_tile)) {
                    (*visit)(Portal {
                        into: PolygonIndex::new(index.slot(), in_tile),
                        beyond,
                        ends: [edge.from, edge.to],
                    });
                }
                return false;
            }
        };
        let Some(side) = border_portals.first().map(|own| own.side()) else { return false };
        let neighbor = self.slot(index.slot()).and_then(|slot| slot.neighbors.get(side as usize));
        let slot = neighbor.map_or(NONE, |&slot| slot);
        let Some(other) = self.tile(slot) else {
            return slot == NONE && self.is_missing(tile.coord().neighbor(side));
        };
        view.for_each_portal_into((slot, &other), side, edge, border_portals, visit);
        false
    }

    /// The x and z of the right and left ends of the portal from a polygon into another, if there is
    /// one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn portal_ends(
        &self,
        from: PolygonIndex,
        into: PolygonIndex,
    ) -> Option<[[u16; 2]; 2]> {
        let Some(listed) = self.portal_table.polygon(from) else {
            return self.resolve_portal_ends(from, into);
        };
        let mut portals = self.portal_table.portals_of(listed).iter();
        portals.find(|portal| portal.into == into).map(|portal| portal.ends)
    }

    #[inline(never)]
    fn resolve_portal_ends(&self, from: PolygonIndex, into: PolygonIndex) -> Option<[[u16; 2]; 2]> {
        Some(self.portal_between(&self.polygon(from)?, into)?.map(|end| [end.x, end.z]))
    }

    /// As [`Self::portal_ends`], from the tiles alone.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn portal_between(
        &self,
        view: &PolygonView<'a>,
        into: PolygonIndex,
    ) -> Option<[TilePoint; 2]> {
        if into.slot() == view.index.slot() {
            let index = view
                .stored
                .neighbors
                .iter()
                .position(|&packed| usize::from(packed) == into.in_tile())?;
            let edge = view.stored.edge(index);
            return Some([edge.from, edge.to]);
        }
        let own = self.slot(view.index.slot())?;
        let other = self.tile(into.slot())?;
        let side = Side::West.turned(own.neighbors.iter().position(|&slot| slot == into.slot())?);
        let (edge, border_portals) = border_edge(view, side)?;
        let base_rise = other.header.base.wrapping_sub(view.tile.header.base);
        let leads_there = |facing: &&BorderPortal| {
            usize::from(facing.polygon) == into.in_tile()
                && border_portals.iter().any(|own| own.connects_to(facing, base_rise))
        };
        Some(clamp_along(
            side,
            &edge,
            other.portals_on(side.turned(2)).iter().find(leads_there)?.edge,
        ))
    }
}

impl<'a> PolygonView<'a> {
    /// Calls `visit` with each portal from an edge on the tile's border into the tile on that side,
    /// which is given with its slot.
    #[inline(always)]
    pub(crate) fn for_each_portal_into(
        &self,
        (slot, other): (u32, &Tile<'a>),
        side: Side,
        edge: &PolygonEdge,
        border_portals: &[BorderPortal],
        visit: &mut impl FnMut(Portal<'a>),
    ) {
        let base_rise = other.header.base.wrapping_sub(self.tile.header.base);
        let mut last = u16::MAX;
        for facing in other.portals_on(side.turned(2)) {
            if facing.polygon != last
                && border_portals.iter().any(|own| own.connects_to(facing, base_rise))
                && let Some(beyond) = other.polygons.get(usize::from(facing.polygon))
            {
                last = facing.polygon;
                let ends = clamp_along(side, edge, facing.edge);
                (*visit)(Portal { into: PolygonIndex::new(slot, last), beyond, ends });
            }
        }
    }
}

/// A polygon's edge on one side of its tile, and that edge's border portals.
#[inline(always)]
fn border_edge<'a>(
    view: &PolygonView<'a>,
    side: Side,
) -> Option<(PolygonEdge, &'a [BorderPortal])> {
    let on_side = view.tile.portal_range(side);
    let is_there = |&packed: &u16| on_side.contains(&usize::from(Neighbor::first_portal(packed)));
    let index = view
        .stored
        .neighbors
        .iter()
        .position(is_there)
        .filter(|&index| index < view.stored.len.into())?;
    let edge = view.stored.edge(index);
    let Neighbor::Border(first) = edge.neighbor else { return None };
    Some((edge, view.tile.edge_portals(first)))
}

/// The ends of an edge on the tile's border, moved along it until they are within `range`.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn clamp_along(
    side: Side,
    &PolygonEdge { from, to, .. }: &PolygonEdge,
    range: [u16; 2],
) -> [TilePoint; 2] {
    let within = |along: u16| along.max(range[0]).min(range[1]);
    if matches!(side, Side::West | Side::East) {
        [TilePoint { z: within(from.z), ..from }, TilePoint { z: within(to.z), ..to }]
    } else {
        [TilePoint { x: within(from.x), ..from }, TilePoint { x: within(to.x), ..to }]
    }
}
