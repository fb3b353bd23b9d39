//! Affine transforms that compose. A rotated child of a non-uniformly scaled parent is sheared,
//! which a [`Transform`] can't represent.

use core::ops::Mul;

use bytemuck::{Pod, Zeroable};

use crate::math::{Transform, Vec3};

/// An affine transform, as the four columns of its matrix.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Matrix {
    /// The first three columns: the transformed x, y and z axes.
    pub axes: [Vec3; 3],
    /// The last column: the translation.
    pub origin: Vec3,
}

impl Matrix {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self { axes: Vec3::AXES, origin: Vec3::ZERO };

    /// Transforms a point.
    #[inline]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        point.combine_axes(&self.axes) + self.origin
    }

    /// Whether the determinant is negative, so that triangles' front faces become clockwise.
    pub fn mirrors(&self) -> bool {
        let [x, y, z] = self.axes;
        x.cross(y).dot(z) < 0.0
    }

    pub(super) fn is_finite(&self) -> bool {
        self.origin.is_finite() && self.axes.iter().all(|axis| axis.is_finite())
    }
}

/// Parent × child: applies the right-hand transform first.
impl Mul for Matrix {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self {
            axes: child.axes.map(|axis| axis.combine_axes(&self.axes)),
            origin: self.apply(child.origin),
        }
    }
}

impl<T: Into<Transform>> From<T> for Matrix {
    fn from(transform: T) -> Self {
        let frame = transform.into().prepared();
        Self { axes: frame.scaled_axes(), origin: frame.position }
    }
}
