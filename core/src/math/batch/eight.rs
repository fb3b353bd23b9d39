//! A batch of eight lanes, for CPUs with SIMD.

use wide::f32x8;

use crate::math::lanes::{lane, mask_of};

pub(crate) const HAS_SIMD: bool = true;

pub(crate) type FloatBatch = f32x8;

/// The result of comparing two batches.
pub(crate) type BatchMask = f32x8;

/// A subset of the eight lanes, in the form that is fastest on this CPU: a SIMD mask.
#[derive(Clone, Copy)]
pub(crate) struct LaneSet(f32x8);

impl LaneSet {
    #[inline(always)]
    pub(crate) fn from_mask(mask: f32x8) -> Self {
        Self(mask)
    }

    #[inline(always)]
    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(mask_of(bits))
    }

    #[inline(always)]
    pub(crate) fn mask(self) -> f32x8 {
        self.0
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        self.0.to_bitmask()
    }
}

/// Which of the eight lanes a batch holds. With SIMD it holds them all.
#[derive(Clone, Copy)]
pub(crate) struct BatchLanes;

/// The batches that cover the lanes whose bits are set. With SIMD, one batch does.
#[inline(always)]
pub(crate) fn batches(_lanes: u32) -> impl Iterator<Item = BatchLanes> {
    core::iter::once(BatchLanes)
}

impl BatchLanes {
    #[inline(always)]
    pub(crate) fn load(self, values: &[f32; 8]) -> FloatBatch {
        f32x8::from_array(*values)
    }

    #[inline(always)]
    pub(crate) fn store(self, batch: FloatBatch, values: &mut [f32; 8]) {
        *values = batch.to_array();
    }

    /// A bit for each lane in which `mask` is set.
    #[inline(always)]
    pub(crate) fn lanes(self, mask: BatchMask) -> u32 {
        mask.to_bitmask()
    }

    /// The value in lane `index` of `batch`.
    #[inline(always)]
    pub(crate) fn lane(self, batch: &FloatBatch, index: usize) -> f32 {
        lane(batch.as_array(), index)
    }
}

/// IEEE 754 makes square roots the same everywhere.
#[inline(always)]
#[expect(clippy::disallowed_methods, reason = "with SIMD it is one instruction")]
pub(crate) fn sqrt(values: FloatBatch) -> FloatBatch {
    values.sqrt()
}
