//! How do I get there? Loaded tiles, the links between them, and queries across them.
//!
//! A [`NavMesh`] is edited, a [`Navigator`] is asked, and a [`Corridor`] walks one agent.
//!
//! ```
//! use trailcast::*;
//!
//! let water = Area::new(1)?;
//! let floor = [Triangle::new([[0., 0., 0.], [0., 0., 40.], [40., 0., 0.]])];
//! let pond = [Volume::cylinder([10., -1., 10.], 3.0, 2.0).with_area(water)];
//! let (world, bounds) = (WithVolumes::new(&floor[..], &pond), floor[0].bounds());
//! let tiles = TileSet::bake(&BakeSettings::default(), &world, &bounds, Vec::new(), &mut Vec::new())?;
//! let size = NavMeshSize::of(&tiles);
//! let mut navmesh = NavMesh::with_tile_set(tiles, &size, vec![0; size.storage_bytes()])?;
//! navmesh.load_all()?;
//!
//! let mut scratch = vec![0; navmesh.search_scratch_bytes()];
//! let mut points = vec![Vec3::ZERO; navmesh.most_points()];
//! let across = PathQuery::new([4., 0., 10.], [16., 0., 10.]);
//! assert!(navmesh.find_path(&across, &mut scratch, &mut points)?.length() < 12.01);
//!
//! let cat = AreaFilter::new().with_cost(water, 10.0)?;
//! let path = navmesh.navigator_with(&cat).find_path(&across, &mut scratch, &mut points)?;
//! assert!(path.status == PathStatus::Complete && path.length() > 13.0);
//! # Ok::<(), Error>(())
//! ```
#![deny(clippy::indexing_slicing)]

// A path is made in three steps: `search.rs` finds a route of polygons, `tighten.rs` takes out its
// needless bends, and `bends.rs` pulls a string through it.
//
// A search's small steps are inlined by force, for speed, but not on bare metal, where flash is
// dear. Its phases are never inlined, so that their frames don't add up on the stack.

mod around;
mod bends;
mod corridor;
mod crossings;
mod errand;
mod explored;
mod filter;
mod flags;
mod flood;
mod funnel;
mod islands;
mod links;
mod map;
mod navigator;
mod navmesh;
mod nearest;
mod nodes;
mod overlap;
mod path;
mod place;
mod prune;
mod quest;
mod random;
mod route;
mod search;
mod sliced;
mod slide;
mod survey;
mod tables;
mod tighten;
mod walk;
mod walls;
mod way;
mod waypoints;

pub use corridor::Corridor;
pub use explored::{Explored, SearchNode};
pub use filter::{AreaFilter, Ground, NavFilter};
pub use flood::{Flood, FloodQuery, Reached};
pub use navigator::{NavPoint, Navigator};
pub use navmesh::NavMesh;
pub use path::{Path, PathQuery, PathStatus};
pub use place::{PolygonRef, Polygons};
pub use route::Route;
pub use sliced::Search;
pub use tables::{NavMeshSize, NavMeshUsage};
pub use walk::SurfaceHit;
pub use walls::{Segment, Wall};
pub use waypoints::{Markers, Waypoint, WaypointKind, Waypoints};
