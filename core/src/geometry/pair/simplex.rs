//! GJK's simplex: up to four support points, and their closest point to a goal (Wolfe, 1976).
//!
//! The closest point is kept as barycentric weights. It moves towards the goal's projection onto
//! the vertices' line, plane or space, and any vertex whose weight reaches zero on the way is
//! dropped. The weights always give a point of the Minkowski difference, whatever rounding does.

use crate::math::{Vec3, inverse_or_zero};

/// A vertex of the Minkowski difference.
#[derive(Clone, Copy, Default)]
pub(super) struct SupportPoint {
    pub(super) position: Vec3,
    /// The target's vertex that produced this one.
    pub(super) on_target: Vec3,
}

pub(super) struct Simplex {
    vertices: [SupportPoint; 4],
    weights: [f32; 4],
    len: usize,
}

impl Simplex {
    #[inline]
    pub(super) fn new(first: SupportPoint) -> Self {
        Self { vertices: [first; 4], weights: [1.0, 0.0, 0.0, 0.0], len: 1 }
    }

    /// Adds a vertex, unless the simplex is full or already has it. Returns whether it was added.
    #[inline]
    pub(super) fn add(&mut self, vertex: SupportPoint) -> bool {
        let is_new = self.len < 4
            && self.vertices.iter().take(self.len).all(|old| old.position != vertex.position);
        if is_new {
            self.vertices[self.len % 4] = vertex;
            self.weights[self.len % 4] = 0.0;
            self.len += 1;
        }
        is_new
    }

    /// The witness point: the point on the target that corresponds to the closest point.
    pub(super) fn on_target(&self) -> Vec3 {
        let first = self.vertices[0].on_target;
        let others = self.vertices.iter().zip(self.weights).take(self.len).skip(1);
        others.fold(first, |sum, (vertex, weight)| sum + (vertex.on_target - first) * weight)
    }

    /// Whether the closest point is inside a triangle of the simplex, and more than `margin` from
    /// that triangle's edges.
    pub(super) fn is_inside_a_face(&self, margin: f32) -> bool {
        let [a, b, c, _] = self.vertices.map(|vertex| vertex.position);
        let [u, v, w, _] = self.weights;
        let twice_area = (b - a).cross(c - a).length();
        // A weight is the distance from the opposite edge, as a fraction of the vertex's own.
        let is_clear = |(weight, edge): (f32, Vec3)| weight * twice_area > margin * edge.length();
        self.len == 3 && [(u, c - b), (v, a - c), (w, b - a)].into_iter().all(is_clear)
    }

    /// Updates the closest point, and returns the vector from there to `goal`.
    #[inline(always)]
    pub(super) fn update_closest(&mut self, goal: Vec3) -> Vec3 {
        loop {
            let (projection, offset) = self.project(goal);
            // Find how far the weights can move towards the projection, and which reaches zero
            // first.
            let mut fraction = f32::INFINITY;
            let mut dropped = 4;
            for (index, (&weight, wanted)) in
                self.weights.iter().zip(projection).enumerate().take(self.len)
            {
                let zero_at = if weight > 0.0 { weight / (weight - wanted) } else { 0.0 };
                if wanted <= 0.0 && zero_at < fraction {
                    fraction = zero_at;
                    dropped = index;
                }
            }
            if dropped == 4 {
                self.weights = projection;
                return offset;
            }
            for (weight, wanted) in self.weights.iter_mut().zip(projection) {
                *weight += (wanted - *weight) * fraction;
            }
            debug_assert!(dropped < self.len && self.len > 1, "the last vertex is never dropped");
            self.len -= 1;
            self.vertices[dropped % 4] = self.vertices[self.len % 4];
            self.weights[dropped % 4] = self.weights[self.len % 4];
        }
    }

    /// The weights of the goal's projection, and the vector from there to the goal. As in a
    /// [`PlaneBasis`](crate::geometry::PlaneBasis), each edge is orthogonalised against those
    /// before it. The vector is perpendicular to them all to the last bit, so its direction is
    /// reliable even when it is very short.
    #[inline(always)]
    fn project(&self, goal: Vec3) -> ([f32; 4], Vec3) {
        let [a, b, c, d] = self.vertices.map(|vertex| vertex.position);
        if self.len <= 1 {
            return ([1.0, 0.0, 0.0, 0.0], goal - a);
        }
        let first = SimplexAxis::new(b - a);
        let (u, rest) = first.decompose(goal - a);
        if self.len == 2 {
            return ([1.0 - u, u, 0.0, 0.0], first.decompose(rest).1);
        }
        let (c_first, second) = first.decompose(c - a);
        // If the second edge is collinear with the first, its remainder is only rounding error and
        // spans no plane.
        let is_collinear = second.length_squared()
            <= 16.0 * f32::EPSILON * f32::EPSILON * (c - a).length_squared();
        let second = SimplexAxis::new(if is_collinear { Vec3::ZERO } else { second });
        let (v, rest) = second.decompose(rest);
        let normal = SimplexAxis::new(
            first.vector.cross(second.vector * first.inverse_squared * first.vector.max_abs()),
        );
        let height = normal.decompose(rest).0;
        if self.len == 3 {
            let u = u - c_first * v;
            return ([1.0 - u - v, u, v, 0.0], normal.vector * height);
        }
        let (d_first, third) = first.decompose(d - a);
        let (d_second, third) = second.decompose(third);
        let rise = normal.decompose(third).0;
        let w = if rise.abs() > 1e-12 * height.abs() { height / rise } else { 0.0 };
        let v = v - d_second * w;
        let u = u - c_first * v - d_first * w;
        ([1.0 - u - v - w, u, v, w], Vec3::ZERO)
    }
}

/// One of the simplex's orthogonalised edges.
struct SimplexAxis {
    vector: Vec3,
    inverse_squared: f32,
}

impl SimplexAxis {
    #[inline(always)]
    fn new(vector: Vec3) -> Self {
        Self { vector, inverse_squared: inverse_or_zero(vector.length_squared()) }
    }

    /// The coefficient of `vector` along this axis, and the perpendicular remainder.
    #[inline(always)]
    fn decompose(&self, vector: Vec3) -> (f32, Vec3) {
        let amount = vector.dot(self.vector) * self.inverse_squared;
        (amount, vector - self.vector * amount)
    }
}
