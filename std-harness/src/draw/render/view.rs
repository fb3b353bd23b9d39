//! Image settings, and a camera that is fitted to its subject.

use trailcast::{
    Aabb, UpAxis, Vec3,
    draw::{Camera, Projection},
};

/// The vertical field of view of a perspective camera, in radians.
pub(crate) const FIELD_OF_VIEW: f32 = 0.6;

/// The settings of one image. A camera in the subject overrides the angles and the projection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The image's width and height in pixels.
    pub size: [u32; 2],
    /// The world's up axis.
    pub up: UpAxis,
    /// The camera's azimuth about the subject, anticlockwise from the front.
    pub turn_degrees: f32,
    /// The camera's elevation: 90 looks straight down.
    pub tilt_degrees: f32,
    /// Whether the projection is orthographic instead of perspective.
    pub is_orthographic: bool,
    /// Everything is clipped to this box, which may be infinite.
    pub crop: Aabb,
    /// Whether back faces are drawn. Culling them opens rooms to view.
    pub has_back_faces: bool,
    /// Whether the caption and the legend are drawn.
    pub has_legend: bool,
    /// Whether triangle edges are anti-aliased by 2×2 supersampling.
    pub is_supersampled: bool,
}

impl Default for View {
    fn default() -> Self {
        Self {
            size: [1280, 800],
            up: UpAxis::Y,
            turn_degrees: 20.0,
            tilt_degrees: 48.0,
            is_orthographic: false,
            crop: Aabb::new(Vec3::splat(f32::NEG_INFINITY), Vec3::splat(f32::INFINITY)),
            has_back_faces: false,
            has_legend: true,
            is_supersampled: true,
        }
    }
}

impl View {
    /// This view, orthographic and looking straight down.
    #[must_use]
    pub fn top_down(self) -> Self {
        Self { turn_degrees: 0.0, tilt_degrees: 90.0, is_orthographic: true, ..self }
    }

    /// This view, clipped to the range between two heights.
    #[must_use]
    pub fn sliced(mut self, [low, high]: [f32; 2]) -> Self {
        let Aabb { min, max } = &mut self.crop;
        match self.up {
            UpAxis::Y => (min.y, max.y) = (low, high),
            UpAxis::Z => (min.z, max.z) = (low, high),
        }
        self
    }

    /// This view, clipped horizontally to `bounds` plus `margin`. Its slice is kept.
    #[must_use]
    pub(crate) fn around(self, bounds: &Aabb, margin: f32) -> Self {
        let heights = [self.crop.min, self.crop.max].map(|end| self.up.to_y_up(end).y);
        Self { crop: Aabb::new(bounds.min - margin, bounds.max + margin), ..self }.sliced(heights)
    }

    /// This view, clipped to a level's surroundings. Framing a distant point, such as a ray's
    /// origin, would shrink the level to a speck.
    #[must_use]
    pub(crate) fn near(self, level: &Aabb) -> Self {
        if level.is_empty() {
            return self;
        }
        let margin = level.size().max_element();
        let crop =
            Aabb::new(self.crop.min.max(level.min - margin), self.crop.max.min(level.max + margin));
        Self { crop, ..self }
    }

    /// Render target pixels for each image pixel, along one axis.
    pub(super) fn samples(&self) -> usize {
        // Supersampling the largest images would take gigabytes.
        1 + usize::from(self.is_supersampled && self.size.iter().all(|&side| side <= 4096))
    }

    /// The camera's right, up and back axes, in world space.
    pub(crate) fn axes(&self) -> [Vec3; 3] {
        let [turn, tilt] =
            [self.turn_degrees, self.tilt_degrees].map(|value| value.to_radians().sin_cos());
        let right = Vec3::new(turn.1, 0.0, -turn.0);
        let back = Vec3::new(turn.0 * tilt.1, tilt.0, turn.1 * tilt.1);
        [right, back.cross(right), back].map(|axis| self.up.to_world(axis))
    }

    /// The nearest camera that sees every point, within margins of `top`, `bottom` and `left`
    /// pixels.
    pub(super) fn framing_camera(
        &self,
        points: impl Iterator<Item = Vec3>,
        [top, bottom, left]: [f32; 3],
    ) -> Camera {
        let axes @ [right, up, back] = self.axes();
        let mut points = points.peekable();
        let origin = points.peek().copied().unwrap_or_default();
        let [width, height] = self.size.map(|side| side as f32);
        // The usable extent to the left, bottom, right and top, in half image heights.
        let extent = [width - 2.0 * left, height - 2.0 * bottom, width, height - 2.0 * top]
            .map(|value| 0.96 * value / height);
        let tan_half_fov = if self.is_orthographic { 0.0 } else { (0.5 * FIELD_OF_VIEW).tan() };
        // Each side of the frustum moves inwards until it touches a point.
        let mut bounds = Aabb::new(Vec3::ZERO, Vec3::ZERO);
        let mut sides = [0.0_f32; 4];
        for point in points.map(|point| Vec3::from(axes.map(|axis| axis.dot(point - origin)))) {
            bounds = bounds.union(&Aabb::new(point, point));
            for (side, outward) in [-point.x, -point.y, point.x, point.y].into_iter().enumerate() {
                sides[side] = sides[side].max(outward + tan_half_fov * extent[side] * point.z);
            }
        }
        // The half height of the frustum, at the origin's depth, that fits one axis.
        let needed =
            |axis: usize| (sides[axis] + sides[axis + 2]) / (extent[axis] + extent[axis + 2]);
        let size = Some(bounds.size().length()).filter(|size| size.is_normal()).unwrap_or(1.0);
        let half_height = needed(0).max(needed(1)).max(tan_half_fov * bounds.max.z + 0.02 * size);
        let center = |axis: usize| {
            0.5 * (sides[axis + 2] - sides[axis] - half_height * (extent[axis + 2] - extent[axis]))
        };
        let at = |depth: f32| origin + right * center(0) + up * center(1) + back * depth;
        let (eye, projection) = match self.is_orthographic {
            true => (at(bounds.max.z + size), Projection::Orthographic(2.0 * half_height)),
            false => (at(half_height / tan_half_fov), Projection::Perspective(FIELD_OF_VIEW)),
        };
        Camera::new(eye, at(bounds.center().z), up, projection)
    }
}
