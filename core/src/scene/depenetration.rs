//! Frees a solid from all that it overlaps, one deepest contact after another.

use super::{
    Filter, Hit, Query, Scene,
    hit_buffer::{Collector, Tally},
    query::Overlap,
};
use crate::{geometry::Convex, math::Vec3, memory::Storage};

const MAX_PUSHES: u32 = 12;

/// The answer of [`Scene::push_out`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct PushOut {
    /// The move: zero if there was no overlap.
    pub offset: Vec3,
    /// Whether the solid is free after it. If not, it is wedged, and the move is the one tried that
    /// leaves it least deep.
    pub is_free: bool,
}

struct Attempt {
    offset: Vec3,
    /// The depth that is left.
    depth: f32,
    pushes: u32,
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// A short move that takes a solid out of every shape that blocks, and a rounding error beyond.
    #[must_use = "it only works the move out"]
    pub fn push_out(&self, solid: &Convex<'_>, query: &Query<impl Filter>) -> PushOut {
        let query = query.obstacles().depth(true);
        let mut best = self.try_pushing(solid, &query, false);
        // Deep in a floor of small triangles, the quickest way out of each leads into the next.
        if best.pushes > 1 {
            let other = self.try_pushing(solid, &query, true);
            if (other.depth, other.offset.squared()) < (best.depth, best.offset.squared()) {
                best = other;
            }
        }
        PushOut { offset: best.offset, is_free: best.depth < 0.0 }
    }

    fn try_pushing(
        &self,
        solid: &Convex<'_>,
        query: &Query<impl Filter>,
        out_by_faces: bool,
    ) -> Attempt {
        let mut best = Attempt { offset: Vec3::ZERO, depth: f32::INFINITY, pushes: MAX_PUSHES };
        let mut offset = Vec3::ZERO;
        let mut last_normal = Vec3::ZERO;
        let mut margin =
            (solid.center.reach() + solid.core.reach() + solid.radius) * (2.0 * f32::EPSILON);
        for pushes in 0..=MAX_PUSHES {
            let moved = Convex { center: solid.center + offset, ..*solid };
            let Some(Hit { normal, depth, .. }) = self.deepest(&moved, query, out_by_faces) else {
                return Attempt { offset, depth: -1.0, pushes };
            };
            if depth < best.depth {
                (best.offset, best.depth) = (offset, depth);
            }
            // In a sharp corner it goes along the last surface, or it would bounce between the two.
            let along = normal.across(last_normal);
            let direction = if normal.dot(last_normal) < 0.0 && along.squared() > 0.01 {
                along / along.squared()
            } else {
                normal
            };
            offset += direction * (depth + margin);
            // A large shape's rounding is larger than the solid's own.
            margin *= if depth <= 4.0 * margin { 4.0 } else { 1.0 };
            last_normal = normal;
        }
        best
    }

    fn deepest(
        &self,
        solid: &Convex<'_>,
        query: &Query<impl Filter>,
        out_by_faces: bool,
    ) -> Option<Hit> {
        let mut deepest = None::<Hit>;
        let mut overlap = Overlap::new(solid);
        overlap.out_by_faces = out_by_faces;
        let mut compare = |hits: &[Hit]| {
            for hit in hits {
                if deepest.is_none_or(|best| (best.depth, hit.id) < (hit.depth, best.id)) {
                    deepest = Some(*hit);
                }
            }
        };
        self.search(
            &overlap,
            query,
            Collector {
                slots: &mut [Hit::EMPTY],
                tally: &mut Tally::starting_from(None),
                drain: Some(&mut compare),
            },
            (),
        );
        deepest
    }
}
