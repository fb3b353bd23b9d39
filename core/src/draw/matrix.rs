//! Transforms that compose. A turned child of an unevenly scaled parent is sheared, which a
//! [`Transform`] can't hold.

use core::ops::Mul;

use bytemuck::{Pod, Zeroable};

use crate::math::{Transform, Vec3};

/// An affine map: the four columns of its matrix.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Matrix {
    /// Where unit steps along x, y and z go.
    pub axes: [Vec3; 3],
    /// Where the origin goes.
    pub origin: Vec3,
}

impl Matrix {
    /// No change.
    pub const IDENTITY: Self = Self { axes: Vec3::AXES, origin: Vec3::ZERO };

    /// Where a point goes.
    #[inline]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        point.along(&self.axes) + self.origin
    }

    /// Whether it turns a triangle's winding round. The outside is then the clockwise side.
    pub fn mirrors(&self) -> bool {
        let [x, y, z] = self.axes;
        x.cross(y).dot(z) < 0.0
    }

    pub(super) fn is_finite(&self) -> bool {
        self.origin.is_finite() && self.axes.iter().all(|axis| axis.is_finite())
    }
}

/// The right-hand map, and then the left-hand one: parent × child.
impl Mul for Matrix {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self {
            axes: child.axes.map(|axis| axis.along(&self.axes)),
            origin: self.apply(child.origin),
        }
    }
}

impl<T: Into<Transform>> From<T> for Matrix {
    fn from(transform: T) -> Self {
        let frame = transform.into().frame();
        Self { axes: frame.steps(), origin: frame.position }
    }
}
