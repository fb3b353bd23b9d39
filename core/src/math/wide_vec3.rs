//! Eight vectors, a lane to each.

use core::ops::{Add, Mul, Sub};

use wide::f32x8;

use super::{
    Vec3,
    lanes::{lane, sqrt},
};

#[derive(Clone, Copy)]
pub(crate) struct Vec3x8 {
    pub(crate) x: f32x8,
    pub(crate) y: f32x8,
    pub(crate) z: f32x8,
}

impl Vec3x8 {
    #[inline(always)]
    pub(crate) fn load(x: [f32; 8], y: [f32; 8], z: [f32; 8]) -> Self {
        Self { x: f32x8::from_array(x), y: f32x8::from_array(y), z: f32x8::from_array(z) }
    }

    #[inline(always)]
    pub(crate) fn splat(vector: Vec3) -> Self {
        Self::load([vector.x; 8], [vector.y; 8], [vector.z; 8])
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Vec3 {
        Vec3::new(
            lane(self.x.as_array(), index),
            lane(self.y.as_array(), index),
            lane(self.z.as_array(), index),
        )
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> f32x8 {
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
    pub(crate) fn length(self) -> f32x8 {
        sqrt(self.dot(self))
    }

    /// In each lane, the shorter of the two.
    #[inline(always)]
    pub(crate) fn shorter(self, other: Self) -> Self {
        let wins = self.dot(self).simd_le(other.dot(other));
        Self {
            x: wins.select(self.x, other.x),
            y: wins.select(self.y, other.y),
            z: wins.select(self.z, other.z),
        }
    }

    /// The largest magnitude among each vector's coordinates.
    #[inline(always)]
    pub(crate) fn reach(self) -> f32x8 {
        self.x.abs().fast_max(self.y.abs()).fast_max(self.z.abs())
    }

    /// As [`Vec3::along`].
    #[inline(always)]
    pub(crate) fn along(self, [x, y, z]: &[Vec3; 3]) -> Self {
        Self::splat(*x) * self.x + Self::splat(*y) * self.y + Self::splat(*z) * self.z
    }
}

impl Add for Vec3x8 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3x8 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<f32x8> for Vec3x8 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factors: f32x8) -> Self {
        Self { x: self.x * factors, y: self.y * factors, z: self.z * factors }
    }
}
