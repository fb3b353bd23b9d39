//! A swept solid, validated on construction so that casting it can't fail.

use super::{Convex, ConvexPair, Ray, Separation};
use crate::{
    error::Result,
    math::{IntoVec3, Vec3},
};

/// A solid that moves in a straight line without rotating. To give the solid a skin,
/// [inflate](Convex::inflated) it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Sweep<'a> {
    pub(crate) solid: Convex<'a>,
    pub(crate) path: Ray,
    /// Whether it was given no direction, which makes it an overlap.
    pub(crate) is_still: bool,
}

impl<'a> Sweep<'a> {
    /// A sweep that reaches `max_distance`, which may be infinite. The direction is normalised.
    ///
    /// With no direction and no length it is an overlap, but its hits can block.
    ///
    /// # Errors
    /// The direction isn't finite, that of a longer sweep is zero, or `max_distance` is negative.
    #[inline]
    pub fn new(solid: Convex<'a>, direction: impl IntoVec3, max_distance: f32) -> Result<Self> {
        let direction = direction.into_vec3();
        let path = Ray::new(solid.center, direction, max_distance)?;
        Ok(Self { solid, path, is_still: direction == Vec3::ZERO })
    }

    /// A sweep by a displacement, such as a frame's motion, which may be zero.
    ///
    /// # Errors
    /// The displacement isn't finite.
    #[inline]
    pub fn by(solid: Convex<'a>, displacement: impl IntoVec3) -> Result<Self> {
        let displacement = displacement.into_vec3().checked("a displacement")?;
        Self::new(solid, displacement, displacement.length())
    }

    /// A sweep along a ray from the solid's centre.
    #[inline]
    pub(crate) fn along(solid: Convex<'a>, path: Ray) -> Self {
        Self { solid, path, is_still: false }
    }

    /// The sweep's first contact with `target`. If the two start in overlap the distance is 0, and
    /// the normal and the position are those of [`Convex::separation`]. A sphere of zero radius
    /// serves as a ray.
    pub fn cast_at(&self, target: &Convex<'_>) -> Option<Separation> {
        let contact = ConvexPair::new(&self.solid, target)
            .cast(self.path.direction(), self.path.max_distance())?;
        Some(if contact.distance > 0.0 {
            target.surface_contact(&contact)
        } else {
            Separation { distance: 0.0, ..self.solid.separation(target) }
        })
    }

    /// The solid where it starts.
    pub fn solid(&self) -> &Convex<'a> {
        &self.solid
    }

    /// The ray that the solid's centre follows.
    pub fn path(&self) -> &Ray {
        &self.path
    }
}
