//! A ray against eight triangles at once, watertight.
//!
//! Space is sheared so that the ray runs along one axis through the origin (Woop, Benthin and Wald,
//! 2013). A corner lands on the same spot whichever triangle it is in, and two triangles compute
//! the same two products for the edge that they share. So they agree exactly on which side of it
//! the ray passes, as long as nothing fuses a multiply with an add.

use wide::f32x4;

use super::{Patch, Ray, SlabRay, Triangles, edges, padded_corners};
use crate::math::{
    Vec3,
    batch::{Batch, Part, parts},
    clamp,
    lanes::{Lanes, cross, narrow, rotate, sums, widen},
    max,
};

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub(crate) distance: f32,
    /// On the front, and not normalised.
    pub(crate) normal: Vec3,
    /// For each corner, the edge function of the edge that faces it. None has the opposite sign of
    /// their sum, and zero means that the ray passes through that edge.
    weights: [f32; 3],
    /// Whether the ray meets the side from which the corners run anticlockwise.
    pub(crate) front_face: bool,
}

impl Crossing {
    pub(crate) fn barycentrics(&self) -> [f32; 3] {
        let [first, second, third] = self.weights;
        (Vec3::from(self.weights) / (first + second + third)).abs().to_array()
    }
}

/// An index that the compiler knows to be under three.
#[derive(Clone, Copy)]
enum Axis {
    X,
    Y,
    Z,
}

/// A ray made ready for triangle tests.
#[derive(Clone, Copy)]
pub(crate) struct ShearedRay<'a> {
    pub(crate) ray: &'a Ray,
    pub(crate) slabs: SlabRay,
    /// Two axes across the ray, then the one that it mostly runs along.
    axes: &'static [Axis; 3],
    /// How far the ray moves on each of the first two axes for one unit on the third.
    shear: [f32; 2],
}

impl<'a> ShearedRay<'a> {
    #[inline(always)]
    pub(crate) fn new(ray: &'a Ray) -> Self {
        use Axis::{X, Y, Z};
        // Looked up, since branches on a random direction are mispredicted.
        const ROTATIONS: &[[Axis; 3]; 8] = &[
            [X, Y, Z],
            [Y, Z, X],
            [Z, X, Y],
            [Y, Z, X],
            [X, Y, Z],
            [Y, Z, X],
            [Z, X, Y],
            [Y, Z, X],
        ];
        let size = ray.direction.abs();
        let is_major = size.simd_ge(rotate(size).fast_max(rotate(rotate(size))));
        let axes @ &[first, second, third] = &ROTATIONS[is_major.to_bitmask() as usize % 8];
        let along = |axis: Axis| ray.direction.as_array()[axis as usize];
        Self {
            ray,
            slabs: SlabRay::new(ray),
            axes,
            shear: [along(first) / along(third), along(second) / along(third)],
        }
    }

    #[inline(always)]
    fn origin(&self, axis: Axis) -> f32 {
        self.ray.origin.as_array()[axis as usize]
    }

    /// Where one corner of each triangle is, seen along the ray.
    #[inline(always)]
    fn sheared(&self, triangles: &Triangles, part: Part, corner: usize) -> (Batch, Batch) {
        let &[first, second, third] = self.axes;
        let x = part.load(&triangles.0[first as usize][corner]) - self.origin(first);
        let y = part.load(&triangles.0[second as usize][corner]) - self.origin(second);
        let depth = part.load(&triangles.0[third as usize][corner]) - self.origin(third);
        (x - depth * self.shear[0], y - depth * self.shear[1])
    }

    /// Calls `found` with each of `lanes` whose triangle the ray meets within `cutoff`, edges
    /// included. It returns the new cutoff, and so does this.
    #[inline(always)]
    pub(crate) fn cross_triangles(
        &self,
        triangles: &Triangles,
        lanes: u32,
        mut cutoff: f32,
        mut found: impl FnMut(usize, Crossing) -> f32,
    ) -> f32 {
        for part in parts(lanes) {
            let a = self.sheared(triangles, part, 0);
            let b = self.sheared(triangles, part, 1);
            let c = self.sheared(triangles, part, 2);
            let u = c.0 * b.1 - c.1 * b.0;
            let v = a.0 * c.1 - a.1 * c.0;
            let w = b.0 * a.1 - b.1 * a.0;
            // Mixed signs are a miss. Three zeros are a triangle with no area, or one seen edge on.
            let any_negative = u.fast_min(v).fast_min(w).simd_lt(0.0);
            let any_positive = u.fast_max(v).fast_max(w).simd_gt(0.0);
            for index in Lanes(part.lanes(any_negative ^ any_positive) & lanes) {
                let weights = [part.lane(&u, index), part.lane(&v, index), part.lane(&w, index)];
                if let Some(crossing) = self.measure((triangles, index), weights, cutoff) {
                    cutoff = found(index, crossing);
                }
            }
        }
        cutoff
    }

    /// How far it is to a triangle that the ray's line passes through, if that is within `cutoff`.
    #[inline(always)]
    fn measure(
        &self,
        (triangles, index): (&Triangles, usize),
        weights: [f32; 3],
        cutoff: f32,
    ) -> Option<Crossing> {
        let Ray { origin, direction, .. } = *self.ray;
        let [a, b, c] = triangles.get(index);
        let a = widen(a);
        let b = widen(b);
        let c = widen(c);
        // Running down the third axis mirrors windings.
        let front_face = (weights[0] + weights[1] + weights[2] > 0.0)
            != (self.ray.direction.as_array()[self.axes[2] as usize] < 0.0);
        // The plane is exact for a level floor or a square wall of any size.
        let first = b - a;
        let second = c - a;
        let mut normal = cross(first, second);
        let [height, approach, first_squared, second_squared] =
            sums([normal * (a - origin), normal * direction, first * first, second * second]);
        let mut distance = height / approach;
        if approach * approach
            <= 1e-4 * first_squared * second_squared * narrow(direction).squared()
        {
            (distance, normal) = measure_edge_on(self.ray, (triangles, index), front_face);
        }
        // A hit counts only within the triangle's own box. Every box above is then entered no
        // later, so the tree's shape can't change the answer.
        let [entry, exit] = self.slabs.span(padded_corners([a, b, c]));
        let distance = clamp(distance, entry, exit) + 0.0;
        let is_within =
            (max(entry, f32::MIN_POSITIVE) <= exit) & (0.0 <= distance) & (distance <= cutoff);
        is_within.then_some(Crossing { distance, normal: narrow(normal), weights, front_face })
    }

    /// Whether the crossing is this triangle's, when each must be counted once.
    ///
    /// A ray through an edge is taken to pass a hair to one fixed side, as a rasteriser's top-left
    /// rule has it, so exactly one of the triangles around an edge or a vertex owns the crossing.
    pub(crate) fn owns(&self, corners: [Vec3; 3], crossing: &Crossing) -> bool {
        let [a, b, c] = corners.map(|corner| {
            let relative = |axis: Axis| corner.to_array()[axis as usize] - self.origin(axis);
            let [first, second, depth] = self.axes.map(relative);
            (first - depth * self.shear[0], second - depth * self.shear[1])
        });
        let positive = crossing.weights.iter().any(|&weight| weight > 0.0);
        let mut edges = [(b, c), (c, a), (a, b)].into_iter().zip(crossing.weights);
        edges.all(|((from, to), weight)| weight != 0.0 || (from < to) == positive)
    }
}

/// The distance and the normal when the triangle is a sliver, or the ray runs almost along it. The
/// plain formulas can then be wrong by much of the triangle's length.
#[cold]
fn measure_edge_on(
    ray: &Ray,
    (triangles, index): (&Triangles, usize),
    front_face: bool,
) -> (f32, f32x4) {
    let corners @ &[a, b, c] = &triangles.get(index);
    let start = ray.origin() - a;
    let direction = ray.direction();
    // A triangle with no width at all gets the plane that is most square to the ray.
    let longer = if (b - a).squared() > (c - a).squared() { b - a } else { c - a };
    let square_on = || {
        if front_face { -direction } else { direction }
            .across(longer.normalized().unwrap_or_default())
    };
    let normal = Patch::new(b - a, c - a).map_or_else(square_on, |patch| patch.normal());
    // Wherever rounding puts the plane, the hit is on the stretch of the ray that is over the
    // triangle.
    let slack = (start.reach() + longer.reach()) * (8.0 * f32::EPSILON);
    let mut distance = -normal.dot(start) / normal.dot(direction);
    distance = if distance.is_finite() { distance } else { 0.0 };
    for (from, edge) in edges(corners) {
        let inwards = normal.cross(edge).normalized().unwrap_or_default();
        let room = inwards.dot(ray.origin() - from) + slack;
        let speed = inwards.dot(direction);
        if room + speed * distance < 0.0 && speed * speed > 1e-10 * direction.squared() {
            distance = -room / speed;
        }
    }
    (distance, widen(normal))
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    /// The distance to the triangle's plane, the barycentrics there, and whether it is the front.
    fn plain(ray: &Ray, [a, b, c]: [Vec3; 3]) -> (f32, [f32; 3], bool) {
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
        let mut random = fastrand::Rng::with_seed(4);
        let mut point = || Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
        let mut hits = 0;
        for _ in 0..3000 {
            let ray = Ray::new(point(), point(), 9.0).unwrap();
            let mut triangles = Triangles::zeroed();
            (0..8).for_each(|index| triangles.set(index, [point(), point(), point()]));
            let mut found = [None; 8];
            ShearedRay::new(&ray).cross_triangles(&triangles, 0xff, 9.0, |index, crossing| {
                found[index] = Some(crossing);
                9.0
            });
            for (index, found) in found.into_iter().enumerate() {
                let (distance, weights, front_face) = plain(&ray, triangles.get(index));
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
