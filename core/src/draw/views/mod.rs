//! The built-in views: the library's scenes, trees, bakes and navmeshes in, outputs out. Each view
//! borrows what it shows, and is small enough to copy.

mod agent;
mod bake_events;
mod bake_painter;
mod bake_primitive;
mod crowd;
mod erased;
mod guide;
mod lift;
mod navmesh;
mod query;
mod recording;
mod revision;
mod route;
mod scene;
mod tessellation;
mod tree;
mod volume;

pub use agent::{Agent, Label};
pub use bake_painter::BakePainter;
pub use crowd::CrowdView;
pub use guide::GuideView;
pub use navmesh::NavMeshView;
pub use query::QueryView;
pub use recording::{BakeView, Recording};
pub use route::{CorridorView, PathView, SearchView};
pub use scene::SceneView;
pub use tree::{BoxCount, Boxes, TreeView};
pub use volume::VolumeView;

use erased::{AnyNavMesh, AnyScene};
use lift::lift;
use revision::revision_of;
