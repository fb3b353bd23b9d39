//! A path request from its search to its finished route, as phases that each keep to a budget.
//! Whole and sliced searches both run this, so they agree.

use super::{
    finish::{PathTotals, RouteFinish},
    nearest_reached::NearestReached,
    route_buffer::RouteBuffer,
    snap_ends::SnappedEnds,
};
use crate::{
    error::Result,
    math::Vec3,
    memory::Extent,
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, PathStatus, Route},
        search::{
            Budget, DIRECT_NODES, GuidePlanner, GuidedOutcome, GuidedSearch, NodeCounts, NodeTable,
            RouteTrace, SearchOutcome, SearchState,
        },
        tiles::{Anchor, BYTES_PER_NODE, DAMAGED_TILE, LoadedTiles, PolygonRef},
    },
};

/// It borrows nothing. Its nodes, and later its route, are at the start of the scratch.
#[derive(Clone, Copy, Debug)]
pub(super) struct PathRequest {
    /// The search, whose aim becomes the route's end once that is known.
    pub(super) search: SearchState<Anchor>,
    pub(super) counts: NodeCounts,
    is_end_off_mesh: bool,
    must_be_complete: bool,
    /// Whether the search turns to the guide if it comes to nothing in [`DIRECT_NODES`].
    may_turn_to_guide: bool,
    /// Whether the goal is out of reach, and the search is now for the nearest point to it.
    pub(super) is_retargeted: bool,
    pub(super) status: PathStatus,
    /// The most nodes that were held at once.
    pub(super) nodes: usize,
    /// How many polygons and links the route has so far.
    pub(super) route_len: usize,
    pub(super) phase: RequestPhase,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum RequestPhase {
    Search,
    Guided,
    FindNearest(NearestReached),
    Trace(RouteTrace),
    Finish(RouteFinish),
    Done(PathTotals),
}

impl PathRequest {
    /// Snaps a query's ends, and readies the scratch for its search.
    #[inline(always)]
    pub(super) fn new(
        navigator: &Navigator<'_, impl NavFilter>,
        query: &PathQuery,
        scratch: &mut [u8],
    ) -> Result<Self> {
        // Unusable scratch is an error even for a query that needs no search.
        NodeTable::resume(scratch, NodeCounts::default())?;
        let mut request = Self {
            search: SearchState::new(Anchor::NONE, Anchor::NONE),
            counts: NodeCounts::default(),
            is_end_off_mesh: false,
            must_be_complete: query.must_be_complete,
            may_turn_to_guide: false,
            is_retargeted: false,
            status: PathStatus::Stopped,
            nodes: 0,
            route_len: 0,
            phase: RequestPhase::Search,
        };
        match navigator.snap_ends(query)? {
            Ok(SnappedEnds { start, goal, is_end_off_mesh }) => {
                let filter = &navigator.filter;
                request.is_end_off_mesh = is_end_off_mesh;
                request.search = SearchState::new(start, goal);
                request.search.is_thorough = query.is_thorough || filter.is_varied();
                let is_out_of_reach = query.always_searches
                    && goal.is_on_ground()
                    && request.is_between_islands(&navigator.tiles);
                request.may_turn_to_guide =
                    navigator.tiles.guide_planner().is_some() && !is_out_of_reach;
                // A dead end may hold cheaper ground, or the nearest point to a goal out of reach.
                // And whether the guide is used must not depend on the portal table.
                request.search.skips_dead_ends =
                    filter.is_uniform() && !is_out_of_reach && !request.may_turn_to_guide;
                request.counts = NodeTable::new(request.room_for_nodes(scratch))?.counts();
                if !goal.is_on_ground() {
                    request.phase = RequestPhase::Guided;
                }
            }
            Err(status) => request.end_without_route(status),
        }
        Ok(request)
    }

    /// The part of the scratch that the search may use.
    pub(super) fn room_for_nodes<'s>(&self, scratch: &'s mut [u8]) -> &'s mut [u8] {
        let most = if self.may_turn_to_guide { DIRECT_NODES * BYTES_PER_NODE } else { usize::MAX };
        let len = scratch.len().min(most);
        scratch.get_mut(..len).unwrap_or_default()
    }

    /// Returns the path's totals once the request is done. It writes as many points as fit. A caller
    /// whose budget may run out keeps `guided` between steps.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        scratch: &mut [u8],
        (points, guided): (Option<&mut [Vec3]>, Option<&mut Option<GuidedSearch>>),
        budget: &mut Budget,
    ) -> Result<Option<PathTotals>> {
        let tiles = &navigator.tiles;
        if let RequestPhase::Search = self.phase {
            let mut nodes = NodeTable::resume(self.room_for_nodes(scratch), self.counts)?;
            let outcome = self.search.run(navigator, &mut nodes, budget)?;
            self.counts = nodes.counts();
            self.nodes = self.nodes.max(nodes.all().len());
            let is_cut_short = match self.search.partial_status() {
                Some(PathStatus::OutOfNodes) => nodes.all().len() == DIRECT_NODES,
                status => status.is_some(),
            };
            if outcome == SearchOutcome::Exhausted && is_cut_short && self.may_turn_to_guide {
                self.phase = RequestPhase::Guided;
            } else if outcome != SearchOutcome::OutOfBudget {
                self.end_search(tiles, outcome);
            }
        }
        if let RequestPhase::Guided = self.phase
            && let Some(planner) = GuidePlanner::of(tiles)
        {
            let outcome =
                (planner.advance)(tiles, &navigator.filter, &self.search, guided, scratch, budget)?;
            self.end_guided_search(navigator, scratch, outcome)?;
        }
        let room = self.room_for_nodes(scratch);
        if let RequestPhase::FindNearest(nearest) = &mut self.phase {
            let nodes = NodeTable::resume(room, self.counts)?;
            if let Some((end, last)) = nearest.advance(tiles, (&nodes, &self.search.aim), budget) {
                self.search.aim = end;
                self.phase = RequestPhase::Trace(RouteTrace::ending_at(last));
                if !navigator.filter.is_uniform() && self.may_have_cheaper_way() {
                    self.is_retargeted = true;
                    self.search_without_guide(scratch)?;
                }
            }
        }
        let room = self.room_for_nodes(scratch);
        if let RequestPhase::Trace(trace) = &mut self.phase
            && let Some(len) = trace.advance(tiles, NodeTable::resume(room, self.counts)?, budget)
        {
            self.start_finishing(navigator, scratch, len)?;
        }
        if let RequestPhase::Finish(finish) = &mut self.phase {
            let mut buffer = route_in(scratch, self.route_len);
            let totals = finish.advance(navigator, (&mut buffer, &self.search.aim), points, budget);
            self.route_len = buffer.len;
            if buffer.check_room().is_err() {
                self.status = PathStatus::OutOfNodes;
            }
            match totals.or(Err(DAMAGED_TILE))? {
                _ if self.is_refused() => self.end_without_route(self.status),
                Some(totals) => self.phase = RequestPhase::Done(totals),
                None => {}
            }
        }
        Ok(if let RequestPhase::Done(totals) = self.phase { Some(totals) } else { None })
    }

    /// Goes on to the route to the goal, or else to the nearest point that the search reached.
    pub(super) fn end_search(&mut self, tiles: &LoadedTiles<'_>, outcome: SearchOutcome) {
        self.status = match (outcome, self.search.partial_status()) {
            _ if self.is_retargeted => self.status,
            (SearchOutcome::Found(_), _) => PathStatus::Complete,
            (SearchOutcome::OutOfBudget, _) => PathStatus::Stopped,
            (_, Some(PathStatus::TileNotLoaded)) if self.is_between_islands(tiles) => {
                PathStatus::Unreachable
            }
            (_, status) => status.unwrap_or(PathStatus::Unreachable),
        };
        if self.is_end_off_mesh
            && matches!(self.status, PathStatus::Complete | PathStatus::Unreachable)
        {
            self.status = PathStatus::EndOffMesh;
        }
        match outcome {
            _ if self.is_refused() => self.end_without_route(self.status),
            SearchOutcome::Found(last) => {
                self.phase = RequestPhase::Trace(RouteTrace::ending_at(last));
            }
            _ => {
                self.phase = RequestPhase::FindNearest(NearestReached::new(
                    self.search.start,
                    self.counts.len(),
                ));
            }
        }
    }

    /// Whether the nearest point to a goal out of reach is worth a search of its own. Its nodes were
    /// chosen for the way to the goal, which matters where costs differ.
    fn may_have_cheaper_way(&self) -> bool {
        let was_whole = !matches!(self.status, PathStatus::OutOfNodes | PathStatus::Stopped);
        was_whole && !self.search.is_even && !self.is_retargeted
    }

    /// Goes on with the guide's route, or else searches again without the guide, in all the scratch.
    fn end_guided_search(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        scratch: &mut [u8],
        outcome: GuidedOutcome,
    ) -> Result<()> {
        match outcome {
            GuidedOutcome::Found { len, end, is_complete, is_even, nodes } => {
                self.status = match is_complete && self.search.aim.is_on_ground() {
                    true if self.is_end_off_mesh => PathStatus::EndOffMesh,
                    true => PathStatus::Complete,
                    false => PathStatus::TileNotLoaded,
                };
                self.nodes = self.nodes.max(nodes);
                self.search.is_even = is_even;
                self.search.aim = end;
                self.start_finishing(navigator, scratch, len)?;
            }
            GuidedOutcome::NoWay | GuidedOutcome::OutOfNodes if self.search.aim.is_on_ground() => {
                self.search_without_guide(scratch)?;
            }
            GuidedOutcome::NoWay => self.end_without_route(PathStatus::TileNotLoaded),
            GuidedOutcome::OutOfNodes => self.end_without_route(PathStatus::OutOfNodes),
            GuidedOutcome::OutOfBudget => {}
        }
        Ok(())
    }

    fn search_without_guide(&mut self, scratch: &mut [u8]) -> Result<()> {
        self.may_turn_to_guide = false;
        self.search.reset();
        self.counts = NodeTable::new(scratch)?.counts();
        self.phase = RequestPhase::Search;
        Ok(())
    }

    /// Ends a guided search early, with the legs that it has found. With none, the direct search
    /// is made again, since the gates have overwritten its nodes.
    pub(super) fn stop_guided_search(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        scratch: &mut [u8],
        guided: Option<&GuidedSearch>,
    ) -> Result<()> {
        let tiles = &navigator.tiles;
        let so_far = GuidePlanner::of(tiles)
            .zip(guided)
            .and_then(|(it, guided)| (it.route_so_far)(tiles, guided, scratch));
        if so_far.is_none() && self.search.aim.is_on_ground() {
            self.search.reset();
            let mut nodes = NodeTable::new(self.room_for_nodes(scratch))?;
            self.search.run(navigator, &mut nodes, &mut Budget::unlimited())?;
            self.counts = nodes.counts();
            self.end_search(tiles, SearchOutcome::OutOfBudget);
            return Ok(());
        }
        let (len, end) = so_far.unwrap_or_else(|| {
            Extent::new(0, 1).slice_mut(scratch).fill(tiles.reference(self.search.start.polygon));
            (1, self.search.start)
        });
        self.status = PathStatus::Stopped;
        self.search.is_even = false;
        self.search.aim = end;
        self.start_finishing(navigator, scratch, len)
    }

    #[inline(never)]
    fn start_finishing(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        scratch: &mut [u8],
        route_len: usize,
    ) -> Result<()> {
        let SearchState { start, aim, is_even, .. } = &self.search;
        let finish =
            RouteFinish::new(navigator, [start, aim], &route_in(scratch, route_len), *is_even);
        self.phase = RequestPhase::Finish(finish.or(Err(DAMAGED_TILE))?);
        self.route_len = route_len;
        Ok(())
    }

    fn end_without_route(&mut self, status: PathStatus) {
        self.status = status;
        self.nodes = 0;
        self.route_len = 0;
        self.phase = RequestPhase::Done(PathTotals::default());
    }

    /// Whether the caller wants no route with this status.
    fn is_refused(&self) -> bool {
        self.must_be_complete && self.status != PathStatus::Complete
    }

    fn is_between_islands(&self, tiles: &LoadedTiles<'_>) -> bool {
        tiles.are_on_different_islands(self.search.start.polygon, self.search.aim.polygon)
    }

    /// The route of a request that is done, less its [polygons](Self::polygons).
    pub(super) fn route_without_polygons(
        &self,
        tiles: &LoadedTiles<'_>,
        totals: PathTotals,
    ) -> Route<'static> {
        if self.route_len == 0 {
            return Route::none(self.status);
        }
        let [start, end] = [&self.search.start, &self.search.aim].map(|end| tiles.point(end));
        Route {
            status: self.status,
            start,
            end,
            polygons: &[],
            cost: Some(totals.cost),
            nodes: self.nodes,
        }
    }

    pub(super) fn polygons<'s>(&self, scratch: &'s [u8]) -> &'s [PolygonRef] {
        Extent::new(0, self.route_len).slice(scratch)
    }
}

/// A route at the start of the scratch, with all the rest to grow into.
fn route_in(scratch: &mut [u8], len: usize) -> RouteBuffer<'_> {
    let room = scratch.len().min(u32::MAX as usize) / size_of::<PolygonRef>();
    RouteBuffer::new(Extent::new(0, room).slice_mut(scratch), len)
}
