//! Eight-wide bounding volume trees.
//!
//! There are two, with one node layout and one traversal: a mesh's, built once over its triangles
//! and never written again, and a scene's, which gains and loses shapes one at a time.

mod build;
mod dynamic;
mod mesh_data;
mod mesh_tree;
mod node;
mod scan;
mod split;
mod traverse;

pub use mesh_data::MeshData;

pub(crate) use build::build;
pub(crate) use dynamic::DynamicTree;
pub(crate) use mesh_tree::MeshTree;
pub(crate) use scan::Scan;
pub(crate) use traverse::{STOP, traverse};
