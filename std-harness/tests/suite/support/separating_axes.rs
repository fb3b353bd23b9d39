//! Convex solids in `f64`, by trying every direction that could matter. No code is the library's.
//!
//! The signed distance between two convex sets is the widest gap between their shadows on any line.
//! For polytopes the best line joins two corners, is square to an edge, or is square to two.

use super::reference::{Vector, cross, dot, sub};

/// All within `radius` of the hull of some points.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) points: Vec<Vector>,
    pub(crate) radius: f64,
}

pub(crate) fn plus(point: Vector, direction: Vector, amount: f64) -> Vector {
    [0, 1, 2].map(|axis| point[axis] + direction[axis] * amount)
}

impl Piece {
    pub(crate) fn point(point: Vector) -> Self {
        Self { points: vec![point], radius: 0.0 }
    }

    pub(crate) fn moved(&self, direction: Vector, amount: f64) -> Self {
        Self {
            points: self.points.iter().map(|&point| plus(point, direction, amount)).collect(),
            ..*self
        }
    }

    /// The gap between the shadows on a unit vector that points from `other` to this.
    pub(crate) fn gap_along(&self, other: &Self, normal: Vector) -> f64 {
        let lowest = |piece: &Self, sign: f64| {
            piece
                .points
                .iter()
                .map(|&point| sign * dot(sub(point, other.points[0]), normal))
                .fold(f64::MAX, f64::min)
        };
        lowest(self, 1.0) + lowest(other, -1.0) - self.radius - other.radius
    }

    /// The signed distance, and the direction from `other` in which it grows.
    pub(crate) fn separation(&self, other: &Self) -> (f64, Vector) {
        let mut best = (f64::MIN, [0.0; 3]);
        let mut consider = |line: Vector| {
            let length = dot(line, line).sqrt();
            for normal in [length, -length].map(|length| line.map(|part| part / length)) {
                if length > 1e-100 && self.gap_along(other, normal) > best.0 {
                    best = (self.gap_along(other, normal), normal);
                }
            }
        };
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        axes.into_iter().for_each(&mut consider);
        for (first, second) in [(self, other), (other, self)] {
            for (from, edge) in first.edges() {
                second
                    .points
                    .iter()
                    .for_each(|&point| consider(cross(edge, cross(sub(point, from), edge))));
                first
                    .points
                    .iter()
                    .map(|&point| sub(point, from))
                    .chain(axes)
                    .for_each(|side| consider(cross(edge, side)));
            }
        }
        for &point in &self.points {
            other.points.iter().for_each(|&corner| consider(sub(point, corner)));
        }
        for (_, edge) in self.edges() {
            other.edges().for_each(|(_, across)| consider(cross(edge, across)));
        }
        best
    }

    /// How far it goes before the signed distance falls to `level`. That distance is convex in the
    /// way gone, so Newton's method never overshoots.
    pub(crate) fn travel(&self, other: &Self, direction: Vector, level: f64) -> Option<f64> {
        let mut gone = 0.0;
        for _ in 0..200 {
            let (distance, normal) = self.moved(direction, gone).separation(other);
            if distance - level <= 1e-4 * level.abs() {
                return Some(gone);
            }
            gone += (distance - level)
                / Some(-dot(normal, direction)).filter(|&approach| approach > 1e-12)?;
        }
        panic!("no convergence for {self:?} and {other:?}")
    }

    fn edges(&self) -> impl Iterator<Item = (Vector, Vector)> {
        let from_each = |(index, &from): (usize, &Vector)| {
            self.points[..index].iter().map(move |&to| (from, sub(to, from)))
        };
        self.points.iter().enumerate().flat_map(from_each)
    }
}
