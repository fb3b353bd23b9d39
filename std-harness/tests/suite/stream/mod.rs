//! The streamer, which keeps a navmesh current as its foci, obstacles and scene change.

mod edit_sequences;
mod foci;
mod going_live;
mod moving_things;
mod obstacles;
mod rebaking;
mod saved_games;
mod stored_level;
mod stored_tiles;
mod version_1_tiles;
