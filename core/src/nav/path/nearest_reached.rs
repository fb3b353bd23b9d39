//! Where a path ends if its search didn't reach the goal: at the nearest point that it did reach.

use crate::{
    math::{Vec2, Vec3},
    nav::{
        search::{Budget, FIRST_NODE, NodeTable},
        tiles::{Anchor, LoadedTiles},
    },
};

/// How many nodes are looked at for one unit of the budget.
const NODES_PER_UNIT: usize = 4;

/// A scan of the nodes from last to first. A search heads for its goal, so its last nodes are
/// likely to rule most others out.
#[derive(Clone, Copy, Debug)]
pub(super) struct NearestReached {
    unseen: usize,
    /// The nearest point so far, its node, and its squared distance from the goal.
    point: Anchor,
    node: u16,
    squared_distance: f32,
}

impl NearestReached {
    pub(super) fn new(start: Anchor, nodes: usize) -> Self {
        Self { unseen: nodes, point: start, node: FIRST_NODE, squared_distance: f32::INFINITY }
    }

    /// Returns the nearest point and its node, once every node has been seen.
    #[inline(never)]
    pub(super) fn advance(
        &mut self,
        tiles: &LoadedTiles<'_>,
        (nodes, goal): (&NodeTable<'_>, &Anchor),
        budget: &mut Budget,
    ) -> Option<(Anchor, u16)> {
        while self.unseen > 0
            && let Some(goal_tile) = tiles.tile(goal.polygon.slot())
        {
            budget.spend().then_some(())?;
            let scale = goal_tile.transform().scale();
            let squared = |offset: Vec3| (offset * scale).length_squared();
            for (node_index, node) in
                nodes.all().iter().enumerate().take(self.unseen).rev().take(NODES_PER_UNIT)
            {
                let Some(view) = tiles.polygon(node.polygon) else { continue };
                let target = goal.local
                    + Vec3::from(
                        goal_tile.origin_relative_to(&view.tile).map(|units| units as f32),
                    );
                if squared(view.stored.bounds().gap_to(target)) <= self.squared_distance {
                    let point = Anchor::nearest_in(&view, Vec2::from_xz(target));
                    let squared_distance = squared(point.local - target);
                    if squared_distance <= self.squared_distance {
                        *self = Self { point, node: node_index as u16, squared_distance, ..*self };
                    }
                }
            }
            self.unseen = self.unseen.saturating_sub(NODES_PER_UNIT);
        }
        Some((self.point, self.node))
    }
}
