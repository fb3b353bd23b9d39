//! The full validation of a mesh. The check on loading only proves that queries are safe; this one
//! proves that they are right.

use super::{Leaf, MeshTree, header::TRIANGLE_INDEX};
use crate::{
    error::{Result, require_intact},
    math::{Aabb, lanes::LaneIndices},
    memory::hash_u64,
};

impl MeshTree<'_> {
    pub(crate) fn validate(&self) -> Result<()> {
        Self::check(self.as_bytes())?;
        for child in self.nodes.iter().flat_map(|node| node.iter()) {
            let contents = match child.leaf() {
                Some(leaf) => self.leaf(leaf, &mut None).map(|leaf| leaf.bounds()),
                None => self.nodes.get(child.id as usize).map(|node| node.boxes.union()),
            };
            require_intact(
                child.bounds.contains(&contents.unwrap_or(Aabb::EMPTY)),
                "a box doesn't hold its contents",
            )?;
        }
        // Comparing sums of hashes replaces a table of the triangles seen, which would need
        // scratch.
        let tally = |(count, sum): (u32, u64), triangle: u32| {
            (count + 1, sum.wrapping_add(hash_u64(u64::from(triangle) + 1)))
        };
        let mut found = (0, 0);
        let mut unpacked = None;
        for leaf in self.nodes.iter().flat_map(|node| node.iter()).filter_map(|child| child.leaf())
        {
            if let Some(Leaf { block, lanes }) = self.leaf(leaf, &mut unpacked) {
                found = LaneIndices(lanes).map(|lane| block.triangles[lane]).fold(found, tally);
            }
        }
        let is_complete = found.0 == self.header.triangles
            && self.triangles().count() == self.triangle_count()
            && found == (0..found.0).fold((0, 0), tally);
        require_intact(
            is_complete || self.heightfield().is_some(),
            "a triangle is missing or repeated",
        )?;
        let has_index = self.sections().find(TRIANGLE_INDEX).is_some();
        let is_found = |(triangle, _)| self.triangle(triangle).is_some();
        require_intact(!has_index || self.triangles().all(is_found), "its index is wrong")
    }
}
