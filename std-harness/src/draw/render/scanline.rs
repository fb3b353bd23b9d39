//! Which pixels a face covers, band by band and row by row.

use std::ops::Range;

use trailcast::Vec3;

use super::screen::Face;

/// A band's pixels stay in the cache while everything is drawn on them.
const BAND_PIXELS: usize = 40_000;

/// A part of the canvas: all its columns, and some rows.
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

/// Cuts a canvas into bands, each with the numbers of the things that reach into it, in order.
pub(super) fn bands(
    [width, height]: [usize; 2],
    reaches: impl Iterator<Item = [f32; 2]>,
) -> Vec<(Band, Vec<u32>)> {
    let step = BAND_PIXELS.div_ceil(width.max(1));
    let band = |first: usize| (Band { width, rows: first..height.min(first + step) }, Vec::new());
    let mut bands: Vec<_> = (0..height).step_by(step).map(band).collect();
    for (number, [top, bottom]) in (0..).zip(reaches) {
        let rows = between(top, bottom, &(0..height));
        if !rows.is_empty() {
            let reached = &mut bands[rows.start / step..rows.end.div_ceil(step)];
            reached.iter_mut().for_each(|(_, numbers)| numbers.push(number));
        }
    }
    bands
}

/// The pixels whose middles are from `low` up to but not including `high`.
#[inline]
pub(super) fn between(low: f32, high: f32, limits: &Range<usize>) -> Range<usize> {
    // Without SSE4, `ceil` is a call.
    let pixel = |at: f32| {
        let below = (at - 0.5) as i32;
        ((below.saturating_add(i32::from(at - 0.5 > below as f32))).max(0) as usize)
            .max(limits.start)
            .min(limits.end)
    };
    pixel(low)..pixel(high)
}

/// Gives `each` the pixels of every row that a face covers, and the nearness of each. Of two faces
/// that share an edge, exactly one has a pixel on it.
#[inline]
pub(super) fn rows(
    face: &Face,
    &Band { width, ref rows }: &Band,
    mut each: impl FnMut(Range<usize>, Ramp),
) {
    let mut corners = face.corners;
    for [upper, lower] in [[0, 1], [1, 2], [0, 1]] {
        if corners[upper].y > corners[lower].y {
            corners.swap(upper, lower);
        }
    }
    let [top, middle, bottom] = corners;
    let range = face.nearness_range();
    let edge = |from: Vec3, to: Vec3| {
        let slope = (to.x - from.x) / (to.y - from.y);
        move |y: f32| from.x + slope * (y - from.y)
    };
    let long = edge(top, bottom);
    for (from, to) in [(top, middle), (middle, bottom)] {
        let short = edge(from, to);
        for row in between(from.y, to.y, rows) {
            let y = row as f32 + 0.5;
            let one = long(y);
            let other = short(y);
            let Range { start, end } = if one < other {
                between(one, other, &(0..width))
            } else {
                between(other, one, &(0..width))
            };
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
    pub(super) fn at(&self, pixel: usize) -> f32 {
        let nearness = self.first + self.step * pixel as i32 as f32;
        let [least, most] = self.range;
        let nearness = if nearness > least { nearness } else { least };
        if nearness < most { nearness } else { most }
    }
}
