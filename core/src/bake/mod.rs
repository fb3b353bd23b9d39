//! The streaming baker: triangles in, one navmesh tile out.
//!
//! [`TileSet::bake`](crate::TileSet::bake) runs a [`Baker`] over a whole level, and a
//! [`Streamer`](crate::Streamer) runs one over a changing world. Used directly, a baker works in
//! steps:
//!
//! ```
//! use trailcast::prelude::*;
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
//! # Ok::<(), trailcast::Error>(())
//! ```

// `pipeline.rs` lists the stages, `baker.rs` drives them, and `context.rs` has what they share.
// The stages are in five folders, each of which imports only from those before it:
//
//   input/     settings, sources and volumes
//   raster/    triangles to solid spans, and the span filters that leave open spans
//   field/     open spans: connections, steps, erosion, areas, distances and regions
//   contour/   tracing and simplifying the regions' contours
//   polymesh/  polygons, border portals, the detail mesh and the finished tile
//
// `digest.rs` comes before them all, and `stored/` has what a tile set keeps of its bake.
// `given/` makes a tile from finished polygons, with no voxels.

mod baker;
mod context;
mod contour;
mod digest;
mod error;
mod field;
mod given;
mod input;
mod observer;
mod pipeline;
mod polymesh;
mod raster;
mod report;
mod stored;

pub use baker::{Baker, STEP_OVERSHOOT, Step};
pub use error::BakeError;
pub use given::{PolygonData, TileData};
pub use input::{
    AreaRules, BakeSettings, Chunk, Cursor, Obstacle, Selection, Source, Supply, TriangleRule,
    Volume, VolumeIndex, VolumeShape, WithVolumes,
};
pub use observer::{DropReason, Event, Observer, Stage};
pub use stored::{TileSetData, TileSetSource};

pub(crate) use baker::BakeGoal;
pub(crate) use input::{PackedVolume, for_each_triangle, next_volume_after, volumes_near};
pub(crate) use stored::{StoredSettings, VolumeList, bake_tiles};
