//! Scene queries and navigation for games and robots, in memory that the caller hands over.
//!
//! The crate is `no_std`, with no allocator. Every buffer is plain bytes: a `Vec` on a desktop, a
//! static in firmware. Each buffer has a function that sizes it, and running out is an [`Error`]
//! that says what was needed.
//!
//! # A ray, a bake and a path
//!
//! ```
//! use trailcast::{Mesh, Vec3, prelude::*};
//!
//! // One copy of the geometry, for rays and for baking.
//! let corners = [[0., 0., 0.], [0., 0., 20.], [20., 0., 20.], [20., 0., 0.]];
//! let data = MeshData::new(&corners, &[[0, 1, 2], [0, 2, 3]]);
//! let mesh = Mesh::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
//!
//! let hit = mesh.raycast(&Ray::new([5., 3., 5.], [0., -1., 0.], 10.0)?);
//! assert_eq!(hit.map(|hit| hit.distance), Some(3.0));
//!
//! // An agent's radius, height and climb.
//! let settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
//! let tiles = TileSet::bake(&settings, &mesh, &mesh.bounds(), Vec::new(), &mut Vec::new())?;
//! let size = NavMeshSize::of(&tiles);
//! let mut navmesh = NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()])?;
//! navmesh.load_all()?;
//!
//! let mut scratch = vec![0; navmesh.search_scratch_bytes()];
//! let mut points = vec![Vec3::ZERO; navmesh.most_points()];
//! let query = PathQuery::new([2., 0., 2.], [18., 0., 14.]);
//! let path = navmesh.find_path(&query, &mut scratch, &mut points)?;
//! assert_eq!((path.status, path.length()), (PathStatus::Complete, 20.0));
//! # Ok::<(), trailcast::Error>(())
//! ```
//!
//! # The layers
//!
//! Each module opens with an example, and builds only on the modules above it. Every item except
//! [`draw`]'s can also be named from the root, and the commonest are in the [`prelude`].
//!
//! | Module | For | Its example |
//! |---|---|---|
//! | [`memory`] | Handing over bytes | A world in a struct of your own, with no allocator |
//! | [`math`] | Vectors, rotations and boxes | glam's types, in and out |
//! | [`geometry`] | Rays, solids and the tests between two | A hull dropped on a table |
//! | [`bvh`] | The triangles of a mesh, and its tree | A compact mesh, saved and used in place |
//! | [`scene`] | Queries on meshes and worlds, and characters | A shot through cover, and how thick that was |
//! | [`tile`] | Baked tiles and their files | Baking on two threads, saving and loading |
//! | [`bake`] | Settings, sources, areas and the baker | A tile baked a little in each frame |
//! | [`nav`] | Paths, costs, links and agents | A path round expensive ground |
//! | [`jump`] | Generated drops and jumps | A drop from a balcony |
//! | [`stream`] | A navmesh that follows a changing world | A door and a crate in a streamed world |
//! | [`crowd`] | Many agents that avoid each other | Two agents that swap places |
//! | [`draw`] | Any of it as lines and triangles | A line counter, and an animation |
//!
//! # Features
//!
//! - `mint` converts [`Vec3`] and [`Rotation`] to and from mint's types. Functions
//!   [accept](IntoVec3) glam's and nalgebra's vectors even without this feature.
//! - `defmt` gives data and errors `defmt::Format`. It logs failed bakes and damaged data at `warn`,
//!   each tile at `debug`, and each stage of a bake at `trace`.
//!
//! Besides mint and defmt, the API names two other crates: plain types such as [`Vec3`] and
//! [`draw::Vertex`] are `Pod` as of bytemuck 1, and a vector of heapless 0.9 can be drawn.
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

#[cfg(test)]
extern crate std;

pub mod bake;
pub mod bvh;
pub mod crowd;
#[cfg(feature = "defmt")]
mod defmt_format;
pub mod draw;
mod error;
pub mod geometry;
pub mod jump;
mod log;
pub mod math;
pub mod memory;
pub mod nav;
pub mod prelude;
pub mod scene;
pub mod stream;
pub mod tile;

pub use error::{Buffer, Error, Limit, Result, SettingMismatch};

#[doc(no_inline)]
pub use self::{
    bake::{
        AreaRules, BakeError, BakeSettings, Baker, Chunk, Cursor, DropReason, Event, Observer,
        Obstacle, PolygonData, STEP_OVERSHOOT, Selection, Source, Stage, Step, Supply, TileData,
        TileSetData, TileSetSource, TriangleRule, Volume, VolumeIndex, VolumeShape, WithVolumes,
    },
    bvh::{
        Branch, Containment, HeightfieldData, HeightfieldPatch, MeshData, MeshIndices, Split,
        TreeStats, Walk,
    },
    crowd::{
        Crowd, CrowdAgent, CrowdAgentSettings, CrowdEvent, CrowdHandle, CrowdProgress, CrowdSize,
        CrowdStatus,
    },
    geometry::{Area, Convex, Hull, HullData, Ray, Separation, Sweep, Triangle},
    jump::{GeneratedLinks, LinkGenerator, LinkStep},
    math::{Aabb, IntoVec3, MAX_COORDINATE, Rotation, Transform, UpAxis, Vec3},
    memory::{Aligned, Handle, Storage, StorageMut, Usage},
    nav::{
        AreaFilter, Corridor, Explored, Flood, FloodQuery, FollowerHeading, FollowerStatus, Ground,
        Markers, NavFilter, NavMesh, NavMeshSize, NavMeshUsage, NavPoint, Navigator, Path,
        PathFollower, PathQuery, PathStatus, PolygonRef, Polygons, Reached, Route, Search,
        SearchNode, Segment, SurfaceHit, Wall, Waypoint, WaypointKind, Waypoints,
    },
    scene::{
        Cast, Filter, Geometry, Hit, HitBuffer, HullHandle, Mesh, MeshHandle, Motion, Movement,
        Mover, MoverSettings, PushOut, Query, Response, Scene, SceneSize, SceneUsage, Shape,
        ShapeHandle, Trace,
    },
    stream::{Focus, LiveSize, ObstacleHandle, Progress, Streamer, StreamerSize, StreamerUsage},
    tile::{DEFAULT_FLAGS, Grid, Link, LinkKind, Polygon, Tile, TileCoord, TileRange, TileSet},
};
