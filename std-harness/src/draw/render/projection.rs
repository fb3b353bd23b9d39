//! A camera and a picture's size come in; the map from the world to the canvas goes out.

use trailcast::{
    Vec3,
    draw::{Camera, Lens},
};

/// From the world to a canvas.
///
/// A point on the canvas is its pixel and its nearness. Nearness varies linearly across a face, and
/// a unit of it is about as deep as a pixel at the camera's target is wide.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Projection {
    eye: Vec3,
    /// Right, down and ahead.
    axes: [Vec3; 3],
    half_size: [f32; 2],
    distance: f32,
    /// Pixels for a unit of length, at the target.
    scale: f32,
    /// The nearness that a pixel's width is worth: so much, and so much for each unit of its own.
    pixel_depth: [f32; 2],
    is_parallel: bool,
}

impl Projection {
    pub(super) fn new(camera: &Camera, size: [usize; 2]) -> Option<Self> {
        let ahead = (camera.target - camera.eye).normalized()?;
        let distance = camera.eye.distance(camera.target);
        let right = ahead.cross(camera.up).normalized()?;
        let half_size = size.map(|side| 0.5 * side as f32);
        let (half_height, is_parallel) = match camera.lens {
            Lens::Perspective(radians) => (distance * (0.5 * radians).tan(), false),
            Lens::Parallel(height) => (0.5 * height, true),
        };
        let scale =
            Some(half_size[1] / half_height).filter(|&scale| scale.is_normal() && scale > 0.0)?;
        Some(Self {
            eye: camera.eye,
            axes: [right, ahead.cross(right), ahead],
            half_size,
            distance,
            scale,
            pixel_depth: if is_parallel { [1.0, 0.0] } else { [0.0, 1.0 / (distance * scale)] },
            is_parallel,
        })
    }

    pub(super) fn axes(&self) -> [Vec3; 3] {
        self.axes
    }

    /// A point on the camera's own axes.
    #[inline]
    pub(super) fn seen(&self, point: Vec3) -> Vec3 {
        let [right, down, ahead] = self.axes;
        let offset = point - self.eye;
        Vec3::new(right.dot(offset), down.dot(offset), ahead.dot(offset))
    }

    /// How wide a pixel is, so far ahead.
    #[inline]
    pub(super) fn pixel_width(&self, ahead: f32) -> f32 {
        (if self.is_parallel { 1.0 } else { ahead / self.distance }) / self.scale
    }

    /// How far a seen point is inside each of the view's five sides. They lie a little outside the
    /// canvas, so that the end of a wide line doesn't show. A parallel view sees behind itself too.
    #[inline]
    pub(super) fn margins(&self, seen: Vec3) -> [f32; 5] {
        let pixel = self.pixel_width(seen.z);
        let across = (self.half_size[0] + 32.0) * pixel;
        let down = (self.half_size[1] + 32.0) * pixel;
        let near = if self.is_parallel { 1.0 } else { seen.z - 0.01 * self.distance };
        [near, across + seen.x, across - seen.x, down + seen.y, down - seen.y]
    }

    /// A seen point on the canvas.
    #[inline]
    pub(super) fn project(&self, seen: Vec3) -> Vec3 {
        let scale = 1.0 / self.pixel_width(seen.z);
        let nearness =
            if self.is_parallel { self.distance - seen.z } else { self.distance } * scale;
        Vec3::new(self.half_size[0] + seen.x * scale, self.half_size[1] + seen.y * scale, nearness)
    }

    /// The point of the world that is at a point of the canvas.
    pub(super) fn unproject(&self, Vec3 { x, y, z: nearness }: Vec3) -> Vec3 {
        let depth = match self.is_parallel {
            true => self.distance - nearness / self.scale,
            false => self.distance * (self.distance * self.scale / nearness),
        };
        let [right, down, ahead] = self.axes;
        let pixel = self.pixel_width(depth);
        self.eye
            + (right * (x - self.half_size[0]) + down * (y - self.half_size[1])) * pixel
            + ahead * depth
    }

    /// The nearness of a point that comes nearer by the width of so many pixels.
    #[inline]
    pub(super) fn nearer(&self, nearness: f32, pixels: f32) -> f32 {
        nearness + pixels * (self.pixel_depth[0] + self.pixel_depth[1] * nearness)
    }
}
