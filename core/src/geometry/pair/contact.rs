//! The result of a distance, penetration or sweep test between two cores.

use crate::math::Vec3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// The distance that a sweep travelled, or the signed distance between mover and target.
    pub(crate) distance: f32,
    /// A unit vector from the target to the mover.
    pub(crate) normal: Vec3,
    /// The contact point on the target's core, relative to the target's centre.
    pub(crate) point: Vec3,
}
