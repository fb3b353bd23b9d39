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
        while self.unseen > 0 {
            budget.spend().then_some(())?;
            let stop = self.unseen.saturating_sub(NODES_PER_UNIT);
            while self.unseen > stop {
                self.unseen -= 1;
                let node = nodes.all().get(self.unseen);
                let Some(view) = node.and_then(|it| tiles.polygon(it.polygon)) else { continue };
                let transform = view.tile.transform();
                let target = transform.local_position(goal.position);
                let squared = |offset: Vec3| (offset * transform.scale()).length_squared();
                if squared(view.stored.bounds().gap_to(target)) <= self.squared_distance {
                    let point = Anchor::nearest_in(&view, Vec2::from_xz(target));
                    let squared_distance = squared(point.local - target);
                    if squared_distance <= self.squared_distance {
                        *self = Self { point, node: self.unseen as u16, squared_distance, ..*self };
                    }
                }
            }
        }
        Some((self.point, self.node))
    }
}
