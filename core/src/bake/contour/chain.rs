//! A run of a contour's raw vertices, and the error of replacing it with one straight edge.
//!
//! A border between two regions is a chain in both their contours, in opposite directions. So no
//! answer about such a chain may depend on its direction.

use super::raw::{Contour, RawVertex};
use crate::{
    math::{max, min, square_root},
    tile::{PolygonBounds, TilePoint, orient_2d},
};

#[derive(Clone, Copy)]
pub(super) struct RawChain<'a> {
    contour: &'a [RawVertex],
    start: usize,
    /// The number of raw edges: one more than the vertices between the chain's ends.
    pub(super) steps: usize,
}

impl<'a> RawChain<'a> {
    /// The chain from one raw vertex of a contour to another, by their indices among all the
    /// tile's. From a vertex to itself is the whole contour.
    pub(super) fn between(contour: &Contour, all: &'a [RawVertex], ends: [u32; 2]) -> Self {
        let [start, end] = ends.map(|index| (index - contour.first_raw_vertex) as usize);
        let contour = contour.raw_vertices(all);
        debug_assert!(start < contour.len() && end < contour.len());
        Self {
            contour,
            start,
            steps: if end > start { end - start } else { end + contour.len() - start },
        }
    }

    /// The index in the contour of the vertex `step` steps along the chain.
    #[inline]
    pub(super) fn index(&self, step: usize) -> usize {
        let index = self.start + step;
        if index >= self.contour.len() { index - self.contour.len() } else { index }
    }

    #[inline]
    fn point(&self, step: usize) -> TilePoint {
        self.contour[self.index(step)].position
    }

    pub(super) fn beyond(&self) -> u8 {
        self.contour[self.start].beyond
    }

    pub(super) fn ends(&self) -> [TilePoint; 2] {
        [self.point(0), self.point(self.steps)]
    }

    pub(super) fn length_squared(&self) -> i64 {
        let [start, end] = self.ends();
        start.dot(end, end)
    }

    /// The step in `steps` with the greatest score, and that score. Position breaks ties.
    fn max_by_score(
        &self,
        steps: core::ops::Range<usize>,
        score: impl Fn(TilePoint) -> i64,
    ) -> (usize, i64) {
        let scored = steps
            .map(|step| (step, self.point(step)))
            .map(|(step, point)| (score(point), point.key_2d(), step));
        scored.max().map_or((0, 0), |(score, _, step)| (step, score))
    }

    /// The step of the vertex farthest from the straight edge, and that distance squared.
    pub(super) fn farthest(&self) -> (usize, f32) {
        let [start, end] = self.ends();
        let scale = self.length_squared().max(1);
        let (step, scaled) = self.max_by_score(1..self.steps, |point| {
            if start.dot(end, point) <= 0 {
                start.dot(point, point) * scale
            } else if end.dot(start, point) <= 0 {
                end.dot(point, point) * scale
            } else {
                orient_2d(start, end, point).pow(2)
            }
        });
        (step, scaled as f32 / scale as f32)
    }

    /// The step of the vertex that lies deepest on the region's side of the straight edge, and that
    /// depth squared. Beyond a wall's vertex is an obstacle, which the edge would pass through.
    pub(super) fn deepest(&self) -> (usize, f32) {
        let [start, end] = self.ends();
        let (step, depth) = self.max_by_score(1..self.steps, |point| orient_2d(start, end, point));
        (step, depth.max(0).pow(2) as f32 / self.length_squared().max(1) as f32)
    }

    /// How far from the straight edge an arc through both ends and the vertex at `step` would
    /// bulge, over that vertex's own distance. It is 1 for a vertex in the middle.
    pub(super) fn bulge_ratio(&self, step: usize) -> f32 {
        let [start, end] = self.ends();
        let fraction =
            start.dot(end, self.point(step)) as f32 / self.length_squared().max(1) as f32;
        0.25 / max(fraction * (1.0 - fraction), 0.01)
    }

    /// Whether there is a margin beyond all of the chain's vertices.
    pub(super) fn has_margin(&self) -> bool {
        (0..=self.steps)
            .all(|step| self.contour[self.index(step)].flags & RawVertex::NO_MARGIN == 0)
    }

    /// The 2D distance from a point to the chain.
    pub(super) fn distance_to(&self, point: TilePoint) -> f32 {
        let point = point.to_vec2();
        let edge = |step: usize| [step, step + 1].map(|step| self.point(step).to_vec2());
        let squared = |step: usize| (point.closest_on_segment(edge(step)) - point).length_squared();
        square_root((0..self.steps).map(squared).fold(f32::MAX, min))
    }

    /// The step of the vertex nearest to halfway along the straight edge.
    pub(super) fn halfway(&self) -> usize {
        let [start, end] = self.ends();
        self.max_by_score(1..self.steps, |point| {
            -(start.dot(point, point) - end.dot(point, point)).abs()
        })
        .0
    }

    /// The step of the middle vertex, found without looking at the rest.
    pub(super) fn median(&self) -> usize {
        self.max_by_score(self.steps / 2..self.steps.div_ceil(2) + 1, |_| 0).0
    }

    pub(super) fn bounds(&self) -> PolygonBounds {
        let around = |point: TilePoint| PolygonBounds { low: point, high: point };
        (1..=self.steps)
            .fold(around(self.point(0)), |bounds, step| bounds.union(around(self.point(step))))
    }

    /// Whether a point lies in 2D between the chain and its straight edge, or on either.
    pub(super) fn encloses(&self, point: TilePoint) -> bool {
        encloses((0..self.steps + 1).map(|step| self.point(step)), point)
    }
}

/// Whether a point lies in 2D within a closed outline, or on it.
#[inline]
pub(super) fn encloses(
    outline: impl DoubleEndedIterator<Item = TilePoint> + Clone,
    point: TilePoint,
) -> bool {
    let Some(mut from) = outline.clone().next_back() else { return false };
    let mut winding = 0;
    for to in outline {
        if from.z.min(to.z) <= point.z && point.z <= from.z.max(to.z) {
            let side = orient_2d(from, to, point);
            if side == 0 && point.dot(from, to) <= 0 {
                return true;
            }
            winding += i32::from(point.z < to.z && side > 0);
            winding -= i32::from(point.z < from.z && side < 0);
        }
        from = to;
    }
    winding != 0
}
