//! Lets one kernel suit every CPU. With SIMD a `FloatBatch` is all eight lanes. Without SIMD it is
//! one lane, and the kernel runs once for each lane in use, which takes an eighth of the code and
//! computes no idle lanes.
//!
//! Both forms do the same operations on a lane, so both give the same bits.

use wide::f32x8;

// Where wide has a back end for the CPU, `eight.rs` takes this module's place.
#[cfg_attr(any(target_feature = "sse2", target_feature = "simd128"), path = "eight.rs")]
#[cfg_attr(all(target_arch = "aarch64", target_feature = "neon"), path = "eight.rs")]
mod one;

pub(crate) use one::{BatchLanes, BatchMask, FloatBatch, HAS_SIMD, LaneSet, batches, sqrt};

/// Runs `kernel` over the lanes whose bits are set in `lanes`. The other lanes of the result hold
/// `otherwise` without SIMD, and the kernel's output with it.
#[inline(always)]
pub(crate) fn map_lanes(
    lanes: u32,
    otherwise: f32,
    kernel: impl Fn(BatchLanes) -> FloatBatch,
) -> f32x8 {
    let mut values = [otherwise; 8];
    for part in batches(lanes) {
        part.store(kernel(part), &mut values);
    }
    f32x8::from_array(values)
}
