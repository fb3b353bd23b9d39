//! A batch of one lane, for CPUs without SIMD. It has the names of `eight.rs` and of `wide`.

use core::ops::{Add, BitXor, Div, Mul, Neg, Sub};

use crate::math::{
    lanes::{Lanes, lane},
    max, min,
};

pub(crate) const HAS_SIMD: bool = false;

#[derive(Clone, Copy)]
pub(crate) struct Batch(f32);

#[derive(Clone, Copy)]
pub(crate) struct Mask(bool);

/// The lane that a batch stands for.
#[derive(Clone, Copy)]
pub(crate) struct Part(usize);

#[inline(always)]
pub(crate) fn parts(lanes: u32) -> impl Iterator<Item = Part> {
    Lanes(lanes).map(Part)
}

impl Part {
    #[inline(always)]
    pub(crate) fn load(self, values: &[f32; 8]) -> Batch {
        Batch(lane(values, self.0))
    }

    #[inline(always)]
    pub(crate) fn store(self, batch: Batch, values: &mut [f32; 8]) {
        values[self.0 % 8] = batch.0;
    }

    #[inline(always)]
    pub(crate) fn lanes(self, mask: Mask) -> u32 {
        u32::from(mask.0) << self.0
    }

    #[inline(always)]
    pub(crate) fn lane(self, batch: &Batch, _index: usize) -> f32 {
        batch.0
    }
}

/// wide's own goes through software `f64`, and takes sixteen times as long.
#[inline(always)]
pub(crate) fn sqrt(value: Batch) -> Batch {
    Batch(libm::sqrtf(value.0))
}

impl Batch {
    pub(crate) const ZERO: Self = Self(0.0);
    pub(crate) const ONE: Self = Self(1.0);

    #[inline(always)]
    pub(crate) const fn splat(value: f32) -> Self {
        Self(value)
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    pub(crate) fn copysign(self, sign: Self) -> Self {
        Self(self.0.copysign(sign.0))
    }

    #[inline(always)]
    pub(crate) fn fast_min(self, other: Self) -> Self {
        Self(min(self.0, other.0))
    }

    #[inline(always)]
    pub(crate) fn fast_max(self, other: Self) -> Self {
        Self(max(self.0, other.0))
    }

    #[inline(always)]
    pub(crate) fn simd_lt(self, other: impl Into<Self>) -> Mask {
        Mask(self.0 < other.into().0)
    }

    #[inline(always)]
    pub(crate) fn simd_le(self, other: impl Into<Self>) -> Mask {
        Mask(self.0 <= other.into().0)
    }

    #[inline(always)]
    pub(crate) fn simd_gt(self, other: impl Into<Self>) -> Mask {
        Mask(self.0 > other.into().0)
    }
}

impl From<f32> for Batch {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self(value)
    }
}

macro_rules! operator {
    ($name:ident $method:ident) => {
        impl<Other: Into<Self>> $name<Other> for Batch {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                Self(self.0.$method(other.into().0))
            }
        }
    };
}

operator!(Add add);
operator!(Sub sub);
operator!(Mul mul);
operator!(Div div);

impl Neg for Batch {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Mask {
    #[inline(always)]
    pub(crate) fn select(self, if_set: Batch, otherwise: Batch) -> Batch {
        if self.0 { if_set } else { otherwise }
    }
}

impl BitXor for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}
