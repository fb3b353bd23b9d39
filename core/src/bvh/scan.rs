//! A walk over the leaves in a box that can stop anywhere and go on later from one plain word.

use super::node::{LEAF, MAX_DEPTH, Node};
use crate::math::{Aabb, lanes::lane};

/// The lane to try next at each depth, three bits each, the root's highest. Zero is the start.
/// Leaves come in the order of this number.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scan(pub(crate) u64);

impl Scan {
    pub(crate) const DONE: Self = Self(1 << (3 * MAX_DEPTH));

    pub(crate) fn is_done(self) -> bool {
        self.0 >= Self::DONE.0
    }

    /// Goes on from here. `visit` is given each leaf that overlaps `bounds`, and returns whether it
    /// has room for another. No more than about `budget` nodes are read; their number is returned.
    pub(crate) fn resume(
        &mut self,
        nodes: &[Node],
        bounds: &Aabb,
        budget: u32,
        mut visit: impl FnMut(u32) -> bool,
    ) -> u32 {
        let shift = |depth: usize| 3 * (MAX_DEPTH - 1 - depth);
        // The way down: each node, and which of its children overlap.
        let mut way = heapless::Vec::<(&Node, u32), MAX_DEPTH>::new();
        let mut entering = nodes.first();
        let mut read = 0;
        while !self.is_done() {
            if let Some(node) = entering.take() {
                read += 1;
                if read > budget.max(2 * MAX_DEPTH as u32) {
                    break;
                }
                let _ = way.push((node, node.boxes.overlapping(bounds)));
            }
            let Some(&(node, overlapping)) = way.last() else { break };
            let shift = shift(way.len() - 1);
            let from = (self.0 >> shift & 7) as u32;
            let next = (overlapping >> from << from | 1 << 8).trailing_zeros();
            let mut has_room = true;
            if next > from {
                self.0 = ((self.0 >> shift) + u64::from(next - from)) << shift;
            }
            if next < 8 {
                let child = lane(&node.children, next as usize);
                entering = nodes.get(child as usize);
                if entering.is_some() {
                    continue;
                }
                has_room = visit(child ^ LEAF);
                self.0 = ((self.0 >> shift) + 1) << shift;
            }
            if !has_room {
                break;
            }
            // A lane count that wrapped to zero has carried into the parent's.
            let carried_depths = (self.0 >> shift).trailing_zeros() as usize / 3;
            way.truncate(way.len().saturating_sub(carried_depths));
        }
        read
    }
}
