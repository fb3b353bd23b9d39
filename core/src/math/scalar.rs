//! Operations on one `f32` that give the same bits on every CPU, and the range of coordinates.

/// The largest magnitude that a coordinate may have. A product of three stays within `f32`.
pub const MAX_COORDINATE: f32 = 1e9;

/// The smaller of two numbers. Unlike `f32::min`, every CPU treats zeros and NaN alike here.
#[inline]
pub(crate) fn min(left: f32, right: f32) -> f32 {
    if left < right { left } else { right }
}

/// The larger of two numbers. Like [`min`], it gives `right` for a tie or a NaN.
#[inline]
pub(crate) fn max(left: f32, right: f32) -> f32 {
    if left > right { left } else { right }
}

/// `value` clamped to `low..=high`. NaN becomes `low`.
#[inline]
pub(crate) fn clamp(value: f32, low: f32, high: f32) -> f32 {
    min(max(value, low), high)
}

/// The square root, which IEEE 754 makes the same everywhere.
///
/// On x86 libm's is an SSE instruction even in an AVX build, where some CPUs then stall for
/// hundreds of cycles. The compiler turns this one into a scalar instruction of the right kind.
#[inline(always)]
#[expect(clippy::disallowed_methods, reason = "each is used only where it is the faster")]
pub(crate) fn square_root(value: f32) -> f32 {
    if cfg!(target_feature = "sse2") {
        wide::f32x4::splat(value).sqrt().to_array()[0]
    } else {
        libm::sqrtf(value)
    }
}

/// The reciprocal of a squared length, or zero if the length is too small to divide by.
#[inline]
pub(crate) fn inverse_or_zero(square: f32) -> f32 {
    if square > 1e-36 { 1.0 / square } else { 0.0 }
}

/// The largest integer not above `value`, saturating.
#[inline]
pub(crate) const fn floor(value: f32) -> i32 {
    let truncated = value as i32;
    truncated.saturating_sub((value < truncated as f32) as i32)
}

/// The smallest integer not below `value`, saturating.
#[inline]
pub(crate) const fn ceil(value: f32) -> i32 {
    floor(-value).saturating_neg()
}

/// 1.5 × 2²³. Adding it rounds a small number to an integer, held in the low bits of the sum.
pub(super) const ROUNDING_SHIFT: f32 = 12_582_912.0;

/// As [`round`](super::lanes::round), for one number. It is several times as fast as a cast, which
/// saturates.
#[inline(always)]
pub(crate) fn nearest_integer(value: f32) -> i32 {
    ((value + ROUNDING_SHIFT).to_bits() as i32).wrapping_sub(ROUNDING_SHIFT.to_bits() as i32)
}
