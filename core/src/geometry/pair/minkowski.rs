//! A pair of solids as one point, the mover's centre, against the Minkowski difference of their cores.

use super::simplex::Corner;
use crate::{
    geometry::{Convex, Core},
    math::Vec3,
};

/// Points are from the target's centre.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub(super) mover: &'a Core<'a>,
    pub(super) target: &'a Core<'a>,
    /// The mover's centre.
    pub(super) start: Vec3,
    /// The sum of the radii.
    pub(super) radius: f32,
}

impl<'a> Pair<'a> {
    #[inline(always)]
    pub(crate) fn new(mover: &'a Convex<'a>, target: &'a Convex<'a>) -> Self {
        Self {
            mover: &mover.core,
            target: &target.core,
            start: mover.center - target.center,
            radius: mover.radius + target.radius,
        }
    }

    /// The farthest place in a direction at which the mover's core would touch the target's.
    #[inline(always)]
    pub(super) fn support(&self, direction: Vec3) -> Corner {
        let on_target = self.target.support(direction);
        Corner { at: on_target - self.mover.support(-direction), on_target }
    }

    /// How far the mover must go along a unit vector for the cores to part.
    pub(crate) fn depth_along(&self, normal: Vec3) -> f32 {
        normal.dot(self.support(normal).at - self.start)
    }

    #[inline]
    pub(super) fn core_reach(&self) -> f32 {
        self.mover.reach() + self.target.reach()
    }

    /// A length that rounding can't tell from zero.
    #[inline]
    pub(super) fn tolerance(&self) -> f32 {
        4.0 * f32::EPSILON * (self.core_reach() + self.radius)
    }
}
