//! The state of a search apart from its nodes: its start, its goal or limits, and what has held it
//! back.

use super::{funnel_tip::PackedFunnelTip, node_table::NodeTable};
use crate::{
    math::Vec2,
    nav::{
        route::PathStatus,
        tiles::{Anchor, LoadedTiles, PolygonIndex},
    },
};

/// What a search keeps besides its node table. It borrows nothing, so a sliced search can store it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SearchState {
    pub(crate) start: Anchor,
    pub(super) mode: SearchMode,
    pub(super) meets_missing_tile: bool,
    pub(super) is_out_of_nodes: bool,
}

/// Whether a search is A* to a goal, or a flood.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SearchMode {
    Goal(Anchor),
    /// Reaches all that costs at most `max_cost`, through portals within `radius` of the start.
    Flood {
        max_cost: f32,
        radius: f32,
    },
}

/// Why a search stopped expanding nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SearchOutcome {
    /// The goal's polygon was reached, and has this node.
    Found(u16),
    /// The open list is empty, or the node table is full.
    Exhausted,
    OutOfBudget,
}

impl SearchState {
    pub(crate) fn new(start: Anchor, mode: SearchMode) -> Self {
        Self { start, mode, meets_missing_tile: false, is_out_of_nodes: false }
    }

    /// The status for what kept the search from some polygons, if anything did: a full node table
    /// or a missing tile.
    pub(crate) fn partial_status(&self) -> Option<PathStatus> {
        let missing = self.meets_missing_tile.then_some(PathStatus::TileNotLoaded);
        self.is_out_of_nodes.then_some(PathStatus::OutOfNodes).or(missing)
    }

    #[inline]
    pub(super) fn goal(&self) -> Option<&Anchor> {
        if let SearchMode::Goal(goal) = &self.mode { Some(goal) } else { None }
    }

    /// The goal, in the units of a polygon's tile.
    #[inline]
    pub(super) fn local_goal(&self, tiles: &LoadedTiles<'_>, from: PolygonIndex) -> Option<Vec2> {
        self.goal().map(|goal| goal.local_2d() + tiles.tile_offset(goal.polygon, from))
    }

    /// Records a path to `polygon`, unless its node `known` has a better one or a flood's cost
    /// limit is passed. `tip` is called only if the path is recorded.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn relax(
        &mut self,
        nodes: &mut NodeTable<'_>,
        polygon: PolygonIndex,
        known: u16,
        estimate: f32,
        tip: impl FnOnce() -> PackedFunnelTip,
        parent: u16,
    ) {
        let is_affordable =
            !matches!(self.mode, SearchMode::Flood { max_cost, .. } if estimate > max_cost);
        if is_affordable && nodes.is_improved_by(known, estimate) {
            self.is_out_of_nodes |=
                nodes.open_node(polygon, known, estimate, tip(), parent).is_none();
        }
    }
}
