//! Culls triangles a batch at a time with separating axes: the gap between a triangle and the
//! query's solid along an axis is a lower bound on their distance.
//!
//! Any axis gives a true bound, however rounding bent it, since every vertex is projected on it.

use crate::{
    geometry::{Convex, Core},
    math::{
        Vec3, Vec3s,
        batch::{Batch, Mask, sqrt},
    },
};

/// Added to an axis's length, so that a squared length that underflows doesn't shrink the solid's
/// projection.
const MIN_AXIS_LENGTH: f32 = 1e-18;

/// A conservative stand-in for the query's solid, centred on the origin: a sphere swept both ways
/// along up to three half-axes. A hull is replaced by its bounding box.
pub(super) struct CullProxy {
    radius: f32,
    half_axes: heapless::Vec<Vec3, 3>,
}

/// The separation of a solid from each of a batch of triangles, along one axis for each.
pub(super) struct AxisGaps {
    /// Each axis points away from the solid's centre, and is not normalised.
    pub(super) axes: Vec3s,
    /// The length of each axis.
    pub(super) lengths: Batch,
    /// The gap along each axis, multiplied by that axis's length.
    pub(super) gaps: Batch,
}

impl CullProxy {
    #[inline]
    pub(super) fn of(solid: &Convex<'_>) -> Self {
        let scaled = |[x, y, z]: [Vec3; 3], half: Vec3| {
            heapless::Vec::from_array([x * half.x, y * half.y, z * half.z])
        };
        let (half_axes, radius) = match solid.core {
            Core::Point | Core::Triangle(_) => {
                (heapless::Vec::new(), solid.radius + 2.0 * solid.core.reach())
            }
            Core::Segment(half) => (heapless::Vec::from_array([half]), solid.radius),
            Core::Box { axes, half_extents } => (scaled(axes, half_extents), solid.radius),
            Core::Hull { hull, steps } => (scaled(steps, hull.half_extents()), solid.radius),
        };
        Self { radius: radius + (radius + solid.core.reach()) * (16.0 * f32::EPSILON), half_axes }
    }

    /// The proxy's radius, padded for the rounding in projecting each of these triangles.
    #[inline(always)]
    pub(super) fn radii(&self, [a, b, c]: &[Vec3s; 3]) -> Batch {
        a.reach().fast_max(b.reach()).fast_max(c.reach()) * (16.0 * f32::EPSILON) + self.radius
    }

    /// The gaps to the triangles' planes.
    #[inline(always)]
    pub(super) fn planes(&self, vertices @ &[a, b, c]: &[Vec3s; 3], radii: Batch) -> AxisGaps {
        let normals = (b - a).cross(c - a);
        self.gaps(normals * Batch::ONE.copysign(normals.dot(a)), vertices, radii)
    }

    /// A lower bound on the signed distance to each triangle: the greater of the gaps along its
    /// normal and towards the nearest point of its edges. One of those is exact for a sphere.
    #[inline(always)]
    pub(super) fn distances(&self, vertices @ &[a, b, c]: &[Vec3s; 3]) -> Batch {
        let radii = self.radii(vertices);
        let planes = self.planes(vertices, radii);
        let nearest = |from: Vec3s, to: Vec3s| {
            let edge = to - from;
            let fraction = -from.dot(edge) / edge.dot(edge).fast_max(Batch::splat(1e-36));
            from + edge * fraction.fast_max(Batch::ZERO).fast_min(Batch::ONE)
        };
        let edges =
            self.gaps(nearest(a, b).shorter(nearest(b, c)).shorter(nearest(c, a)), vertices, radii);
        // A degenerate axis gives no bound, not even on the penetration depth.
        let distances = |AxisGaps { gaps, lengths, .. }| {
            lengths.simd_gt(1e6 * MIN_AXIS_LENGTH).select(gaps / lengths, Batch::splat(f32::MIN))
        };
        distances(planes).fast_max(distances(edges))
    }

    #[inline(always)]
    fn gaps(&self, axes: Vec3s, &[a, b, c]: &[Vec3s; 3], radii: Batch) -> AxisGaps {
        let lengths = axes.length() + MIN_AXIS_LENGTH;
        let reach = self.half_axes.iter().fold(radii * lengths, |reach, &half_axis| {
            reach + axes.dot(Vec3s::splat(half_axis)).abs()
        });
        AxisGaps {
            axes,
            lengths,
            gaps: axes.dot(a).fast_min(axes.dot(b)).fast_min(axes.dot(c)) - reach,
        }
    }

    /// Set for each triangle that has the solid wholly outside one edge, when both are projected
    /// onto the plane of two unit axes.
    #[inline(always)]
    pub(super) fn is_outside_an_edge(
        &self,
        vertices: &[Vec3s; 3],
        [first, second]: [Vec3; 2],
        radii: Batch,
    ) -> Mask {
        let project =
            |vertex: Vec3s| (vertex.dot(Vec3s::splat(first)), vertex.dot(Vec3s::splat(second)));
        let a = project(vertices[0]);
        let b = project(vertices[1]);
        let c = project(vertices[2]);
        let gap = |from: (Batch, Batch), to: (Batch, Batch), third: (Batch, Batch)| {
            let (x, y) = (to.1 - from.1, from.0 - to.0);
            let edge = x * from.0 + y * from.1;
            let opposite = x * third.0 + y * third.1;
            let add_half_axis = |reach: Batch, half_axis: &Vec3| {
                reach + (x * half_axis.dot(first) + y * half_axis.dot(second)).abs()
            };
            let reach = self
                .half_axes
                .iter()
                .fold(radii * (sqrt(x * x + y * y) + MIN_AXIS_LENGTH), add_half_axis);
            edge.fast_min(opposite).fast_max(-edge.fast_max(opposite)) - reach
        };
        gap(a, b, c).fast_max(gap(b, c, a)).fast_max(gap(c, a, b)).simd_gt(0.0)
    }
}
