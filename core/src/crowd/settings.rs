//! What sets one agent of a crowd apart from another.

use crate::{
    error::{Result, require},
    math::MAX_COORDINATE,
};

/// An agent's size and abilities, in the world's units and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct CrowdAgentSettings {
    /// The radius that it keeps clear of other agents. From walls it keeps the navmesh's radius.
    pub radius: f32,
    /// Its top speed on the ground plane.
    pub speed: f32,
    /// How fast it changes its velocity by choice. To avoid an overlap it may stop, or be pushed, faster.
    pub acceleration: f32,
    /// Its speed along a link. With zero it waits at the start for
    /// [`finish_link`](crate::Crowd::finish_link).
    pub link_speed: f32,
    /// Which of the filters of [`step_with`](crate::Crowd::step_with) it takes.
    pub filter: u8,
    /// An agent gives way to one whose priority is higher. One that stands still gives way to any.
    pub priority: u8,
}

impl CrowdAgentSettings {
    /// An agent that takes links at its top speed, with the first filter and the lowest priority.
    pub const fn new(radius: f32, speed: f32, acceleration: f32) -> Self {
        Self { radius, speed, acceleration, link_speed: speed, filter: 0, priority: 0 }
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_positive = |value: f32| (1e-9..=MAX_COORDINATE).contains(&value);
        let is_speed = |value: f32| value == 0.0 || is_positive(value);
        require(is_positive(self.radius), "an agent's radius", "from 1e-9 to 1e9")?;
        require(is_speed(self.speed), "an agent's speed", "zero, or from 1e-9 to 1e9")?;
        require(
            is_speed(self.link_speed),
            "an agent's speed on links",
            "zero, or from 1e-9 to 1e9",
        )?;
        require(is_positive(self.acceleration), "an agent's acceleration", "from 1e-9 to 1e9")
    }
}
