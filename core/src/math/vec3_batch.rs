//! A batch of vectors as a structure of arrays, with one vector in each lane.

use core::ops::{Add, Div, Mul, Sub};

use super::{
    Vec3,
    batch::{BatchLanes, FloatBatch, sqrt},
};

#[derive(Clone, Copy)]
pub(crate) struct Vec3Batch {
    pub(crate) x: FloatBatch,
    pub(crate) y: FloatBatch,
    pub(crate) z: FloatBatch,
}

impl Vec3Batch {
    #[inline(always)]
    pub(crate) fn load(part: BatchLanes, [x, y, z]: [&[f32; 8]; 3]) -> Self {
        Self { x: part.load(x), y: part.load(y), z: part.load(z) }
    }

    #[inline(always)]
    pub(crate) fn splat(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x: FloatBatch::splat(x), y: FloatBatch::splat(y), z: FloatBatch::splat(z) }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> FloatBatch {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub(crate) fn length(self) -> FloatBatch {
        sqrt(self.dot(self))
    }

    /// In each lane, the shorter of the two vectors. `self` wins a tie.
    #[inline(always)]
    pub(crate) fn shorter(self, other: Self) -> Self {
        let is_shorter = self.dot(self).simd_le(other.dot(other));
        Self {
            x: is_shorter.select(self.x, other.x),
            y: is_shorter.select(self.y, other.y),
            z: is_shorter.select(self.z, other.z),
        }
    }

    /// The largest magnitude among each vector's coordinates.
    #[inline(always)]
    pub(crate) fn max_abs(self) -> FloatBatch {
        self.x.abs().fast_max(self.y.abs()).fast_max(self.z.abs())
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    #[inline(always)]
    pub(crate) fn yzx(self) -> Self {
        Self { x: self.y, y: self.z, z: self.x }
    }

    /// As [`Vec3::dot_axes`].
    #[inline(always)]
    pub(crate) fn dot_axes(self, &[x, y, z]: &[Vec3; 3]) -> Self {
        Self {
            x: self.dot(Self::splat(x)),
            y: self.dot(Self::splat(y)),
            z: self.dot(Self::splat(z)),
        }
    }

    /// As [`Vec3::combine_axes`].
    #[inline(always)]
    pub(crate) fn combine_axes(self, [x, y, z]: &[Vec3; 3]) -> Self {
        Self::splat(*x) * self.x + Self::splat(*y) * self.y + Self::splat(*z) * self.z
    }
}

impl Add for Vec3Batch {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3Batch {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<FloatBatch> for Vec3Batch {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factors: FloatBatch) -> Self {
        Self { x: self.x * factors, y: self.y * factors, z: self.z * factors }
    }
}

impl Div<FloatBatch> for Vec3Batch {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisors: FloatBatch) -> Self {
        Self { x: self.x / divisors, y: self.y / divisors, z: self.z / divisors }
    }
}
