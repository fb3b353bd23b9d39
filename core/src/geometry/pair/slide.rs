//! Whether a motion digs into a contact, or only leaves it or runs along it.
//!
//! The normal can't tell. A box that slides over a floor meets the next triangle edge on, and a ball
//! that has sunk by a rounding error meets it at a slant. What tells is whether the line of motion
//! goes through the inside of the places at which the two overlap. As those are convex, it does if
//! three lines close around it all meet them too.

use super::Pair;
use crate::math::Vec3;

impl Pair<'_> {
    /// For the `normal` of [`Pair::cast`], or at distance 0 the normal and `depth` of
    /// [`Pair::separation`]. `rounding` is how uncertain the mover's place is.
    pub(crate) fn digs_in(&self, direction: Vec3, normal: Vec3, depth: f32, rounding: f32) -> bool {
        let approach = -normal.dot(direction);
        let slack = 4.0 * (self.tolerance() + rounding);
        if approach <= 0.0 {
            return false;
        }
        // It goes at least as deep as it would into a ball with this contact.
        if 0.5 * (self.radius - depth) * approach * approach > slack {
            return true;
        }
        let touching = self.start + normal * depth;
        let outwards = normal.across(direction);
        let outwards = outwards
            .across(direction)
            .normalized()
            .filter(|_| approach < 0.999)
            .unwrap_or_else(|| direction.perpendicular());
        let sideways = direction.cross(outwards);
        [(1.0, 0.0), (-0.5, 0.866), (-0.5, -0.866)].into_iter().all(|(out, side)| {
            let start = touching + (outwards * out + sideways * side) * slack;
            Self { start, ..*self }.cast(direction, f32::MAX).is_some()
        })
    }
}
