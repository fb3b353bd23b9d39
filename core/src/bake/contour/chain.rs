//! A run of a contour's raw vertices, and the error of replacing it with one straight edge.
//!
//! A border between two regions is a chain in both their contours, in opposite directions. So no
//! answer about such a chain may depend on its direction.

use super::trace::RawVertex;
use crate::tile::{PolygonBounds, TilePoint, orient_2d};

#[derive(Clone, Copy)]
pub(super) struct RawChain<'a> {
    contour: &'a [RawVertex],
    start: usize,
    /// The number of raw edges: one more than the vertices between the chain's ends.
    pub(super) steps: usize,
}

impl<'a> RawChain<'a> {
    /// The chain from one raw vertex of a contour to another. From a vertex to itself is the whole
    /// contour.
    pub(super) fn new(contour: &'a [RawVertex], start: usize, end: usize) -> Self {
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

    /// Whether the chain comes back through one of its own ends, as it does from the tip of a slit.
    pub(super) fn doubles_back(&self) -> bool {
        let passes = |end: TilePoint, step: usize| {
            let from = self.point(step);
            let to = self.point(step + 1);
            orient_2d(from, to, end) == 0 && end.dot(from, to) <= 0
        };
        let [start, end] = self.ends();
        (1..self.steps).any(|step| passes(start, step) || passes(end, step - 1))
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
        let mut from = self.point(self.steps);
        let mut winding = 0;
        for to in (0..=self.steps).map(|step| self.point(step)) {
            let side = orient_2d(from, to, point);
            if side == 0 && point.dot(from, to) <= 0 {
                return true;
            }
            winding += i32::from(from.z <= point.z && point.z < to.z && side > 0);
            winding -= i32::from(to.z <= point.z && point.z < from.z && side < 0);
            from = to;
        }
        winding != 0
    }
}
