//! The times and lengths of one substep.

/// The lengths and times that hold for all agents in one substep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Substep {
    pub(super) seconds: f32,
    /// How far ahead agents react to contacts and walls: the substep, or more if that is very short.
    pub(super) reaction_seconds: f32,
    /// The farthest that any agent walks in that time.
    pub(super) longest_move: f32,
    pub(super) widest_radius: f32,
    /// Agents whose feet are this far apart in height pass over each other.
    pub(super) storey: f32,
}

/// The time between an agent's *thinks*, in which it tends its route and chooses its swerve.
pub(super) const THINK_SECONDS: f32 = 4.0 / 30.0;
