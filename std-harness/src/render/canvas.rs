//! Pixels, and the faces and lines that fill them.
//!
//! Opaque faces first write only their nearness and their number. So each pixel is coloured once,
//! and a line can be tested against the very plane that it lies in.

use std::ops::Range;

use trailcast::{Vec3, draw::Color};

use super::{
    Projection,
    image::{BACKGROUND, blend, packed},
    screen::{Face, Stroke},
};

/// The owner of a pixel that no face covers.
const NO_FACE: u32 = u32::MAX;

/// How much of its opacity a line keeps where it shows through.
pub(super) const FAINT: f32 = 0.28;

/// The rim of a face that ends in front of another, on a canvas as large as the picture.
pub(super) const OUTLINE: Color = Color([40, 40, 40, 115]);

#[derive(Debug, Default)]
pub(super) struct Canvas {
    pub(super) size: [usize; 2],
    pub(super) colors: Vec<u32>,
    nearness: Vec<f32>,
    /// Each pixel's opaque face.
    pub(super) owners: Vec<u32>,
}

/// The pixels whose middles are from `low` up to but not including `high`.
#[inline]
fn between(low: f32, high: f32, limit: usize) -> Range<usize> {
    // Without SSE4, `ceil` is a call.
    let pixel = |at: f32| {
        let below = (at - 0.5) as i32;
        ((below.saturating_add(i32::from(at - 0.5 > below as f32))).max(0) as usize).min(limit)
    };
    pixel(low)..pixel(high)
}

/// Gives `each` the pixels of every row that a face covers, and the nearness of each. Of two faces
/// that share an edge, exactly one has a pixel on it.
#[inline]
pub(super) fn rows(
    face: &Face,
    [width, height]: [usize; 2],
    mut each: impl FnMut(Range<usize>, Ramp),
) {
    let mut corners = face.corners;
    for [upper, lower] in [[0, 1], [1, 2], [0, 1]] {
        if corners[upper].y > corners[lower].y {
            corners.swap(upper, lower);
        }
    }
    let ([top, middle, bottom], range) = (corners, face.nearness_range());
    let edge = |from: Vec3, to: Vec3| {
        let slope = (to.x - from.x) / (to.y - from.y);
        move |y: f32| from.x + slope * (y - from.y)
    };
    let long = edge(top, bottom);
    for (from, to) in [(top, middle), (middle, bottom)] {
        let short = edge(from, to);
        for row in between(from.y, to.y, height) {
            let y = row as f32 + 0.5;
            let (one, other) = (long(y), short(y));
            let Range { start, end } =
                if one < other { between(one, other, width) } else { between(other, one, width) };
            let first = face.nearness_at(start as f32 + 0.5, y);
            each(
                row * width + start..row * width + end,
                Ramp { first, step: face.slope[0], range },
            );
        }
    }
}

/// Nearness along a row. A sliver's slope is mostly rounding, so it is kept within its corners'.
#[derive(Clone, Copy)]
pub(super) struct Ramp {
    first: f32,
    step: f32,
    range: [f32; 2],
}

impl Ramp {
    #[inline]
    fn at(&self, pixel: i32) -> f32 {
        let (nearness, [least, most]) = (self.first + self.step * pixel as f32, self.range);
        let nearness = if nearness > least { nearness } else { least };
        if nearness < most { nearness } else { most }
    }
}

impl Canvas {
    pub(super) fn clear(&mut self, size: [usize; 2]) {
        self.size = size;
        self.colors.resize(size[0] * size[1], 0);
        self.nearness.clear();
        self.nearness.resize(self.colors.len(), f32::MIN);
        self.owners.clear();
        self.owners.resize(self.colors.len(), NO_FACE);
    }

    pub(super) fn write_depth(&mut self, opaque: &[Face]) {
        for (number, face) in (0..).zip(opaque) {
            rows(face, self.size, |pixels, ramp| {
                let slots = self.nearness[pixels.clone()].iter_mut().zip(&mut self.owners[pixels]);
                for (pixel, (nearest, owner)) in slots.enumerate() {
                    let nearness = ramp.at(pixel as i32);
                    let wins = nearness >= *nearest;
                    (*nearest, *owner) = if wins { (nearness, number) } else { (*nearest, *owner) };
                }
            });
        }
    }

    /// Colours each pixel by its face. Where a face ends in front of another it is darkened, so that
    /// floors of one shade can be told apart.
    pub(super) fn shade(&mut self, opaque: &[Face], projection: &Projection, samples: usize) {
        let (ink, darkness) = (packed(OUTLINE), opacity(OUTLINE) * samples as f32);
        let (mut colors, width) = (&mut self.colors[..], self.size[0]);
        for run in self.owners.chunk_by(|left, right| left == right) {
            let color = opaque.get(run[0] as usize).map_or(BACKGROUND, |face| packed(face.color));
            colors.split_off_mut(..run.len()).unwrap_or_default().fill(color);
        }
        for step in [1, width] {
            let pairs = self.owners.iter().zip(&self.owners[step..]).enumerate();
            for (pixel, _) in pairs.filter(|(_, (here, next))| here != next) {
                let pair = [pixel, pixel + step];
                let [far, near] = if self.nearness[pixel] < self.nearness[pixel + step] {
                    pair
                } else {
                    [pair[1], pixel]
                };
                let is_side_by_side = step == width || pair[1] % width != 0;
                if is_side_by_side && self.is_step([far, near], opaque, projection) {
                    self.colors[near] = blend(self.colors[near], ink, darkness);
                }
            }
        }
    }

    /// Whether neither pixel's plane, carried on to the other pixel, comes close to it.
    pub(super) fn is_step(
        &self,
        [far, near]: [usize; 2],
        opaque: &[Face],
        projection: &Projection,
    ) -> bool {
        let carried = |from: usize, to: usize| {
            let [x, y] = [to % self.size[0], to / self.size[0]].map(|at| at as f32 + 0.5);
            opaque.get(self.owners[from] as usize).map_or(f32::MIN, |face| face.nearness_at(x, y))
        };
        let is_behind = |back: f32, front: f32| back < projection.nearer(front, -3.0);
        is_behind(self.nearness[far], self.nearness[near])
            && is_behind(self.nearness[far], carried(near, far))
            && is_behind(carried(far, near), self.nearness[near])
    }

    pub(super) fn tint(&mut self, face: &Face, projection: &Projection) {
        let (color, opacity) = (packed(face.color), opacity(face.color));
        rows(face, self.size, |pixels, ramp| {
            let slots = self.colors[pixels.clone()].iter_mut().zip(&self.nearness[pixels]);
            for (pixel, (slot, &nearest)) in slots.enumerate() {
                let is_seen = projection.nearer(ramp.at(pixel as i32), 0.5) >= nearest;
                *slot = if is_seen { blend(*slot, color, opacity) } else { *slot };
            }
        });
    }

    pub(super) fn stroke(&mut self, stroke: &Stroke, opaque: &[Face], projection: &Projection) {
        let (Stroke { ends: [from, to], radius, .. }, [width, height]) = (*stroke, self.size);
        let (color, opacity) = (packed(stroke.color), opacity(stroke.color));
        let hidden = if stroke.shows_through { FAINT } else { 0.0 };
        let (along, reach) = (to - from, radius + 0.5);
        let per_square = 1.0 / (along.x * along.x + along.y * along.y).max(1e-6);
        for row in between(from.y.min(to.y) - reach, from.y.max(to.y) + reach, height) {
            let y = row as f32 + 0.5;
            let x_at = |y: f32, if_level: f32| {
                from.x
                    + along.x
                        * if along.y == 0.0 {
                            if_level
                        } else {
                            ((y - from.y) / along.y).clamp(0.0, 1.0)
                        }
            };
            let (first, second) = (x_at(y - reach, 0.0), x_at(y + reach, 1.0));
            for column in between(first.min(second) - reach, first.max(second) + reach, width) {
                let x = column as f32 + 0.5;
                let fraction = ((x - from.x) * along.x + (y - from.y) * along.y) * per_square;
                let closest = from + along * fraction.clamp(0.0, 1.0);
                let (dx, dy) = (closest.x - x, closest.y - y);
                // A line under a pixel wide can't cover more of one than its width.
                let cover = (reach - (dx * dx + dy * dy).sqrt()).min(1.0).min(2.0 * radius);
                if cover > 0.0 {
                    let pixel = row * width + column;
                    let is_seen = self.shows(closest, radius, pixel, opaque, projection);
                    let strength = opacity * cover * if is_seen { 1.0 } else { hidden };
                    self.colors[pixel] = blend(self.colors[pixel], color, strength);
                }
            }
        }
    }

    /// Whether a point on a line's middle is in front of a pixel's face. The line is as deep as it
    /// is wide, and one that lies in the face's plane shows however that slopes.
    #[inline]
    pub(super) fn shows(
        &self,
        point: Vec3,
        radius: f32,
        pixel: usize,
        opaque: &[Face],
        projection: &Projection,
    ) -> bool {
        let nearness = projection.nearer(point.z, radius + 1.0);
        let under = |face: &Face| face.nearness_at(point.x, point.y).max(face.nearness_range()[0]);
        nearness >= self.nearness[pixel]
            || opaque.get(self.owners[pixel] as usize).is_none_or(|face| nearness >= under(face))
    }

    /// The number of the pixel that a point is in.
    pub(super) fn pixel_at(&self, x: f32, y: f32) -> Option<usize> {
        let [width, height] = self.size;
        let is_inside = (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y);
        is_inside.then(|| y as usize * width + x as usize)
    }
}

pub(super) fn opacity(color: Color) -> f32 {
    f32::from(color.0[3]) / 255.0
}
