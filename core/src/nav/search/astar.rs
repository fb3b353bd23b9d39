//! The loop of A* over polygons and off-mesh links. With no goal it is Dijkstra's algorithm, which
//! floods use. Costs are in tile units.
//!
//! A *plain* search has one node for each polygon. A *thorough* one has a node for each polygon and
//! the one before it, so it keeps the best path through every portal, and may leave a polygon and
//! come back. That is what finds a road beside expensive ground.

use super::{
    budget::Budget,
    expansion::Expander,
    graph::SearchGraph,
    node_table::NodeTable,
    state::{SearchAim, SearchOutcome, SearchState},
};
use crate::{
    error::Result,
    nav::{filter::NavFilter, tiles::DAMAGED_TILE},
};

impl<A: SearchAim> SearchState<A> {
    /// Expands a node for each unit of the budget. It begins if the node table is empty.
    #[inline(never)]
    pub(crate) fn run(
        &mut self,
        graph: &impl SearchGraph,
        nodes: &mut NodeTable<'_>,
        budget: &mut Budget,
    ) -> Result<SearchOutcome> {
        loop {
            let outcome = Expander::new(graph, self, nodes).run(budget).ok_or(DAMAGED_TILE)?;
            if self.needs_to_be_thorough(graph) {
                self.is_thorough = true;
            } else if outcome == SearchOutcome::Exhausted && self.has_skipped_dead_end {
                // The nearest point to a goal that can't be reached may be in a dead end.
                self.skips_dead_ends = false;
            } else {
                return Ok(outcome);
            }
            self.reset();
            nodes.clear();
        }
    }
}

impl<G: SearchGraph, A: SearchAim> Expander<'_, '_, G, A> {
    /// Returns `None` if a tile is damaged.
    #[inline(always)]
    fn run(&mut self, budget: &mut Budget) -> Option<SearchOutcome> {
        if self.nodes.all().is_empty() {
            self.open_start()?;
        }
        while budget.spend() {
            if self.state.is_out_of_nodes || self.state.needs_to_be_thorough(self.graph) {
                return Some(SearchOutcome::Exhausted);
            }
            // An estimate is a lower bound, so no node after the best arrival can beat it.
            let bound = self.state.arrival_cost;
            let Some((node_index, node)) = self.nodes.pop().filter(|(_, it)| it.estimate() < bound)
            else {
                let found = self.arrival_node();
                return Some(found.map_or(SearchOutcome::Exhausted, SearchOutcome::Found));
            };
            if node.polygon.is_link() {
                self.expand_link(node_index, &node)?;
            } else if self.expand_polygon(node_index, &node)?.is_break() {
                return Some(SearchOutcome::Found(node_index));
            }
        }
        Some(SearchOutcome::OutOfBudget)
    }
}

impl<A: SearchAim> SearchState<A> {
    /// Whether a plain search for a goal has found that its filter's costs differ.
    #[inline(always)]
    fn needs_to_be_thorough(&self, graph: &impl SearchGraph) -> bool {
        self.aim.goal().is_some()
            && !graph.filter().is_uniform()
            && !self.is_even
            && !self.is_thorough
    }
}
