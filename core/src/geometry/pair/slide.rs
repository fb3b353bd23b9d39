//! Decides whether a motion penetrates at a contact, or only leaves the surface or slides along it.
//!
//! The contact normal alone can't decide. A box that slides over a floor meets the next triangle
//! edge on, and a sphere that has sunk by a rounding error meets it at a slant. The motion
//! penetrates if its line passes through the interior of the rounded Minkowski difference. That set
//! is convex, so it is enough that three nearby parallel lines, which surround the first, all hit
//! the set.

use super::{Contact, ConvexPair};
use crate::{
    geometry::{ConvexCore, PlaneBasis},
    math::Vec3,
};

impl ConvexPair<'_> {
    /// The normal to slide along, if the motion penetrates. `contact` is from [`ConvexPair::cast`],
    /// but at distance 0 it has the normal and `depth` of [`ConvexPair::penetration`]. `rounding`
    /// is the uncertainty of the mover's position.
    pub(crate) fn blocking_normal(
        &self,
        direction: Vec3,
        contact: &Contact,
        depth: f32,
        rounding: f32,
    ) -> Option<Vec3> {
        let margin = 4.0 * (self.tolerance() + rounding);
        let at_contact = Self { start: self.start + direction * contact.distance, ..*self };
        let (normal, depth) = at_contact
            .face_normal_within(contact.normal, depth + 4.0 * margin)
            .unwrap_or((contact.normal, depth));
        let closing_speed = -normal.dot(direction);
        if closing_speed <= 0.0 {
            return None;
        }
        // The motion penetrates at least as deep as it would into a sphere with this contact.
        if 0.5 * (self.radius - depth) * closing_speed * closing_speed > margin {
            return Some(normal);
        }
        let touching = self.start + normal * depth;
        let outwards = normal.reject_from(direction).reject_from(direction);
        let outwards = outwards
            .normalized()
            .filter(|_| closing_speed < 0.999)
            .unwrap_or_else(|| direction.perpendicular());
        let sideways = direction.cross(outwards);
        let hits = |(out, side): (f32, f32)| {
            Self { start: touching + (outwards * out + sideways * side) * margin, ..*self }
                .cast(direction, f32::MAX)
                .is_some()
        };
        [(1.0, 0.0), (-0.5, 0.866), (-0.5, -0.866)].into_iter().all(hits).then_some(normal)
    }

    /// If the target is a triangle, its face normal and the penetration along that normal, unless
    /// the penetration exceeds `depth`. At an internal edge the edge's normal is equally valid, but
    /// would snag the mover.
    fn face_normal_within(&self, normal: Vec3, depth: f32) -> Option<(Vec3, f32)> {
        let &ConvexCore::Triangle([a, b, c]) = self.target else { return None };
        let face = PlaneBasis::new(b - a, c - a)?.normal();
        let face = if face.dot(normal) < 0.0 { -face } else { face };
        let candidates = [face, -face].map(|face| (face, self.depth_along(face) + self.radius));
        candidates.into_iter().find(|candidate| candidate.1 <= depth)
    }
}
