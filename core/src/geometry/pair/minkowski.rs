//! A pair of solids as one point, the mover's centre, against the Minkowski difference of their
//! cores.

use super::simplex::SupportPoint;
use crate::{
    geometry::{Convex, ConvexCore},
    math::Vec3,
};

/// Two solids, a mover and a target. All points are relative to the target's centre.
#[derive(Clone, Copy)]
pub(crate) struct ConvexPair<'a> {
    pub(super) mover: &'a ConvexCore<'a>,
    pub(super) target: &'a ConvexCore<'a>,
    /// The mover's centre.
    pub(super) start: Vec3,
    /// The sum of the radii.
    pub(super) radius: f32,
}

impl<'a> ConvexPair<'a> {
    #[inline(always)]
    pub(crate) fn new(mover: &'a Convex<'a>, target: &'a Convex<'a>) -> Self {
        Self {
            mover: &mover.core,
            target: &target.core,
            start: mover.center - target.center,
            radius: mover.radius + target.radius,
        }
    }

    /// The support point of the Minkowski difference: the farthest position in `direction` at which
    /// the mover's core would touch the target's.
    #[inline(always)]
    pub(super) fn support(&self, direction: Vec3) -> SupportPoint {
        let on_target = self.target.support(direction);
        SupportPoint { position: on_target - self.mover.support(-direction), on_target }
    }

    /// How far the mover must travel along the unit vector `normal` for the cores to separate.
    pub(crate) fn depth_along(&self, normal: Vec3) -> f32 {
        normal.dot(self.support(normal).position - self.start)
    }

    /// An upper bound on the magnitude of the Minkowski difference's coordinates.
    #[inline]
    pub(super) fn max_abs(&self) -> f32 {
        self.mover.max_abs() + self.target.max_abs()
    }

    /// A length that rounding can't tell from zero.
    #[inline]
    pub(super) fn tolerance(&self) -> f32 {
        4.0 * f32::EPSILON * (self.max_abs() + self.radius)
    }
}
