//! Vectors, rotations and boxes that give the same bits on every CPU.
//!
//! The crate has its own because other libraries' results differ by platform. Functions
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
#[cfg(feature = "mint")]
mod mint_conversions;
mod rotation;
mod scalar;
mod transform;
mod up_axis;
mod vec2;
mod vec3;
mod vec3_batch;

pub use aabb::Aabb;
pub use convert::IntoVec3;
pub use rotation::Rotation;
pub use scalar::MAX_COORDINATE;
pub use transform::Transform;
pub use up_axis::UpAxis;
pub use vec3::Vec3;

pub(crate) use scalar::{
    ceil, clamp, floor, inverse_or_zero, max, min, nearest_integer, square_root,
};
pub(crate) use transform::PreparedTransform;
pub(crate) use vec2::{DIRECTIONS, Vec2};
pub(crate) use vec3_batch::Vec3Batch;
