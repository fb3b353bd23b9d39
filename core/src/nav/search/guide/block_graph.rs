//! The ground in a range of tiles, as the guide searches it: each tile as it is loaded, or else as
//! the set stores it.
//!
//! Reading stored tiles lets the guide find the right way from a small loaded area. Their polygons
//! never reach a caller, so their checksums aren't tested: a damaged one can only mislead.

use crate::{
    error::Limit,
    math::{Aabb, Vec3},
    nav::{
        filter::{Ground, NavFilter},
        search::graph::SearchGraph,
        tiles::{
            Adjacency, Anchor, ListedPortal, LoadedTiles, PolygonIndex, PolygonSummary,
            PolygonView, PortalBatch, SnapRegion,
        },
    },
    tile::{Neighbor, Tile, TileCoord, TileRange},
};

/// Tiles that aren't loaded borrow the slots from this one down, in the set's order.
const LAST_SLOT: usize = Limit::NavMeshTiles.maximum() - 1;

/// Any filter, so that a program has one copy of the guide's code.
#[derive(Clone, Copy)]
pub(super) struct ErasedFilter<'a> {
    filter: &'a dyn NavFilter,
    least_cost: f32,
    is_uniform: bool,
}

impl<'a> ErasedFilter<'a> {
    pub(super) fn new(filter: &'a dyn NavFilter) -> Self {
        Self { filter, least_cost: filter.least_cost(), is_uniform: filter.is_uniform() }
    }
}

impl NavFilter for ErasedFilter<'_> {
    fn passes(&self, ground: &Ground<'_>) -> bool {
        self.filter.passes(ground)
    }

    fn cost(&self, ground: &Ground<'_>) -> f32 {
        self.filter.cost(ground)
    }

    fn toll(&self, from: &Ground<'_>, to: &Ground<'_>) -> f32 {
        self.filter.toll(from, to)
    }

    fn least_cost(&self) -> f32 {
        self.least_cost
    }

    fn is_uniform(&self) -> bool {
        self.is_uniform
    }
}

/// A point of the ground, whether its tile is loaded or not. The slot of its polygon means nothing
/// until a graph [adopts](BlockGraph::adopt) it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub(super) tile: TileCoord,
    pub(super) point: Anchor,
}

impl<'a> LoadedTiles<'a> {
    /// Each tile of a range as it is loaded, or else as it is stored.
    pub(super) fn known_tiles(&self, range: TileRange) -> impl Iterator<Item = Tile<'a>> {
        let stored = self.set().into_iter().flat_map(move |set| {
            let unloaded = set.entries_in(range).filter(|&(_, coord)| self.find(coord).is_none());
            unloaded.filter_map(move |(index, _)| set.tile_at(index, self.grid()))
        });
        self.slots_in(range).filter_map(|slot| self.tile(slot)).chain(stored)
    }

    /// The nearest point in `region` among the known tiles of a range. It works with y up.
    pub(super) fn spot(&self, point: Vec3, region: SnapRegion, range: TileRange) -> Option<Spot> {
        let reach = region.half_extents + self.grid().cell();
        let near = self.grid().tiles_in_y_up(&Aabb::centered(point, reach)).intersection(&range);
        let (tile, point) = self.snap_among(&mut self.known_tiles(near), point, region)?;
        Some(Spot { tile, point })
    }

    /// The ground at a gate, on the side that is in `range`. A rebake may have moved it a little.
    pub(super) fn spot_of_gate(&self, position: Vec3, range: TileRange) -> Option<Spot> {
        let grid = self.grid();
        let reach = Vec3::new(grid.snap_radius(), 0.5 * grid.agent_height(), grid.snap_radius());
        self.spot(position, SnapRegion::within(reach, grid), range)
    }

    /// Where the end that a link is taken from is attached, or would be if its tiles were loaded.
    pub(super) fn spot_of_link(&self, link: PolygonIndex) -> Option<Spot> {
        let (slot, end) = self.link_at(link)?;
        let &point = slot.anchors_from(end)[0];
        if point.is_on_ground() {
            return Some(Spot { tile: self.coord_of(point.polygon), point });
        }
        let (point, region) = self.link_snap(link)?;
        self.spot(point, region, self.grid().range)
    }
}

#[derive(Clone, Copy)]
pub(super) struct BlockGraph<'a> {
    tiles: &'a LoadedTiles<'a>,
    filter: ErasedFilter<'a>,
    range: TileRange,
    /// The index in the set of the tile that borrows [`LAST_SLOT`].
    first_stored: usize,
}

impl<'a> BlockGraph<'a> {
    pub(super) fn new(
        tiles: &'a LoadedTiles<'a>,
        filter: ErasedFilter<'a>,
        range: TileRange,
    ) -> Self {
        let first_stored = tiles.set().map_or(0, |set| set.rank(range.first));
        Self { tiles, filter, range, first_stored }
    }

    /// The graph that a block's record is measured on.
    pub(super) fn unfiltered(tiles: &'a LoadedTiles<'a>, range: TileRange) -> Self {
        Self::new(tiles, ErasedFilter::new(&()), range)
    }

    /// Whether a polygon or link can be part of a route.
    pub(super) fn is_loaded(&self, polygon: PolygonIndex) -> bool {
        match self.tiles.link_at(polygon) {
            Some((link, _)) => link.anchors.iter().all(Anchor::is_on_ground),
            None => (polygon.slot() as usize) < self.tiles.slot_count(),
        }
    }

    /// A spot as a point of this graph, if it is in range.
    pub(super) fn adopt(&self, Spot { tile, point }: Spot) -> Option<Anchor> {
        let polygon = PolygonIndex::new(self.tile_at(tile)?.0, point.polygon.in_tile() as u16);
        Some(Anchor { polygon, ..point })
    }

    /// The tile at `coord` and its slot, if it is in range.
    pub(super) fn tile_at(&self, coord: TileCoord) -> Option<(u32, Tile<'a>)> {
        self.range.contains(coord).then_some(())?;
        if let Some(slot) = self.tiles.find(coord) {
            return Some((slot, self.tiles.tile(slot)?));
        }
        let set = self.tiles.set()?;
        let index = set.index_of(coord)?;
        let slot = LAST_SLOT.checked_sub(index.checked_sub(self.first_stored)?)?;
        (slot >= self.tiles.slot_count()).then_some(())?;
        Some((slot as u32, set.tile_at(index, self.tiles.grid())?))
    }

    pub(super) fn polygon(&self, index: PolygonIndex) -> Option<PolygonView<'a>> {
        if self.is_loaded(index) {
            return self.tiles.polygon(index);
        }
        let in_set = self.first_stored + LAST_SLOT.checked_sub(index.slot() as usize)?;
        let tile = self.tiles.set()?.tile_at(in_set, self.tiles.grid())?;
        Some(PolygonView { index, tile, stored: tile.polygons.get(index.in_tile())? })
    }

    /// Whether the agent may be in a polygon.
    pub(super) fn can_enter(&self, polygon: PolygonSummary) -> bool {
        self.with_ground(polygon, |ground| self.unit_cost(ground).is_some())
    }

    pub(super) fn for_each_portal(
        &self,
        polygon: PolygonIndex,
        mut visit: impl FnMut(&ListedPortal),
    ) {
        let mut batch = PortalBatch::default();
        let mut skipped = Some(0);
        while let Some(before) = skipped
            && let Some(adjacency) = self.adjacency(polygon, before, &mut batch)
        {
            adjacency.portals.iter().for_each(&mut visit);
            skipped = adjacency.has_more.then_some(before + adjacency.portals.len());
        }
    }

    /// Whether the navmesh's own portals of a polygon are this graph's too.
    fn is_inland(&self, polygon: PolygonIndex) -> bool {
        self.is_loaded(polygon)
            && self.tiles.has_all_neighbors(polygon.slot())
            && self.range.grown(-1).contains(self.tiles.coord_of(polygon))
    }
}

impl SearchGraph for BlockGraph<'_> {
    fn tiles(&self) -> &LoadedTiles<'_> {
        self.tiles
    }

    fn filter(&self) -> &impl NavFilter {
        &self.filter
    }

    fn adjacency<'b>(
        &'b self,
        polygon: PolygonIndex,
        skipped: usize,
        batch: &'b mut PortalBatch,
    ) -> Option<Adjacency<'b>> {
        if self.is_inland(polygon) {
            return self.tiles.adjacency(polygon, skipped, batch);
        }
        let view = self.polygon(polygon)?;
        let coord = view.tile.coord();
        batch.restart(skipped);
        for edge in view.stored.edges() {
            let visit = &mut |portal| batch.offer(portal);
            let Neighbor::Border(first) = edge.neighbor else {
                self.tiles.for_each_portal_on_edge(&view, &edge, visit);
                continue;
            };
            let own = view.tile.edge_portals(first);
            if let Some(side) = own.first().map(|portal| portal.side())
                && let Some((slot, other)) = self.tile_at(coord.neighbor(side))
            {
                view.for_each_portal_into((slot, &other), side, &edge, own, visit);
            }
        }
        Some(Adjacency {
            polygon: PolygonSummary::of(polygon, view.stored),
            coord,
            portals: batch.portals(),
            has_more: batch.has_more(),
            may_have_links: self.tiles.has_links(),
            meets_missing_tile: false,
        })
    }

    fn summary(&self, polygon: PolygonIndex) -> Option<PolygonSummary> {
        Some(PolygonSummary::of(polygon, self.polygon(polygon)?.stored))
    }

    fn coord(&self, polygon: PolygonIndex) -> TileCoord {
        if self.is_loaded(polygon) {
            return self.tiles.coord_of(polygon);
        }
        self.polygon(polygon).map_or_else(TileCoord::default, |view| view.tile.coord())
    }

    fn with_ground<T>(&self, polygon: PolygonSummary, ask: impl FnOnce(&Ground<'_>) -> T) -> T {
        let unloaded = (!self.is_loaded(polygon.index)).then(|| self.polygon(polygon.index));
        match unloaded.flatten() {
            Some(view) => ask(&Ground::of_unloaded(self.tiles, &view.polygon())),
            None => ask(&Ground::of_polygon(self.tiles, polygon)),
        }
    }

    fn next_link(&self, polygon: PolygonIndex, last: Option<PolygonIndex>) -> Option<PolygonIndex> {
        if self.is_loaded(polygon) {
            return self.tiles.next_link_from(polygon, last);
        }
        let view = self.polygon(polygon)?;
        let transform = view.tile.transform();
        let could_start_here = |&link: &PolygonIndex| {
            self.tiles.link_snap(link).is_some_and(|(point, region)| {
                let gap = view.stored.bounds().gap_to(transform.local_position(point));
                (gap * transform.scale()).all_within(region.half_extents + self.tiles.grid().cell())
            })
        };
        let starts_here = |&link: &PolygonIndex| {
            let start = self.tiles.spot_of_link(link).and_then(|spot| self.adopt(spot));
            start.is_some_and(|start| start.polygon == polygon)
        };
        let near = self.tiles.links_near(TileRange::of(view.tile.coord()), last);
        near.filter(could_start_here).find(starts_here)
    }

    fn link_ends(&self, link: PolygonIndex) -> Option<[Anchor; 2]> {
        let end = |link: PolygonIndex| self.adopt(self.tiles.spot_of_link(link)?);
        Some([end(link)?, end(link.reversed()).unwrap_or(Anchor::NONE)])
    }
}
