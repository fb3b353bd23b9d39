//! The public overlap and distance tests between two convex solids.

use super::{Contact, Convex, Pair};
use crate::math::Vec3;

/// How two solids lie to each other, or where they first meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Separation {
    /// The gap between them, or minus the depth of their overlap. For a sweep, the way travelled.
    pub distance: f32,
    /// The unit direction in which moving the first parts them fastest.
    pub normal: Vec3,
    /// The point of the second's surface that is nearest to the first, or deepest in it.
    pub position: Vec3,
}

impl Convex<'_> {
    /// Whether the two share a point.
    pub fn overlaps(&self, other: &Convex<'_>) -> bool {
        Pair::new(self, other).overlaps()
    }

    /// The gap to another solid, or the least move that takes this one out of it.
    pub fn separation(&self, other: &Convex<'_>) -> Separation {
        other.report(&Pair::new(self, other).separation())
    }

    /// A contact with this solid as its target, in the world.
    #[inline]
    pub(crate) fn report(&self, &Contact { distance, normal, point }: &Contact) -> Separation {
        Separation {
            distance,
            normal: normal + 0.0,
            position: self.center + (point + normal * self.radius),
        }
    }
}
