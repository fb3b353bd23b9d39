//! Helpers for SIMD lanes and lane masks.

use wide::{f32x4, f32x8, i16x8, i32x4, i32x8};

use super::{Vec3, min, scalar::ROUNDING_SHIFT};

/// Each lane's own index.
pub(crate) const COUNT_TO_FOUR: f32x4 = f32x4::from_array([0.0, 1.0, 2.0, 3.0]);
pub(crate) const COUNT_TO_EIGHT: i16x8 = i16x8::from_array([0, 1, 2, 3, 4, 5, 6, 7]);

/// The positions of a mask's set bits, lowest first. Masks have at most eight lanes.
#[derive(Clone, Copy)]
pub(crate) struct LaneIndices(pub(crate) u32);

impl Iterator for LaneIndices {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then(|| self.0.trailing_zeros() as usize % 8)?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// The SIMD mask that is set in each lane whose bit is set in `lanes`.
#[inline(always)]
pub(crate) fn mask_of(lanes: u32) -> f32x8 {
    const BITS: i32x8 = i32x8::from_array([1, 2, 4, 8, 16, 32, 64, 128]);
    bytemuck::cast((BITS & lanes as i32).simd_eq(BITS))
}

/// As [`mask_of`], in sixteen-bit lanes.
#[inline(always)]
pub(crate) fn mask_of_eight(lanes: u32) -> i16x8 {
    const BITS: i16x8 = i16x8::from_array([1, 2, 4, 8, 16, 32, 64, 128]);
    (BITS & lanes as i16).simd_eq(BITS)
}

/// The value in one of eight lanes. The remainder avoids a bounds check.
#[inline]
pub(crate) fn lane<T: Copy>(values: &[T; 8], lane: usize) -> T {
    values[lane % 8]
}

/// A vector in the first three lanes, with zero in the fourth.
#[inline]
pub(crate) fn to_f32x4(vector: Vec3) -> f32x4 {
    f32x4::from_array([vector.x, vector.y, vector.z, 0.0])
}

/// The first three lanes as a vector.
#[inline]
pub(crate) fn to_vec3(lanes: f32x4) -> Vec3 {
    let [x, y, z, _] = lanes.to_array();
    Vec3::new(x, y, z)
}

/// Swizzles x, y, z to y, z, x.
#[inline(always)]
pub(crate) fn yzx(vector: f32x4) -> f32x4 {
    let [x, y, z, unused] = vector.to_array();
    f32x4::from_array([y, z, x, unused])
}

/// As [`Vec3::cross`], to the bit.
#[inline(always)]
pub(crate) fn cross(left: f32x4, right: f32x4) -> f32x4 {
    yzx(left * yzx(right) - yzx(left) * right)
}

/// For each of four vectors, x + y + z, added in the order of [`Vec3::dot`].
#[inline(always)]
pub(crate) fn sum_xyz(vectors: [f32x4; 4]) -> [f32; 4] {
    let [x, y, z, _] = f32x4::transpose(vectors);
    (x + y + z).to_array()
}

/// The minimum of eight values, none of which is NaN. A zero comes out as +0 on every CPU.
#[inline(always)]
pub(crate) fn reduce_min(values: f32x8) -> f32 {
    let [low, high]: [f32x4; 2] = bytemuck::cast(values);
    let [a, b, c, d] = low.fast_min(high).to_array();
    min(min(a, c), min(b, d)) + 0.0
}

/// The first lane that holds the minimum, and the minimum.
#[inline(always)]
pub(crate) fn min_lane(values: f32x8) -> (usize, f32) {
    let least = reduce_min(values);
    (values.simd_eq(least).to_bitmask().trailing_zeros() as usize % 8, least)
}

/// 2³⁰. Up to here, conversions to integers agree on every CPU.
pub(crate) const MAX_CONVERTIBLE: f32 = 1_073_741_824.0;

/// The floor of each lane, clamped to ±[`MAX_CONVERTIBLE`]. NaN gives the lowest value.
#[inline(always)]
pub(crate) fn floor(values: f32x4) -> i32x4 {
    let limit = f32x4::splat(MAX_CONVERTIBLE);
    let values = values.simd_gt(-limit).select(values, -limit).fast_min(limit);
    let truncated = values.fast_trunc_int();
    truncated + values.simd_lt(truncated.round_float()).to_bits().cast_signed()
}

/// The nearest integers, for magnitudes under 2²².
///
/// Adding 1.5 × 2²³ leaves the integer in the low bits. That is one instruction, with one answer,
/// on every CPU, where SSE2 has no rounding instruction and conversions differ.
#[inline]
pub(crate) fn round(values: f32x4) -> i32x4 {
    (values + ROUNDING_SHIFT).to_bits().cast_signed() - ROUNDING_SHIFT.to_bits() as i32
}

/// Eight integers in sixteen bits each, saturating.
#[inline(always)]
pub(crate) fn narrow(first: i32x4, second: i32x4) -> i16x8 {
    i16x8::from_i32x8_saturate(bytemuck::cast([first, second]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simd_helpers_equal_their_scalar_forms() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let scale = [0.25, 1.0, 3e6][rng.usize(..3)];
            let [a, b] =
                [(); 2].map(|()| Vec3::from([(); 3].map(|()| f32::from(rng.i8(..)) * scale)));
            assert_eq!(to_vec3(cross(to_f32x4(a), to_f32x4(b))), a.cross(b));
            assert_eq!(sum_xyz([to_f32x4(a) * to_f32x4(b); 4]), [a.dot(b); 4]);
            assert_eq!(
                floor(to_f32x4(a)).to_array()[..3],
                a.to_array().map(|part| part.floor() as i32)
            );
        }
        let extremes = f32x4::from_array([f32::NAN, f32::NEG_INFINITY, -0.0, 3e38]);
        assert_eq!(floor(extremes).to_array(), [-1 << 30, -1 << 30, 0, 1 << 30]);
        assert!((0..256).all(|lanes| mask_of(lanes).to_bitmask() == lanes));
    }
}
