//! Bulk loading: builds the whole tree from its leaves' boxes, top down by the surface area
//! heuristic.
//!
//! Edits need all leaves at one depth, so the height is fixed first, and each split must leave both
//! sides a number of leaves that subtrees of that height can hold. The bottom nodes keep spare
//! lanes, which make their boxes tight and take later insertions. The nodes above them are full,
//! and the root has as many children as that leaves it.

use core::ops::Range;

use super::{
    edit::Editor,
    partition::{Grandchildren, Groups, divide, partition_into_groups},
};
use crate::bvh::{
    node::{BvhChild, BvhNode, MAX_PENDING, ROOT},
    split::{self, BuildPrimitive, LeafSize, Split, bounds_of},
};

/// The fewest children that loaded nodes have on average, the root aside.
const MIN_FILL: usize = 4;

/// The nodes at the end of the table that hold the boxes of this many leaves while they are loaded.
/// The table has room for nodes of three children, so a loaded tree never reaches them.
pub(super) const fn staging_nodes(leaves: usize) -> usize {
    (leaves * size_of::<BuildPrimitive>()).div_ceil(size_of::<BvhNode>())
}

/// A node that has no children yet, and the range of the leaves under it.
struct PendingNode {
    node: u32,
    leaves: Range<u32>,
    /// 1 if the node's children are leaves, 2 if its grandchildren are, and so on.
    height: u32,
}

impl Editor<'_> {
    /// Builds the tree of `leaves`, which it reorders. There must be no nodes but the root.
    pub(super) fn load(&mut self, leaves: &mut [BuildPrimitive]) {
        let height = height_for(leaves.len());
        let root = PendingNode { node: ROOT, leaves: 0..leaves.len() as u32, height };
        let mut pending = heapless::Vec::<_, MAX_PENDING>::from_array([root]);
        while let Some(PendingNode { node, leaves: range, height }) = pending.pop() {
            let leaves = &mut leaves[range.start as usize..range.end as usize];
            let count = child_count(node, leaves.len(), height);
            if height <= 2 {
                self.load_bottom(node, leaves, count);
                continue;
            }
            let mut adopt = |group: Range<usize>| {
                let id = self.allocate();
                let range = range.start + group.start as u32..range.start + group.end as u32;
                let pushed =
                    pending.push(PendingNode { node: id, leaves: range, height: height - 1 });
                debug_assert!(pushed.is_ok(), "the tree is no deeper than MAX_DEPTH");
                id
            };
            let children: heapless::Vec<_, 8> = split_into_subtrees(leaves, count, height - 1)
                .into_iter()
                .map(|group| BvhChild {
                    bounds: bounds_of(&leaves[group.clone()]).to_aabb(),
                    id: adopt(group),
                })
                .collect();
            self.set_children(node, &children);
        }
    }

    /// Builds a subtree of at most 64 leaves.
    fn load_bottom(&mut self, node: u32, leaves: &[BuildPrimitive], count: usize) {
        let as_child =
            |leaf: &BuildPrimitive| BvhChild { id: leaf.id, bounds: leaf.bounds().to_aabb() };
        let mut children: Grandchildren = leaves.iter().map(as_child).collect();
        if count < leaves.len() {
            let groups = partition_into_groups(&mut children, count);
            let mut parent_of = |group: Range<usize>| {
                let parent = self.allocate();
                self.set_children(parent, &children[group])
            };
            children = groups.into_iter().map(&mut parent_of).collect();
        }
        self.set_children(node, &children);
    }
}

/// The least height of a tree with so many leaves.
fn height_for(leaves: usize) -> u32 {
    leaves.saturating_sub(1).max(1).ilog(8) + 1
}

/// How many children a node of this height gets, for so many leaves.
fn child_count(node: u32, leaves: usize, height: u32) -> usize {
    let most = if height == 1 { leaves } else { leaves / MIN_FILL.pow(height - 1) };
    // Five leaves to a bottom node leave the heuristic room to choose. Fuller nodes force slow
    // median splits, and gain rays at most 4%.
    let wanted = match height.checked_sub(2) {
        Some(full_levels) if node == ROOT => leaves.div_ceil(5 * 8_usize.pow(full_levels)),
        _ => 8,
    };
    wanted.min(most).min(8)
}

/// Reorders `leaves`, and returns the range of each of `count` subtrees of this height.
fn split_into_subtrees(leaves: &mut [BuildPrimitive], count: usize, height: u32) -> Groups {
    let sizes = MIN_FILL.pow(height)..=8_usize.pow(height);
    let fits = |len: usize, count: usize| {
        (sizes.start() * count..=sizes.end().saturating_mul(count)).contains(&len)
    };
    divide(leaves.len(), count, |range, count| {
        let leaves = &mut leaves[range];
        let len = leaves.len();
        let share = |first_len: usize| ((first_len * count + len / 2) / len).clamp(1, count - 1);
        Split::SurfaceArea
            .apply(leaves, LeafSize::new(1))
            .map(|partition| (partition.first_len, share(partition.first_len)))
            .filter(|&(first_len, first)| {
                fits(first_len, first) && fits(len - first_len, count - first)
            })
            .unwrap_or_else(|| {
                split::sort_along_longest_axis(leaves);
                (len * (count / 2) / count, count / 2)
            })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{bvh::dynamic::partition::node_capacity, error::Limit};

    #[test]
    fn the_emptiest_loaded_tree_leaves_room_to_stage_its_leaves() {
        for leaves in 2..=Limit::SceneSlots.maximum() {
            let height = height_for(leaves);
            let under_root = (1..height).map(|level| match level + 1 == height {
                true => child_count(ROOT, leaves, height),
                false => leaves / MIN_FILL.pow(level),
            });
            let nodes = 1 + under_root.sum::<usize>();
            assert!(nodes + staging_nodes(leaves) <= node_capacity(leaves), "{leaves}");
        }
    }
}
