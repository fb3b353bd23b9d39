//! How do I get there? Loaded tiles, the links between them, and queries across them.
//!
//! A [`NavMesh`] is edited, a [`Navigator`] is asked, a [`Corridor`] holds one agent's route, and a
//! [`PathFollower`] steers a body along it.
//!
//! ```
//! use trailcast::{Vec3, prelude::*};
//!
//! let water = Area::new(1)?;
//! let floor = [Triangle::new([[0., 0., 0.], [0., 0., 40.], [40., 0., 0.]])];
//! let pond = [Volume::cylinder([10., -1., 10.], 3.0, 2.0).with_area(water)];
//! let world = WithVolumes::new(&floor[..], &pond);
//! let bounds = floor[0].bounds();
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
//! # Ok::<(), trailcast::Error>(())
//! ```
#![deny(clippy::indexing_slicing)]

// Each of these builds only on the ones before it:
//
//   tiles/                     the navmesh: loaded tiles, portals, off-mesh links, flags, islands
//   filter, navigator, route   what every query takes and gives
//   search/                    A* and floods, with their node table and open list
//   path/                      path requests, tightening, the funnel and waypoints
//   query/                     all other queries; a new one goes here
//   corridor/                  one agent's route as it moves
//   follower/                  steering a body along a corridor, and planning when it must
//
// A search's small steps are inlined by force, for speed, but not on bare metal, where flash is
// scarce. Its phases are never inlined, so that their frames don't add up on the stack.

mod corridor;
mod filter;
mod follower;
mod navigator;
mod path;
mod query;
mod route;
mod search;
#[cfg(test)]
mod tests;
mod tiles;

pub use corridor::Corridor;
pub use filter::{AreaFilter, Ground, NavFilter};
pub use follower::{FollowerHeading, FollowerStatus, PathFollower};
pub use navigator::Navigator;
pub use path::{Markers, Path, Search, Waypoint, WaypointKind, Waypoints};
pub use query::{Polygons, Segment, SurfaceHit, Wall};
pub use route::{PathQuery, PathStatus, Route};
pub use search::{Explored, Flood, FloodQuery, Reached, SearchNode};
pub use tiles::{NavMesh, NavMeshSize, NavMeshUsage, NavPoint, PolygonRef};

pub(crate) use corridor::Outlook;
pub(crate) use search::{Budget, GoalFlood, Reach};
pub(crate) use tiles::{
    Anchor, LoadedTiles, PolygonIndex, PolygonView, SnapRegion, UnlistedGround,
};
