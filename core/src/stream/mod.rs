//! Keeping a navmesh current: tiles that come and go around points of interest, and that are baked
//! again when the world changes.
#![deny(clippy::indexing_slicing)]

mod focus;
mod obstacles;
mod paging;
mod progress;
mod roster;
mod shift;
mod size;
mod streamer;

pub use focus::Focus;
pub use obstacles::ObstacleHandle;
pub use progress::{Progress, StreamError};
pub use size::{StreamerSize, StreamerUsage};
pub use streamer::Streamer;
