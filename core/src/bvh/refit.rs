//! Moves a mesh's triangles and its boxes with them. The tree keeps its shape.

use super::{
    MeshData,
    mesh_tree::{FORMAT, Header, Leaf, MeshTree},
    node::{self, Node},
};
use crate::{
    error::{Result, require},
    geometry::padded_bounds,
    math::{Aabb, lanes::Lanes},
    memory::{Extent, Split},
};

impl MeshTree<'_> {
    /// Fails unless [`refit`] can take `data`, and returns the bounds that it would give.
    pub(crate) fn check_refit(&self, data: &MeshData<'_>) -> Result<Aabb> {
        require(
            self.field().is_none(),
            "a mesh that is refitted",
            "built from triangles, not heights",
        )?;
        require(
            data.len() == self.triangle_count(),
            "the number of triangles",
            "that of the mesh",
        )?;
        (0..data.len() as u32).try_fold(Aabb::EMPTY, |bounds, triangle| {
            Ok(bounds.union(&padded_bounds(data.checked_corners(triangle)?)))
        })
    }
}

/// Rewrites the mesh at the start of `bytes`, once [`MeshTree::check_refit`] has passed `data`.
pub(crate) fn refit(bytes: &mut [u8], data: &MeshData<'_>) {
    let tree = MeshTree::of(bytes);
    let (len, header) = (tree.as_bytes().len(), Extent::<Header>::new(0, 1));
    let leaves = Extent::<Leaf>::new(header.end(), tree.header.leaves as usize);
    let nodes = Extent::<Node>::new(leaves.end(), tree.nodes.len());
    let (header, leaves, nodes) = (header, leaves, nodes).split(bytes);
    for leaf in &mut *leaves {
        for lane in Lanes(leaf.used()) {
            leaf.corners.set(lane, data.corners(leaf.triangles[lane]));
        }
    }
    node::refit(nodes, |leaf| leaves[leaf as usize].bounds());
    header[0].bounds = nodes[0].boxes.union();
    FORMAT.seal(&mut bytes[..len]);
}
