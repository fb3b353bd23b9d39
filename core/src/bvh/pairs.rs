//! Tree against tree: both are descended at once, always on the side of the larger box.

use core::ops::ControlFlow;

use super::node::{Child, MAX_DEPTH, Node};
use crate::math::{Aabb, Frame, lanes::Lanes};

/// A node of one tree whose children have yet to meet one branch of the other.
struct Meeting<'a> {
    side: usize,
    node: &'a Node,
    lanes: Lanes,
    other: Child,
}

/// Calls `visit` with each pair of leaves, one from each tree, whose boxes come within `margin`.
/// `frame` places the second tree in the space of the first.
pub(crate) fn leaf_pairs<B>(
    trees: [&[Node]; 2],
    frame: &Frame,
    margin: f32,
    mut visit: impl FnMut([u32; 2]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let grown = |bounds: &Aabb| Aabb::new(bounds.min - margin, bounds.max + margin).padded();
    let mut pair = trees.map(|nodes| Child {
        id: 0,
        bounds: nodes.first().map_or(Aabb::EMPTY, |root| root.boxes.union()),
    });
    if pair.iter().any(|root| root.bounds.is_empty()) {
        return ControlFlow::Continue(());
    }
    let mut meetings = heapless::Vec::<Meeting<'_>, { 2 * MAX_DEPTH }>::new();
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
            let _ = meetings.push(Meeting {
                side,
                node,
                lanes: Lanes(node.boxes.overlapping(&region)),
                other: pair[1 - side],
            });
        }
        pair = loop {
            let Some(Meeting { side, node, lanes, other }) = meetings.last_mut() else {
                return ControlFlow::Continue(());
            };
            match lanes.next().map(|lane| node.child(lane)) {
                Some(child) => break if *side == 0 { [child, *other] } else { [*other, child] },
                None => _ = meetings.pop(),
            }
        };
    }
}
