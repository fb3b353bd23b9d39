//! Depenetration: pushes a solid out of all that it overlaps, by the minimum translational distance
//! (MTD) of one deepest contact after another.

use super::{
    Filter, Hit, Query, Scene,
    hit_buffer::{Collector, CollectorState},
    query::OverlapQuery,
};
use crate::{geometry::Convex, math::Vec3, memory::Storage};

const MAX_PUSHES: u32 = 12;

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

/// The outcome of one series of pushes.
struct PushAttempt {
    offset: Vec3,
    /// The penetration depth that is left at `offset`, or a negative number if the solid is free.
    depth: f32,
    pushes: u32,
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Finds a short translation that takes a solid out of every shape that blocks, and a rounding
    /// error beyond.
    #[must_use = "it only works the move out"]
    pub fn push_out(&self, solid: &Convex<'_>, query: &Query<impl Filter>) -> PushOut {
        let query = query.blocks_only().depth(true);
        let mut best = self.depenetrate(solid, &query, false);
        // Deep in a floor of small triangles, each triangle's MTD leads sideways into the next. So
        // pushing along face normals is tried too.
        if best.pushes > 1 {
            let by_faces = self.depenetrate(solid, &query, true);
            if (by_faces.depth, by_faces.offset.length_squared())
                < (best.depth, best.offset.length_squared())
            {
                best = by_faces;
            }
        }
        PushOut { offset: best.offset, is_free: best.depth < 0.0 }
    }

    fn depenetrate(
        &self,
        solid: &Convex<'_>,
        query: &Query<impl Filter>,
        uses_face_normals: bool,
    ) -> PushAttempt {
        let mut best = PushAttempt { offset: Vec3::ZERO, depth: f32::INFINITY, pushes: MAX_PUSHES };
        let mut offset = Vec3::ZERO;
        let mut last_normal = Vec3::ZERO;
        let mut margin =
            (solid.center.max_abs() + solid.core.max_abs() + solid.radius) * (2.0 * f32::EPSILON);
        for pushes in 0..=MAX_PUSHES {
            let moved = Convex { center: solid.center + offset, ..*solid };
            let Some(Hit { normal, depth, .. }) =
                self.deepest_overlap(&moved, query, uses_face_normals)
            else {
                return PushAttempt { offset, depth: -1.0, pushes };
            };
            if depth < best.depth {
                best.offset = offset;
                best.depth = depth;
            }
            // In a sharp corner the push follows the previous surface, or the solid would bounce
            // between the two.
            let tangent = normal.reject_from(last_normal);
            let direction = if normal.dot(last_normal) < 0.0 && tangent.length_squared() > 0.01 {
                tangent / tangent.length_squared()
            } else {
                normal
            };
            offset += direction * (depth + margin);
            // A large shape's rounding error can exceed the margin, so the margin grows while only
            // a tiny overlap is left.
            margin *= if depth <= 4.0 * margin { 4.0 } else { 1.0 };
            last_normal = normal;
        }
        best
    }

    /// The overlap with the greatest penetration depth. The lowest shape id wins a tie.
    fn deepest_overlap(
        &self,
        solid: &Convex<'_>,
        query: &Query<impl Filter>,
        uses_face_normals: bool,
    ) -> Option<Hit> {
        let mut deepest = None::<Hit>;
        let mut overlap = OverlapQuery::new(solid);
        overlap.uses_face_normals = uses_face_normals;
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
                state: &mut CollectorState::starting_from(None),
                callback: Some(&mut keep_deepest),
            },
            (),
        );
        deepest
    }
}
