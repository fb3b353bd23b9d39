//! Depenetration: pushes a solid out of all that it overlaps.

use super::{
    Filter, Hit, Query, Scene,
    hit_buffer::{Collector, CollectorState},
    query::{OverlapQuery, PushRule, shortest_push},
};
use crate::{geometry::Convex, math::Vec3, memory::Storage};

/// The answer of [`Scene::push_out`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct PushOut {
    /// The translation to apply, which is zero if there was no overlap.
    pub offset: Vec3,
    /// Whether the solid is free of overlaps after the translation. If not, the solid is wedged,
    /// and `offset` is the translation tried that leaves the least penetration.
    pub is_free: bool,
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Finds a short translation that takes a solid out of every shape that blocks, and a rounding
    /// error beyond.
    #[must_use = "it only works the move out"]
    pub fn push_out(&self, solid: &Convex<'_>, query: &Query<impl Filter>) -> PushOut {
        let query = query.blocks_only().depth(true);
        let deepest = |moved: &Convex<'_>, rule| self.deepest_overlap(moved, &query, rule);
        let Some(first) = deepest(solid, PushRule::Mtd) else {
            return PushOut { offset: Vec3::ZERO, is_free: true };
        };
        let push = shortest_push(solid, &first, deepest);
        PushOut { offset: push.offset, is_free: push.is_free() }
    }

    /// The overlap with the greatest penetration depth. The lowest shape id wins a tie.
    fn deepest_overlap(
        &self,
        solid: &Convex<'_>,
        query: &Query<impl Filter>,
        rule: PushRule,
    ) -> Option<Hit> {
        let mut deepest = None::<Hit>;
        let overlap = OverlapQuery::for_push(solid, rule);
        let mut keep_deepest = |hits: &[Hit]| {
            for hit in hits {
                if deepest.is_none_or(|best| (best.depth, hit.id) < (hit.depth, best.id)) {
                    deepest = Some(*hit);
                }
            }
        };
        self.run_query(
            &overlap,
            query,
            Collector {
                slots: &mut [Hit::EMPTY],
                state: &mut CollectorState::new(),
                callback: Some(&mut keep_deepest),
            },
            (),
        );
        deepest
    }
}
