//! The view and projection transforms of a camera, and their inverse.

use trailcast::{
    Vec3,
    draw::{Camera, Projection},
};

/// Maps world space to screen space, by way of view space.
///
/// A screen-space point is a position in the render target's pixels, and a reversed depth: greater
/// is nearer. Depth is linear across a triangle on the screen, and one unit of it is about as long
/// as a pixel is wide at the camera's target.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ViewProjection {
    eye: Vec3,
    /// Right, down and forward.
    axes: [Vec3; 3],
    half_size: [f32; 2],
    distance: f32,
    /// Pixels per world unit, at the camera's target.
    scale: f32,
    /// The change of depth that equals one pixel's width: a constant, and a factor of the depth.
    pixel_depth: [f32; 2],
    is_orthographic: bool,
}

impl ViewProjection {
    pub(super) fn new(camera: &Camera, size: [usize; 2]) -> Option<Self> {
        let forward = (camera.target - camera.eye).normalized()?;
        let distance = camera.eye.distance(camera.target);
        let right = forward.cross(camera.up).normalized()?;
        let half_size = size.map(|side| 0.5 * side as f32);
        let (half_height, is_orthographic) = match camera.projection {
            Projection::Perspective(radians) => (distance * (0.5 * radians).tan(), false),
            Projection::Orthographic(height) => (0.5 * height, true),
        };
        let scale =
            Some(half_size[1] / half_height).filter(|&scale| scale.is_normal() && scale > 0.0)?;
        Some(Self {
            eye: camera.eye,
            axes: [right, forward.cross(right), forward],
            half_size,
            distance,
            scale,
            pixel_depth: if is_orthographic { [1.0, 0.0] } else { [0.0, 1.0 / (distance * scale)] },
            is_orthographic,
        })
    }

    pub(super) fn axes(&self) -> [Vec3; 3] {
        self.axes
    }

    /// Transforms a point from world space to view space.
    #[inline]
    pub(super) fn view_space(&self, point: Vec3) -> Vec3 {
        let [right, down, forward] = self.axes;
        let offset = point - self.eye;
        Vec3::new(right.dot(offset), down.dot(offset), forward.dot(offset))
    }

    /// A pixel's width in world units, at a distance `forward` of the camera.
    #[inline]
    pub(super) fn pixel_width(&self, forward: f32) -> f32 {
        (if self.is_orthographic { 1.0 } else { forward / self.distance }) / self.scale
    }

    /// A view-space point's signed distance inside the near plane and the four side planes. The
    /// sides have a guard band, so that a clipped wide line's cap isn't seen. An orthographic view
    /// has no near plane.
    #[inline]
    pub(super) fn plane_distances(&self, point: Vec3) -> [f32; 5] {
        let pixel = self.pixel_width(point.z);
        let across = (self.half_size[0] + 32.0) * pixel;
        let down = (self.half_size[1] + 32.0) * pixel;
        let near = if self.is_orthographic { 1.0 } else { point.z - 0.01 * self.distance };
        [near, across + point.x, across - point.x, down + point.y, down - point.y]
    }

    /// Transforms a point from view space to screen space.
    #[inline]
    pub(super) fn project(&self, point: Vec3) -> Vec3 {
        let scale = 1.0 / self.pixel_width(point.z);
        let depth =
            if self.is_orthographic { self.distance - point.z } else { self.distance } * scale;
        Vec3::new(self.half_size[0] + point.x * scale, self.half_size[1] + point.y * scale, depth)
    }

    /// Transforms a point from screen space to world space.
    pub(super) fn unproject(&self, Vec3 { x, y, z: depth }: Vec3) -> Vec3 {
        let view_z = match self.is_orthographic {
            true => self.distance - depth / self.scale,
            false => self.distance * (self.distance * self.scale / depth),
        };
        let [right, down, forward] = self.axes;
        let pixel = self.pixel_width(view_z);
        self.eye
            + (right * (x - self.half_size[0]) + down * (y - self.half_size[1])) * pixel
            + forward * view_z
    }

    /// Moves a depth towards the camera by the width of `pixels` pixels.
    #[inline]
    pub(super) fn bias_depth(&self, depth: f32, pixels: f32) -> f32 {
        depth + pixels * (self.pixel_depth[0] + self.pixel_depth[1] * depth)
    }
}
