//! A camera that circles a point.

use trailcast::{
    Vec3,
    draw::{Camera, Lens},
};

use crate::draw::render::{FIELD_OF_VIEW, View};

/// The view has its angles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Orbit {
    target: Vec3,
    /// What the picture takes in from top to bottom, at the target.
    height: f32,
    /// That height when it framed the subject.
    framed_height: f32,
}

fn height_per_distance() -> f32 {
    2.0 * (0.5 * FIELD_OF_VIEW).tan()
}

impl Orbit {
    pub(super) fn like(camera: &Camera) -> Self {
        let height = match camera.lens {
            Lens::Parallel(height) => height,
            Lens::Perspective(_) => height_per_distance() * camera.eye.distance(camera.target),
        };
        Self { target: camera.target, height, framed_height: height }
    }

    pub(super) fn camera(&self, view: &View) -> Camera {
        let [_, up, back] = view.axes();
        let lens = if view.is_parallel {
            Lens::Parallel(self.height)
        } else {
            Lens::Perspective(FIELD_OF_VIEW)
        };
        Camera::new(
            self.target + back * (self.height / height_per_distance()),
            self.target,
            up,
            lens,
        )
    }

    /// What is at the target follows the pointer.
    pub(super) fn pan(&mut self, view: &View, [x, y]: [f32; 2]) {
        let [right, up, _] = view.axes();
        self.target += (up * y - right * x) * (self.height / view.size[1] as f32);
    }

    /// Comes nearer by so many notches of a wheel. A point of the world keeps its pixel.
    pub(super) fn zoom(&mut self, notches: f32, fixed: Option<Vec3>) {
        // Any nearer, and rounding would bring the eye to the target.
        let least = (1e-3 * self.framed_height).max(1e-4 * self.target.abs().max_element());
        let height =
            (self.height * 0.85_f32.powf(notches)).min(10.0 * self.framed_height).max(least);
        self.target =
            fixed.map_or(self.target, |fixed| fixed.lerp(self.target, height / self.height));
        self.height = height;
    }
}
