//! A 2D point or direction on the xz plane.

use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::{Vec3, clamp, square_root};

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vec2 {
    pub(crate) x: f32,
    pub(crate) z: f32,
}

impl Vec2 {
    pub(crate) const ZERO: Self = Self { x: 0.0, z: 0.0 };

    /// This vector, turned a quarter to the right as seen from above.
    #[inline]
    pub(crate) const fn right(self) -> Self {
        Self { x: -self.z, z: self.x }
    }

    /// The x and z of a vector whose up is y.
    #[inline]
    pub(crate) const fn from_xz(Vec3 { x, z, .. }: Vec3) -> Self {
        Self { x, z }
    }

    #[inline]
    pub(crate) const fn at_height(self, y: f32) -> Vec3 {
        Vec3::new(self.x, y, self.z)
    }

    #[inline]
    pub(crate) fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.z * other.z
    }

    /// The 2D cross product: positive if `other` points to the left of `self`, seen from above.
    #[inline]
    pub(crate) fn cross(self, other: Self) -> f32 {
        self.z * other.x - self.x * other.z
    }

    #[inline]
    pub(crate) fn length_squared(self) -> f32 {
        self.dot(self)
    }

    #[inline]
    pub(crate) fn length(self) -> f32 {
        square_root(self.length_squared())
    }

    #[inline]
    pub(crate) fn distance(self, other: Self) -> f32 {
        (other - self).length()
    }

    /// The unit vector this way, or zero.
    #[inline]
    pub(crate) fn direction(self) -> Self {
        let length = self.length();
        if length > 1e-18 { self * (1.0 / length) } else { Self::default() }
    }

    #[inline]
    pub(crate) fn no_longer_than(self, length: f32) -> Self {
        if self.length_squared() > length * length { self * (length / self.length()) } else { self }
    }

    #[inline]
    pub(crate) fn lerp(self, other: Self, fraction: f32) -> Self {
        self + (other - self) * fraction
    }

    /// The parameter, from 0 to 1, of the segment's closest point to `self`.
    #[inline]
    pub(crate) fn closest_fraction(self, [start, end]: [Self; 2]) -> f32 {
        clamp((self - start).dot(end - start) / (end - start).length_squared(), 0.0, 1.0)
    }

    /// The segment's closest point to `self`.
    #[inline]
    pub(crate) fn closest_on_segment(self, segment @ [start, end]: [Self; 2]) -> Self {
        start.lerp(end, self.closest_fraction(segment))
    }
}

impl Add for Vec2 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl Sub for Vec2 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl Mul<f32> for Vec2 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, z: self.z * factor }
    }
}

/// Sixteen unit vectors, evenly spaced. The first is +x, and the fifth +z.
pub(crate) const DIRECTIONS: [Vec2; 16] = {
    const COSINES: [f32; 5] =
        [1.0, 0.923_879_5, core::f32::consts::FRAC_1_SQRT_2, 0.382_683_43, 0.0];
    let mut directions = [Vec2 { x: 0.0, z: 0.0 }; 16];
    let mut index = 0;
    while index < 16 {
        directions[index] = match index {
            0..4 => Vec2 { x: COSINES[index], z: COSINES[4 - index] },
            _ => Vec2 { x: -directions[index - 4].z, z: directions[index - 4].x },
        };
        index += 1;
    }
    directions
};
