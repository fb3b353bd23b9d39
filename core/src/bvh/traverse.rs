//! The one traversal: nearest child first, under a cutoff that leaves can shrink.
#![deny(clippy::indexing_slicing)]

use wide::f32x8;

use super::{
    frontier::{AnyOrder, Frontier, NearestFirst, widen},
    node::{LEAF, MAX_DEPTH, Node, ROOT},
};
use crate::{
    geometry::{Boxes, Reach, SlabRay},
    math::{Aabb, Vec3, batch::LaneSet, lanes::lane},
};

/// A cutoff that ends the traversal.
pub(crate) const STOP: f32 = -1.0;

/// What a query sends through the tree.
pub(crate) trait Probe {
    /// The order in which it takes a node's children.
    type Order: Frontier;

    /// The boxes that it reaches within `cutoff`. A box is never nearer than one that holds it, to
    /// the last bit.
    fn enter(&self, boxes: &Boxes, cutoff: f32) -> Reach;
}

impl Probe for SlabRay {
    type Order = NearestFirst;

    #[inline(always)]
    fn enter(&self, boxes: &Boxes, cutoff: f32) -> Reach {
        self.enter_boxes(boxes, cutoff)
    }
}

impl Probe for Aabb {
    type Order = AnyOrder;

    #[inline(always)]
    fn enter(&self, boxes: &Boxes, _cutoff: f32) -> Reach {
        Reach { misses: boxes.apart_from(self), distances: f32x8::ZERO }
    }
}

/// A probe for a query that any hit ends, and that so gains less by order than it pays.
pub(crate) struct Unordered<'a, P>(pub(crate) &'a P);

impl<P: Probe> Probe for Unordered<'_, P> {
    type Order = AnyOrder;

    #[inline(always)]
    fn enter(&self, boxes: &Boxes, cutoff: f32) -> Reach {
        self.0.enter(boxes, cutoff)
    }
}

/// Reaches out from a box, in a space where a unit on each axis is as long as `scale` says.
pub(crate) struct Nearness {
    pub(crate) from: Aabb,
    pub(crate) scale: Vec3,
}

impl Probe for Nearness {
    type Order = NearestFirst;

    #[inline(always)]
    fn enter(&self, boxes: &Boxes, cutoff: f32) -> Reach {
        let distances = boxes.distances(&self.from, self.scale);
        Reach { misses: LaneSet::from_mask(distances.simd_gt(cutoff)), distances }
    }
}

/// Calls `visit` with the id of each leaf that the probe reaches, a distance that
/// its box doesn't come before, and the cutoff so far. It returns the new cutoff, or [`STOP`].
#[inline(always)]
pub(crate) fn traverse<P: Probe>(
    nodes: &[Node],
    probe: &P,
    mut cutoff: f32,
    mut visit: impl FnMut(u32, f32, f32) -> f32,
) {
    let mut stack = Stack::<P::Order>(heapless::Vec::new());
    let mut child = ROOT;
    let mut distance = 0.0;
    let mut limit = widen(cutoff);
    loop {
        let first = if let Some(node) = nodes.get(child as usize) {
            stack.descend(node, &probe.enter(&node.boxes, limit))
        } else {
            cutoff = visit(child ^ LEAF, distance, cutoff);
            if cutoff < 0.0 {
                return;
            }
            limit = widen(cutoff);
            None
        };
        let Some(next) = first.or_else(|| stack.resume(limit)) else { return };
        (child, distance) = next;
    }
}

/// For each node above that has children waiting, which those are, and their ids. No push can fail,
/// since no tree is deeper than the stack.
///
/// An entry is always written and then kept or not, as a branch on that would be mispredicted.
struct Stack<'a, Order>(heapless::Vec<(Order, &'a [u32; 8]), MAX_DEPTH>);

impl<'a, Order: Frontier> Stack<'a, Order> {
    /// The first of the children that are reached, and its distance. The others wait.
    #[inline(always)]
    fn descend(&mut self, node: &'a Node, reach: &Reach) -> Option<(u32, f32)> {
        let lanes = reach.lanes();
        let depth = self.0.len();
        if lanes == 0 {
            return None;
        }
        let mut frontier = Order::new(reach);
        let next = frontier.take();
        self.0.push((frontier, &node.children)).ok()?;
        self.0.truncate(depth + usize::from(lanes & (lanes - 1) != 0));
        Some((lane(&node.children, next.lane), next.distance))
    }

    /// The next child that is still within `limit`. One exactly at it may hold a tie, so it stays.
    #[inline(always)]
    fn resume(&mut self, limit: f32) -> Option<(u32, f32)> {
        loop {
            let depth = self.0.len().checked_sub(1)?;
            let (frontier, children) = self.0.last_mut()?;
            if frontier.has_more(limit) {
                let next = frontier.take();
                let child = lane(children, next.lane);
                let has_more = frontier.has_more(limit);
                self.0.truncate(depth + usize::from(has_more));
                return Some((child, next.distance));
            }
            self.0.truncate(depth);
        }
    }
}
