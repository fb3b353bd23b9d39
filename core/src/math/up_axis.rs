//! The up axis. Navigation works with y up internally, and rotates its inputs and outputs.

use super::{Aabb, Vec3};

/// The axis that points up in the caller's world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum UpAxis {
    /// +y is up.
    #[default]
    Y,
    /// +z is up.
    Z,
}

impl UpAxis {
    /// The unit vector that points up.
    #[inline]
    pub fn vector(self) -> Vec3 {
        self.to_world(Vec3::new(0.0, 1.0, 0.0))
    }

    /// Rotates a world vector so that up is +y. It doesn't mirror, so windings are kept.
    #[inline]
    pub fn to_y_up(self, vector: Vec3) -> Vec3 {
        match self {
            Self::Y => vector,
            Self::Z => Vec3::new(vector.x, vector.z, 0.0 - vector.y),
        }
    }

    /// Undoes [`Self::to_y_up`].
    #[inline]
    pub fn to_world(self, vector: Vec3) -> Vec3 {
        match self {
            Self::Y => vector,
            Self::Z => Vec3::new(vector.x, 0.0 - vector.z, vector.y),
        }
    }

    #[inline]
    pub(crate) fn box_to_y_up(self, bounds: &Aabb) -> Aabb {
        let first = self.to_y_up(bounds.min);
        let second = self.to_y_up(bounds.max);
        Aabb::new(first.min(second), first.max(second))
    }
}
