//! An orbit camera.

use trailcast::{
    Vec3,
    draw::{Camera, Projection},
};

use crate::draw::render::{FIELD_OF_VIEW, View};

/// The orbit's target and zoom. Its angles are in the [`View`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Orbit {
    target: Vec3,
    /// The height of the view volume at the target.
    height: f32,
    /// The height that framed the whole subject, which sets the zoom limits.
    framed_height: f32,
}

fn height_per_distance() -> f32 {
    2.0 * (0.5 * FIELD_OF_VIEW).tan()
}

impl Orbit {
    pub(super) fn from_camera(camera: &Camera) -> Self {
        let height = match camera.projection {
            Projection::Orthographic(height) => height,
            Projection::Perspective(_) => {
                height_per_distance() * camera.eye.distance(camera.target)
            }
        };
        Self { target: camera.target, height, framed_height: height }
    }

    pub(super) fn camera(&self, view: &View) -> Camera {
        let [_, up, back] = view.axes();
        let projection = if view.is_orthographic {
            Projection::Orthographic(self.height)
        } else {
            Projection::Perspective(FIELD_OF_VIEW)
        };
        Camera::new(
            self.target + back * (self.height / height_per_distance()),
            self.target,
            up,
            projection,
        )
    }

    /// Pans by a drag in pixels, so that points at the target's depth follow the pointer.
    pub(super) fn pan(&mut self, view: &View, [x, y]: [f32; 2]) {
        let [right, up, _] = view.axes();
        self.target += (up * y - right * x) * (self.height / view.size[1] as f32);
    }

    /// Zooms in by notches of the wheel. The world point `fixed` stays at its pixel.
    pub(super) fn zoom(&mut self, notches: f32, fixed: Option<Vec3>) {
        // Any closer, and rounding would put the eye on the target.
        let least = (1e-3 * self.framed_height).max(1e-4 * self.target.abs().max_element());
        let height =
            (self.height * 0.85_f32.powf(notches)).min(10.0 * self.framed_height).max(least);
        self.target =
            fixed.map_or(self.target, |fixed| fixed.lerp(self.target, height / self.height));
        self.height = height;
    }
}
