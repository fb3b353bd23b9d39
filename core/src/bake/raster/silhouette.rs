//! A triangle seen along one axis: its range on a second axis over each cell of a third.

use core::ops::Range;

use wide::f32x4;

use crate::math::{
    Vec3,
    batch::{QuadBatch, map_first_lanes},
    lanes::to_vec3,
    max, min,
};

pub(super) const LANES: f32x4 = f32x4::from_array([0.0, 1.0, 2.0, 3.0]);

/// A triangle projected on two axes, `u` and `v`, with its vertices sorted by `u`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Silhouette {
    u: [f32; 3],
    v: [f32; 2],
    /// The slopes of the long edge and of the two short edges.
    slopes: [f32; 3],
}

impl Silhouette {
    #[inline(always)]
    pub(super) fn new(u: [f32; 3], mut v: [f32; 3]) -> Self {
        debug_assert!(u.is_sorted());
        if u[0] == u[2] {
            // With no extent in `u`, only `v[0]` and `v[1]` are read, so they must be the extremes.
            (v[0], v[1]) = (min(min(v[0], v[1]), v[2]), max(max(v[0], v[1]), v[2]));
        }
        let run = f32x4::from_array([u[2] - u[0], u[1] - u[0], u[2] - u[1], 1.0]);
        let rise = f32x4::from_array([v[2] - v[0], v[1] - v[0], v[2] - v[1], 0.0]);
        let slopes = to_vec3(run.simd_gt(0.0) & (rise / run)).to_array();
        Self { u, v: [v[0], v[1]], slopes }
    }

    /// The least and greatest `v` over each of the first four `cells` along `u`.
    #[inline(always)]
    pub(super) fn ranges(&self, cells: Range<i32>) -> [f32x4; 2] {
        let [start, middle, end] = self.u;
        let start = QuadBatch::splat(start);
        let middle = QuadBatch::splat(middle);
        let end = QuadBatch::splat(end);
        map_first_lanes(
            cells.end - cells.start,
            [LANES],
            #[inline(always)]
            |[lanes]| {
                let cells = lanes + cells.start as f32;
                let from = cells.fast_max(start).fast_min(end);
                let to = (cells + 1.0).fast_max(start).fast_min(end);
                let long = |u: QuadBatch| (u - start) * self.slopes[0] + self.v[0];
                let short = |u: QuadBatch| {
                    let offset = u - middle;
                    offset.fast_min(QuadBatch::ZERO) * self.slopes[1]
                        + offset.fast_max(QuadBatch::ZERO) * self.slopes[2]
                        + self.v[1]
                };
                let first = long(from);
                let rest =
                    [long(to), short(from), short(to), short(middle.fast_max(from).fast_min(to))];
                [
                    rest.into_iter().fold(first, QuadBatch::fast_min),
                    rest.into_iter().fold(first, QuadBatch::fast_max),
                ]
            },
        )
    }
}

#[inline(always)]
pub(super) fn sorted_by(vertices: [Vec3; 3], key: impl Fn(&Vec3) -> f32) -> [Vec3; 3] {
    // Ranks are sums of comparisons, so there is no branch to mispredict.
    let [a, b, c] = vertices.each_ref().map(key);
    let ab = usize::from(a > b);
    let ac = usize::from(a > c);
    let bc = usize::from(b > c);
    let mut sorted = [Vec3::ZERO; 4];
    for (rank, vertex) in [ab + ac, 1 - ab + bc, 2 - ac - bc].into_iter().zip(vertices) {
        sorted[rank % 4] = vertex;
    }
    [sorted[0], sorted[1], sorted[2]]
}
