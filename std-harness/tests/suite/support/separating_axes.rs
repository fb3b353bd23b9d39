//! Distance and time of impact between convex solids in `f64`, by testing every candidate
//! separating axis. It shares no code with the library.
//!
//! The signed distance between two convex sets is the widest gap between their projections on any
//! axis. For polytopes the best axis joins two vertices, or is perpendicular to one edge or to two.

use super::reference::{Vector, cross, dot, sub};

/// The convex hull of `points`, inflated by `radius`.
#[derive(Clone, Debug)]
pub(crate) struct RoundedHull {
    pub(crate) points: Vec<Vector>,
    pub(crate) radius: f64,
}

pub(crate) fn add_scaled(point: Vector, direction: Vector, amount: f64) -> Vector {
    [0, 1, 2].map(|axis| point[axis] + direction[axis] * amount)
}

impl RoundedHull {
    pub(crate) fn point(point: Vector) -> Self {
        Self { points: vec![point], radius: 0.0 }
    }

    pub(crate) fn moved(&self, direction: Vector, amount: f64) -> Self {
        Self {
            points: self.points.iter().map(|&point| add_scaled(point, direction, amount)).collect(),
            ..*self
        }
    }

    /// The gap between the two projections on `normal`, a unit vector from `other` towards `self`.
    pub(crate) fn gap_along(&self, other: &Self, normal: Vector) -> f64 {
        let lowest = |part: &Self, sign: f64| {
            part.points
                .iter()
                .map(|&point| sign * dot(sub(point, other.points[0]), normal))
                .fold(f64::MAX, f64::min)
        };
        lowest(self, 1.0) + lowest(other, -1.0) - self.radius - other.radius
    }

    /// The signed distance, and the best separating axis, which points from `other` towards `self`.
    pub(crate) fn separation(&self, other: &Self) -> (f64, Vector) {
        let mut best = (f64::MIN, [0.0; 3]);
        let mut consider = |candidate: Vector| {
            let length = dot(candidate, candidate).sqrt();
            for normal in
                [length, -length].map(|length| candidate.map(|component| component / length))
            {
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
            other.points.iter().for_each(|&vertex| consider(sub(point, vertex)));
        }
        for (_, edge) in self.edges() {
            other.edges().for_each(|(_, across)| consider(cross(edge, across)));
        }
        best
    }

    /// How far `self` moves along `direction` before the signed distance falls to `threshold`. The
    /// signed distance is convex in the distance moved, so Newton's method never overshoots.
    pub(crate) fn time_of_impact(
        &self,
        other: &Self,
        direction: Vector,
        threshold: f64,
    ) -> Option<f64> {
        let mut travelled = 0.0;
        for _ in 0..200 {
            let (distance, normal) = self.moved(direction, travelled).separation(other);
            if distance - threshold <= 1e-4 * threshold.abs() {
                return Some(travelled);
            }
            travelled += (distance - threshold)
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
