//! A batch of vectors as a structure of arrays, with one vector in each lane.

use core::ops::{Add, Mul, Sub};

use super::{
    Vec3,
    batch::{Batch, BatchLanes, sqrt},
};

#[derive(Clone, Copy)]
pub(crate) struct Vec3s {
    pub(crate) x: Batch,
    pub(crate) y: Batch,
    pub(crate) z: Batch,
}

impl Vec3s {
    #[inline(always)]
    pub(crate) fn load(part: BatchLanes, [x, y, z]: [&[f32; 8]; 3]) -> Self {
        Self { x: part.load(x), y: part.load(y), z: part.load(z) }
    }

    #[inline(always)]
    pub(crate) fn splat(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x: Batch::splat(x), y: Batch::splat(y), z: Batch::splat(z) }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> Batch {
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
    pub(crate) fn length(self) -> Batch {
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
    pub(crate) fn reach(self) -> Batch {
        self.x.abs().fast_max(self.y.abs()).fast_max(self.z.abs())
    }

    /// As [`Vec3::along`].
    #[inline(always)]
    pub(crate) fn along(self, [x, y, z]: &[Vec3; 3]) -> Self {
        Self::splat(*x) * self.x + Self::splat(*y) * self.y + Self::splat(*z) * self.z
    }
}

impl Add for Vec3s {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3s {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<Batch> for Vec3s {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factors: Batch) -> Self {
        Self { x: self.x * factors, y: self.y * factors, z: self.z * factors }
    }
}
