//! The streaming baker: triangles in, one navmesh tile out.
//!
//! [`TileSet::bake`](crate::TileSet::bake) runs one over a whole level, and a
//! [`Streamer`](crate::Streamer) over a changing world. By itself it works in steps:
//!
//! ```
//! use trailcast::*;
//!
//! let floor = [Triangle::new([[0., 0., 0.], [0., 0., 9.], [9., 0., 0.]])];
//! let puddle = [Volume::cylinder([2., -1., 2.], 1.0, 2.0).with_area(Area::new(1)?)];
//! let world = WithVolumes::new(&floor[..], &puddle);
//!
//! let settings = BakeSettings::default();
//! let mut baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)])?;
//! baker.start(TileCoord::new(0, 0));
//! let tile = loop {
//!     // A game would take one step in each frame.
//!     if let Some(tile) = baker.step(&world, 2000, &mut ())?.tile {
//!         break tile;
//!     }
//! };
//! assert!(tile.polygons().any(|polygon| polygon.area().id() == 1));
//! # Ok::<(), Error>(())
//! ```

// `job.rs` is the list of stages, and each has a file of its own, which opens with its name.
// `workshop.rs` has what they share.

mod baker;
mod canvas;
mod chain;
mod clearance;
mod detail;
mod distance;
mod failure;
mod field;
mod filter;
mod ground;
mod job;
mod link;
mod mark;
mod merge;
mod observer;
mod patch;
mod pending;
mod polygons;
mod portals;
mod rasterize;
mod regions;
mod report;
mod rules;
mod samples;
mod seal;
mod selection;
mod settings;
mod silhouette;
mod simplify;
mod solids;
mod source;
mod strips;
mod trace;
mod triangulate;
mod volume;
mod watershed;
mod whole;
mod workshop;

pub use baker::{Baker, STEP_OVERSHOOT, Step};
pub use failure::BakeError;
pub use observer::{DropReason, Event, Observer, Stage};
pub use selection::Selection;
pub use settings::BakeSettings;
pub use source::{Chunk, Cursor, Source, Supply, WithVolumes};
pub use volume::{Obstacle, Volume};

pub(crate) use volume::Form;
