//! Up to four corners of a convex body, and their nearest point to a goal (Wolfe, 1976).
//!
//! The nearest point is kept as weights of the corners. It moves towards the goal's foot in their
//! line, plane or space, and any corner whose weight runs out on the way is dropped. The weights
//! always name a point of the body, whatever rounding does.

use crate::math::{Vec3, inverse_or_zero};

#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    pub(super) at: Vec3,
    /// The corner of the target that it came from.
    pub(super) on_target: Vec3,
}

pub(super) struct Simplex {
    corners: [Corner; 4],
    weights: [f32; 4],
    len: usize,
}

impl Simplex {
    #[inline]
    pub(super) fn new(first: Corner) -> Self {
        Self { corners: [first; 4], weights: [1.0, 0.0, 0.0, 0.0], len: 1 }
    }

    /// Adds a corner, and returns whether it is new.
    #[inline]
    pub(super) fn add(&mut self, corner: Corner) -> bool {
        let is_new =
            self.len < 4 && self.corners.iter().take(self.len).all(|old| old.at != corner.at);
        if is_new {
            (self.corners[self.len % 4], self.weights[self.len % 4]) = (corner, 0.0);
            self.len += 1;
        }
        is_new
    }

    /// The point of the target that the nearest point stands for.
    pub(super) fn on_target(&self) -> Vec3 {
        let first = self.corners[0].on_target;
        let others = self.corners.iter().zip(self.weights).take(self.len).skip(1);
        others.fold(first, |sum, (corner, weight)| sum + (corner.on_target - first) * weight)
    }

    /// Moves the nearest point, and returns the way from there to `goal`.
    #[inline(always)]
    pub(super) fn settle(&mut self, goal: Vec3) -> Vec3 {
        loop {
            let (foot, offset) = self.foot(goal);
            // How far towards the foot the weights can go, and which is the first to run out.
            let mut fraction = f32::INFINITY;
            let mut spent = 4;
            for (index, (&now, then)) in self.weights.iter().zip(foot).enumerate().take(self.len) {
                let reach = if now > 0.0 { now / (now - then) } else { 0.0 };
                if then <= 0.0 && reach < fraction {
                    (fraction, spent) = (reach, index);
                }
            }
            if spent == 4 {
                self.weights = foot;
                return offset;
            }
            for (now, then) in self.weights.iter_mut().zip(foot) {
                *now += (then - *now) * fraction;
            }
            self.len -= 1;
            (self.corners[spent % 4], self.weights[spent % 4]) =
                (self.corners[self.len % 4], self.weights[self.len % 4]);
        }
    }

    /// The weights of the goal's foot, and the way from there to the goal. As in a
    /// [`Patch`](crate::geometry::Patch), each edge is made square to those before it. The way is
    /// square to them all to the last bit, so its direction holds even when it is very short.
    #[inline(always)]
    fn foot(&self, goal: Vec3) -> ([f32; 4], Vec3) {
        let [a, b, c, d] = self.corners.map(|corner| corner.at);
        if self.len <= 1 {
            return ([1.0, 0.0, 0.0, 0.0], goal - a);
        }
        let first = Edge::new(b - a);
        let (u, rest) = first.split(goal - a);
        if self.len == 2 {
            return ([1.0 - u, u, 0.0, 0.0], first.split(rest).1);
        }
        let (c_first, second) = first.split(c - a);
        // What is left of an edge in line with the first is rounding, and spans no plane.
        let is_in_line = second.squared() <= 16.0 * f32::EPSILON * f32::EPSILON * (c - a).squared();
        let second = Edge::new(if is_in_line { Vec3::ZERO } else { second });
        let (v, rest) = second.split(rest);
        let normal = Edge::new(
            first.vector.cross(second.vector * first.inverse_square * first.vector.reach()),
        );
        let height = normal.split(rest).0;
        if self.len == 3 {
            let u = u - c_first * v;
            return ([1.0 - u - v, u, v, 0.0], normal.vector * height);
        }
        let (d_first, third) = first.split(d - a);
        let (d_second, third) = second.split(third);
        let rise = normal.split(third).0;
        let w = if rise.abs() > 1e-12 * height.abs() { height / rise } else { 0.0 };
        let v = v - d_second * w;
        let u = u - c_first * v - d_first * w;
        ([1.0 - u - v - w, u, v, w], Vec3::ZERO)
    }
}

struct Edge {
    vector: Vec3,
    inverse_square: f32,
}

impl Edge {
    #[inline(always)]
    fn new(vector: Vec3) -> Self {
        Self { vector, inverse_square: inverse_or_zero(vector.squared()) }
    }

    /// How many of this edge are in `vector`, and what is left without them.
    #[inline(always)]
    fn split(&self, vector: Vec3) -> (f32, Vec3) {
        let amount = vector.dot(self.vector) * self.inverse_square;
        (amount, vector - self.vector * amount)
    }
}
