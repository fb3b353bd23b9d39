//! A search that gives up at a length, by which generated links are pruned.

use super::{
    budget::Budget,
    node_table::NodeTable,
    state::{SearchOutcome, SearchState},
};
use crate::nav::{
    filter::{Ground, NavFilter},
    navigator::Navigator,
    tiles::{Anchor, LoadedTiles},
};

impl LoadedTiles<'_> {
    /// The length of a path on ground that a uniform filter passes, if there is one under `limit`
    /// that the scratch has the nodes for. Also returns the nodes that it took.
    pub(crate) fn short_walk(
        &self,
        filter: impl NavFilter,
        ends @ [from, to]: [&Anchor; 2],
        limit: f32,
        scratch: &mut [u8],
    ) -> (Option<f32>, usize) {
        let passes =
            |end: &&Anchor| Ground::at(self, end.polygon).is_some_and(|it| filter.passes(&it));
        if !ends.iter().all(passes) || self.are_on_different_islands(from.polygon, to.polygon) {
            return (None, 0);
        }
        let Ok(mut nodes) = NodeTable::new(scratch) else { return (None, 0) };
        let unit = self.grid().subcell_size();
        let mut search = SearchState { arrival_cost: limit / unit, ..SearchState::new(*from, *to) };
        let navigator = Navigator { tiles: *self, filter };
        let outcome = search.run(&navigator, &mut nodes, &mut Budget::unlimited());
        let is_found = matches!(outcome, Ok(SearchOutcome::Found(_)));
        (is_found.then_some(search.arrival_cost * unit), nodes.all().len())
    }
}
