//! The streamer, which keeps a navmesh current as its foci, obstacles and scene change.

mod foci;
mod obstacles;
mod rebaking;
mod stored_tiles;
