//! Eight-wide bounding volume trees.
//!
//! There are two kinds, with one node layout and one traversal: a mesh's, whose shape is fixed once
//! it is built, and a scene's, whose shapes come, go and move one at a time.

mod build;
mod compact;
mod dynamic;
mod frontier;
mod heightfield;
mod heightfield_data;
mod leaf;
mod mesh_data;
mod mesh_tree;
mod node;
mod pairs;
mod refit;
mod scan;
mod split;
mod stats;
mod traverse;
mod validate;
mod walk;

pub use heightfield_data::HeightfieldData;
pub use mesh_data::MeshData;
pub use split::Split;
pub use stats::TreeStats;
pub use walk::{Branch, Containment, Walk};

pub(crate) use build::build;
pub(crate) use dynamic::DynamicTree;
pub(crate) use leaf::{Block, Leaf};
pub(crate) use mesh_tree::MeshTree;
pub(crate) use pairs::leaf_pairs;
pub(crate) use refit::refit;
pub(crate) use scan::Scan;
pub(crate) use traverse::{Nearness, Probe, STOP, Unordered, traverse};
