//! A parallel projection that frames its subject by itself, so nothing is ever clipped.

use trailcast::{Aabb, UpAxis, Vec3};

/// How a picture is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// The world's up axis.
    pub up: UpAxis,
    /// How far round the subject the camera stands, anticlockwise from the front.
    pub turn_degrees: f32,
    /// How high it stands: 90 looks straight down.
    pub tilt_degrees: f32,
}

impl Default for View {
    fn default() -> Self {
        Self { size: [1280, 800], up: UpAxis::Y, turn_degrees: 20.0, tilt_degrees: 48.0 }
    }
}

pub(super) struct Camera {
    /// Right, down and towards the viewer, in the world.
    axes: [Vec3; 3],
    /// On those axes, the point in the middle of the picture.
    center: Vec3,
    pixels_per_unit: f32,
    half_size: Vec3,
}

impl Camera {
    pub(super) fn framing(
        points: impl Iterator<Item = Vec3>,
        view: &View,
        [width, height]: [usize; 2],
    ) -> Self {
        let (turn, tilt) =
            (view.turn_degrees.to_radians().sin_cos(), view.tilt_degrees.to_radians().sin_cos());
        let (right, back) =
            (Vec3::new(turn.1, 0.0, -turn.0), Vec3::new(turn.0 * tilt.1, tilt.0, turn.1 * tilt.1));
        let axes = [right, right.cross(back), back].map(|axis| view.up.to_world(axis));
        let bounds = Aabb::around(points.map(|point| axes.map(|axis| axis.dot(point)).into()));
        let (half_size, size) = (Vec3::new(width as f32, height as f32, 0.0) * 0.5, bounds.size());
        let fit = 1.9 * (half_size.x / size.x).min(half_size.y / size.y);
        Self {
            axes,
            center: bounds.center(),
            pixels_per_unit: if fit.is_normal() { fit } else { 1.0 },
            half_size,
        }
    }

    /// A point's pixel, and its nearness in pixels.
    pub(super) fn project(&self, point: Vec3) -> Vec3 {
        (Vec3::from(self.axes.map(|axis| axis.dot(point))) - self.center) * self.pixels_per_unit
            + self.half_size
    }
}
