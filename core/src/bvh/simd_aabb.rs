//! A box in two SIMD registers, for the many unions that choosing a split takes.

use wide::f32x4;

use crate::math::{
    Aabb,
    lanes::{to_f32x4, to_vec3},
};

#[derive(Clone, Copy)]
pub(super) struct SimdAabb {
    pub(super) low: f32x4,
    pub(super) high: f32x4,
}

impl From<&Aabb> for SimdAabb {
    #[inline]
    fn from(bounds: &Aabb) -> Self {
        Self { low: to_f32x4(bounds.min), high: to_f32x4(bounds.max) }
    }
}

impl SimdAabb {
    pub(super) const EMPTY: Self =
        Self { low: f32x4::splat(f32::INFINITY), high: f32x4::splat(f32::NEG_INFINITY) };

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self { low: self.low.fast_min(other.low), high: self.high.fast_max(other.high) }
    }

    #[inline]
    pub(super) fn to_aabb(self) -> Aabb {
        // Adding zero turns -0 into +0: which of them a minimum picks depends on the CPU.
        Aabb::new(to_vec3(self.low + 0.0), to_vec3(self.high + 0.0))
    }

    #[inline]
    pub(super) fn half_area(self) -> f32 {
        Aabb::new(to_vec3(self.low), to_vec3(self.high)).half_area()
    }
}
