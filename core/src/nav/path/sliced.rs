//! A search for a path that is spread over frames, while the navmesh may change.

use super::{
    Explored, NavFilter, Navigator, PathQuery, PolygonRef, Route,
    errand::Errand,
    navigator::BROKEN,
    nodes::{Counts, Nodes},
    quest::Outcome,
};
use crate::{
    error::Result,
    memory::{Extent, StorageMut},
};

/// A search for a path, in steps of bounded work. It gives what [`Navigator::find_route`] would.
///
/// It keeps no reference to the navmesh. If one of the tiles that it has reached changes between
/// two steps, it starts again; other edits don't disturb it.
#[derive(Debug)]
pub struct Search<S> {
    scratch: S,
    query: PathQuery,
    state: State,
}

#[derive(Clone, Copy, Debug)]
enum State {
    Fresh,
    Running(Progress),
    /// The route's polygons are so many, at the start of the scratch.
    Done(Route<'static>, usize),
}

#[derive(Clone, Copy, Debug)]
struct Progress {
    errand: Errand,
    goal: PolygonRef,
    counts: Counts,
    /// The navmesh's, at the last step.
    revision: u32,
}

impl<S: StorageMut> Search<S> {
    /// A search that has yet to take a step. [`PathQuery::scratch_bytes`] sizes `scratch`.
    pub const fn new(query: &PathQuery, scratch: S) -> Self {
        Self { scratch, query: *query, state: State::Fresh }
    }

    /// Drops whatever it was doing, and turns to another query.
    pub fn restart(&mut self, query: &PathQuery) {
        (self.query, self.state) = (*query, State::Fresh);
    }

    /// Goes on from `budget` polygons at most, and at least one. Returns the route once the search
    /// has ended. Every step must be given the same navmesh and filter.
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
        self.route().ok_or(BROKEN)
    }

    /// The route, if the search has ended.
    pub fn route(&self) -> Option<Route<'_>> {
        let State::Done(route, len) = self.state else { return None };
        Some(Route { polygons: Extent::new(0, len).of(self.scratch.bytes()), ..route })
    }

    /// Its nodes so far, to draw. It has none before its first step, and none once it has ended.
    pub fn explored<'a>(&'a self, navigator: &'a Navigator<'_, impl NavFilter>) -> Explored<'a> {
        let counts =
            if let State::Running(it) = self.state { it.counts } else { Counts::default() };
        Explored { map: &navigator.map, nodes: counts.nodes_in(self.scratch.bytes()) }
    }

    /// Gives the scratch back.
    pub fn into_scratch(self) -> S {
        self.scratch
    }

    fn advance(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        budget: u32,
        must_end: bool,
    ) -> Result<()> {
        let scratch = self.scratch.bytes_mut();
        let map = &navigator.map;
        let resumed = match self.state {
            State::Fresh => None,
            State::Running(progress) => Some(progress),
            State::Done(..) => return Ok(()),
        };
        self.state = State::Fresh;
        let mut nodes = Nodes::resume(
            scratch,
            map,
            resumed.map(|progress| progress.counts).unwrap_or_default(),
        )?;
        let mut errand = match resumed.filter(|progress| progress.still_holds(navigator, &nodes)) {
            Some(progress) => progress.errand,
            None => match navigator.prepare(&self.query)? {
                Ok(mut errand) => {
                    nodes = Nodes::new(scratch, map)?;
                    navigator.open(&mut errand.quest, &mut nodes).ok_or(BROKEN)?;
                    errand
                }
                Err(status) => {
                    self.state = State::Done(Route::none(status), 0);
                    return Ok(());
                }
            },
        };
        let outcome = navigator.run(&mut errand.quest, &mut nodes, budget).ok_or(BROKEN)?;
        self.state = if outcome == Outcome::OutOfBudget && !must_end {
            let goal = map.reference(errand.goal.place);
            let revision = map.tables.revision;
            State::Running(Progress { errand, goal, counts: nodes.counts(), revision })
        } else {
            let finding = navigator.conclude(&errand, outcome, nodes)?;
            let route = navigator.route(&navigator.polish(finding, scratch)?, scratch);
            let Route { status, start, end, polygons, nodes } = route;
            State::Done(Route { status, start, end, polygons: &[], nodes }, polygons.len())
        };
        Ok(())
    }
}

impl Progress {
    /// Whether no edit since the last step has touched what the search has seen.
    fn still_holds(&self, navigator: &Navigator<'_, impl NavFilter>, nodes: &Nodes<'_>) -> bool {
        let map = &navigator.map;
        let edits = map.tables.revision.wrapping_sub(self.revision);
        let is_touched = |slot: u32| {
            map.slot(slot).is_some_and(|slot| {
                (1..=edits).contains(&slot.revision.wrapping_sub(self.revision))
            })
        };
        edits == 0
            || (navigator.can_enter(self.goal)
                && !nodes.all().iter().any(|node| is_touched(node.place.slot())))
    }
}
