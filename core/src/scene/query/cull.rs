//! Culls triangles a batch at a time with separating axes: the gap between a triangle and the
//! query's solid along an axis is a lower bound on their distance.
//!
//! Any axis gives a true bound, however rounding bent it, since every vertex is projected on it.

use crate::{
    geometry::{Convex, ConvexCore},
    math::{
        Vec3, Vec3Batch,
        batch::{BatchMask, FloatBatch, sqrt},
    },
};

/// Added to an axis's length, so that a squared length that underflows doesn't shrink the solid's
/// projection.
const MIN_AXIS_LENGTH: f32 = 1e-18;

/// A conservative stand-in for the query's solid, centred on the origin: a sphere swept both ways
/// along up to three half-axes. A hull or a cylinder is replaced by its bounding box.
pub(super) struct CullProxy {
    radius: f32,
    half_axes: heapless::Vec<Vec3, 3>,
}

/// The separation of a solid from each of a batch of triangles, along one axis for each.
pub(super) struct AxisGaps {
    /// Each axis points away from the solid's centre, and is not normalised.
    pub(super) axes: Vec3Batch,
    /// The length of each axis.
    pub(super) lengths: FloatBatch,
    /// The gap along each axis, multiplied by that axis's length.
    pub(super) gaps: FloatBatch,
}

impl CullProxy {
    #[inline]
    pub(super) fn of(solid: &Convex<'_>) -> Self {
        let scaled = |[x, y, z]: [Vec3; 3], half: Vec3| {
            heapless::Vec::from_array([x * half.x, y * half.y, z * half.z])
        };
        let (half_axes, radius) = match solid.core {
            ConvexCore::Point | ConvexCore::Triangle(_) => {
                (heapless::Vec::new(), solid.radius + 2.0 * solid.core.max_abs())
            }
            ConvexCore::Segment(half) => (heapless::Vec::from_array([half]), solid.radius),
            ConvexCore::Box { axes, half_extents } => (scaled(axes, half_extents), solid.radius),
            ConvexCore::Hull { hull, scaled_axes } => {
                (scaled(scaled_axes, hull.half_extents()), solid.radius)
            }
            ConvexCore::Cylinder(cylinder) => {
                (scaled(cylinder.axes, cylinder.half_extents()), solid.radius)
            }
        };
        Self { radius: radius + (radius + solid.core.max_abs()) * (16.0 * f32::EPSILON), half_axes }
    }

    /// The proxy's radius, padded for the rounding in projecting each of these triangles.
    #[inline(always)]
    pub(super) fn radii(&self, [a, b, c]: &[Vec3Batch; 3]) -> FloatBatch {
        a.max_abs().fast_max(b.max_abs()).fast_max(c.max_abs()) * (16.0 * f32::EPSILON)
            + self.radius
    }

    /// The gaps to the triangles' planes.
    #[inline(always)]
    pub(super) fn planes(
        &self,
        vertices @ &[a, b, c]: &[Vec3Batch; 3],
        radii: FloatBatch,
    ) -> AxisGaps {
        let normals = (b - a).cross(c - a);
        self.gaps(normals * FloatBatch::ONE.copysign(normals.dot(a)), vertices, radii)
    }

    /// A lower bound on the signed distance to each triangle: the greater of the gaps along its
    /// normal and towards the nearest point of its edges. One of those is exact for a sphere.
    #[inline(always)]
    pub(super) fn distances(&self, vertices @ &[a, b, c]: &[Vec3Batch; 3]) -> FloatBatch {
        let radii = self.radii(vertices);
        let planes = self.planes(vertices, radii);
        let nearest = |from: Vec3Batch, to: Vec3Batch| {
            let edge = to - from;
            let fraction = -from.dot(edge) / edge.dot(edge).fast_max(FloatBatch::splat(1e-36));
            from + edge * fraction.fast_max(FloatBatch::ZERO).fast_min(FloatBatch::ONE)
        };
        let edges =
            self.gaps(nearest(a, b).shorter(nearest(b, c)).shorter(nearest(c, a)), vertices, radii);
        // A degenerate axis gives no bound, not even on the penetration depth.
        let distances = |AxisGaps { gaps, lengths, .. }| {
            lengths
                .simd_gt(1e6 * MIN_AXIS_LENGTH)
                .select(gaps / lengths, FloatBatch::splat(f32::MIN))
        };
        distances(planes).fast_max(distances(edges))
    }

    #[inline(always)]
    fn gaps(&self, axes: Vec3Batch, &[a, b, c]: &[Vec3Batch; 3], radii: FloatBatch) -> AxisGaps {
        let lengths = axes.length() + MIN_AXIS_LENGTH;
        let reach = self.half_axes.iter().fold(radii * lengths, |reach, &half_axis| {
            reach + axes.dot(Vec3Batch::splat(half_axis)).abs()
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
        vertices: &[Vec3Batch; 3],
        [first, second]: [Vec3; 2],
        radii: FloatBatch,
    ) -> BatchMask {
        let project = |vertex: Vec3Batch| {
            (vertex.dot(Vec3Batch::splat(first)), vertex.dot(Vec3Batch::splat(second)))
        };
        let a = project(vertices[0]);
        let b = project(vertices[1]);
        let c = project(vertices[2]);
        let gap = |from: (FloatBatch, FloatBatch),
                   to: (FloatBatch, FloatBatch),
                   third: (FloatBatch, FloatBatch)| {
            let (x, y) = (to.1 - from.1, from.0 - to.0);
            let edge = x * from.0 + y * from.1;
            let opposite = x * third.0 + y * third.1;
            let add_half_axis = |reach: FloatBatch, half_axis: &Vec3| {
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
