//! What a search is after, what it has met on the way, and how it ended.

use super::{PathStatus, map::Map, navigator::Anchor, nodes::Nodes, place::Place, way::PackedWay};
use crate::math::Vec2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Quest {
    pub(super) start: Anchor,
    pub(super) aim: Aim,
    pub(super) meets_missing_tile: bool,
    pub(super) is_out_of_nodes: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Aim {
    Goal(Anchor),
    /// All that is within a cost, by openings that are within a radius of the start.
    Everywhere {
        max_cost: f32,
        radius: f32,
    },
}

/// Where a run of a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// At the goal, with this node.
    Found(u16),
    /// There is nowhere left to go, or no room.
    Ended,
    OutOfBudget,
}

impl Quest {
    pub(super) fn new(start: Anchor, aim: Aim) -> Self {
        Self { start, aim, meets_missing_tile: false, is_out_of_nodes: false }
    }

    /// What kept it from some of the ground that it was after, if anything did.
    pub(super) fn shortfall(&self) -> Option<PathStatus> {
        let missing = self.meets_missing_tile.then_some(PathStatus::TileNotLoaded);
        self.is_out_of_nodes.then_some(PathStatus::OutOfNodes).or(missing)
    }

    #[inline]
    pub(super) fn goal(&self) -> Option<&Anchor> {
        if let Aim::Goal(goal) = &self.aim { Some(goal) } else { None }
    }

    /// The goal, in the units of a polygon's tile.
    #[inline]
    pub(super) fn target(&self, map: &Map<'_>, from: Place) -> Option<Vec2> {
        self.goal().map(|goal| goal.plan() + map.offset(goal.place, from))
    }

    /// Records a way to a place, unless it has a better one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn offer(
        &mut self,
        nodes: &mut Nodes<'_>,
        place: Place,
        known: u16,
        estimate: f32,
        way: impl FnOnce() -> PackedWay,
        parent: u16,
    ) {
        let is_affordable =
            !matches!(self.aim, Aim::Everywhere { max_cost, .. } if estimate > max_cost);
        if is_affordable && nodes.is_improved_by(known, estimate) {
            self.is_out_of_nodes |= nodes.reach(place, known, estimate, way(), parent).is_none();
        }
    }
}
