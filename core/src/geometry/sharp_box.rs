//! A box against eight triangles at once, by the separating axis test (SAT).
//!
//! A box and a triangle are apart exactly when their projections are apart on one of thirteen axes:
//! the triangle's normal, the box's three, and the nine cross products of their edges
//! (Akenine-Möller, 2001). A moving box's projections overlap for an interval of time on each
//! axis, and it hits at the last entry, unless that comes after the first exit.
//!
//! The work is done in the box's frame, where the cross products each have a zero. The box is grown
//! by a rounding error, so that touching counts, and so that it can't pass between two triangles.

use super::{Convex, ConvexCore};
use crate::math::{
    Vec3, Vec3Batch,
    batch::{BatchMask, FloatBatch},
};

/// How much the box is grown, as a fraction of the largest coordinates. It is more than GJK's
/// tolerance, so that a time of impact is also a lower bound on GJK's.
const PADDING: f32 = 6.0 * f32::EPSILON;

/// The least speed along an axis, so that no time is NaN.
pub(super) const MIN_SPEED: f32 = 1e-37;

/// The least reach along an axis. Divided by [`MIN_SPEED`] it is beyond any distance in range, so
/// an axis of zero separates nothing.
const MIN_REACH: f32 = 1e-26;

/// A box that no radius rounds, about the origin.
#[derive(Clone, Copy)]
pub(crate) struct SharpBox<'a> {
    pub(super) axes: &'a [Vec3; 3],
    pub(super) half_extents: Vec3,
}

/// One axis for each triangle, which isn't normalised.
struct Projection {
    /// The box overlaps the triangle on this axis while its centre is from `low` to `high`.
    low: FloatBatch,
    high: FloatBatch,
    /// The box's speed along the axis.
    speed: FloatBatch,
}

impl Convex<'_> {
    #[inline(always)]
    pub(crate) fn as_sharp_box(&self) -> Option<SharpBox<'_>> {
        match self.core {
            ConvexCore::Box { ref axes, half_extents } if self.radius == 0.0 => {
                Some(SharpBox { axes, half_extents })
            }
            _ => None,
        }
    }
}

impl SharpBox<'_> {
    /// Set for each triangle that shares no point with the box.
    #[inline(never)]
    pub(crate) fn is_apart_from(&self, vertices: &[Vec3Batch; 3]) -> BatchMask {
        let mut gaps = FloatBatch::ZERO;
        self.for_each_axis(
            vertices,
            Vec3::ZERO,
            #[inline(always)]
            |Projection { low, high, .. }| {
                gaps = gaps.fast_max(low.fast_max(-high));
            },
        );
        gaps.simd_gt(0.0)
    }

    /// For each triangle, the distance along `direction` at which the box comes within a rounding
    /// error of it. That is infinity for a miss, and minus infinity for an overlap at the start.
    #[inline(never)]
    pub(crate) fn times_of_impact(&self, vertices: &[Vec3Batch; 3], direction: Vec3) -> FloatBatch {
        let never = FloatBatch::splat(f32::INFINITY);
        let mut entry = FloatBatch::ZERO;
        let mut exit = never;
        self.for_each_axis(
            vertices,
            direction,
            #[inline(always)]
            |Projection { low, high, speed }| {
                let inverse =
                    FloatBatch::ONE / speed.abs().fast_max(MIN_SPEED.into()).copysign(speed);
                let (first, second) = (low * inverse, high * inverse);
                entry = entry.fast_max(first.fast_min(second));
                exit = exit.fast_min(first.fast_max(second));
            },
        );
        entry.simd_gt(exit).select(never, entry.simd_gt(0.0).select(entry, -never))
    }

    /// An upper bound on the magnitude of the box's coordinates, however it is turned.
    #[inline(always)]
    pub(super) fn size(&self) -> f32 {
        self.half_extents.x + self.half_extents.y + self.half_extents.z
    }

    #[inline(always)]
    fn for_each_axis(
        &self,
        vertices: &[Vec3Batch; 3],
        direction: Vec3,
        mut visit: impl FnMut(Projection),
    ) {
        let a = vertices[0].dot_axes(self.axes);
        let b = vertices[1].dot_axes(self.axes);
        let c = vertices[2].dot_axes(self.axes);
        let velocity = Vec3Batch::splat(direction.dot_axes(self.axes));
        let size =
            vertices[0].max_abs().fast_max(vertices[1].max_abs()).fast_max(vertices[2].max_abs());
        let padding = (size + self.size()) * PADDING;
        let half =
            Vec3Batch::splat(self.half_extents) + Vec3Batch { x: padding, y: padding, z: padding };
        let mut project = |[least, most]: [FloatBatch; 2], reach: FloatBatch, speed: FloatBatch| {
            let reach = reach + MIN_REACH;
            visit(Projection { low: least - reach, high: most + reach, speed });
        };
        let range = |a: FloatBatch, b: FloatBatch, c: FloatBatch| {
            [a.fast_min(b).fast_min(c), a.fast_max(b).fast_max(c)]
        };

        // Making the second edge perpendicular to the first keeps a sliver's normal accurate.
        let first = b - a;
        let along = first.dot(c - a) / first.dot(first).fast_max(FloatBatch::splat(1e-36));
        let normal = first.cross(c - a - first * along);
        let heights = range(normal.dot(a), normal.dot(b), normal.dot(c));
        project(heights, normal.abs().dot(half), normal.dot(velocity));

        // Each of the box's axes takes its turn as x.
        let mut points = [a, b, c, half, velocity];
        for _ in 0..3 {
            let [a, b, c, half, velocity] = points;
            project(range(a.x, b.x, c.x), half.x, velocity.x);
            for [from, to, opposite] in [[&a, &b, &c], [&b, &c, &a], [&c, &a, &b]] {
                let edge = *to - *from;
                let across = |point: &Vec3Batch| edge.y * point.z - edge.z * point.y;
                let (near, far) = (across(from), across(opposite));
                let reach = edge.y.abs() * half.z + edge.z.abs() * half.y;
                project([near.fast_min(far), near.fast_max(far)], reach, across(&velocity));
            }
            points = [a.yzx(), b.yzx(), c.yzx(), half.yzx(), velocity.yzx()];
        }
    }
}
