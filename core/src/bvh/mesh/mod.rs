//! The static BVH of a triangle mesh or a heightfield. The caller's triangles or heights come in,
//! and checksummed bytes go out, which a [`MeshTree`] reads in place.

mod build;
mod compact;
mod data;
mod header;
mod heightfield;
mod heightfield_data;
mod heightfield_patch;
mod leaf;
mod refit;
mod tree;
mod validate;

pub use data::{MeshData, MeshIndices};
pub use heightfield_data::HeightfieldData;
pub use heightfield_patch::HeightfieldPatch;

pub(crate) use build::build;
pub(crate) use leaf::{Leaf, TriangleBlock};
pub(crate) use refit::refit;
pub(crate) use tree::MeshTree;

pub(super) use leaf::LeafId;
