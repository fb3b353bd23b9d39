//! Whether a motion digs into a contact, or only leaves it or runs along it.
//!
//! The normal can't tell. A box that slides over a floor meets the next triangle edge on, and a
//! ball that has sunk by a rounding error meets it at a slant. What tells is whether the line of
//! motion goes through the inside of the places at which the two overlap. As those are convex, it
//! does if three lines close around it all meet them too.

use super::{Contact, Pair};
use crate::{
    geometry::{Core, Patch},
    math::Vec3,
};

impl Pair<'_> {
    /// The normal to slide along, if the motion digs in. `contact` is from [`Pair::cast`], but at
    /// distance 0 it has the normal and `depth` of [`Pair::penetration`]. `rounding` is how
    /// uncertain the mover's place is.
    pub(crate) fn dig(
        &self,
        direction: Vec3,
        contact: &Contact,
        depth: f32,
        rounding: f32,
    ) -> Option<Vec3> {
        let slack = 4.0 * (self.tolerance() + rounding);
        let at_contact = Self { start: self.start + direction * contact.distance, ..*self };
        let (normal, depth) = at_contact
            .face_within(contact.normal, depth + 4.0 * slack)
            .unwrap_or((contact.normal, depth));
        let approach = -normal.dot(direction);
        if approach <= 0.0 {
            return None;
        }
        // It goes at least as deep as it would into a ball with this contact.
        if 0.5 * (self.radius - depth) * approach * approach > slack {
            return Some(normal);
        }
        let touching = self.start + normal * depth;
        let outwards = normal.across(direction).across(direction);
        let outwards = outwards
            .normalized()
            .filter(|_| approach < 0.999)
            .unwrap_or_else(|| direction.perpendicular());
        let sideways = direction.cross(outwards);
        let meets = |(out, side): (f32, f32)| {
            Self { start: touching + (outwards * out + sideways * side) * slack, ..*self }
                .cast(direction, f32::MAX)
                .is_some()
        };
        [(1.0, 0.0), (-0.5, 0.866), (-0.5, -0.866)].into_iter().all(meets).then_some(normal)
    }

    /// A triangle's own normal and the depth that way, if that is no more than
    /// `depth`. At a seam an edge's normal is as true, and would trip the mover.
    fn face_within(&self, normal: Vec3, depth: f32) -> Option<(Vec3, f32)> {
        let &Core::Triangle([a, b, c]) = self.target else { return None };
        let face = Patch::new(b - a, c - a)?.normal();
        let face = if face.dot(normal) < 0.0 { -face } else { face };
        let ways = [face, -face].map(|face| (face, self.depth_along(face) + self.radius));
        ways.into_iter().find(|way| way.1 <= depth)
    }
}
