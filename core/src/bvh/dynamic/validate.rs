//! The validator of a scene's tree.

use super::{DynamicTree, link::ParentLink, partition::MIN_CHILDREN};
use crate::{
    bvh::node::{BvhChild, MAX_PENDING, ROOT},
    error::{Error, Result, require_intact},
    math::Aabb,
};

impl DynamicTree {
    /// Checks the tree's invariants, and returns the number of leaves. Each leaf's box must equal
    /// `bounds_of` its id. Each child has one parent link, so no child can appear twice.
    pub(crate) fn check(
        &self,
        bytes: &[u8],
        bounds_of: impl Fn(u32) -> Option<Aabb>,
    ) -> Result<usize> {
        const MALFORMED: &str = "a scene's nodes don't form a balanced tree";
        let nodes = self.nodes(bytes);
        let parents = self.parents.slice(bytes);
        let leaf_parents = self.leaf_parents.slice(bytes);
        let mut pending = heapless::Vec::<_, MAX_PENDING>::from_array([(
            BvhChild { id: ROOT, bounds: self.bounds(bytes) },
            1,
        )]);
        let mut leaves = 0;
        let mut leaf_depth = None;
        while let Some((child, depth)) = pending.pop() {
            if let Some(leaf) = child.leaf() {
                require_intact(*leaf_depth.get_or_insert(depth) == depth, MALFORMED)?;
                require_intact(
                    bounds_of(leaf) == Some(child.bounds),
                    "a leaf's box isn't its shape's",
                )?;
                leaves += 1;
                continue;
            }
            let node = nodes.get(child.id as usize).ok_or(Error::Damaged(MALFORMED))?;
            require_intact(child.id == ROOT || node.len() >= MIN_CHILDREN, MALFORMED)?;
            require_intact(
                node.boxes.union() == child.bounds,
                "a node's box isn't that of its children",
            )?;
            for (lane, entry) in node.iter().enumerate() {
                let link = entry
                    .leaf()
                    .map_or(parents.get(entry.id as usize), |leaf| leaf_parents.get(leaf as usize));
                require_intact(
                    link == Some(&ParentLink::new(child.id, lane))
                        && pending.push((entry, depth + 1)).is_ok(),
                    MALFORMED,
                )?;
            }
        }
        Ok(leaves)
    }
}
