//! A batch of one lane, for CPUs without SIMD. It mirrors the names of `eight.rs`, which documents
//! them, and the methods of `wide`.

use core::ops::{Add, AddAssign, BitXor, Div, Mul, Neg, Sub};

use wide::f32x8;

use crate::math::{
    lanes::{LaneIndices, lane, mask_of},
    max, min, square_root,
};

pub(crate) const HAS_SIMD: bool = false;

#[derive(Clone, Copy)]
pub(crate) struct FloatBatch(f32);

#[derive(Clone, Copy)]
pub(crate) struct BatchMask(bool);

#[derive(Clone, Copy)]
pub(crate) struct LaneSet(u32);

impl LaneSet {
    #[inline(always)]
    pub(crate) fn from_mask(mask: f32x8) -> Self {
        Self(mask.to_bitmask())
    }

    #[inline(always)]
    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub(crate) fn mask(self) -> f32x8 {
        mask_of(self.0)
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }
}

/// Which of the eight lanes a batch holds.
#[derive(Clone, Copy)]
pub(crate) struct BatchLanes(usize);

#[inline(always)]
pub(crate) fn batches(lanes: u32) -> impl Iterator<Item = BatchLanes> {
    LaneIndices(lanes).map(BatchLanes)
}

impl BatchLanes {
    #[inline(always)]
    pub(crate) fn load(self, values: &[f32; 8]) -> FloatBatch {
        FloatBatch(lane(values, self.0))
    }

    #[inline(always)]
    pub(crate) fn store(self, batch: FloatBatch, values: &mut [f32; 8]) {
        values[self.0 % 8] = batch.0;
    }

    #[inline(always)]
    pub(crate) fn lanes(self, mask: BatchMask) -> u32 {
        u32::from(mask.0) << self.0
    }

    #[inline(always)]
    pub(crate) fn lane(self, batch: &FloatBatch, _index: usize) -> f32 {
        batch.0
    }
}

/// wide's square root goes through software `f64`, and takes sixteen times as long as libm's.
#[inline(always)]
pub(crate) fn sqrt(value: FloatBatch) -> FloatBatch {
    FloatBatch(square_root(value.0))
}

impl FloatBatch {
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
    pub(crate) fn simd_lt(self, other: impl Into<Self>) -> BatchMask {
        BatchMask(self.0 < other.into().0)
    }

    #[inline(always)]
    pub(crate) fn simd_le(self, other: impl Into<Self>) -> BatchMask {
        BatchMask(self.0 <= other.into().0)
    }

    #[inline(always)]
    pub(crate) fn simd_gt(self, other: impl Into<Self>) -> BatchMask {
        BatchMask(self.0 > other.into().0)
    }
}

impl From<f32> for FloatBatch {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self(value)
    }
}

macro_rules! operator {
    ($name:ident $method:ident) => {
        impl<Other: Into<Self>> $name<Other> for FloatBatch {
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

impl AddAssign for FloatBatch {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Neg for FloatBatch {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl BatchMask {
    #[inline(always)]
    pub(crate) fn select(self, if_set: FloatBatch, otherwise: FloatBatch) -> FloatBatch {
        if self.0 { if_set } else { otherwise }
    }
}

impl BitXor for BatchMask {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}
