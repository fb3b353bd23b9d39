//! One agent's route, kept up to date as the agent and its target move, as Detour's
//! `dtPathCorridor`.
//!
//! In come a route (`planning`) and each frame's moves (`movement`). Out go the agent's position,
//! the next corners to steer for, and whether it is time to plan again. `footing` relates a body,
//! which may be anywhere, to the navmesh.

mod footing;
mod movement;
mod planning;
mod pooled;
mod prefix;
mod shortcuts;
mod state;

pub use state::Corridor;

pub(crate) use pooled::Outlook;

pub(super) use footing::Footing;
