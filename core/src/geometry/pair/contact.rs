//! The result of a distance, penetration or sweep test between two cores.

use crate::math::Vec3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// The way travelled, or the gap.
    pub(crate) distance: f32,
    /// A unit vector from the target to the mover.
    pub(crate) normal: Vec3,
    /// On the target's core.
    pub(crate) point: Vec3,
}
