//! Driving a body that moves itself, such as a mover or a robot, to a target.
//!
//! In come the body's position and its target, once a frame. Out goes a [`FollowerHeading`].
//!
//! `steer` keeps a corridor on the body and chooses what to head for. `replanning` decides when to
//! search again, and `link_crossing` tracks a body that is on an off-mesh link.

mod heading;
mod link_crossing;
mod replanning;
mod steer;

pub use heading::{FollowerHeading, FollowerStatus};
pub use steer::PathFollower;
