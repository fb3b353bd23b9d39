//! Scene queries and navigation for games and robots, in memory that the caller hands over.
//!
//! The crate is `no_std`, with no allocator. Every buffer is plain bytes: a `Vec` on a desktop, a
//! static in firmware. Each has a function that sizes it, and running out is an [`Error`] that says
//! what was needed.
//!
//! # A ray, a bake and a path
//!
//! ```
//! use trailcast::*;
//!
//! // One copy of the geometry, for rays and for baking.
//! let corners = [[0., 0., 0.], [0., 0., 20.], [20., 0., 20.], [20., 0., 0.]];
//! let data = MeshData::new(&corners, &[[0, 1, 2], [0, 2, 3]]);
//! let mesh = Mesh::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
//!
//! let hit = mesh.raycast(&Ray::new([5., 3., 5.], [0., -1., 0.], 10.0)?);
//! assert_eq!(hit.map(|hit| hit.distance), Some(3.0));
//!
//! // An agent's radius, height and climb, and scratch for one storey.
//! let settings = Settings::for_agent(0.4, 1.8, 0.4);
//! let mut baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)?])?;
//! let grid = *baker.grid();
//! let mut baked = Vec::new();
//! for coord in grid.tiles_in(&mesh.bounds()).iter() {
//!     baked.push(baker.bake(coord, &mesh)?.as_bytes().to_vec());
//! }
//!
//! let size = NavMeshSize::new(baked.len(), baked.iter().map(Vec::len).sum());
//! let mut navmesh = NavMesh::new(&grid, &size, vec![0; size.bytes()])?;
//! for bytes in &baked {
//!     navmesh.add_tile(&Tile::from_bytes(bytes)?)?;
//! }
//!
//! let (mut scratch, mut points) = (vec![0; PathQuery::scratch_bytes(256)], [Vec3::ZERO; 16]);
//! let path = navmesh.find_path(&PathQuery::new([2., 0., 2.], [18., 0., 14.]), &mut scratch, &mut points)?;
//! assert_eq!((path.status, path.length()), (PathStatus::Complete, 20.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The layers
//!
//! | To | Start at |
//! |---|---|
//! | Hand over memory | [`Storage`], [`Aligned`], [`include_aligned!`] and [`Usage`] |
//! | Query one mesh or heightfield | [`Mesh`], [`Ray`], [`Sweep`] and [`Convex`] |
//! | Query a world of shapes, with hits that touch or block | [`Scene`], [`Shape`], [`Query`] and [`HitBuffer`] |
//! | Move a character | [`Mover`] |
//! | Look into a tree | [`Walk`], [`TreeStats`] and [`Trace`] |
//! | Bake tiles, in steps of bounded work | [`Baker`], [`Settings`] and [`Source`] |
//! | See why ground was dropped | [`Observer`] |
//! | Store tiles, and use them in place | [`Tile`] and [`TileSet`] |
//! | Find paths, and ask about the ground | [`NavMesh`], [`PathQuery`] and [`Navigator`] |
//! | Add costs, doors and jumps | [`AreaFilter`], [`Volume`] and [`Link`] |
//! | Follow a path | [`Corridor`] |
//! | Stream a world, and drop obstacles in it | [`Streamer`], [`Focus`] and [`Obstacle`] |
//! | Draw any of it | [`draw`] |
//!
//! # Features
//!
//! - `mint` converts [`Vec3`] and [`Rotation`] to and from the types of glam, nalgebra and others.
//! - `defmt` gives data and errors `defmt::Format`. It logs failed bakes and damaged data at `warn`,
//!   each tile at `debug`, and each stage of a bake at `trace`.
#![no_std]
#![forbid(unsafe_code)]

#[cfg(test)]
extern crate std;

mod bake;
mod bvh;
pub mod draw;
mod error;
mod geometry;
mod log;
#[cfg(feature = "defmt")]
mod logged;
mod math;
mod memory;
mod nav;
mod scene;
mod stream;
mod tile;

pub use bake::{
    BakeError, Baker, Chunk, Cursor, DropReason, Event, Observer, Obstacle, STEP_OVERSHOOT,
    Selection, Settings, Source, Stage, Step, Supply, Volume, WithVolumes,
};
pub use bvh::{Branch, Containment, HeightfieldData, MeshData, Split, TreeStats, Walk};
pub use error::{Buffer, Error, Limit, Result};
pub use geometry::{Area, Convex, Hull, HullData, Ray, Separation, Sweep, Triangle};
pub use math::{Aabb, MAX_COORDINATE, Rotation, Transform, UpAxis, Vec3};
pub use memory::{Aligned, Handle, Storage, StorageMut, Usage};
pub use nav::{
    AreaFilter, Corridor, Explored, Flood, FloodQuery, Ground, Markers, NavFilter, NavMesh,
    NavMeshSize, NavMeshUsage, NavPoint, Navigator, Path, PathQuery, PathStatus, PolygonRef,
    Polygons, Reached, Route, Search, SearchNode, Segment, SurfaceHit, Wall, Waypoint,
    WaypointKind, Waypoints,
};
pub use scene::{
    Cast, Filter, Geometry, Hit, HitBuffer, HullHandle, Mesh, MeshHandle, Motion, Movement, Mover,
    MoverSettings, PushOut, Query, Response, Scene, SceneSize, SceneUsage, Shape, ShapeHandle,
    Trace,
};
pub use stream::{
    Focus, ObstacleHandle, Progress, StreamError, Streamer, StreamerSize, StreamerUsage,
};
pub use tile::{DEFAULT_FLAGS, Grid, Link, Polygon, Tile, TileCoord, TileRange, TileSet};
