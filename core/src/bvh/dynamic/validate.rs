//! The validator of a scene's tree.

use super::{DynamicTree, link::Link, partition::MIN_CHILDREN};
use crate::{
    bvh::node::{Child, MAX_PENDING, ROOT},
    error::{Error, Result, intact},
    math::Aabb,
};

impl DynamicTree {
    /// Checks the tree, in which `bounds_of` must give each leaf its box, and counts
    /// the leaves. Each child knows its one place, so none can be there twice.
    pub(crate) fn check(
        &self,
        bytes: &[u8],
        bounds_of: impl Fn(u32) -> Option<Aabb>,
    ) -> Result<usize> {
        const MISSHAPEN: &str = "a scene's nodes don't form a balanced tree";
        let nodes = self.nodes(bytes);
        let parents = self.parents.of(bytes);
        let homes = self.homes.of(bytes);
        let mut pending = heapless::Vec::<_, MAX_PENDING>::from_array([(
            Child { id: ROOT, bounds: self.bounds(bytes) },
            1,
        )]);
        let mut leaves = 0;
        let mut leaf_depth = None;
        while let Some((child, depth)) = pending.pop() {
            if let Some(leaf) = child.leaf() {
                intact(*leaf_depth.get_or_insert(depth) == depth, MISSHAPEN)?;
                intact(bounds_of(leaf) == Some(child.bounds), "a leaf's box isn't its shape's")?;
                leaves += 1;
                continue;
            }
            let node = nodes.get(child.id as usize).ok_or(Error::Damaged(MISSHAPEN))?;
            intact(child.id == ROOT || node.len() >= MIN_CHILDREN, MISSHAPEN)?;
            intact(node.boxes.union() == child.bounds, "a node's box isn't that of its children")?;
            for (lane, below) in node.iter().enumerate() {
                let link = below
                    .leaf()
                    .map_or(parents.get(below.id as usize), |leaf| homes.get(leaf as usize));
                intact(
                    link == Some(&Link::new(child.id, lane))
                        && pending.push((below, depth + 1)).is_ok(),
                    MISSHAPEN,
                )?;
            }
        }
        Ok(leaves)
    }
}
