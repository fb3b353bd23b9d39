//! Refitting: moves a mesh's vertices and recomputes its boxes. The tree keeps its topology.

use super::{
    MeshData, MeshTree,
    header::{MeshHeader, format_for},
    leaf::{Leaf, LeafId, TriangleBlock},
};
use crate::{
    bvh::node::{self, BvhNode},
    error::{Result, require},
    geometry::padded_bounds,
    math::{Aabb, lanes::LaneIndices},
    memory::{Extent, SplitBorrow},
};

impl MeshTree<'_> {
    /// Fails unless [`refit`] can take `data`, and returns the bounds that it would give.
    pub(crate) fn check_refit(&self, data: &MeshData<'_>) -> Result<Aabb> {
        require(
            self.heightfield().is_none(),
            "a mesh that is refitted",
            "built from triangles, not heights",
        )?;
        require(self.header.vertices == 0, "a mesh that is refitted", "not compact")?;
        require(
            data.len() == self.triangle_count(),
            "the number of triangles",
            "that of the mesh",
        )?;
        (0..data.len() as u32).try_fold(Aabb::EMPTY, |bounds, triangle| {
            Ok(bounds.union(&padded_bounds(data.checked_vertices(triangle)?)))
        })
    }
}

/// Rewrites the mesh at the start of `bytes`, once [`MeshTree::check_refit`] has passed `data`.
pub(crate) fn refit(bytes: &mut [u8], data: &MeshData<'_>) {
    let tree = MeshTree::from_checked_bytes(bytes);
    let len = tree.as_bytes().len();
    let format = format_for(!tree.sections().0.is_empty());
    let header = Extent::<MeshHeader>::new(0, 1);
    let blocks = Extent::<TriangleBlock>::new(header.end(), tree.header.blocks as usize);
    let nodes = Extent::<BvhNode>::new(blocks.end(), tree.nodes.len());
    let (header, blocks, nodes) = (header, blocks, nodes).split(bytes);
    for block in &mut *blocks {
        for lane in LaneIndices(block.used()) {
            block.vertices.set(lane, data.triangle_vertices(block.triangles[lane]));
        }
    }
    let bounds =
        |leaf: LeafId| Leaf { block: &blocks[leaf.block() as usize], lanes: leaf.lanes() }.bounds();
    node::refit(nodes, |leaf| bounds(LeafId(leaf)));
    header[0].bounds = nodes[0].boxes.union();
    format.seal(&mut bytes[..len]);
}
