//! A solid on the move, known to be sound, so that sweeping it can't fail.

use super::{Convex, Ray};
use crate::{error::Result, math::Vec3};

/// A solid that moves in a straight line without turning. For a skin, [inflate](Convex::inflated) it.
#[derive(Clone, Copy, Debug)]
pub struct Sweep<'a> {
    pub(crate) solid: Convex<'a>,
    pub(crate) path: Ray,
}

impl<'a> Sweep<'a> {
    /// A sweep that reaches `max_distance`, which may be infinite. The direction is normalised.
    ///
    /// # Errors
    /// The direction is zero or isn't finite, or the range is negative.
    #[inline]
    pub fn new(solid: Convex<'a>, direction: impl Into<Vec3>, max_distance: f32) -> Result<Self> {
        Ok(Self { path: Ray::new(solid.center, direction, max_distance)?, solid })
    }

    /// The solid where it starts.
    pub fn solid(&self) -> &Convex<'a> {
        &self.solid
    }

    /// The way that its centre goes.
    pub fn path(&self) -> &Ray {
        &self.path
    }
}
