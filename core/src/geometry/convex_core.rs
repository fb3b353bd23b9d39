//! The core of a convex solid: the polytope or cylinder that its radius rounds, and its support function.

use super::{HullView, cylinder::Cylinder};
use crate::math::Vec3;

/// A polytope or a cylinder in the world's axes, relative to its solid's centre.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ConvexCore<'a> {
    Point,
    /// The segment from minus this vector to plus this vector.
    Segment(Vec3),
    Triangle([Vec3; 3]),
    Box {
        axes: [Vec3; 3],
        half_extents: Vec3,
    },
    Hull {
        hull: HullView<'a>,
        /// The hull's local axes in the world, each times its scale.
        scaled_axes: [Vec3; 3],
    },
    Cylinder(Cylinder),
}

impl ConvexCore<'_> {
    /// The support point: a point that lies farthest in `direction`.
    #[inline(always)]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        match *self {
            Self::Point => Vec3::ZERO,
            Self::Segment(half) => half * 1.0_f32.copysign(half.dot(direction)),
            Self::Triangle([a, b, c]) => {
                let farther = |left: Vec3, right: Vec3| {
                    if (right - left).dot(direction) > 0.0 { right } else { left }
                };
                farther(farther(a, b), c)
            }
            Self::Box { ref axes, half_extents: half } => {
                let side = direction.dot_axes(axes);
                Vec3::new(half.x.copysign(side.x), half.y.copysign(side.y), half.z.copysign(side.z))
                    .combine_axes(axes)
            }
            Self::Hull { ref hull, ref scaled_axes } => {
                hull.support(direction.dot_axes(scaled_axes)).combine_axes(scaled_axes)
            }
            Self::Cylinder(ref cylinder) => cylinder.support(direction),
        }
    }

    /// An upper bound on the magnitude of the core's coordinates. Rounding errors are proportional
    /// to it.
    #[inline]
    pub(crate) fn max_abs(&self) -> f32 {
        match self {
            Self::Point => 0.0,
            Self::Segment(half) => half.max_abs(),
            Self::Triangle([a, b, c]) => a.abs().max(b.abs()).max(c.abs()).max_element(),
            Self::Box { axes, half_extents } => {
                half_extents.combine_axes(&axes.map(Vec3::abs)).max_element()
            }
            Self::Hull { hull, scaled_axes } => {
                hull.half_extents().combine_axes(&scaled_axes.map(Vec3::abs)).max_element()
            }
            Self::Cylinder(cylinder) => cylinder.radius + cylinder.half_length,
        }
    }
}
