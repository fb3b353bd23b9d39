//! A ray against eight triangles at once, watertight.
//!
//! Space is sheared so that the ray runs along one axis through the origin (Woop, Benthin and Wald,
//! 2013). A vertex lands on the same spot whichever triangle it is in, and two triangles compute
//! the same two products for the edge that they share. So they agree exactly on which side of it
//! the ray passes, as long as nothing fuses a multiply with an add.

use bytemuck::{Pod, Zeroable};
use wide::f32x4;

use super::{PlaneBasis, Ray, SlabRay, Triangle8, edges, padded_min_max};
use crate::math::{
    Vec3,
    batch::{BatchLanes, FloatBatch, batches},
    clamp,
    lanes::{LaneIndices, cross, sum_xyz, to_f32x4, to_vec3, yzx},
    max,
};

/// A ray's hit on a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TriangleHit {
    pub(crate) distance: f32,
    /// The normal of the front face, not normalised.
    pub(crate) normal: Vec3,
    /// For each vertex, the edge function of the opposite edge. None has the opposite sign to their
    /// sum, and zero means that the ray passes through that edge.
    pub(crate) weights: [f32; 3],
    /// Whether the ray hits the side from which the vertices run anticlockwise.
    pub(crate) front_face: bool,
}

impl TriangleHit {
    #[inline]
    pub(crate) fn barycentrics(&self) -> [f32; 3] {
        let [first, second, third] = self.weights;
        (Vec3::from(self.weights) / (first + second + third)).abs().to_array()
    }
}

/// An index that the compiler knows to be under three.
#[derive(Clone, Copy)]
enum ShearAxis {
    X,
    Y,
    Z,
}

/// The map that takes a ray to an axis through the origin.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shear {
    /// A bit for each axis on which the ray's direction is longest.
    major_axes: u32,
    /// The ray's origin on each of [`Self::axes`].
    origin: [f32; 3],
    /// How far the ray moves on each of the first two axes for one unit on the third.
    slopes: [f32; 2],
    /// Not zero if the ray runs down its major axis, and so sees windings mirrored.
    is_mirrored: u32,
}

impl Shear {
    #[inline(always)]
    pub(crate) fn new(ray: &Ray) -> Self {
        let size = ray.direction.abs();
        let major_axes = size.simd_ge(yzx(size).fast_max(yzx(yzx(size)))).to_bitmask();
        let &[first, second, third] = Self { major_axes, ..Self::zeroed() }.axes();
        let origin = |axis: ShearAxis| ray.origin.as_array()[axis as usize];
        let along = |axis: ShearAxis| ray.direction.as_array()[axis as usize];
        Self {
            major_axes,
            origin: [origin(first), origin(second), origin(third)],
            slopes: [along(first) / along(third), along(second) / along(third)],
            is_mirrored: u32::from(along(third) < 0.0),
        }
    }

    /// The two minor axes of the direction, and then its major axis.
    #[inline(always)]
    fn axes(&self) -> &'static [ShearAxis; 3] {
        use ShearAxis::{X, Y, Z};
        // The axes come from a table, since branches on a random direction are mispredicted.
        const ROTATIONS: &[[ShearAxis; 3]; 8] = &[
            [X, Y, Z],
            [Y, Z, X],
            [Z, X, Y],
            [Y, Z, X],
            [X, Y, Z],
            [Y, Z, X],
            [Z, X, Y],
            [Y, Z, X],
        ];
        &ROTATIONS[self.major_axes as usize % 8]
    }

    /// The sheared 2D position of one vertex of each triangle.
    #[inline(always)]
    fn apply(
        &self,
        triangles: &Triangle8,
        part: BatchLanes,
        vertex: usize,
    ) -> (FloatBatch, FloatBatch) {
        let &[first, second, third] = self.axes();
        let x = part.load(&triangles.0[first as usize][vertex]) - self.origin[0];
        let y = part.load(&triangles.0[second as usize][vertex]) - self.origin[1];
        let depth = part.load(&triangles.0[third as usize][vertex]) - self.origin[2];
        (x - depth * self.slopes[0], y - depth * self.slopes[1])
    }

    /// A bit for each triangle that the ray's line passes through, edges included, and the weights
    /// of each triangle's vertices.
    #[inline(always)]
    pub(crate) fn pierce(&self, triangles: &Triangle8, part: BatchLanes) -> (u32, [FloatBatch; 3]) {
        let a = self.apply(triangles, part, 0);
        let b = self.apply(triangles, part, 1);
        let c = self.apply(triangles, part, 2);
        let u = c.0 * b.1 - c.1 * b.0;
        let v = a.0 * c.1 - a.1 * c.0;
        let w = b.0 * a.1 - b.1 * a.0;
        // Mixed signs are a miss. Three zeros are a triangle with no area, or one seen edge on.
        let any_negative = u.fast_min(v).fast_min(w).simd_lt(0.0);
        let any_positive = u.fast_max(v).fast_max(w).simd_gt(0.0);
        (part.lanes(any_negative ^ any_positive), [u, v, w])
    }

    /// The hit on a triangle that the ray's line passes through, if it is within `cutoff`.
    #[inline(always)]
    pub(crate) fn hit_at(
        &self,
        (ray, slabs): (&Ray, &SlabRay),
        (triangles, index): (&Triangle8, usize),
        weights: [f32; 3],
        cutoff: f32,
    ) -> Option<TriangleHit> {
        let Ray { origin, direction, min_distance, .. } = *ray;
        let [a, b, c] = triangles.get(index);
        let a = to_f32x4(a);
        let b = to_f32x4(b);
        let c = to_f32x4(c);
        let front_face = (weights[0] + weights[1] + weights[2] > 0.0) != (self.is_mirrored != 0);
        // The plane equation is exact for an axis-aligned floor or wall of any size.
        let first = b - a;
        let second = c - a;
        let mut normal = cross(first, second);
        let [numerator, denominator, first_squared, second_squared] =
            sum_xyz([normal * (a - origin), normal * direction, first * first, second * second]);
        let mut distance = numerator / denominator;
        if denominator * denominator
            <= 1e-4 * first_squared * second_squared * to_vec3(direction).length_squared()
        {
            (distance, normal) = grazing_hit([origin, direction], (triangles, index), front_face);
        }
        // A hit counts only within the triangle's own box. Every ancestor's box is then entered no
        // later, so the tree's shape can't change the answer.
        let [entry, exit] = slabs.interval_in(padded_min_max([a, b, c]));
        let distance = clamp(distance, entry, exit) + 0.0;
        let is_within = (max(entry, f32::MIN_POSITIVE) <= exit)
            & (min_distance <= distance)
            & (distance <= cutoff);
        is_within.then_some(TriangleHit { distance, normal: to_vec3(normal), weights, front_face })
    }
}

/// A ray prepared for triangle tests.
#[derive(Clone, Copy)]
pub(crate) struct ShearedRay<'a> {
    pub(crate) ray: &'a Ray,
    pub(crate) slabs: SlabRay,
    pub(crate) shear: Shear,
}

impl<'a> ShearedRay<'a> {
    #[inline(always)]
    pub(crate) fn new(ray: &'a Ray) -> Self {
        Self { ray, slabs: SlabRay::new(ray), shear: Shear::new(ray) }
    }

    /// Calls `found` for each of `lanes` whose triangle the ray hits within `cutoff`, edges
    /// included. `found` returns the new cutoff, and this returns the last one.
    #[inline(always)]
    pub(crate) fn test_triangles(
        &self,
        triangles: &Triangle8,
        lanes: u32,
        mut cutoff: f32,
        mut found: impl FnMut(usize, TriangleHit) -> f32,
    ) -> f32 {
        for part in batches(lanes) {
            let (pierced, [u, v, w]) = self.shear.pierce(triangles, part);
            for index in LaneIndices(pierced & lanes) {
                let weights = [part.lane(&u, index), part.lane(&v, index), part.lane(&w, index)];
                let ray = (self.ray, &self.slabs);
                if let Some(hit) = self.shear.hit_at(ray, (triangles, index), weights, cutoff) {
                    cutoff = found(index, hit);
                }
            }
        }
        cutoff
    }

    /// Whether this triangle owns the hit, for queries that must count each surface crossing once.
    ///
    /// A ray through an edge is taken to pass just to one fixed side of it, as in a rasteriser's
    /// top-left rule. So exactly one of the triangles around an edge or a vertex owns the hit.
    pub(crate) fn owns(&self, vertices: [Vec3; 3], hit: &TriangleHit) -> bool {
        let [a, b, c] = vertices.map(|vertex| {
            let relative = (vertex - self.ray.origin()).to_array();
            let [first, second, depth] = self.shear.axes().map(|axis| relative[axis as usize]);
            (first - depth * self.shear.slopes[0], second - depth * self.shear.slopes[1])
        });
        let positive = hit.weights.iter().any(|&weight| weight > 0.0);
        let mut edges = [(b, c), (c, a), (a, b)].into_iter().zip(hit.weights);
        edges.all(|((from, to), weight)| weight != 0.0 || (from < to) == positive)
    }
}

/// The distance and the normal when the triangle is a sliver, or the ray runs almost along it. The
/// plain formulas can then be wrong by much of the triangle's length.
#[cold]
fn grazing_hit(
    [origin, direction]: [f32x4; 2],
    (triangles, index): (&Triangle8, usize),
    front_face: bool,
) -> (f32, f32x4) {
    let vertices @ &[a, b, c] = &triangles.get(index);
    let origin = to_vec3(origin);
    let direction = to_vec3(direction);
    let start = origin - a;
    // A degenerate triangle gets the plane through it that faces the ray most directly.
    let longer = if (b - a).length_squared() > (c - a).length_squared() { b - a } else { c - a };
    let facing_normal = || {
        if front_face { -direction } else { direction }
            .reject_from(longer.normalized().unwrap_or_default())
    };
    let normal = PlaneBasis::new(b - a, c - a).map_or_else(facing_normal, |plane| plane.normal());
    // Wherever rounding puts the plane, clamp the hit to the part of the ray that is over the
    // triangle.
    let margin = (start.max_abs() + longer.max_abs()) * (8.0 * f32::EPSILON);
    let mut distance = -normal.dot(start) / normal.dot(direction);
    distance = if distance.is_finite() { distance } else { 0.0 };
    for (from, edge) in edges(vertices) {
        let inwards = normal.cross(edge).normalized().unwrap_or_default();
        let edge_distance = inwards.dot(origin - from) + margin;
        let speed = inwards.dot(direction);
        if edge_distance + speed * distance < 0.0
            && speed * speed > 1e-10 * direction.length_squared()
        {
            distance = -edge_distance / speed;
        }
    }
    (distance, to_f32x4(normal))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The distance to the triangle's plane, the barycentrics there, and whether it is the front.
    fn reference_hit(ray: &Ray, [a, b, c]: [Vec3; 3]) -> (f32, [f32; 3], bool) {
        let normal = (b - a).cross(c - a);
        let distance = normal.dot(a - ray.origin()) / normal.dot(ray.direction());
        let point = ray.at(distance);
        let weight = |from: Vec3, to: Vec3| {
            (from - point).cross(to - point).dot(normal) / normal.dot(normal)
        };
        (distance, [weight(b, c), weight(c, a), weight(a, b)], normal.dot(ray.direction()) < 0.0)
    }

    #[test]
    fn eight_sheared_triangles_equal_plane_tests() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut point = || Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
        let mut hits = 0;
        for _ in 0..3000 {
            let ray = Ray::new(point(), point(), 9.0).unwrap();
            let mut triangles = Triangle8::zeroed();
            (0..8).for_each(|index| triangles.set(index, [point(), point(), point()]));
            let mut found = [None; 8];
            ShearedRay::new(&ray).test_triangles(&triangles, 0xff, 9.0, |index, hit| {
                found[index] = Some(hit);
                9.0
            });
            for (index, found) in found.into_iter().enumerate() {
                let (distance, weights, front_face) = reference_hit(&ray, triangles.get(index));
                let margin = weights.into_iter().fold(distance, f32::min);
                assert!(found.is_some() == (margin > 0.0) || margin.abs() < 1e-4);
                let Some(found) = found else { continue };
                assert!((found.distance - distance).abs() < 1e-4);
                assert!(Vec3::from(found.barycentrics()).distance(weights.into()) < 1e-3);
                assert_eq!(found.front_face, front_face);
                hits += 1;
            }
        }
        assert!(hits > 500);
    }
}
