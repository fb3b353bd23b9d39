//! How a picture is taken: a camera that frames its subject by itself.

use trailcast::{
    Aabb, UpAxis, Vec3,
    draw::{Camera, Lens},
};

/// Radians between the top and the bottom of a picture in perspective.
pub(crate) const FIELD_OF_VIEW: f32 = 0.6;

/// How a picture is taken. If the subject has a camera, that stands for the angles and the lens.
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
    /// Whether the projection is parallel, or in perspective.
    pub is_parallel: bool,
    /// All outside this box is cut away. Its sides may be infinite.
    pub crop: Aabb,
    /// Whether faces are drawn from behind too. Without that, rooms are open to view.
    pub has_back_faces: bool,
    /// Whether the caption and the legend are drawn.
    pub has_legend: bool,
    /// Whether it is drawn twice as wide and high and then averaged, to smooth the edges of faces.
    pub is_smooth: bool,
}

impl Default for View {
    fn default() -> Self {
        Self {
            size: [1280, 800],
            up: UpAxis::Y,
            turn_degrees: 20.0,
            tilt_degrees: 48.0,
            is_parallel: false,
            crop: Aabb::new(Vec3::splat(f32::NEG_INFINITY), Vec3::splat(f32::INFINITY)),
            has_back_faces: false,
            has_legend: true,
            is_smooth: true,
        }
    }
}

impl View {
    /// The same as a plan.
    #[must_use]
    pub fn top_down(self) -> Self {
        Self { turn_degrees: 0.0, tilt_degrees: 90.0, is_parallel: true, ..self }
    }

    /// The same, with only what is between two heights.
    #[must_use]
    pub fn sliced(mut self, [low, high]: [f32; 2]) -> Self {
        let Aabb { min, max } = &mut self.crop;
        match self.up {
            UpAxis::Y => (min.y, max.y) = (low, high),
            UpAxis::Z => (min.z, max.z) = (low, high),
        }
        self
    }

    /// The same, with only what is within a margin of being over or under a box.
    #[must_use]
    pub(crate) fn around(self, bounds: &Aabb, margin: f32) -> Self {
        let heights = [self.crop.min, self.crop.max].map(|end| self.up.to_y_up(end).y);
        Self { crop: Aabb::new(bounds.min - margin, bounds.max + margin), ..self }.sliced(heights)
    }

    /// The same without what is far from a level, such as a ray's origin, which would shrink the
    /// level to a speck.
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

    /// Canvas pixels along one of the picture's.
    pub(super) fn samples(&self) -> usize {
        // The largest pictures would take gigabytes.
        1 + usize::from(self.is_smooth && self.size.iter().all(|&side| side <= 4096))
    }

    /// The camera's right, up and back, in the world.
    pub(crate) fn axes(&self) -> [Vec3; 3] {
        let [turn, tilt] =
            [self.turn_degrees, self.tilt_degrees].map(|it| it.to_radians().sin_cos());
        let right = Vec3::new(turn.1, 0.0, -turn.0);
        let back = Vec3::new(turn.0 * tilt.1, tilt.0, turn.1 * tilt.1);
        [right, back.cross(right), back].map(|axis| self.up.to_world(axis))
    }

    /// The nearest camera that sees every point, clear of so many pixels at three of the sides.
    pub(super) fn framing(
        &self,
        points: impl Iterator<Item = Vec3>,
        [top, bottom, left]: [f32; 3],
    ) -> Camera {
        let axes @ [right, up, back] = self.axes();
        let mut points = points.peekable();
        let origin = points.peek().copied().unwrap_or_default();
        let [width, height] = self.size.map(|side| side as f32);
        // How far the picture reaches left, down, right and up, in halves of its height.
        let reach = [width - 2.0 * left, height - 2.0 * bottom, width, height - 2.0 * top]
            .map(|it| 0.96 * it / height);
        let spread = if self.is_parallel { 0.0 } else { (0.5 * FIELD_OF_VIEW).tan() };
        // Each side of the view is pushed in until it touches a point.
        let mut bounds = Aabb::new(Vec3::ZERO, Vec3::ZERO);
        let mut sides = [0.0_f32; 4];
        for point in points.map(|point| Vec3::from(axes.map(|axis| axis.dot(point - origin)))) {
            bounds = bounds.union(&Aabb::new(point, point));
            for (side, outward) in [-point.x, -point.y, point.x, point.y].into_iter().enumerate() {
                sides[side] = sides[side].max(outward + spread * reach[side] * point.z);
            }
        }
        // Half the picture's height, in the plane of the origin.
        let needed =
            |axis: usize| (sides[axis] + sides[axis + 2]) / (reach[axis] + reach[axis + 2]);
        let size = Some(bounds.size().length()).filter(|size| size.is_normal()).unwrap_or(1.0);
        let half = needed(0).max(needed(1)).max(spread * bounds.max.z + 0.02 * size);
        let middle = |axis: usize| {
            0.5 * (sides[axis + 2] - sides[axis] - half * (reach[axis + 2] - reach[axis]))
        };
        let at = |depth: f32| origin + right * middle(0) + up * middle(1) + back * depth;
        let (eye, lens) = match self.is_parallel {
            true => (at(bounds.max.z + size), Lens::Parallel(2.0 * half)),
            false => (at(half / spread), Lens::Perspective(FIELD_OF_VIEW)),
        };
        Camera::new(eye, at(bounds.center().z), up, lens)
    }
}
