//! Keeping a navmesh current: tiles are loaded and unloaded around points of interest, and baked
//! again when the world changes.
//!
//! Foci, obstacles and a source of triangles come in. Tiles go out, into a navmesh, within a budget
//! of work for each step. This world is baked as it is explored. For a level that was baked
//! beforehand, start from [`TileSet::into_live`](crate::TileSet::into_live).
//!
//! ```
//! use trailcast::prelude::*;
//!
//! const SIGHT: f32 = 15.0;
//! const DOOR: u32 = 7;
//!
//! let settings = BakeSettings::default();
//! let tiles = Focus::most_tiles(SIGHT, settings.tile_size());
//! let navmesh_size = NavMeshSize::new(tiles, tiles * settings.tile_bytes(1));
//! let storage = vec![0; navmesh_size.storage_bytes()];
//! let mut navmesh = NavMesh::new(&settings.grid()?, &navmesh_size, storage)?;
//! let baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)])?;
//! let size = StreamerSize::new(tiles, 2);
//! let mut streamer = Streamer::new(baker, &size, vec![0; size.storage_bytes()])?;
//!
//! // A barrel cuts a hole in the navmesh. The doorway is only tagged, grown by the agent's size.
//! streamer.add_obstacle(Obstacle::cylinder([0., 0., 0.], 1.0, 2.0))?;
//! let doorway = Aabb::centered([5., 1., 0.], [0.1, 1., 1.]);
//! streamer.add_obstacle(Volume::cuboid(doorway).with_tag(DOOR).grown())?;
//!
//! // A game would take one step in each frame.
//! let floor = [Triangle::new([[-50., 0., -50.], [-50., 0., 150.], [150., 0., -50.]])];
//! let player = [Focus::new([0., 0., 0.], SIGHT)];
//! while !streamer.step(&mut navmesh, &floor[..], &player, 40_000)?.is_settled {}
//! assert!(navmesh.nearest([0., 0., 0.], [1.0; 3])?.is_none());
//!
//! // The door shuts at once, with no baking.
//! assert!(navmesh.nearest([5., 0., 0.], [0.3; 3])?.is_some());
//! navmesh.set_flags(DOOR, 0)?;
//! assert!(navmesh.nearest([5., 0., 0.], [0.3; 3])?.is_none());
//! # Ok::<(), trailcast::Error>(())
//! ```
#![deny(clippy::indexing_slicing)]

mod edits;
mod focus;
mod jobs;
mod link_upkeep;
mod links;
mod live;
mod obstacles;
mod paging;
mod progress;
mod residency;
mod saved_game;
mod size;
mod state;
mod step;
mod streamer;
mod sweep;
mod tile_table;

pub use focus::Focus;
pub use live::LiveSize;
pub use obstacles::ObstacleHandle;
pub use progress::Progress;
pub use size::{StreamerSize, StreamerUsage};
pub use streamer::Streamer;
