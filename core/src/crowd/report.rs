//! What a crowd tells its caller.

use crate::{math::Vec3, nav::PathStatus};

/// How an agent of a crowd is getting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum CrowdStatus {
    /// It is on its way, or is driven or placed by the game. It may be standing in a queue.
    Moving,
    /// It has no route to its goal yet.
    WaitingForRoute,
    /// It is traversal the link with this id.
    OnLink(u32),
    /// It has no goal, or is at it, or is as near as the agents that got there first allow.
    Arrived,
    /// It can't arrive, for this reason. It goes as near as it can, and goes on once there is a way. With
    /// [`PathStatus::StartOffMesh`] it has no ground, and stays where it is.
    Blocked(PathStatus),
}

/// An agent of a crowd, as the last step left it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct CrowdAgent {
    /// Where its feet are.
    pub position: Vec3,
    /// Its level velocity.
    pub velocity: Vec3,
    /// Its radius towards other agents.
    pub radius: f32,
    /// How it is getting on.
    pub status: CrowdStatus,
    /// The next corner of its path, at the agent's own height, or its position if it has no path.
    pub corner: Vec3,
    /// The length of the path that it has left, on the ground plane.
    pub distance_left: f32,
}

/// Something that happened to an agent in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum CrowdEvent {
    /// It has left the ground by the link with this id. Play the jump or the climb.
    LinkStarted(u32),
    /// It has come to the far end of that link.
    LinkEnded(u32),
    /// It has arrived, for the first time since it was sent.
    Arrived,
}

/// What one [step](crate::Crowd::step) did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct CrowdProgress {
    /// The part of the budget that planning spent.
    pub work: u32,
    /// Whether any agent is still in the queue for a route.
    pub is_planning: bool,
}
