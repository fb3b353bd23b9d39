//! A path search that is spread over frames, while the navmesh may change: Detour's sliced path
//! finding.

use super::request::PathRequest;
use crate::{
    error::Result,
    memory::{Extent, StorageMut},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, Route},
        search::{Explored, NodeCounts, NodeTable, SearchOutcome},
        tiles::{DAMAGED_TILE, PolygonRef},
    },
};

/// A search for a path, in steps of bounded work. It gives what [`Navigator::find_route`] would.
///
/// It keeps no reference to the navmesh. If one of the tiles that it has reached changes between
/// two steps, it starts again; other edits don't disturb it.
#[derive(Debug)]
pub struct Search<S> {
    scratch: S,
    query: PathQuery,
    state: SlicedState,
}

#[derive(Clone, Copy, Debug)]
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
    counts: NodeCounts,
    /// The navmesh's revision at the last step.
    revision: u32,
}

impl<S: StorageMut> Search<S> {
    /// A search that has yet to take a step. [`PathQuery::scratch_bytes`] sizes `scratch`.
    pub const fn new(query: &PathQuery, scratch: S) -> Self {
        Self { scratch, query: *query, state: SlicedState::Fresh }
    }

    /// Abandons the current search, and starts on another query.
    pub fn restart(&mut self, query: &PathQuery) {
        self.query = *query;
        self.state = SlicedState::Fresh;
    }

    /// Expands `budget` polygons at most, and at least one. Returns the route once the search has
    /// ended. Every step must be given the same navmesh and filter.
    ///
    /// # Errors
    /// As [`Navigator::find_path`].
    pub fn step(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        budget: u32,
    ) -> Result<Option<Route<'_>>> {
        self.advance(navigator, budget.max(1), false)?;
        Ok(self.route())
    }

    /// Ends the search now, with the route that gets nearest to the goal so far.
    ///
    /// # Errors
    /// As [`Navigator::find_path`].
    pub fn stop(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> Result<Route<'_>> {
        self.advance(navigator, 0, true)?;
        self.route().ok_or(DAMAGED_TILE)
    }

    /// The route, if the search has ended.
    pub fn route(&self) -> Option<Route<'_>> {
        let SlicedState::Done(route, len) = self.state else { return None };
        Some(Route { polygons: Extent::new(0, len).slice(self.scratch.bytes()), ..route })
    }

    /// The search's nodes so far, for debug drawing. There are none before the first step, and none
    /// once the search has ended.
    pub fn explored<'a>(&'a self, navigator: &'a Navigator<'_, impl NavFilter>) -> Explored<'a> {
        let counts = if let SlicedState::Running(it) = self.state {
            it.counts
        } else {
            NodeCounts::default()
        };
        Explored { tiles: &navigator.tiles, nodes: counts.nodes_in(self.scratch.bytes()) }
    }

    fn advance(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        budget: u32,
        must_end: bool,
    ) -> Result<()> {
        let scratch = self.scratch.bytes_mut();
        let tiles = &navigator.tiles;
        let resumed = match self.state {
            SlicedState::Fresh => None,
            SlicedState::Running(progress) => Some(progress),
            SlicedState::Done(..) => return Ok(()),
        };
        self.state = SlicedState::Fresh;
        let mut nodes = NodeTable::resume(
            scratch,
            tiles,
            resumed.map(|progress| progress.counts).unwrap_or_default(),
        )?;
        let mut request = match resumed.filter(|progress| progress.is_current(navigator, &nodes)) {
            Some(progress) => progress.request,
            None => match navigator.snap_request(&self.query)? {
                Ok(mut request) => {
                    nodes = NodeTable::new(scratch, tiles)?;
                    navigator.open_start(&mut request.state, &mut nodes).ok_or(DAMAGED_TILE)?;
                    request
                }
                Err(status) => {
                    self.state = SlicedState::Done(Route::none(status), 0);
                    return Ok(());
                }
            },
        };
        let outcome = navigator.run(&mut request.state, &mut nodes, budget).ok_or(DAMAGED_TILE)?;
        self.state = if outcome == SearchOutcome::OutOfBudget && !must_end {
            let goal = tiles.reference(request.goal.polygon);
            let revision = tiles.revision();
            SlicedState::Running(SlicedProgress { request, goal, counts: nodes.counts(), revision })
        } else {
            let found = navigator.finish_search(&request, outcome, nodes)?;
            let route = navigator.to_route(&navigator.tighten_in_scratch(found, scratch)?, scratch);
            let Route { status, start, end, polygons, nodes } = route;
            if self.query.accepts(status) {
                SlicedState::Done(
                    Route { status, start, end, polygons: &[], nodes },
                    polygons.len(),
                )
            } else {
                SlicedState::Done(Route::none(status), 0)
            }
        };
        Ok(())
    }
}

impl SlicedProgress {
    /// Whether the search can resume: the goal is still usable, and no tile that it has reached has
    /// changed since its last step.
    fn is_current(&self, navigator: &Navigator<'_, impl NavFilter>, nodes: &NodeTable<'_>) -> bool {
        let tiles = &navigator.tiles;
        let edits = tiles.revision().wrapping_sub(self.revision);
        let has_changed = |slot: u32| {
            tiles.slot(slot).is_some_and(|slot| {
                (1..=edits).contains(&slot.revision.wrapping_sub(self.revision))
            })
        };
        edits == 0
            || (navigator.can_enter(self.goal)
                && !nodes.all().iter().any(|node| has_changed(node.polygon.slot())))
    }
}
