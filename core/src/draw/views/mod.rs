//! The built-in views. Each borrows what it shows, and is small enough to copy.

mod agent;
mod bake;
mod figures;
mod marker;
mod marks;
mod navmesh;
mod query;
mod recording;
mod route;
mod scene;
mod tree;
mod volume;

pub use agent::{Agent, Label};
pub use bake::{BakePainter, BakeView};
pub use navmesh::NavMeshView;
pub use query::QueryView;
pub use recording::Recording;
pub use route::{CorridorView, PathView, SearchView};
pub use scene::SceneView;
pub use tree::{BoxCount, Boxes, TreeView};
pub use volume::VolumeView;

use super::extract::mix;
use crate::{
    math::Vec3,
    memory::{Envelope, Storage},
    nav::NavMesh,
    scene::Scene,
    tile::Grid,
};

/// A scene of any storage. A view that named the storage couldn't be registered ahead of it.
trait AnyScene {
    fn get(&self) -> Scene<&[u8], &[u8]>;
}

impl<S: Storage, R: Storage> AnyScene for Scene<S, R> {
    fn get(&self) -> Scene<&[u8], &[u8]> {
        self.borrowed()
    }
}

/// A navmesh of any storage.
trait AnyNavMesh {
    fn get(&self) -> NavMesh<&[u8], &[u8]>;
}

impl<S: Storage, R: Storage> AnyNavMesh for NavMesh<S, R> {
    fn get(&self) -> NavMesh<&[u8], &[u8]> {
        self.borrowed()
    }
}

/// A revision for a mesh, a hull or a tile. It goes by the contents, and so holds across reloads.
fn revision_of(baked: &[u8]) -> u64 {
    mix(Envelope::checksum(baked).into(), baked.len() as u64)
}

/// So many cell heights upwards. The navmesh may be a cell height under the ground that it stands
/// for, so it is drawn above itself, and what lies on it higher still.
fn lift(grid: &Grid, cells: f32) -> Vec3 {
    grid.up().vector() * (cells * grid.cell_height())
}
