//! When a way into expensive ground deserves a second node.
//!
//! Estimates assume the least cost from the portal on. So of two paths through one portal, the one
//! that has gone less far into expensive ground tends to win, though the other may be far the
//! cheaper way to its own part of the portal. Keeping both took the worst path under random patches
//! from 1.40 times the cheapest to 1.19, for 7% more nodes.

use super::funnel_tip::FunnelTip;

/// One node in so many may be a second one, which keeps a search within its ample scratch.
pub(super) const NODES_PER_SECOND_NODE: usize = 7;

/// The share of its estimate that a second node must save.
const LEAST_GAIN: f32 = 0.02;

/// A path through a portal.
#[derive(Clone, Copy)]
pub(super) struct Rival {
    pub(super) tip: FunnelTip,
    /// The cost from the start to the funnel's apex.
    pub(super) cost: f32,
    pub(super) estimate: f32,
}

impl Rival {
    /// Whether this path is worth keeping beside the one that wins their node. `along_portal` is the
    /// cost per unit at which the winner could come over.
    pub(super) fn is_worth_keeping(
        &self,
        winner: &Self,
        unit_cost: f32,
        along_portal: f32,
    ) -> bool {
        let (point, length) = self.tip.refraction_point(None, [unit_cost; 2]);
        let by_winner = winner.cost + along_portal * winner.tip.length_to(point);
        by_winner - (self.cost + unit_cost * length) > LEAST_GAIN * self.estimate
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Vec2;

    #[test]
    fn a_loser_is_kept_only_if_the_winner_would_pay_more_to_come_over() {
        let at = |x: f32, cost: f32| {
            let tip =
                FunnelTip::on_portal(Vec2 { x, z: 0. }, [0., 100.].map(|x| Vec2 { x, z: 0. }));
            Rival { tip, cost, estimate: cost + 100.0 }
        };
        let winner = at(10.0, 100.0);
        assert!(at(90.0, 300.0).is_worth_keeping(&winner, 5.0, 5.0));
        assert!(!at(90.0, 300.0).is_worth_keeping(&winner, 5.0, 1.0));
        assert!(!at(90.0, 495.0).is_worth_keeping(&winner, 5.0, 5.0));
    }
}
