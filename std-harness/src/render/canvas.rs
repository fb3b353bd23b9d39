//! Pixels with depths, and the triangles and lines that fill them.

use std::ops::Range;

use trailcast::{
    Vec3,
    draw::{Color, Style},
};

const BACKGROUND: [u8; 3] = [250, 250, 248];

/// Points are in pixels; z is nearness.
pub(super) struct Canvas {
    pub(super) size: [usize; 2],
    pub(super) colors: Vec<[u8; 3]>,
    nearness: Vec<f32>,
}

impl Canvas {
    pub(super) fn new(size: [usize; 2]) -> Self {
        let pixels = size[0] * size[1];
        Self { size, colors: vec![BACKGROUND; pixels], nearness: vec![f32::MIN; pixels] }
    }

    /// The pixels whose middles are from `low` up to but not including `high`, on one axis.
    fn between(&self, low: f32, high: f32, axis: usize) -> Range<usize> {
        let pixel = |at: f32| ((at - 0.5).ceil() as usize).min(self.size[axis]);
        pixel(low)..pixel(high)
    }

    fn blend(&mut self, pixel: usize, color: Vec3, opacity: f32) {
        let old = Vec3::from(self.colors[pixel].map(f32::from));
        self.colors[pixel] =
            old.lerp(color, opacity).to_array().map(|channel| (channel + 0.5) as u8);
    }

    /// Only opaque triangles hide things. Back faces aren't drawn, which opens rooms to view.
    pub(super) fn triangle(&mut self, mut corners: [Vec3; 3], color: Color) {
        let [a, b, c] = corners;
        // The picture's y points down, which mirrors windings.
        let Some(normal) = (c - a).cross(b - a).normalized().filter(|normal| normal.z > 1e-4)
        else {
            return;
        };
        let light = Vec3::new(-0.35, -0.4, 0.85);
        let (color, opacity) = split(color);
        let color = color * (0.58 + 0.48 * normal.dot(light).max(0.0));

        corners.sort_by(|first, second| first.y.total_cmp(&second.y));
        let [top, middle, bottom] = corners;
        for row in self.between(top.y, bottom.y, 1) {
            let y = row as f32 + 0.5;
            let on = |from: Vec3, to: Vec3| from.lerp(to, (y - from.y) / (to.y - from.y));
            let (long, short) =
                (on(top, bottom), if y < middle.y { on(top, middle) } else { on(middle, bottom) });
            let (left, right) = if long.x < short.x { (long, short) } else { (short, long) };
            for column in self.between(left.x, right.x, 0) {
                let nearness =
                    left.lerp(right, (column as f32 + 0.5 - left.x) / (right.x - left.x)).z;
                let pixel = row * self.size[0] + column;
                if nearness >= self.nearness[pixel] {
                    self.blend(pixel, color, opacity);
                    if opacity == 1.0 {
                        self.nearness[pixel] = nearness;
                    }
                }
            }
        }
    }

    /// Darkens the pixels at which one surface passes in front of another, so that floors of the
    /// same shade can be told apart.
    pub(super) fn outline_silhouettes(&mut self) {
        let width = self.size[0];
        for pixel in width..self.nearness.len().saturating_sub(width) {
            let rise = |step: usize| {
                2.0 * self.nearness[pixel]
                    - self.nearness[pixel - step]
                    - self.nearness[pixel + step]
            };
            if self.nearness[pixel] > f32::MIN && rise(1).max(rise(width)) > 4.0 {
                self.blend(pixel, Vec3::splat(40.0), 0.75);
            }
        }
    }

    /// A line with round ends, `scale` times its style's width.
    pub(super) fn line(&mut self, [from, to]: [Vec3; 2], style: Style, scale: f32) {
        let (radius, (color, opacity)) = (0.5 * scale * style.width, split(style.color));
        let flat = |point: Vec3| Vec3 { z: 0.0, ..point };
        let (along, reach) = (flat(to - from), radius + 1.0);
        for row in self.between(from.y.min(to.y) - reach, from.y.max(to.y) + reach, 1) {
            let y = row as f32 + 0.5;
            let x_at = |y: f32, flat: f32| {
                from.x
                    + along.x
                        * if along.y == 0.0 {
                            flat
                        } else {
                            ((y - from.y) / along.y).clamp(0.0, 1.0)
                        }
            };
            let (first, second) = (x_at(y - reach, 0.0), x_at(y + reach, 1.0));
            for column in self.between(first.min(second) - reach, first.max(second) + reach, 0) {
                let center = Vec3::new(column as f32 + 0.5, y, 0.0);
                let closest = from.lerp(
                    to,
                    ((center - from).dot(along) / along.dot(along).max(1e-6)).clamp(0.0, 1.0),
                );
                let cover = (radius + 0.5 - flat(closest).distance(center)).clamp(0.0, 1.0);
                let pixel = row * self.size[0] + column;
                // A line that lies on a surface is as thick in depth as it is wide.
                let is_seen = closest.z + 2.0 * reach >= self.nearness[pixel];
                let strength = if is_seen { 1.0 } else { 0.3 * f32::from(style.shows_through) };
                self.blend(pixel, color, opacity * cover * strength);
            }
        }
    }
}

fn split(Color([red, green, blue, opacity]): Color) -> (Vec3, f32) {
    ([red, green, blue].map(f32::from).into(), f32::from(opacity) / 255.0)
}
