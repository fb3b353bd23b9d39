//! The steps of a path request, which whole and sliced searches share: snap both ends, search, read
//! the route from the nodes, and tighten it.

use core::cell::Cell;

use super::{leg::CachedPortal, route_buffer::RouteBuffer, tighten::MAX_FLIP_POLYGONS};
use crate::{
    error::{Error, Result},
    math::{Vec2, Vec3},
    memory::{Extent, SplitBorrow},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, PathStatus, Route},
        search::{Explored, FIRST_NODE, NodeTable, SearchMode, SearchOutcome, SearchState},
        tiles::{Anchor, DAMAGED_TILE, PolygonRef, SnapRegion},
    },
};

/// A path query whose ends have both been snapped to the navmesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct PathRequest {
    pub(super) state: SearchState,
    pub(super) goal: Anchor,
    /// Whether `goal` is only the nearest ground to an end that is off the navmesh.
    is_end_off_mesh: bool,
}

/// The result of a search. The route is at the start of the scratch, and its portal cache is at the
/// end.
#[derive(Clone, Copy, Debug)]
pub(super) struct FoundRoute {
    pub(super) status: PathStatus,
    pub(super) start: Anchor,
    pub(super) end: Anchor,
    pub(super) polygons: Extent<PolygonRef>,
    pub(super) portal_cache: Extent<CachedPortal>,
    pub(super) nodes: usize,
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Makes the search that [`Self::find_path`] would, and returns its nodes in place of a path.
    ///
    /// # Errors
    /// As [`Self::find_path`].
    pub fn explore<'a>(&'a self, query: &PathQuery, scratch: &'a mut [u8]) -> Result<Explored<'a>> {
        let mut nodes = NodeTable::new(scratch, &self.tiles)?;
        if let Ok(mut request) = self.snap_request(query)? {
            self.run_to_end(&mut request.state, &mut nodes)?;
        }
        Ok(Explored { tiles: &self.tiles, nodes: nodes.into_all() })
    }

    pub(super) fn to_route<'s>(&self, found: &FoundRoute, scratch: &'s [u8]) -> Route<'s> {
        let [start, end] = [found.start, found.end].map(|end| self.tiles.point(&end));
        Route {
            status: found.status,
            start,
            end,
            polygons: found.polygons.slice(scratch),
            nodes: found.nodes,
        }
    }

    /// Runs every step. The inner error is the status of a query that needs no search.
    pub(super) fn search_route(
        &self,
        query: &PathQuery,
        scratch: &mut [u8],
    ) -> Result<Result<FoundRoute, PathStatus>> {
        // Unusable scratch is an error even for a query that needs no search.
        NodeTable::resume(scratch, &self.tiles, Default::default())?;
        let mut request = match self.snap_request(query)? {
            Ok(request) => request,
            Err(status) => return Ok(Err(status)),
        };
        let mut nodes = NodeTable::new(scratch, &self.tiles)?;
        let outcome = self.run_to_end(&mut request.state, &mut nodes)?;
        let found = self.finish_search(&request, outcome, nodes)?;
        let found = self.tighten_in_scratch(found, scratch)?;
        Ok(if query.accepts(found.status) { Ok(found) } else { Err(found.status) })
    }

    /// Snaps both ends, or gives the status of a query that needs no search.
    #[inline(never)]
    pub(super) fn snap_request(
        &self,
        query: &PathQuery,
    ) -> Result<Result<PathRequest, PathStatus>> {
        let tiles = &self.tiles;
        let from = tiles.checked_point(query.from)?;
        let to = tiles.checked_point(query.to)?;
        let reach = query.reach.map(|reach| tiles.checked_reach(reach)).transpose()?;
        let start = match self.snap_end(from, reach, PathStatus::StartOffMesh) {
            Err(PathStatus::StartOffMesh) if reach.is_none() => {
                self.leave_shut_ground(from).ok_or(PathStatus::StartOffMesh)
            }
            start => start,
        };
        Ok(start.and_then(|start| {
            let snapped = self.snap_end(to, reach, PathStatus::EndOffMesh);
            let goal = match snapped {
                Err(PathStatus::EndOffMesh) if reach.is_none() && query.always_searches => self
                    .snap_in(to, SnapRegion::vicinity(tiles.grid()))
                    .ok_or(PathStatus::EndOffMesh),
                goal => goal,
            }?;
            if !query.always_searches && tiles.are_on_different_islands(start.polygon, goal.polygon)
            {
                return Err(PathStatus::Unreachable);
            }
            let state = SearchState::new(start, SearchMode::Goal(goal));
            Ok(PathRequest { state, goal, is_end_off_mesh: snapped.is_err() })
        }))
    }

    /// Snaps one end, within the caller's reach or else by the default rule. Without ground, the
    /// status is `off_mesh`, unless a missing tile may hold some.
    fn snap_end(
        &self,
        point: Vec3,
        reach: Option<Vec3>,
        off_mesh: PathStatus,
    ) -> Result<Anchor, PathStatus> {
        let tiles = &self.tiles;
        let found = match reach {
            Some(reach) => self.snap(point, reach),
            None => self.snap_standard(point),
        };
        if tiles.awaits_tile(point, found.map(|ground| ground.position)) {
            return Err(PathStatus::TileNotLoaded);
        }
        found.ok_or_else(|| {
            let reach = reach.unwrap_or(tiles.grid().snap_reach_y_up());
            if tiles.is_missing_near(point, reach) { PathStatus::TileNotLoaded } else { off_mesh }
        })
    }

    /// The nearest open ground for an agent that stands on ground which its filter refuses, such as
    /// the way through a door that has shut.
    #[cold]
    pub(in crate::nav) fn leave_shut_ground(&self, point: Vec3) -> Option<Anchor> {
        let shut = self.tiles.snap_unfiltered(point, SnapRegion::standard(self.tiles.grid()))?;
        self.snap_in(shut.position, SnapRegion::widened(self.tiles.grid()))
    }

    /// Ends a search, with the route to the goal or else to the nearest point that it reached.
    #[inline(never)]
    pub(super) fn finish_search(
        &self,
        request: &PathRequest,
        outcome: SearchOutcome,
        nodes: NodeTable<'_>,
    ) -> Result<FoundRoute> {
        let PathRequest { state, goal, is_end_off_mesh } = request;
        let status = match outcome {
            SearchOutcome::Found(_) => PathStatus::Complete,
            SearchOutcome::OutOfBudget => PathStatus::Stopped,
            SearchOutcome::Exhausted => match state.partial_status() {
                Some(PathStatus::TileNotLoaded)
                    if self.tiles.are_on_different_islands(state.start.polygon, goal.polygon) =>
                {
                    PathStatus::Unreachable
                }
                status => status.unwrap_or(PathStatus::Unreachable),
            },
        };
        let status = match status {
            PathStatus::Complete | PathStatus::Unreachable if *is_end_off_mesh => {
                PathStatus::EndOffMesh
            }
            status => status,
        };
        let (end, last) = match outcome {
            SearchOutcome::Found(last) => (*goal, last),
            _ => self.nearest_reached(goal, &nodes).unwrap_or((state.start, FIRST_NODE)),
        };
        let reached = nodes.all().len();
        let polygons = Extent::new(0, nodes.into_route(last));
        debug_assert!((1..=reached).contains(&polygons.len()), "a route is a chain of nodes");
        Ok(FoundRoute {
            status,
            start: state.start,
            end,
            polygons,
            portal_cache: Extent::default(),
            nodes: reached,
        })
    }

    /// Tightens a route, in the scratch that its search no longer needs.
    #[inline(never)]
    pub(super) fn tighten_in_scratch(
        &self,
        mut found: FoundRoute,
        scratch: &mut [u8],
    ) -> Result<FoundRoute> {
        // The portal cache takes the end of the scratch: at most half of what the route is unlikely
        // to need.
        let bytes = scratch.len().min(u32::MAX as usize) & !3;
        let len = found.polygons.len();
        let ample_room = (2 * len + 128) * size_of::<PolygonRef>();
        let spare = bytes.saturating_sub(ample_room) / 2;
        let cache_len = (len + MAX_FLIP_POLYGONS).min(spare / size_of::<CachedPortal>());
        found.portal_cache = Extent::new(bytes - cache_len * size_of::<CachedPortal>(), cache_len);
        let slots = Extent::new(0, found.portal_cache.offset() / size_of::<PolygonRef>());
        let (slots, portal_cache) = (slots, found.portal_cache).split(scratch);
        portal_cache.fill(CachedPortal::NONE);
        debug_assert!(len <= slots.len(), "the portal cache leaves the route its room");
        let mut buffer = RouteBuffer {
            slots,
            len,
            portal_cache: Cell::from_mut(portal_cache).as_slice_of_cells(),
        };
        match self.tighten(found.start, &mut buffer, &found.end) {
            Ok(()) => {}
            Err(Error::Full { .. }) => found.status = PathStatus::OutOfNodes,
            Err(_) => return Err(DAMAGED_TILE),
        }
        Ok(FoundRoute { polygons: found.polygons.with_len(buffer.len), ..found })
    }

    /// The point nearest to the goal among the polygons that a search reached, and its node.
    fn nearest_reached(&self, goal: &Anchor, nodes: &NodeTable<'_>) -> Option<(Anchor, u16)> {
        let goal_tile = self.tiles.tile(goal.polygon.slot())?;
        let mut nearest = None;
        let mut least = f32::INFINITY;
        let scale = goal_tile.transform().scale();
        let squared = |offset: Vec3| (offset * scale).length_squared();
        // A search heads for the goal, so its last nodes are likely to rule most others out.
        for (node_index, node) in nodes.all().iter().enumerate().rev() {
            let Some(view) = self.tiles.polygon(node.polygon) else { continue };
            let target = goal.local
                + Vec3::from(goal_tile.origin_relative_to(&view.tile).map(|units| units as f32));
            if squared(view.stored.bounds().gap_to(target)) <= least {
                let anchor = Anchor::nearest_in(&view, Vec2::from_xz(target));
                if squared(anchor.local - target) <= least {
                    nearest = Some((anchor, node_index as u16));
                    least = squared(anchor.local - target);
                }
            }
        }
        nearest
    }
}
