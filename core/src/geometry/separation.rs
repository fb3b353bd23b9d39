//! The public overlap and distance tests between two convex solids.

use super::{Contact, Convex, ConvexPair};
use crate::math::Vec3;

/// The distance or penetration between two solids, or the first contact of a sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Separation {
    /// The distance between the solids, or minus their penetration depth. For a sweep, the distance
    /// travelled to the contact.
    pub distance: f32,
    /// The unit direction in which moving the first solid separates the two fastest.
    pub normal: Vec3,
    /// The point on the second solid's surface that is closest to the first, or deepest inside it.
    pub position: Vec3,
}

impl Convex<'_> {
    /// Whether the two solids share a point.
    pub fn overlaps(&self, other: &Convex<'_>) -> bool {
        ConvexPair::new(self, other).overlaps()
    }

    /// The distance to another solid or, if the two overlap, the minimum translation (MTD) that
    /// takes this solid out of the other.
    pub fn separation(&self, other: &Convex<'_>) -> Separation {
        other.surface_contact(&ConvexPair::new(self, other).separation())
    }

    /// Converts a contact whose target is this solid to a point on its surface, in world space.
    #[inline]
    pub(crate) fn surface_contact(
        &self,
        &Contact { distance, normal, point }: &Contact,
    ) -> Separation {
        Separation {
            distance,
            normal: normal + 0.0,
            position: self.center + (point + normal * self.radius),
        }
    }
}
