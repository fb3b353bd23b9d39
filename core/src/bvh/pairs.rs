//! Tree against tree: a simultaneous traversal that always descends into the larger box.

use core::ops::ControlFlow;

use super::node::{BvhChild, BvhNode, MAX_DEPTH};
use crate::math::{Aabb, PreparedTransform, lanes::LaneIndices};

/// A node of one tree whose children have yet to be paired with `other`, a child in the other tree.
struct PendingPairs<'a> {
    /// Which tree `node` is in: 0 or 1.
    side: usize,
    node: &'a BvhNode,
    lanes: LaneIndices,
    other: BvhChild,
}

/// Calls `visit` with each pair of leaves, one from each tree, whose boxes come within `margin`.
/// `frame` places the second tree in the space of the first.
pub(crate) fn leaf_pairs<B>(
    trees: [&[BvhNode]; 2],
    frame: &PreparedTransform,
    margin: f32,
    mut visit: impl FnMut([u32; 2]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let grown = |bounds: &Aabb| Aabb::new(bounds.min - margin, bounds.max + margin).padded();
    let mut pair = trees.map(|nodes| BvhChild {
        id: 0,
        bounds: nodes.first().map_or(Aabb::EMPTY, |root| root.boxes.union()),
    });
    if pair.iter().any(|root| root.bounds.is_empty()) {
        return ControlFlow::Continue(());
    }
    let mut stack = heapless::Vec::<PendingPairs<'_>, { 2 * MAX_DEPTH }>::new();
    loop {
        let second_bounds = frame.box_to_world(&pair[1].bounds);
        let side = match pair.map(|child| child.leaf()) {
            [Some(first), Some(second)] => visit([first, second]).map_continue(|()| None)?,
            [None, None] => {
                Some(usize::from(second_bounds.half_area() > pair[0].bounds.half_area()))
            }
            [first, _] => Some(usize::from(first.is_some())),
        };
        if let Some(side) = side
            && let Some(node) = trees[side].get(pair[side].id as usize)
        {
            let region = if side == 0 {
                grown(&second_bounds)
            } else {
                frame.box_to_local(&grown(&pair[0].bounds))
            };
            let pushed = stack.push(PendingPairs {
                side,
                node,
                lanes: LaneIndices(node.boxes.overlapping(&region)),
                other: pair[1 - side],
            });
            debug_assert!(pushed.is_ok(), "neither tree is deeper than MAX_DEPTH");
        }
        pair = loop {
            let Some(PendingPairs { side, node, lanes, other }) = stack.last_mut() else {
                return ControlFlow::Continue(());
            };
            match lanes.next().map(|lane| node.child(lane)) {
                Some(child) => break if *side == 0 { [child, *other] } else { [*other, child] },
                None => _ = stack.pop(),
            }
        };
    }
}
