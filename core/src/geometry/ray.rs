//! A ray, validated on construction so that casting it can't fail.

use core::fmt;

use wide::f32x4;

use crate::{
    error::{Error, Result, require},
    math::{
        IntoVec3, MAX_COORDINATE, PreparedTransform, Vec3,
        lanes::{to_f32x4, to_vec3},
        min,
    },
};

/// An origin, a unit direction, and the range of distances within which a hit counts.
#[derive(Clone, Copy, PartialEq)]
pub struct Ray {
    // Stored as whole registers, because a load that spans several recent stores waits for them all
    // to finish.
    pub(crate) origin: f32x4,
    pub(crate) direction: f32x4,
    pub(crate) max_distance: f32,
    pub(crate) min_distance: f32,
}

impl fmt::Debug for Ray {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ray = formatter.debug_struct("Ray");
        ray.field("origin", &self.origin()).field("direction", &self.direction());
        ray.field("min_distance", &self.min_distance);
        ray.field("max_distance", &self.max_distance).finish()
    }
}

/// Validates a caller's maximum distance, and replaces infinity with `f32::MAX`.
#[inline]
pub(crate) fn checked_max_distance(max_distance: f32) -> Result<f32> {
    require(max_distance >= 0.0, "a range", "zero or more")
        .map(|()| min(max_distance.abs(), f32::MAX))
}

impl Ray {
    /// A ray that reaches `max_distance`, which may be infinite. The direction is normalised. A ray
    /// of length zero needs no direction, and then points along +x.
    ///
    /// # Errors
    /// The origin or the direction isn't finite, the direction of a longer ray is zero, or
    /// `max_distance` is negative.
    #[inline]
    pub fn new(origin: impl IntoVec3, direction: impl IntoVec3, max_distance: f32) -> Result<Self> {
        const BAD_DIRECTION: Error =
            Error::Invalid { what: "a direction", expected: "finite and not zero" };
        let origin = to_f32x4(origin.into_vec3());
        let mut direction = to_f32x4(direction.into_vec3());
        if !origin.abs().simd_le(MAX_COORDINATE).all() {
            to_vec3(origin).checked("an origin")?;
        }
        // A unit vector is left alone: normalising it again would only move its last bits.
        let squares = to_vec3(direction * direction);
        if !(0.999_999_5..=1.000_000_5).contains(&(squares.x + squares.y + squares.z)) {
            let given = to_vec3(direction);
            direction = to_f32x4(match given.normalized() {
                Some(unit) => unit,
                None if given == Vec3::ZERO && max_distance == 0.0 => Vec3::AXES[0],
                None => return Err(BAD_DIRECTION),
            });
        }
        let max_distance = checked_max_distance(max_distance)?;
        Ok(Self { origin, direction, max_distance, min_distance: 0.0 })
    }

    /// The ray from one point to another. If they are equal, it hits the solids that hold it.
    ///
    /// # Errors
    /// A point isn't finite.
    #[inline]
    pub fn between(from: impl IntoVec3, to: impl IntoVec3) -> Result<Self> {
        let from = from.into_vec3().checked("an origin")?;
        let offset = to.into_vec3().checked("a ray's end")? - from;
        Self::new(from, offset, offset.length())
    }

    /// The same ray, but it hits nothing before `min_distance`. Distances still count from the
    /// origin. A ricochet needs one, since rounding may have left its origin behind the surface.
    ///
    /// # Errors
    /// `min_distance` is negative or isn't finite.
    #[inline]
    pub fn starting_at(self, min_distance: f32) -> Result<Self> {
        let in_range = (0.0..=MAX_COORDINATE).contains(&min_distance);
        require(in_range, "a ray's start distance", "from 0 to 1e9")?;
        Ok(Self { min_distance: min_distance.abs(), ..self })
    }

    /// A ray from values that are already known to be finite. The direction is used as it is.
    #[inline]
    pub(crate) fn unchecked(origin: Vec3, direction: Vec3, max_distance: f32) -> Self {
        let origin = to_f32x4(origin);
        Self { origin, direction: to_f32x4(direction), max_distance, min_distance: 0.0 }
    }

    /// Where the ray starts.
    #[inline]
    pub fn origin(&self) -> Vec3 {
        to_vec3(self.origin)
    }

    /// The ray's direction, of length 1.
    #[inline]
    pub fn direction(&self) -> Vec3 {
        to_vec3(self.direction)
    }

    /// The ray's length. A hit at exactly this distance counts.
    #[inline]
    pub fn max_distance(&self) -> f32 {
        self.max_distance
    }

    /// The [distance](Self::starting_at) before which the ray hits nothing.
    #[inline]
    pub fn min_distance(&self) -> f32 {
        self.min_distance
    }

    /// The point at a distance along the ray.
    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        to_vec3(self.origin + self.direction * distance)
    }

    /// The ray in a shape's local space. The direction isn't normalised again, so distances along
    /// the ray stay in world units.
    #[inline]
    pub(crate) fn to_local(self, transform: &PreparedTransform) -> Self {
        Self {
            origin: to_f32x4(transform.to_local(self.origin())),
            direction: to_f32x4(transform.vector_to_local(self.direction())),
            ..self
        }
    }
}
