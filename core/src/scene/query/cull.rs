//! Rules out triangles a batch at a time, by the gap between them and a solid along some axis.
//!
//! Any axis gives a true bound, however rounding bent it, since every corner is projected on it.

use crate::{
    geometry::{Convex, Core},
    math::{
        Vec3, Vec3s,
        batch::{Batch, Mask, sqrt},
    },
};

/// Added to an axis's length, so that a square that underflows doesn't make the solid thin.
const LEAST_LENGTH: f32 = 1e-18;

/// A solid about the origin, or the box around a hull: a ball, stretched either way by some arms.
pub(super) struct Outline {
    radius: f32,
    arms: heapless::Vec<Vec3, 3>,
}

/// How a solid lies to some triangles, along an axis for each.
pub(super) struct Gaps {
    /// Each points away from the solid's centre, and is not normalised.
    pub(super) axes: Vec3s,
    pub(super) lengths: Batch,
    /// The gaps, times those lengths.
    pub(super) gaps: Batch,
}

impl Outline {
    #[inline]
    pub(super) fn of(solid: &Convex<'_>) -> Self {
        let scaled = |[x, y, z]: [Vec3; 3], half: Vec3| {
            heapless::Vec::from_array([x * half.x, y * half.y, z * half.z])
        };
        let (arms, radius) = match solid.core {
            Core::Point | Core::Triangle(_) => {
                (heapless::Vec::new(), solid.radius + 2.0 * solid.core.reach())
            }
            Core::Segment(half) => (heapless::Vec::from_array([half]), solid.radius),
            Core::Box { axes, half_extents } => (scaled(axes, half_extents), solid.radius),
            Core::Hull { hull, steps } => (scaled(steps, hull.half_extents()), solid.radius),
        };
        Self { radius: radius + (radius + solid.core.reach()) * (16.0 * f32::EPSILON), arms }
    }

    /// The radius, with room for the rounding of projections of these triangles.
    #[inline(always)]
    pub(super) fn radii(&self, [a, b, c]: &[Vec3s; 3]) -> Batch {
        a.reach().fast_max(b.reach()).fast_max(c.reach()) * (16.0 * f32::EPSILON) + self.radius
    }

    /// The gaps to the triangles' planes.
    #[inline(always)]
    pub(super) fn planes(&self, corners @ &[a, b, c]: &[Vec3s; 3], radii: Batch) -> Gaps {
        let normals = (b - a).cross(c - a);
        self.gaps(normals * Batch::ONE.copysign(normals.dot(a)), corners, radii)
    }

    /// Signed distances that no triangle is within. They are the gaps to its plane or towards the
    /// nearest point of its rim, one of which is exact for a sphere.
    #[inline(always)]
    pub(super) fn distances(&self, corners @ &[a, b, c]: &[Vec3s; 3]) -> Batch {
        let radii = self.radii(corners);
        let planes = self.planes(corners, radii);
        let nearest = |from: Vec3s, to: Vec3s| {
            let edge = to - from;
            let fraction = -from.dot(edge) / edge.dot(edge).fast_max(Batch::splat(1e-36));
            from + edge * fraction.fast_max(Batch::ZERO).fast_min(Batch::ONE)
        };
        let rims =
            self.gaps(nearest(a, b).shorter(nearest(b, c)).shorter(nearest(c, a)), corners, radii);
        // An axis with no length shows nothing, not even how deep the solid can be.
        let distances = |Gaps { gaps, lengths, .. }| {
            lengths.simd_gt(1e6 * LEAST_LENGTH).select(gaps / lengths, Batch::splat(f32::MIN))
        };
        distances(planes).fast_max(distances(rims))
    }

    #[inline(always)]
    fn gaps(&self, axes: Vec3s, &[a, b, c]: &[Vec3s; 3], radii: Batch) -> Gaps {
        let lengths = axes.length() + LEAST_LENGTH;
        let reach = self
            .arms
            .iter()
            .fold(radii * lengths, |reach, &arm| reach + axes.dot(Vec3s::splat(arm)).abs());
        Gaps {
            axes,
            lengths,
            gaps: axes.dot(a).fast_min(axes.dot(b)).fast_min(axes.dot(c)) - reach,
        }
    }

    /// Set for each triangle that has the solid wholly outside one edge, when both are flattened
    /// onto the plane of two unit axes.
    #[inline(always)]
    pub(super) fn is_beside(
        &self,
        corners: &[Vec3s; 3],
        [first, second]: [Vec3; 2],
        radii: Batch,
    ) -> Mask {
        let flat =
            |corner: Vec3s| (corner.dot(Vec3s::splat(first)), corner.dot(Vec3s::splat(second)));
        let a = flat(corners[0]);
        let b = flat(corners[1]);
        let c = flat(corners[2]);
        let gap = |from: (Batch, Batch), to: (Batch, Batch), third: (Batch, Batch)| {
            let (x, y) = (to.1 - from.1, from.0 - to.0);
            let edge = x * from.0 + y * from.1;
            let tip = x * third.0 + y * third.1;
            let stretch =
                |reach: Batch, arm: &Vec3| reach + (x * arm.dot(first) + y * arm.dot(second)).abs();
            let reach =
                self.arms.iter().fold(radii * (sqrt(x * x + y * y) + LEAST_LENGTH), stretch);
            edge.fast_min(tip).fast_max(-edge.fast_max(tip)) - reach
        };
        gap(a, b, c).fast_max(gap(b, c, a)).fast_max(gap(c, a, b)).simd_gt(0.0)
    }
}
