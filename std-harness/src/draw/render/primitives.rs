//! Screen-space primitives: draw calls after clipping, projection, lighting and sorting.

use trailcast::{
    Aabb, UpAxis, Vec3,
    draw::{Color, Style},
};

use super::{View, ViewProjection, clip, draw_call::DrawCall};

/// A flat-shaded triangle in screen space.
#[derive(Clone, Copy, Debug)]
pub(super) struct ScreenTriangle {
    /// Clockwise on the screen, whose y points down.
    pub(super) vertices: [Vec3; 3],
    /// The change in depth for a step of one pixel along x and along y.
    pub(super) slope: [f32; 2],
    pub(super) color: Color,
}

impl ScreenTriangle {
    /// The depth of the triangle's plane at a screen position.
    #[inline]
    pub(super) fn depth_at(&self, x: f32, y: f32) -> f32 {
        let first = self.vertices[0];
        first.z + self.slope[0] * (x - first.x) + self.slope[1] * (y - first.y)
    }

    /// The least and greatest y of the vertices.
    pub(super) fn y_range(&self) -> [f32; 2] {
        let [a, b, c] = self.vertices;
        [a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)]
    }

    /// The least and greatest depth of the vertices.
    pub(super) fn depth_range(&self) -> [f32; 2] {
        let [a, b, c] = self.vertices;
        [a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z)]
    }
}

/// A line with round caps, in screen space.
#[derive(Clone, Copy, Debug)]
pub(super) struct ScreenLine {
    pub(super) ends: [Vec3; 2],
    pub(super) color: Color,
    pub(super) radius: f32,
    pub(super) shows_through: bool,
}

impl ScreenLine {
    /// The least and greatest y that the line touches, including its anti-aliased edge.
    pub(super) fn y_range(&self) -> [f32; 2] {
        let [from, to] = self.ends;
        let outer_radius = self.radius + 0.5;
        [from.y.min(to.y) - outer_radius, from.y.max(to.y) + outer_radius]
    }
}

#[derive(Debug, Default)]
pub(super) struct ScreenPrimitives {
    pub(super) opaque: Vec<ScreenTriangle>,
    /// In scene order, and from back to front within one output.
    pub(super) translucent: Vec<ScreenTriangle>,
    pub(super) lines: Vec<ScreenLine>,
    /// Positioned in the image's pixels, not the render target's.
    pub(super) labels: Vec<([f32; 2], String, Color)>,
}

impl ScreenPrimitives {
    pub(super) fn clear(&mut self) {
        self.opaque.clear();
        self.translucent.clear();
        self.lines.clear();
        self.labels.clear();
    }

    /// Adds a draw call's primitives. `bias` moves its triangles nearer by that fraction of a
    /// pixel's width.
    pub(super) fn add(
        &mut self,
        draw_call: &DrawCall,
        projection: &ViewProjection,
        (view, light): (&View, &Light),
        bias: f32,
    ) {
        let first = self.translucent.len();
        let plane_distances = |in_view| projection.plane_distances(in_view);
        let samples = view.samples() as f32;
        for &([a, b, c], color) in &draw_call.triangles {
            let add = |in_view: [Vec3; 3]| {
                let [mut first, mut second, mut third] = [
                    projection.project(in_view[0]),
                    projection.project(in_view[1]),
                    projection.project(in_view[2]),
                ];
                let plane = (second - first).cross(third - first);
                let is_front = plane.z < 0.0;
                if !(is_front || view.has_back_faces) || !plane.z.is_normal() {
                    return;
                }
                let color = light.shade(color, [a, b, c], is_front);
                [&mut first, &mut second, &mut third]
                    .into_iter()
                    .for_each(|vertex| vertex.z = projection.bias_depth(vertex.z, bias));
                let vertices =
                    if is_front { [first, third, second] } else { [first, second, third] };
                let list =
                    if color.0[3] == u8::MAX { &mut self.opaque } else { &mut self.translucent };
                list.push(ScreenTriangle {
                    vertices,
                    slope: [-plane.x / plane.z, -plane.y / plane.z],
                    color,
                });
            };
            clip::triangle(
                [projection.view_space(a), projection.view_space(b), projection.view_space(c)],
                plane_distances,
                add,
                drop,
            );
        }
        let depth = |triangle: &ScreenTriangle| {
            triangle.vertices.iter().map(|vertex| vertex.z).sum::<f32>()
        };
        self.translucent[first..].sort_by(|left, right| depth(left).total_cmp(&depth(right)));

        let to_screen = |ends: [Vec3; 2]| {
            let in_view = clip::line(ends.map(|end| projection.view_space(end)), plane_distances)?;
            Some(in_view.map(|end| projection.project(end)))
        };
        self.lines.extend(draw_call.lines.iter().filter_map(|&(ends, color, style)| {
            let Style { width, shows_through, .. } = style;
            let radius = Some(0.5 * samples * width.min(64.0)).filter(|_| width > 0.0)?;
            Some(ScreenLine { ends: to_screen(ends)?, color, radius, shows_through })
        }));
        self.labels.extend(draw_call.labels.iter().filter_map(|(position, text, color)| {
            let [at, _] = to_screen([*position; 2])?;
            Some(([at.x / samples, at.y / samples], text.clone(), *color))
        }));
    }
}

/// A directional light from above and behind the viewer's left shoulder. Lower floors are dimmed,
/// so that storeys can be told apart.
pub(super) struct Light {
    direction: Vec3,
    up: UpAxis,
    /// The height of the subject's top.
    top: f32,
    /// The reciprocal of the subject's height, or 0 if it is flat.
    per_height: f32,
}

impl Light {
    pub(super) fn new(projection: &ViewProjection, up: UpAxis, subject: &Aabb) -> Self {
        let [right, ..] = projection.axes();
        let [bottom, top] = [subject.min, subject.max].map(|value| up.to_y_up(value).y);
        let direction = up.vector() - right * 0.5 + right.cross(up.vector()) * 0.45;
        Self {
            direction,
            up,
            top,
            per_height: Some(1.0 / (top - bottom)).filter(|value| value.is_normal()).unwrap_or(0.0),
        }
    }

    /// Flat-shades a triangle. A back face is tinted red, to show that it faces away.
    #[inline]
    fn shade(&self, color: Color, [a, b, c]: [Vec3; 3], is_front: bool) -> Color {
        let normal = (b - a).cross(c - a).normalized().unwrap_or_default();
        let (color, normal) = match is_front {
            true => (color, normal),
            false => (color.mixed(Color([190, 70, 110, color.0[3]]), 0.45), -normal),
        };
        // The halves of a sloping quad share a bounding box but not a centroid, so this shades them
        // alike.
        let center_height = self.up.to_y_up(Aabb::around([a, b, c]).center()).y;
        let dimming = ((self.top - center_height) * self.per_height).clamp(0.0, 1.0)
            * self.up.to_y_up(normal).y.max(0.0);
        let strength =
            (0.7 + 0.36 * normal.dot(self.direction)).clamp(0.5, 1.1) * (1.0 - 0.16 * dimming);
        let Color([red, green, blue, opacity]) = color;
        let shade = |channel: u8| (f32::from(channel) * strength + 0.5) as u8;
        Color([shade(red), shade(green), shade(blue), opacity])
    }
}
