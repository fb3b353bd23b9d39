//! A point or a direction.

use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

use super::{MAX_COORDINATE, max, min, square_root};
use crate::error::{Result, require};

/// A point or a direction. It converts to and from `[f32; 3]`, and mint's types with that feature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Vec3 {
    /// The x coordinate.
    pub x: f32,
    /// The y coordinate, which is up by default.
    pub y: f32,
    /// The z coordinate.
    pub z: f32,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::splat(0.0);

    /// The unit vectors along x, y and z.
    pub(crate) const AXES: [Self; 3] =
        [Self::new(1.0, 0.0, 0.0), Self::new(0.0, 1.0, 0.0), Self::new(0.0, 0.0, 1.0)];

    /// A vector from its coordinates.
    #[inline]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// A vector with three equal coordinates.
    #[inline]
    pub const fn splat(value: f32) -> Self {
        Self::new(value, value, value)
    }

    /// The coordinates, x first.
    #[inline]
    pub const fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The right-handed cross product.
    #[inline]
    #[must_use]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The Euclidean length.
    #[inline]
    pub fn length(self) -> f32 {
        square_root(self.dot(self))
    }

    /// The distance to another point.
    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    /// The same direction at length 1, unless the vector is zero or isn't finite.
    #[inline]
    pub fn normalized(self) -> Option<Self> {
        if (1e-30..1e30).contains(&self.dot(self)) {
            return Some(self / self.length());
        }
        // The squared length overflowed or underflowed, though the vector itself may be in range.
        let scaled = self / self.max_abs();
        scaled.is_finite().then(|| scaled / scaled.length())
    }

    /// The point a fraction of the way to `other`.
    #[inline]
    #[must_use]
    pub fn lerp(self, other: Self, fraction: f32) -> Self {
        self + (other - self) * fraction
    }

    /// The smaller of each pair of coordinates.
    #[inline]
    #[must_use]
    pub fn min(self, other: Self) -> Self {
        Self::new(min(self.x, other.x), min(self.y, other.y), min(self.z, other.z))
    }

    /// The larger of each pair of coordinates.
    #[inline]
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self::new(max(self.x, other.x), max(self.y, other.y), max(self.z, other.z))
    }

    /// The magnitude of each coordinate.
    #[inline]
    #[must_use]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    /// The largest coordinate.
    #[inline]
    pub fn max_element(self) -> f32 {
        max(max(self.x, self.y), self.z)
    }

    /// Whether no coordinate is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.all_within(Self::splat(f32::MAX))
    }

    /// The largest magnitude among the coordinates.
    #[inline]
    pub(crate) fn max_abs(self) -> f32 {
        self.abs().max_element()
    }

    #[inline]
    pub(crate) fn length_squared(self) -> f32 {
        self.dot(self)
    }

    /// The sum of `axes`, each times the matching coordinate: a matrix of columns times this
    /// vector.
    #[inline]
    pub(crate) fn combine_axes(self, [x, y, z]: &[Self; 3]) -> Self {
        *x * self.x + *y * self.y + *z * self.z
    }

    /// The dot product with each of `axes`. For a rotation's axes it undoes [`Self::combine_axes`].
    #[inline]
    pub(crate) fn dot_axes(self, [x, y, z]: &[Self; 3]) -> Self {
        Self::new(self.dot(*x), self.dot(*y), self.dot(*z))
    }

    /// The component perpendicular to the unit vector `unit`.
    #[inline]
    pub(crate) fn reject_from(self, unit: Self) -> Self {
        self - unit * self.dot(unit)
    }

    /// A perpendicular unit vector: +y if that is perpendicular.
    pub(crate) fn perpendicular(self) -> Self {
        let up = Self::new(0.0, 1.0, 0.0);
        let side = Self::new(1.0, 0.0, 0.0);
        let unit = self.normalized().unwrap_or(side);
        (if unit.y.abs() < 0.7 { up } else { side }).reject_from(unit).normalized().unwrap_or(up)
    }

    /// Two unit vectors that form an orthonormal basis with this unit vector (Duff and others,
    /// 2017).
    #[inline(always)]
    pub(crate) fn orthonormal_pair(self) -> [Self; 2] {
        let Self { x, y, z } = self;
        let sign = 1.0_f32.copysign(self.z);
        let scale = -1.0 / (sign + z);
        let cross = x * y * scale;
        [
            Self::new(1.0 + sign * x * x * scale, sign * cross, -sign * x),
            Self::new(cross, sign + y * y * scale, -y),
        ]
    }

    /// Whether no coordinate is NaN or of larger magnitude than its `limit`.
    #[inline]
    pub(crate) fn all_within(self, limit: Self) -> bool {
        (self.x.abs() <= limit.x) & (self.y.abs() <= limit.y) & (self.z.abs() <= limit.z)
    }

    /// Passes a caller's point through if it is within [`MAX_COORDINATE`].
    #[inline]
    pub(crate) fn checked(self, what: &'static str) -> Result<Self> {
        let within = self.all_within(Self::splat(MAX_COORDINATE));
        require(within, what, "finite and within 1e9 of the origin").map(|()| self)
    }
}

macro_rules! operator {
    ($name:ident $method:ident, $assign:ident $assign_method:ident, $symbol:tt) => {
        impl $name for Vec3 {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::new(self.x $symbol other.x, self.y $symbol other.y, self.z $symbol other.z)
            }
        }

        impl $name<f32> for Vec3 {
            type Output = Self;

            #[inline]
            fn $method(self, value: f32) -> Self {
                self $symbol Self::splat(value)
            }
        }

        impl<T> $assign<T> for Vec3
        where
            Self: $name<T, Output = Self>,
        {
            #[inline]
            fn $assign_method(&mut self, other: T) {
                *self = *self $symbol other;
            }
        }
    };
}

operator!(Add add, AddAssign add_assign, +);
operator!(Sub sub, SubAssign sub_assign, -);
operator!(Mul mul, MulAssign mul_assign, *);
operator!(Div div, DivAssign div_assign, /);

impl Mul<Vec3> for f32 {
    type Output = Vec3;

    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        vector * self
    }
}

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_assign_by_a_vector_or_a_number() {
        let mut vector = 2.0 * Vec3::new(1.0, 2.0, 3.0);
        vector *= Vec3::new(3.0, 2.0, 1.0);
        vector /= 2.0;
        vector -= 1.0;
        assert_eq!(vector, Vec3::new(2.0, 3.0, 2.0));
    }

    #[test]
    fn normalizing_works_at_any_magnitude_and_refuses_the_rest() {
        for scale in [1e-38, 1e-20, 1.0, 1e20, 5e37] {
            let unit = (Vec3::new(3.0, 0.0, -4.0) * scale).normalized().unwrap();
            assert!(unit.distance(Vec3::new(0.6, 0.0, -0.8)) < 1e-6);
        }
        for x in [0.0, f32::NAN, f32::INFINITY] {
            assert_eq!(Vec3::new(x, 0.0, 0.0).normalized(), None);
        }
    }
}
