//! The input from which a [`Mesh`](crate::Mesh) is built, and the eight-wide bounding volume
//! hierarchies (BVHs) of meshes and scenes.
//!
//! ```
//! use trailcast::{Mesh, MeshData};
//!
//! let vertices: Vec<[f32; 3]> = (0..102).map(|n| [(n / 2) as f32, 0., (n % 2) as f32]).collect();
//! let triangles: Vec<[u32; 3]> = (0..100).map(|n| [n, n + 1, n + 2]).collect();
//! let data = MeshData::new(&vertices, &triangles).compact(true);
//! let built = Mesh::build(&data, vec![0; data.storage_bytes()], &mut vec![0; data.scratch_bytes()])?;
//!
//! // The bytes are the whole mesh, for a file or for flash.
//! let mesh = Mesh::from_bytes(built.as_bytes())?;
//! let leaves = mesh.walk().filter_map(|branch| branch.leaf);
//! assert_eq!(leaves.flat_map(|range| mesh.triangles_in(range)).count(), 100);
//! # Ok::<(), trailcast::Error>(())
//! ```

// Two kinds of tree share one node layout and one traversal. A mesh's tree (`mesh`) keeps its
// topology once built. A scene's tree (`dynamic`) has leaves inserted, removed and moved one at a
// time, or loaded all at once.

mod dynamic;
mod frontier;
mod mesh;
mod node;
mod pairs;
mod scan;
mod simd_aabb;
mod split;
mod stats;
mod stepped;
mod traverse;
mod walk;

pub use mesh::{HeightfieldData, HeightfieldPatch, MeshData, MeshIndices};
pub use split::Split;
pub use stats::TreeStats;
pub use walk::{Branch, Containment, Walk};

pub(crate) use dynamic::DynamicTree;
pub(crate) use mesh::{Leaf, MeshTree, TriangleBlock, build, refit};
pub(crate) use node::BvhNode;
pub(crate) use pairs::leaf_pairs;
pub(crate) use scan::LeafCursor;
pub(crate) use stepped::{Outcome, SteppedTraversal};
pub(crate) use traverse::{DistanceProbe, Probe, STOP, UnorderedProbe, traverse};
