//! The camera: a resource that extraction updates, and no output.

use super::{Extract, Extractor, Matrix};
use crate::math::{IntoVec3, Vec3};

/// Where a picture is taken from. Of several that are drawn, the last counts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Camera {
    /// Where it stands.
    pub eye: Vec3,
    /// What is in the middle of the picture.
    pub target: Vec3,
    /// A direction that points up in the picture.
    pub up: Vec3,
    /// How much it takes in.
    pub lens: Lens,
}

/// How a camera projects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Lens {
    /// From the eye, with so many radians between the picture's top and its bottom.
    Perspective(f32),
    /// Along parallel lines, with such a length between the picture's top and its bottom.
    Parallel(f32),
}

impl Camera {
    /// A camera at `eye` that looks at `target`.
    pub fn new(eye: impl IntoVec3, target: impl IntoVec3, up: impl IntoVec3, lens: Lens) -> Self {
        Self { eye: eye.into_vec3(), target: target.into_vec3(), up: up.into_vec3(), lens }
    }

    pub(super) fn moved_by(&self, transform: &Matrix) -> Self {
        let up = self.up.along(&transform.axes);
        let lens = match self.lens {
            Lens::Parallel(height) => Lens::Parallel(height * (up.length() / self.up.length())),
            lens @ Lens::Perspective(_) => lens,
        };
        Self { eye: transform.apply(self.eye), target: transform.apply(self.target), up, lens }
    }
}

impl Extract for Camera {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.set_camera(self);
    }
}
