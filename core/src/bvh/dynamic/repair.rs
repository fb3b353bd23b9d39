//! Incremental optimisation: each node in turn has its grandchildren repartitioned among its
//! children, if that lowers their surface area.
//!
//! A repair sees at most 64 boxes, and changes nothing above the node, so its work is bounded.

use super::{
    edit::Editor,
    partition::{Grandchildren, MIN_CHILDREN, partition_into_groups},
};
use crate::{
    bvh::node::{BvhChild, LEAF, ROOT},
    math::Aabb,
};

/// Edits between two repairs.
const EDITS_PER_REPAIR: u32 = 256;

/// The most nodes that one repair examines in search of a node with grandchildren.
const SEARCH_LIMIT: u32 = 64;

impl Editor<'_> {
    /// Counts an edit, and makes a repair after every [`EDITS_PER_REPAIR`] of them.
    pub(super) fn count_edit(&mut self) {
        self.state.edits_since_repair = (self.state.edits_since_repair + 1) % EDITS_PER_REPAIR;
        if self.state.edits_since_repair == 0 {
            self.repair_next();
        }
    }

    pub(super) fn repair_next(&mut self) {
        for _ in 0..SEARCH_LIMIT.min(self.state.high_water) {
            self.state.next_repair = (self.state.next_repair + 1) % self.state.high_water;
            let node = self.state.next_repair;
            // All leaves have one depth, so the first child speaks for the rest. A free node is
            // skipped too, since `NONE` has the `LEAF` bit.
            if self.nodes[node as usize].children[0] & LEAF == 0 {
                return self.repartition(node);
            }
        }
    }

    fn repartition(&mut self, node: u32) {
        let old = self.nodes[node as usize];
        let mut grandchildren: Grandchildren =
            old.iter().flat_map(|child| self.nodes[child.id as usize].iter()).collect();
        let fewest = if node == ROOT { 1 } else { MIN_CHILDREN };
        // Seven children to a node leave a lane for the next insertion.
        let count = grandchildren.len().div_ceil(7).clamp(fewest, 8);
        let ranges = partition_into_groups(&mut grandchildren, count);
        let new_area: f32 =
            ranges.iter().map(|range| union(&grandchildren[range.clone()]).half_area()).sum();
        if new_area >= old.iter().map(|child| child.bounds.half_area()).sum() {
            return;
        }
        old.iter().for_each(|child| self.free(child.id));
        let mut make_child = |range: core::ops::Range<usize>| {
            let child = self.allocate();
            self.set_children(child, &grandchildren[range])
        };
        let children: heapless::Vec<BvhChild, 8> =
            ranges.into_iter().map(&mut make_child).collect();
        self.set_children(node, &children);
        self.collapse_root(node);
    }
}

fn union(children: &[BvhChild]) -> Aabb {
    children.iter().fold(Aabb::EMPTY, |union, child| union.union(&child.bounds))
}
