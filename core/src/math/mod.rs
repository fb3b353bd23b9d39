//! Vectors, rotations and boxes that give the same bits on every CPU.
//!
//! They are the crate's own because other libraries' results differ by platform. Functions
//! [take](IntoVec3) those libraries' vectors as they are.
//!
//! ```
//! use trailcast::{Transform, Vec3};
//!
//! let quarter_turn = glam::Quat::from_rotation_y(core::f32::consts::FRAC_PI_2);
//! let transform = Transform::at(glam::Vec3::new(5., 0., 0.)).with_rotation(quarter_turn);
//!
//! let ahead: Vec3 = transform.apply([0., 0., 1.]);
//! assert!(ahead.convert::<glam::Vec3>().distance(glam::Vec3::new(6., 0., 0.)) < 1e-6);
//! ```

mod aabb;
pub(crate) mod batch;
mod convert;
pub(crate) mod lanes;
mod rotation;
mod transform;
mod up_axis;
mod vec2;
mod vec3;
mod vec3s;

pub use aabb::Aabb;
pub use convert::IntoVec3;
pub use rotation::Rotation;
pub use transform::Transform;
pub use up_axis::UpAxis;
pub use vec3::Vec3;

pub(crate) use transform::Frame;
pub(crate) use vec2::Vec2;
pub(crate) use vec3s::Vec3s;

/// The largest magnitude that a coordinate may have. A product of three stays within `f32`.
pub const MAX_COORDINATE: f32 = 1e9;

/// The smaller of two numbers. Unlike `f32::min`, every CPU treats zeros and NaN alike here.
#[inline]
pub(crate) fn min(left: f32, right: f32) -> f32 {
    if left < right { left } else { right }
}

/// The larger of two numbers, as [`min`] gives the smaller.
#[inline]
pub(crate) fn max(left: f32, right: f32) -> f32 {
    if left > right { left } else { right }
}

/// `value` brought into `low..=high`. NaN becomes `low`.
#[inline]
pub(crate) fn clamp(value: f32, low: f32, high: f32) -> f32 {
    min(max(value, low), high)
}

/// One over a squared length, or zero if that is too small to divide by.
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

/// As [`lanes::round`], for one number. It is several times as fast as a cast, which saturates.
#[inline(always)]
pub(crate) fn nearest_integer(value: f32) -> i32 {
    ((value + lanes::ROUNDING_SHIFT).to_bits() as i32)
        .wrapping_sub(lanes::ROUNDING_SHIFT.to_bits() as i32)
}
