//! The BVH traversal behind every query: depth first, nearest child first, under a cutoff distance
//! that hits can shrink.
#![deny(clippy::indexing_slicing)]

use wide::f32x8;

use super::{
    frontier::{AnyOrder, Frontier, NearestFirst, round_up_cutoff},
    node::{BvhNode, LEAF, MAX_DEPTH, ROOT},
};
use crate::{
    geometry::{Aabb8, BoxHits, SlabRay},
    math::{Aabb, Vec3, batch::LaneSet, lanes::lane},
};

/// A cutoff that ends the traversal.
pub(crate) const STOP: f32 = -1.0;

/// A query's test against the boxes of a node.
pub(crate) trait Probe {
    /// The order in which the query visits a node's children.
    type Order: Frontier;

    /// The boxes that the query hits within `cutoff`. A box's distance is never less than that of a
    /// box that contains it, to the last bit.
    fn test_boxes(&self, boxes: &Aabb8, cutoff: f32) -> BoxHits;
}

impl Probe for SlabRay {
    type Order = NearestFirst;

    #[inline(always)]
    fn test_boxes(&self, boxes: &Aabb8, cutoff: f32) -> BoxHits {
        self.test_boxes(boxes, cutoff)
    }
}

impl Probe for Aabb {
    type Order = AnyOrder;

    #[inline(always)]
    fn test_boxes(&self, boxes: &Aabb8, _cutoff: f32) -> BoxHits {
        BoxHits { misses: boxes.disjoint_from(self), distances: f32x8::ZERO }
    }
}

/// A probe for an any-hit query, for which sorting the children costs more than it saves.
pub(crate) struct UnorderedProbe<'a, P>(pub(crate) &'a P);

impl<P: Probe> Probe for UnorderedProbe<'_, P> {
    type Order = AnyOrder;

    #[inline(always)]
    fn test_boxes(&self, boxes: &Aabb8, cutoff: f32) -> BoxHits {
        self.0.test_boxes(boxes, cutoff)
    }
}

/// The probe of a distance query: it measures from a box, with each axis multiplied by `scale`.
pub(crate) struct DistanceProbe {
    pub(crate) from: Aabb,
    pub(crate) scale: Vec3,
}

impl Probe for DistanceProbe {
    type Order = NearestFirst;

    #[inline(always)]
    fn test_boxes(&self, boxes: &Aabb8, cutoff: f32) -> BoxHits {
        let distances = boxes.distances(&self.from, self.scale);
        BoxHits { misses: LaneSet::from_mask(distances.simd_gt(cutoff)), distances }
    }
}

/// Calls `visit` for each leaf that the probe hits, with the leaf's id, a lower bound on the
/// distance to its box, and the cutoff so far. `visit` returns the new cutoff, or [`STOP`].
#[inline(always)]
pub(crate) fn traverse<P: Probe>(
    nodes: &[BvhNode],
    probe: &P,
    mut cutoff: f32,
    mut visit: impl FnMut(u32, f32, f32) -> f32,
) {
    let mut stack = TraversalStack::<P::Order>(heapless::Vec::new());
    let mut child = ROOT;
    let mut distance = 0.0;
    let mut limit = round_up_cutoff(cutoff);
    loop {
        let first = if let Some(node) = nodes.get(child as usize) {
            stack.descend(node, &probe.test_boxes(&node.boxes, limit))
        } else {
            cutoff = visit(child ^ LEAF, distance, cutoff);
            if cutoff < 0.0 {
                return;
            }
            limit = round_up_cutoff(cutoff);
            None
        };
        let Some(next) = first.or_else(|| stack.resume(limit)) else { return };
        (child, distance) = next;
    }
}

/// For each ancestor that has pending children, its frontier and its child ids. No push can fail,
/// since no tree is deeper than the stack.
///
/// An entry is always written and then kept or truncated away, since a branch would be
/// mispredicted.
struct TraversalStack<'a, Order>(heapless::Vec<(Order, &'a [u32; 8]), MAX_DEPTH>);

impl<'a, Order: Frontier> TraversalStack<'a, Order> {
    /// The id and distance of the first child that is hit. The other hits are pushed.
    #[inline(always)]
    fn descend(&mut self, node: &'a BvhNode, hits: &BoxHits) -> Option<(u32, f32)> {
        let lanes = hits.lanes();
        let depth = self.0.len();
        if lanes == 0 {
            return None;
        }
        let mut frontier = Order::new(hits);
        let next = frontier.pop();
        self.0.push((frontier, &node.children)).ok()?;
        self.0.truncate(depth + usize::from(lanes & (lanes - 1) != 0));
        Some((lane(&node.children, next.lane), next.distance))
    }

    /// The next pending child within `limit`. A child exactly at the limit is visited, since it may
    /// hold a tie.
    #[inline(always)]
    fn resume(&mut self, limit: f32) -> Option<(u32, f32)> {
        loop {
            let depth = self.0.len().checked_sub(1)?;
            let (frontier, children) = self.0.last_mut()?;
            if frontier.has_more(limit) {
                let next = frontier.pop();
                let child = lane(children, next.lane);
                let has_more = frontier.has_more(limit);
                self.0.truncate(depth + usize::from(has_more));
                return Some((child, next.distance));
            }
            self.0.truncate(depth);
        }
    }
}
