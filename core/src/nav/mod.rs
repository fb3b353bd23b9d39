//! How do I get there? Loaded tiles, the links between them, and queries across them.
//!
//! A [`NavMesh`] is edited, and a [`Navigator`] is asked. A path is made in three steps:
//! `search.rs` finds a route of polygons, `tighten.rs` takes out its needless bends, and `bends.rs`
//! pulls a string through it.
//!
//! A search's small steps are inlined by force, for speed, but not on bare metal, where flash is
//! dear. Its phases are never inlined, so that their frames don't add up on the stack.
#![deny(clippy::indexing_slicing)]

mod around;
mod bends;
mod corridor;
mod crossings;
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
