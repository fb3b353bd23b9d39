//! A path search that is spread over frames, while the navmesh may change: Detour's sliced path
//! finding.

use super::request::{PathRequest, RequestPhase};
use crate::{
    error::Result,
    memory::{Extent, Held, StorageMut, aligned, aligned_ref},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, Route},
        search::{Budget, Explored, GuidedSearch, NodeCounts, NodeTable, SearchOutcome},
        tiles::{DAMAGED_TILE, PolygonIndex, PolygonRef},
    },
};

/// A search for a path, in steps of bounded work. It gives what [`Navigator::find_route`] would.
///
/// It keeps no reference to the navmesh. If one of the tiles that it has reached changes between
/// two steps, it starts again; other edits don't disturb it.
#[derive(Debug)]
pub struct Search<S> {
    scratch: Held<S>,
    query: PathQuery,
    state: SlicedState,
    /// The state of the request's guided phase.
    guided: Option<GuidedSearch>,
}

impl<S: StorageMut + Clone> Clone for Search<S> {
    fn clone(&self) -> Self {
        Self { scratch: self.scratch.clone(), ..*self }
    }
}

#[derive(Clone, Copy, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is no allocator to box it with")]
enum SlicedState {
    Fresh,
    Running(SlicedProgress),
    /// The finished route, and its number of polygons. The polygons are at the start of the
    /// scratch.
    Done(Route<'static>, usize),
}

#[derive(Clone, Copy, Debug)]
struct SlicedProgress {
    request: PathRequest,
    goal: PolygonRef,
    /// The navmesh's revision at the last step.
    revision: u32,
}

impl<S> Search<S> {
    /// The same search, in another handle to its scratch. With `()` it can be kept beside the scratch.
    pub(crate) fn with_scratch<T>(self, scratch: T) -> Search<T> {
        Search {
            scratch: Held::as_given(scratch),
            query: self.query,
            state: self.state,
            guided: self.guided,
        }
    }
}

impl<S: StorageMut> Search<S> {
    /// A search that has yet to take a step. [`PathQuery::scratch_bytes`] sizes `scratch`.
    pub const fn new(query: &PathQuery, scratch: S) -> Self {
        Self { scratch: Held::new(scratch), query: *query, state: SlicedState::Fresh, guided: None }
    }

    /// Abandons the current search, and starts on another query.
    pub fn restart(&mut self, query: &PathQuery) {
        self.query = *query;
        self.state = SlicedState::Fresh;
    }

    /// Expands `budget` nodes at most, and at least one. The last steps spend as much on tracing and
    /// tightening the route. Returns the route once that is done. Every step must be given the same
    /// navmesh and filter.
    ///
    /// # Errors
    /// As [`Navigator::find_path`].
    pub fn step(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        budget: u32,
    ) -> Result<Option<Route<'_>>> {
        self.advance(navigator, Some(&mut Budget::new(budget.max(1))))?;
        Ok(self.route())
    }

    /// Ends the search now, with the route that gets nearest to the goal so far.
    ///
    /// # Errors
    /// As [`Navigator::find_path`].
    pub fn stop(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> Result<Route<'_>> {
        self.advance(navigator, None)?;
        self.route().ok_or(DAMAGED_TILE)
    }

    /// The route, if the search has ended.
    pub fn route(&self) -> Option<Route<'_>> {
        let SlicedState::Done(route, len) = self.state else { return None };
        Some(Route {
            polygons: Extent::new(0, len).slice(aligned_ref(self.scratch.bytes())),
            ..route
        })
    }

    /// The search's nodes so far, for debug drawing. There are none before the first step, and none
    /// once its route is being traced.
    pub fn explored<'a>(&'a self, navigator: &'a Navigator<'_, impl NavFilter>) -> Explored<'a> {
        let counts = match &self.state {
            SlicedState::Running(progress) if progress.has_nodes() => progress.request.counts,
            _ => NodeCounts::default(),
        };
        Explored {
            tiles: &navigator.tiles,
            nodes: counts.nodes_in(aligned_ref(self.scratch.bytes())),
        }
    }

    /// With no budget, it searches no farther, and finishes the route.
    pub(crate) fn advance(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        budget: Option<&mut Budget>,
    ) -> Result<()> {
        let scratch = aligned(self.scratch.bytes_mut());
        let tiles = &navigator.tiles;
        let resumed = match self.state {
            SlicedState::Fresh => None,
            SlicedState::Running(progress) => Some(progress),
            SlicedState::Done(..) => return Ok(()),
        };
        self.state = SlicedState::Fresh;
        let mut request = match resumed.filter(|progress| progress.is_current(navigator, scratch)) {
            Some(progress) => progress.request,
            None => {
                self.guided = None;
                let mut request = PathRequest::new(navigator, &self.query, scratch)?;
                let mut nodes = NodeTable::resume(request.room_for_nodes(scratch), request.counts)?;
                nodes.use_all_buckets();
                request.counts = nodes.counts();
                request
            }
        };
        if budget.is_none() && !request.is_retargeted {
            if let RequestPhase::Search = request.phase {
                // A search that has taken no step has yet to make its first node.
                request.advance(
                    navigator,
                    scratch,
                    (None, Some(&mut self.guided)),
                    &mut Budget::new(0),
                )?;
            }
            match request.phase {
                RequestPhase::Search => request.end_search(tiles, SearchOutcome::OutOfBudget),
                RequestPhase::Guided => {
                    request.stop_guided_search(navigator, scratch, self.guided.as_ref())?;
                }
                _ => {}
            }
        }
        let mut advance = |budget: &mut Budget| {
            request.advance(navigator, scratch, (None, Some(&mut self.guided)), budget)
        };
        let totals = match budget {
            Some(budget) => advance(budget)?,
            None => loop {
                if let Some(totals) = advance(&mut Budget::unlimited())? {
                    break Some(totals);
                }
            },
        };
        self.state = match totals {
            Some(totals) => {
                SlicedState::Done(request.route_without_polygons(tiles, totals), request.route_len)
            }
            None => {
                let goal = tiles.reference(request.search.aim.polygon);
                SlicedState::Running(SlicedProgress { request, goal, revision: tiles.revision() })
            }
        };
        Ok(())
    }
}

impl SlicedProgress {
    fn has_nodes(&self) -> bool {
        matches!(self.request.phase, RequestPhase::Search | RequestPhase::FindNearest(_))
    }

    /// Whether the search can resume: the goal is still usable, and no tile that it has reached has
    /// changed since its last step.
    fn is_current(&self, navigator: &Navigator<'_, impl NavFilter>, scratch: &mut [u8]) -> bool {
        let tiles = &navigator.tiles;
        let is_unchanged =
            |polygon: PolygonIndex| !tiles.has_changed_since(polygon.slot(), self.revision);
        let request = &self.request;
        let mut reached_is_unchanged = || match &request.phase {
            RequestPhase::Search | RequestPhase::FindNearest(_) => {
                request.counts.nodes_in(scratch).iter().all(|node| is_unchanged(node.polygon))
            }
            RequestPhase::Trace(trace) => {
                NodeTable::resume(request.room_for_nodes(scratch), request.counts)
                    .is_ok_and(|nodes| trace.polygons(nodes).all(is_unchanged))
            }
            // The guided search checks its own nodes and route.
            RequestPhase::Guided => is_unchanged(request.search.start.polygon),
            _ => request.polygons(scratch).iter().all(|polygon| is_unchanged(polygon.index)),
        };
        let goal = &request.search.aim;
        let goal_is_usable = || match goal.is_on_ground() {
            true => navigator.can_enter(self.goal),
            false => tiles.awaits_tile(goal.position, None),
        };
        tiles.revision() == self.revision || (goal_is_usable() && reached_is_unchanged())
    }
}
