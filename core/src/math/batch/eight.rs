//! A batch of eight lanes, for CPUs with SIMD.

use wide::f32x8;

use crate::math::lanes::lane;

pub(crate) const HAS_SIMD: bool = true;

pub(crate) type Batch = f32x8;

/// What comparing two batches gives.
pub(crate) type Mask = f32x8;

/// The lanes that a batch stands for: all.
#[derive(Clone, Copy)]
pub(crate) struct Part;

/// Parts that together have these lanes.
#[inline(always)]
pub(crate) fn parts(_lanes: u32) -> impl Iterator<Item = Part> {
    core::iter::once(Part)
}

impl Part {
    #[inline(always)]
    pub(crate) fn load(self, values: &[f32; 8]) -> Batch {
        f32x8::from_array(*values)
    }

    #[inline(always)]
    pub(crate) fn store(self, batch: Batch, values: &mut [f32; 8]) {
        *values = batch.to_array();
    }

    /// A bit for each lane that is set.
    #[inline(always)]
    pub(crate) fn lanes(self, mask: Mask) -> u32 {
        mask.to_bitmask()
    }

    /// The value in one of its lanes.
    #[inline(always)]
    pub(crate) fn lane(self, batch: &Batch, index: usize) -> f32 {
        lane(batch.as_array(), index)
    }
}

/// IEEE 754 makes square roots the same everywhere.
#[inline(always)]
#[expect(clippy::disallowed_methods, reason = "with SIMD it is one instruction")]
pub(crate) fn sqrt(values: Batch) -> Batch {
    values.sqrt()
}
