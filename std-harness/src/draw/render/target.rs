//! The render target, and the rasteriser that fills it.
//!
//! Opaque triangles first write only their depth and their id, as in a visibility buffer. So each
//! pixel is shaded once, and a line can be depth-tested against the plane that it lies in.

use trailcast::{Vec3, draw::Color};

use super::{
    ViewProjection,
    image::{BACKGROUND, blend, pack_rgb},
    primitives::{ScreenLine, ScreenPrimitives, ScreenTriangle},
    scanline::{Band, bands, pixel_range, scanlines},
};

/// The triangle id of a pixel that no opaque triangle covers.
const NO_TRIANGLE: u32 = u32::MAX;

/// The fraction of its opacity that a line keeps where it shows through.
pub(super) const HIDDEN_LINE_OPACITY: f32 = 0.28;

/// The colour of silhouette edges, without supersampling.
pub(super) const OUTLINE: Color = Color([40, 40, 40, 115]);

#[derive(Debug, Default)]
pub(super) struct RenderTarget {
    pub(super) size: [usize; 2],
    pub(super) colors: Vec<u32>,
    /// Reversed depth: greater is nearer.
    depth: Vec<f32>,
    /// For each pixel, the index of the nearest opaque triangle.
    pub(super) triangle_ids: Vec<u32>,
}

/// Selects by a mask, since a branch would stop the pixel loops from being vectorised.
#[inline]
fn select(condition: bool, if_so: u32, if_not: u32) -> u32 {
    if_not ^ ((if_so ^ if_not) & u32::from(condition).wrapping_neg())
}

/// Calls `each` for every pixel whose id differs from that of the pixel `step` further on.
#[inline]
fn for_each_id_change(triangle_ids: &[u32], step: usize, mut each: impl FnMut(usize)) {
    const BLOCK: usize = 16;
    let later = triangle_ids.get(step..).unwrap_or_default();
    let blocks = triangle_ids.as_chunks::<BLOCK>().0.iter().zip(later.as_chunks::<BLOCK>().0);
    for (block, (here, next)) in blocks.enumerate() {
        let mut bits = (0..BLOCK).fold(0, |bits, at| bits | u32::from(here[at] != next[at]) << at);
        while bits != 0 {
            each(block * BLOCK + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
    (later.len() / BLOCK * BLOCK..later.len())
        .filter(|&at| triangle_ids[at] != later[at])
        .for_each(each);
}

impl RenderTarget {
    /// Doesn't clear: each band is cleared just before it is drawn, which saves a pass over memory.
    pub(super) fn resize(&mut self, size: [usize; 2]) {
        self.size = size;
        self.colors.resize(size[0] * size[1], 0);
        self.depth.resize(self.colors.len(), 0.0);
        self.triangle_ids.resize(self.colors.len(), 0);
    }

    pub(super) fn write_depth(&mut self, opaque: &[ScreenTriangle]) {
        for (band, ids) in bands(self.size, opaque.iter().map(ScreenTriangle::y_range)) {
            self.depth[band.pixels()].fill(f32::MIN);
            self.triangle_ids[band.pixels()].fill(NO_TRIANGLE);
            ids.into_iter()
                .for_each(|id| self.write_triangle_depth(&band, &opaque[id as usize], id));
        }
    }

    fn write_triangle_depth(&mut self, band: &Band, triangle: &ScreenTriangle, id: u32) {
        scanlines(triangle, band, |pixels, ramp| {
            let slots = self.depth[pixels.clone()].iter_mut().zip(&mut self.triangle_ids[pixels]);
            for (pixel, (stored, triangle_id)) in slots.enumerate() {
                let depth = ramp.at(pixel);
                let passes = depth >= *stored;
                *stored = f32::from_bits(select(passes, depth.to_bits(), stored.to_bits()));
                *triangle_id = select(passes, id, *triangle_id);
            }
        });
    }

    pub(super) fn write_color(
        &mut self,
        primitives: &ScreenPrimitives,
        projection: &ViewProjection,
        samples: usize,
    ) {
        let ScreenPrimitives { opaque, translucent, lines, .. } = primitives;
        let triangles = bands(self.size, translucent.iter().map(ScreenTriangle::y_range));
        let line_bands = bands(self.size, lines.iter().map(ScreenLine::y_range));
        for ((band, triangles), (_, line_ids)) in triangles.into_iter().zip(line_bands) {
            self.shade(&band, opaque);
            self.outline(&band, opaque, projection, opacity(OUTLINE) * samples as f32);
            for id in triangles {
                self.blend_triangle(&band, &translucent[id as usize], projection);
            }
            for id in line_ids {
                self.blend_line(&band, &lines[id as usize], opaque, projection);
            }
        }
    }

    /// Fills each pixel with its opaque triangle's colour, a run of equal ids at a time.
    fn shade(&mut self, band: &Band, opaque: &[ScreenTriangle]) {
        let triangle_ids = &self.triangle_ids[band.pixels()];
        let colors = &mut self.colors[band.pixels()];
        let mut start = 0;
        let mut end_run = |last: usize| {
            let triangle = opaque.get(triangle_ids[last] as usize);
            colors[start..=last]
                .fill(triangle.map_or(BACKGROUND, |triangle| pack_rgb(triangle.color)));
            start = last + 1;
        };
        for_each_id_change(triangle_ids, 1, &mut end_run);
        triangle_ids.len().checked_sub(1).into_iter().for_each(end_run);
    }

    /// Darkens silhouette edges, so that overlapping floors of one shade can be told apart.
    fn outline(
        &mut self,
        band: &Band,
        opaque: &[ScreenTriangle],
        projection: &ViewProjection,
        darkness: f32,
    ) {
        let mut colors = std::mem::take(&mut self.colors);
        let pixels = band.pixels();
        for step in [1, band.width] {
            let first = pixels.start.saturating_sub(step);
            for_each_id_change(
                &self.triangle_ids[first..self.triangle_ids.len().min(pixels.end + step)],
                step,
                |offset| {
                    let pixel = first + offset;
                    let next = first + offset + step;
                    let [far, near] = if self.depth[pixel] < self.depth[next] {
                        [pixel, next]
                    } else {
                        [next, pixel]
                    };
                    let are_neighbors = || step == band.width || next % band.width != 0;
                    if self.is_depth_discontinuity([far, near], opaque, projection)
                        && pixels.contains(&near)
                        && are_neighbors()
                    {
                        colors[near] = blend(colors[near], pack_rgb(OUTLINE), darkness);
                    }
                },
            );
        }
        self.colors = colors;
    }

    /// Whether two neighbouring pixels lie on separate surfaces: neither one's plane, extrapolated
    /// to the other pixel, comes close to that pixel's depth.
    #[inline]
    pub(super) fn is_depth_discontinuity(
        &self,
        [far, near]: [usize; 2],
        opaque: &[ScreenTriangle],
        projection: &ViewProjection,
    ) -> bool {
        let width = self.size[0] as u32;
        let extrapolated = |from: usize, to: usize| {
            let [x, y] = [to as u32 % width, to as u32 / width].map(|at| at as f32 + 0.5);
            opaque
                .get(self.triangle_ids[from] as usize)
                .map_or(f32::MIN, |triangle| triangle.depth_at(x, y))
        };
        let is_behind = |back: f32, front: f32| back < projection.bias_depth(front, -3.0);
        is_behind(self.depth[far], self.depth[near])
            && is_behind(self.depth[far], extrapolated(near, far))
            && is_behind(extrapolated(far, near), self.depth[near])
    }

    fn blend_triangle(
        &mut self,
        band: &Band,
        triangle: &ScreenTriangle,
        &projection: &ViewProjection,
    ) {
        let color = pack_rgb(triangle.color);
        let opacity = opacity(triangle.color);
        scanlines(triangle, band, |pixels, ramp| {
            let slots = self.colors[pixels.clone()].iter_mut().zip(&self.depth[pixels]);
            for (pixel, (slot, &stored)) in slots.enumerate() {
                let is_visible = projection.bias_depth(ramp.at(pixel), 0.5) >= stored;
                *slot = select(is_visible, blend(*slot, color, opacity), *slot);
            }
        });
    }

    /// Draws an anti-aliased line with round caps. Coverage comes from the distance to the segment.
    fn blend_line(
        &mut self,
        band: &Band,
        line: &ScreenLine,
        opaque: &[ScreenTriangle],
        projection: &ViewProjection,
    ) {
        let ScreenLine { ends: [from, to], radius, .. } = *line;
        let [top, bottom] = line.y_range();
        let width = band.width;
        let color = pack_rgb(line.color);
        let opacity = opacity(line.color);
        let hidden = if line.shows_through { HIDDEN_LINE_OPACITY } else { 0.0 };
        let along = to - from;
        let outer_radius = radius + 0.5;
        let inverse_length_squared = 1.0 / (along.x * along.x + along.y * along.y).max(1e-6);
        for row in pixel_range(top, bottom, &band.rows) {
            let y = row as f32 + 0.5;
            let x_at = |y: f32, if_horizontal: f32| {
                from.x
                    + along.x
                        * if along.y == 0.0 {
                            if_horizontal
                        } else {
                            ((y - from.y) / along.y).clamp(0.0, 1.0)
                        }
            };
            let first = x_at(y - outer_radius, 0.0);
            let second = x_at(y + outer_radius, 1.0);
            for column in pixel_range(
                first.min(second) - outer_radius,
                first.max(second) + outer_radius,
                &(0..width),
            ) {
                let x = column as f32 + 0.5;
                let fraction =
                    ((x - from.x) * along.x + (y - from.y) * along.y) * inverse_length_squared;
                let closest = from + along * fraction.clamp(0.0, 1.0);
                let (dx, dy) = (closest.x - x, closest.y - y);
                // A line that is thinner than a pixel covers at most its own width.
                let coverage =
                    (outer_radius - (dx * dx + dy * dy).sqrt()).min(1.0).min(2.0 * radius);
                if coverage > 0.0 {
                    let pixel = row * width + column;
                    let is_visible =
                        self.line_passes_depth_test(closest, radius, pixel, opaque, projection);
                    let strength = opacity * coverage * if is_visible { 1.0 } else { hidden };
                    self.colors[pixel] = blend(self.colors[pixel], color, strength);
                }
            }
        }
    }

    /// Whether a point on a line's axis is in front of a pixel's triangle. The line counts as being
    /// as deep as it is wide, and a line in the triangle's plane passes at any slope.
    #[inline]
    pub(super) fn line_passes_depth_test(
        &self,
        point: Vec3,
        radius: f32,
        pixel: usize,
        opaque: &[ScreenTriangle],
        projection: &ViewProjection,
    ) -> bool {
        let depth = projection.bias_depth(point.z, radius + 1.0);
        let plane_depth = |triangle: &ScreenTriangle| {
            triangle.depth_at(point.x, point.y).max(triangle.depth_range()[0])
        };
        depth >= self.depth[pixel]
            || opaque
                .get(self.triangle_ids[pixel] as usize)
                .is_none_or(|triangle| depth >= plane_depth(triangle))
    }

    /// The index of the pixel that contains a point.
    pub(super) fn pixel_at(&self, x: f32, y: f32) -> Option<usize> {
        let [width, height] = self.size;
        let is_inside = (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y);
        is_inside.then(|| y as usize * width + x as usize)
    }
}

pub(super) fn opacity(color: Color) -> f32 {
    f32::from(color.0[3]) / 255.0
}
