//! The open list: the nodes that a search has yet to expand, in a binary min-heap by estimate.

use super::node::NodeRecord;

/// Node indices, as a binary heap. Each method is given the nodes that the indices refer to.
#[derive(Debug)]
pub(super) struct OpenList<'a> {
    pub(super) heap: &'a mut [u16],
    pub(super) len: usize,
}

impl OpenList<'_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn push(&mut self, index: u16, nodes: &[NodeRecord]) -> Option<()> {
        debug_assert!(self.len < self.heap.len(), "the heap has an entry for every node");
        self.len += 1;
        sift_up(self.heap, index, self.len - 1, nodes)
    }

    /// Restores the heap's order after an open node's estimate has fallen.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn decrease_key(&mut self, index: u16, nodes: &[NodeRecord]) -> Option<()> {
        // This is rare enough, and the heap small enough, that nodes don't store their positions.
        let at = self.heap.get(..self.len)?.iter().position(|&open| open == index);
        debug_assert!(at.is_some(), "every open node is in the heap");
        sift_up(self.heap, index, at?, nodes)
    }

    /// Removes the node with the least estimate, and returns its index.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn pop(&mut self, nodes: &[NodeRecord]) -> Option<u16> {
        let heap = self.heap.get_mut(..self.len)?;
        let best = *heap.first()?;
        let last = *heap.last()?;
        self.len -= 1;
        // The hole sinks to the bottom without a comparison to `last`, which nearly always belongs
        // there.
        let mut at = 0;
        while let Some(&[left, right]) = heap.get(2 * at + 1..2 * at + 3) {
            let goes_right = (rank(right, nodes)? < rank(left, nodes)?) & (2 * at + 2 < self.len);
            *heap.get_mut(at)? = if goes_right { right } else { left };
            at = 2 * at + 1 + usize::from(goes_right);
        }
        sift_up(heap, last, at, nodes)?;
        debug_assert!(rank(best, nodes) <= rank(*heap.first()?, nodes), "heap order");
        Some(best)
    }
}

/// Moves the hole at `at` up to where the node `index` belongs, and puts it there.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn sift_up(heap: &mut [u16], index: u16, mut at: usize, nodes: &[NodeRecord]) -> Option<()> {
    let own_rank = rank(index, nodes)?;
    while at > 0 {
        let parent = *heap.get((at - 1) / 2)?;
        if rank(parent, nodes)? < own_rank {
            break;
        }
        *heap.get_mut(at)? = parent;
        at = (at - 1) / 2;
    }
    heap.get_mut(at).map(|slot| *slot = index)
}

/// The heap's order. Open nodes' estimates are never negative, so they order as their bits do.
///
/// A tie goes to the later node. That depends neither on tiles' slots, which follow their load
/// order, nor on which other nodes are open, which the portal table changes.
#[inline(always)]
fn rank(index: u16, nodes: &[NodeRecord]) -> Option<u64> {
    Some(u64::from(nodes.get(usize::from(index))?.estimate.to_bits()) << 32 | u64::from(!index))
}

#[cfg(test)]
mod tests {
    use std::{cmp::Reverse, collections::BTreeSet, vec::Vec};

    use bytemuck::Zeroable;

    use super::*;
    use crate::nav::tests::rng;

    #[test]
    fn nodes_leave_in_a_sorted_set_s_order_as_estimates_fall() {
        let mut open = OpenList { heap: &mut [0; 2000], len: 0 };
        let mut nodes: Vec<NodeRecord> = Vec::new();
        let mut model = BTreeSet::<(usize, Reverse<u16>)>::new();
        let mut below = rng(1);
        for _ in 0..2000 {
            match below(4) {
                0 => assert_eq!(open.pop(&nodes), model.pop_first().map(|(_, index)| index.0)),
                1 if !model.is_empty() => {
                    let (old, Reverse(index)) = *model.iter().nth(below(model.len())).unwrap();
                    let new = below(old + 1);
                    model.remove(&(old, Reverse(index)));
                    model.insert((new, Reverse(index)));
                    nodes.get_mut(usize::from(index)).unwrap().estimate = new as f32;
                    open.decrease_key(index, &nodes).unwrap();
                }
                _ => {
                    let index = nodes.len() as u16;
                    let estimate = below(50);
                    nodes.push(NodeRecord { estimate: estimate as f32, ..Zeroable::zeroed() });
                    model.insert((estimate, Reverse(index)));
                    open.push(index, &nodes).unwrap();
                }
            }
        }
        let rest = core::iter::from_fn(|| open.pop(&nodes));
        assert!(rest.eq(model.into_iter().map(|(_, index)| index.0)));
    }
}
