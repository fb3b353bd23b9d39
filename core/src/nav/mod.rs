//! How do I get there? Loaded tiles, the links between them, and paths across them.
#![deny(clippy::indexing_slicing)]

mod crossings;
mod funnel;
mod navmesh;
mod nearest;
mod nodes;
mod path;
mod search;

pub use navmesh::{NavMesh, NavMeshSize, NavMeshUsage, PolygonRef};
pub use nearest::NavPoint;
pub use path::{Path, PathQuery, PathStatus};
