//! A resumable walk over the leaves that overlap a box. Its whole state is one `u64`.

use super::node::{BvhNode, LEAF, MAX_DEPTH};
use crate::math::{Aabb, lanes::lane};

/// The next lane to try at each depth, in three bits each, with the root's in the highest. Zero is
/// the start. Leaves are visited in the order of this number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LeafCursor(pub(crate) u64);

impl LeafCursor {
    pub(crate) const DONE: Self = Self(1 << (3 * MAX_DEPTH));

    pub(crate) fn is_done(self) -> bool {
        self.0 >= Self::DONE.0
    }

    /// Continues the walk, and returns the number of nodes read, which is at most about `budget`.
    /// `visit` is given each leaf that overlaps `bounds`, and returns whether it has room for
    /// another.
    pub(crate) fn resume(
        &mut self,
        nodes: &[BvhNode],
        bounds: &Aabb,
        budget: u32,
        mut visit: impl FnMut(u32) -> bool,
    ) -> u32 {
        let bit_offset = |depth: usize| 3 * (MAX_DEPTH - 1 - depth);
        // The nodes from the root down, each with a bit for each child that overlaps.
        let mut ancestors = heapless::Vec::<(&BvhNode, u32), MAX_DEPTH>::new();
        let mut entering = nodes.first();
        let mut nodes_read = 0;
        while !self.is_done() {
            if let Some(node) = entering.take() {
                nodes_read += 1;
                if nodes_read > budget.max(2 * MAX_DEPTH as u32) {
                    break;
                }
                let pushed = ancestors.push((node, node.boxes.overlapping(bounds)));
                debug_assert!(pushed.is_ok(), "no tree is deeper than MAX_DEPTH");
            }
            let Some(&(node, overlapping)) = ancestors.last() else { break };
            let bit_offset = bit_offset(ancestors.len() - 1);
            let from = (self.0 >> bit_offset & 7) as u32;
            let next = (overlapping >> from << from | 1 << 8).trailing_zeros();
            let mut has_room = true;
            if next > from {
                self.0 = ((self.0 >> bit_offset) + u64::from(next - from)) << bit_offset;
            }
            if next < 8 {
                let child = lane(&node.children, next as usize);
                entering = nodes.get(child as usize);
                if entering.is_some() {
                    continue;
                }
                has_room = visit(child ^ LEAF);
                self.0 = ((self.0 >> bit_offset) + 1) << bit_offset;
            }
            if !has_room {
                break;
            }
            // A lane that wrapped to zero has carried into its parent's, which finishes its node.
            let carried_depths = (self.0 >> bit_offset).trailing_zeros() as usize / 3;
            ancestors.truncate(ancestors.len().saturating_sub(carried_depths));
        }
        nodes_read
    }
}
