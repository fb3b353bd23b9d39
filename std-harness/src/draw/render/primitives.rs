//! The models as the camera sees them: clipped, projected, lit and put in order.

use trailcast::{
    Aabb, UpAxis, Vec3,
    draw::{Color, Style},
};

use super::{Projection, View, clip, prepare::Model};

/// A triangle on the canvas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    /// Clockwise on the canvas, whose y points down.
    pub(super) corners: [Vec3; 3],
    /// How its nearness changes with a pixel's step on x and on y.
    pub(super) slope: [f32; 2],
    pub(super) color: Color,
}

impl Face {
    /// The nearness of its plane.
    #[inline]
    pub(super) fn nearness_at(&self, x: f32, y: f32) -> f32 {
        let first = self.corners[0];
        first.z + self.slope[0] * (x - first.x) + self.slope[1] * (y - first.y)
    }

    /// Its top and its bottom.
    pub(super) fn reach(&self) -> [f32; 2] {
        let [a, b, c] = self.corners;
        [a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)]
    }

    /// The least and the most that its own points have.
    pub(super) fn nearness_range(&self) -> [f32; 2] {
        let [a, b, c] = self.corners;
        [a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z)]
    }
}

/// A line with round ends, on the canvas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stroke {
    pub(super) ends: [Vec3; 2],
    pub(super) color: Color,
    pub(super) radius: f32,
    pub(super) shows_through: bool,
}

impl Stroke {
    /// Its top and its bottom, with its soft edge.
    pub(super) fn reach(&self) -> [f32; 2] {
        let [from, to] = self.ends;
        let rim = self.radius + 0.5;
        [from.y.min(to.y) - rim, from.y.max(to.y) + rim]
    }
}

#[derive(Debug, Default)]
pub(super) struct Screen {
    pub(super) opaque: Vec<Face>,
    /// By output, and within one from far to near.
    pub(super) translucent: Vec<Face>,
    pub(super) strokes: Vec<Stroke>,
    /// In the picture's own pixels.
    pub(super) labels: Vec<([f32; 2], String, Color)>,
}

impl Screen {
    pub(super) fn clear(&mut self) {
        self.opaque.clear();
        self.translucent.clear();
        self.strokes.clear();
        self.labels.clear();
    }

    /// `bias` brings its faces nearer by that much of a pixel's width.
    pub(super) fn add(
        &mut self,
        model: &Model,
        projection: &Projection,
        (view, light): (&View, &Light),
        bias: f32,
    ) {
        let first = self.translucent.len();
        let margins = |seen| projection.margins(seen);
        let samples = view.samples() as f32;
        for &([a, b, c], color) in &model.faces {
            let add = |seen: [Vec3; 3]| {
                let [mut first, mut second, mut third] = [
                    projection.project(seen[0]),
                    projection.project(seen[1]),
                    projection.project(seen[2]),
                ];
                let plane = (second - first).cross(third - first);
                let is_front = plane.z < 0.0;
                if !(is_front || view.has_back_faces) || !plane.z.is_normal() {
                    return;
                }
                let color = light.on(color, [a, b, c], is_front);
                [&mut first, &mut second, &mut third]
                    .into_iter()
                    .for_each(|it| it.z = projection.nearer(it.z, bias));
                let corners =
                    if is_front { [first, third, second] } else { [first, second, third] };
                let list =
                    if color.0[3] == u8::MAX { &mut self.opaque } else { &mut self.translucent };
                list.push(Face { corners, slope: [-plane.x / plane.z, -plane.y / plane.z], color });
            };
            clip::triangle(
                [projection.seen(a), projection.seen(b), projection.seen(c)],
                margins,
                add,
                drop,
            );
        }
        let nearness = |face: &Face| face.corners.iter().map(|corner| corner.z).sum::<f32>();
        self.translucent[first..].sort_by(|left, right| nearness(left).total_cmp(&nearness(right)));

        let place = |ends: [Vec3; 2]| {
            let seen = clip::line(ends.map(|end| projection.seen(end)), margins)?;
            Some(seen.map(|end| projection.project(end)))
        };
        self.strokes.extend(model.strokes.iter().filter_map(|&(ends, color, style)| {
            let Style { width, shows_through, .. } = style;
            let radius = Some(0.5 * samples * width.min(64.0)).filter(|_| width > 0.0)?;
            Some(Stroke { ends: place(ends)?, color, radius, shows_through })
        }));
        self.labels.extend(model.labels.iter().filter_map(|(position, text, color)| {
            let [at, _] = place([*position; 2])?;
            Some(([at.x / samples, at.y / samples], text.clone(), *color))
        }));
    }
}

/// It shines from above and from over the viewer's left shoulder. The lower a floor, the less it gets,
/// so that storeys can be told apart.
pub(super) struct Light {
    direction: Vec3,
    up: UpAxis,
    /// The subject's top, and one over its height.
    top: f32,
    per_height: f32,
}

impl Light {
    pub(super) fn new(projection: &Projection, up: UpAxis, subject: &Aabb) -> Self {
        let [right, ..] = projection.axes();
        let [bottom, top] = [subject.min, subject.max].map(|it| up.to_y_up(it).y);
        let direction = up.vector() - right * 0.5 + right.cross(up.vector()) * 0.45;
        Self {
            direction,
            up,
            top,
            per_height: Some(1.0 / (top - bottom)).filter(|it| it.is_normal()).unwrap_or(0.0),
        }
    }

    /// The back of a face is tinted, to show which way it faces.
    #[inline]
    fn on(&self, color: Color, [a, b, c]: [Vec3; 3], is_front: bool) -> Color {
        let normal = (b - a).cross(c - a).normalized().unwrap_or_default();
        let (color, normal) = match is_front {
            true => (color, normal),
            false => (color.mixed(Color([190, 70, 110, color.0[3]]), 0.45), -normal),
        };
        // The halves of a sloping quad have the same middle, if not the same centre.
        let middle = self.up.to_y_up(Aabb::around([a, b, c]).center()).y;
        let dusk = ((self.top - middle) * self.per_height).clamp(0.0, 1.0)
            * self.up.to_y_up(normal).y.max(0.0);
        let strength =
            (0.7 + 0.36 * normal.dot(self.direction)).clamp(0.5, 1.1) * (1.0 - 0.16 * dusk);
        let Color([red, green, blue, opacity]) = color;
        let shade = |channel: u8| (f32::from(channel) * strength + 0.5) as u8;
        Color([shade(red), shade(green), shade(blue), opacity])
    }
}
