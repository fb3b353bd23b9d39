//! The state of a search apart from its nodes: its start, its goal or limits, and what it has met.

use super::node::NO_NODE;
use crate::nav::{route::PathStatus, tiles::Anchor};

/// What a search is for: a [goal](Anchor), which makes it A*, or a [flood](FloodLimits). It is a
/// type, so that each loop has only its own code.
pub(crate) trait SearchAim: Copy {
    #[inline(always)]
    fn goal(&self) -> Option<&Anchor> {
        None
    }

    #[inline(always)]
    fn limits(&self) -> Option<&FloodLimits> {
        None
    }
}

impl SearchAim for Anchor {
    #[inline(always)]
    fn goal(&self) -> Option<&Anchor> {
        Some(self)
    }
}

/// A flood reaches all that costs at most `max_cost`, through portals within `radius` of its start.
/// Both are in tile units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FloodLimits {
    pub(super) max_cost: f32,
    pub(super) radius: f32,
}

impl FloodLimits {
    pub(super) const NONE: Self = Self { max_cost: f32::INFINITY, radius: f32::INFINITY };
}

impl SearchAim for FloodLimits {
    #[inline(always)]
    fn limits(&self) -> Option<&FloodLimits> {
        Some(self)
    }
}

/// What a search keeps besides its node table. It borrows nothing, so a sliced search can store it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SearchState<A> {
    pub(crate) start: Anchor,
    pub(crate) aim: A,
    /// Whether a polygon has a node for each way into it, and not just one.
    pub(crate) is_thorough: bool,
    /// Whether the search may pass by dead ends that don't hold the goal.
    pub(crate) skips_dead_ends: bool,
    pub(super) has_skipped_dead_end: bool,
    /// Whether all the ground so far has had the filter's least cost.
    pub(crate) is_even: bool,
    pub(super) meets_missing_tile: bool,
    pub(super) is_out_of_nodes: bool,
    /// How many nodes are for a way into a polygon that already had one.
    pub(super) second_nodes: u16,
    /// The node by which the goal is cheapest so far, and that path's whole cost in tile units. The
    /// node is of the goal's polygon, or else of the one before.
    pub(super) arrival: u16,
    pub(super) arrival_cost: f32,
}

/// Why a search stopped expanding nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SearchOutcome {
    /// The goal was reached, by this node of its polygon.
    Found(u16),
    /// The open list is empty, or the node table is full.
    Exhausted,
    OutOfBudget,
}

impl<A> SearchState<A> {
    /// A plain search that skips nothing. It begins when it is run in an empty node table.
    pub(crate) fn new(start: Anchor, aim: A) -> Self {
        Self {
            start,
            aim,
            is_thorough: false,
            skips_dead_ends: false,
            has_skipped_dead_end: false,
            is_even: true,
            meets_missing_tile: false,
            is_out_of_nodes: false,
            second_nodes: 0,
            arrival: NO_NODE,
            arrival_cost: f32::INFINITY,
        }
    }

    /// Forgets what the search has met.
    pub(crate) fn reset(&mut self) {
        self.has_skipped_dead_end = false;
        self.is_even = true;
        self.meets_missing_tile = false;
        self.is_out_of_nodes = false;
        self.second_nodes = 0;
        self.arrival = NO_NODE;
        self.arrival_cost = f32::INFINITY;
    }

    /// The status for what kept the search from some polygons, if anything did: a full node table
    /// or a missing tile.
    pub(crate) fn partial_status(&self) -> Option<PathStatus> {
        let missing = self.meets_missing_tile.then_some(PathStatus::TileNotLoaded);
        self.is_out_of_nodes.then_some(PathStatus::OutOfNodes).or(missing)
    }
}
