//! Scan conversion: bins primitives into horizontal bands, and finds a triangle's scanlines.

use std::ops::Range;

use trailcast::Vec3;

use super::primitives::ScreenTriangle;

/// A band is small enough to stay in the cache while everything in it is drawn.
const BAND_PIXELS: usize = 40_000;

/// A range of whole rows of the render target.
#[derive(Clone, Debug)]
pub(super) struct Band {
    pub(super) width: usize,
    pub(super) rows: Range<usize>,
}

impl Band {
    pub(super) fn pixels(&self) -> Range<usize> {
        self.rows.start * self.width..self.rows.end * self.width
    }
}

/// Splits a render target into bands, each with the ascending indices of the primitives that
/// overlap it.
pub(super) fn bands(
    [width, height]: [usize; 2],
    y_ranges: impl Iterator<Item = [f32; 2]>,
) -> Vec<(Band, Vec<u32>)> {
    let step = BAND_PIXELS.div_ceil(width.max(1));
    let band = |first: usize| (Band { width, rows: first..height.min(first + step) }, Vec::new());
    let mut bands: Vec<_> = (0..height).step_by(step).map(band).collect();
    for (id, [top, bottom]) in (0..).zip(y_ranges) {
        let rows = pixel_range(top, bottom, &(0..height));
        if !rows.is_empty() {
            let overlapped = &mut bands[rows.start / step..rows.end.div_ceil(step)];
            overlapped.iter_mut().for_each(|(_, ids)| ids.push(id));
        }
    }
    bands
}

/// The pixels within `limits` whose centres are in `low..high`.
#[inline]
pub(super) fn pixel_range(low: f32, high: f32, limits: &Range<usize>) -> Range<usize> {
    // Rounds up by hand, since `ceil` is a library call without SSE4.
    let pixel = |at: f32| {
        let below = (at - 0.5) as i32;
        ((below.saturating_add(i32::from(at - 0.5 > below as f32))).max(0) as usize)
            .max(limits.start)
            .min(limits.end)
    };
    pixel(low)..pixel(high)
}

/// Calls `each` with the pixels and depths of every scanline of a triangle. By the top-left rule, a
/// pixel on a shared edge belongs to exactly one triangle.
#[inline]
pub(super) fn scanlines(
    triangle: &ScreenTriangle,
    &Band { width, ref rows }: &Band,
    mut each: impl FnMut(Range<usize>, DepthRamp),
) {
    let mut vertices = triangle.vertices;
    for [upper, lower] in [[0, 1], [1, 2], [0, 1]] {
        if vertices[upper].y > vertices[lower].y {
            vertices.swap(upper, lower);
        }
    }
    let [top, middle, bottom] = vertices;
    let range = triangle.depth_range();
    let edge = |from: Vec3, to: Vec3| {
        let slope = (to.x - from.x) / (to.y - from.y);
        move |y: f32| from.x + slope * (y - from.y)
    };
    let long = edge(top, bottom);
    for (from, to) in [(top, middle), (middle, bottom)] {
        let short = edge(from, to);
        for row in pixel_range(from.y, to.y, rows) {
            let y = row as f32 + 0.5;
            let one = long(y);
            let other = short(y);
            let Range { start, end } = if one < other {
                pixel_range(one, other, &(0..width))
            } else {
                pixel_range(other, one, &(0..width))
            };
            let first = triangle.depth_at(start as f32 + 0.5, y);
            each(
                row * width + start..row * width + end,
                DepthRamp { first, step: triangle.slope[0], range },
            );
        }
    }
}

/// Depth along a scanline. It is clamped to the vertices' range, since a sliver's slope is mostly
/// rounding error.
#[derive(Clone, Copy)]
pub(super) struct DepthRamp {
    first: f32,
    step: f32,
    range: [f32; 2],
}

impl DepthRamp {
    #[inline]
    pub(super) fn at(&self, pixel: usize) -> f32 {
        let depth = self.first + self.step * pixel as i32 as f32;
        let [least, most] = self.range;
        let depth = if depth > least { depth } else { least };
        if depth < most { depth } else { most }
    }
}
