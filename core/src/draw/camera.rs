//! The camera. Extracting one sets the frame's camera, and yields no output.

use super::Matrix;
use crate::math::{IntoVec3, Vec3};

/// A viewpoint and a projection. If a frame has several cameras, the last is used.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Camera {
    /// The camera's position.
    pub eye: Vec3,
    /// The point at the centre of the image.
    pub target: Vec3,
    /// A direction that points up in the image.
    pub up: Vec3,
    /// The projection, with its field of view.
    pub projection: Projection,
}

/// How a camera projects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Projection {
    /// Perspective, with this vertical field of view in radians.
    Perspective(f32),
    /// Orthographic, with a view volume of this height in world units.
    Orthographic(f32),
}

impl Camera {
    /// A camera at `eye` that looks at `target`.
    pub fn new(
        eye: impl IntoVec3,
        target: impl IntoVec3,
        up: impl IntoVec3,
        projection: Projection,
    ) -> Self {
        Self { eye: eye.into_vec3(), target: target.into_vec3(), up: up.into_vec3(), projection }
    }

    pub(super) fn transformed(&self, transform: &Matrix) -> Self {
        let up = self.up.combine_axes(&transform.axes);
        let projection = match self.projection {
            Projection::Orthographic(height) => {
                Projection::Orthographic(height * (up.length() / self.up.length()))
            }
            projection @ Projection::Perspective(_) => projection,
        };
        Self {
            eye: transform.apply(self.eye),
            target: transform.apply(self.target),
            up,
            projection,
        }
    }
}
