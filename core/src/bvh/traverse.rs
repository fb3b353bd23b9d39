//! The one traversal: nearest child first, under a cutoff that leaves can shrink.
#![deny(clippy::indexing_slicing)]

use super::node::{LEAF, MAX_PENDING, Node};
use crate::{
    geometry::{Boxes, SlabRay},
    math::{
        Aabb, Vec3,
        lanes::{Lanes, lane},
    },
};

/// A cutoff that ends the traversal.
pub(crate) const STOP: f32 = -1.0;

/// What a query sends through the tree.
pub(crate) trait Probe {
    /// Whether the children that wait are worth sorting. A probe that reaches most of a node's
    /// boxes gains less by that than it pays, and only takes the nearest first.
    const SORTS: bool = false;

    /// A bit for each box reached within `cutoff`, and the distance to each, which is not negative.
    /// A box is never nearer than one that holds it, to the last bit.
    fn enter(&self, boxes: &Boxes, cutoff: f32) -> (u32, [f32; 8]);
}

impl Probe for SlabRay {
    const SORTS: bool = true;

    #[inline(always)]
    fn enter(&self, boxes: &Boxes, cutoff: f32) -> (u32, [f32; 8]) {
        self.enter_boxes(boxes, cutoff)
    }
}

impl Probe for Aabb {
    #[inline(always)]
    fn enter(&self, boxes: &Boxes, _cutoff: f32) -> (u32, [f32; 8]) {
        (boxes.overlapping(self), [0.0; 8])
    }
}

/// Reaches out from a box, in a space where a unit on each axis is as long as `scale` says.
pub(crate) struct Nearness {
    pub(crate) from: Aabb,
    pub(crate) scale: Vec3,
}

impl Probe for Nearness {
    #[inline(always)]
    fn enter(&self, boxes: &Boxes, cutoff: f32) -> (u32, [f32; 8]) {
        let distances = boxes.distances(&self.from, self.scale);
        (distances.simd_le(cutoff).to_bitmask(), distances.to_array())
    }
}

/// A child and its distance in one word. Distances order as their bits do, so comparing two words
/// is comparing distances, and sorting takes no branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pending(u64);

impl Pending {
    #[inline(always)]
    fn new(child: u32, distance: f32) -> Self {
        // The sign of a zero depends on the CPU.
        Self(u64::from(distance.abs().to_bits()) << 32 | u64::from(child))
    }

    #[inline(always)]
    fn child(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }
}

/// No push can fail, since no tree is deeper than the stack allows for.
struct Stack(heapless::Vec<Pending, MAX_PENDING>);

impl Stack {
    #[inline(always)]
    fn push(&mut self, pending: Pending) {
        let _ = self.0.push(pending);
    }

    /// Pushes all but the nearest of the children in `lanes`, and returns that one.
    #[inline(always)]
    fn defer(
        &mut self,
        sorts: bool,
        mut lanes: Lanes,
        node: &Node,
        distances: &[f32; 8],
    ) -> Option<Pending> {
        let pending = |index| Pending::new(lane(&node.children, index), lane(distances, index));
        let first = lanes.next()?;
        let Some(second) = lanes.next() else { return Some(pending(first)) };
        let (first, second) = (pending(first), pending(second));
        let (mut nearest, bottom) = (first.min(second), self.0.len());
        self.push(first.max(second));
        for newcomer in lanes.map(pending) {
            // One pass of an insertion sort: each place keeps the farther, and hands on the nearer.
            let mut carried = newcomer;
            for waiting in self.0.get_mut(bottom..).filter(|_| sorts).unwrap_or_default() {
                (*waiting, carried) = (carried.max(*waiting), carried.min(*waiting));
            }
            self.push(carried.max(nearest));
            nearest = carried.min(nearest);
        }
        Some(nearest)
    }

    /// The next child that is still within `cutoff`. One exactly at it may hold a tie, so it stays.
    #[inline(always)]
    fn resume(&mut self, cutoff: f32) -> Option<Pending> {
        loop {
            let pending = self.0.pop()?;
            if pending.distance() <= cutoff {
                return Some(pending);
            }
        }
    }
}

/// Calls `visit` with the number of each leaf under `root` that the probe reaches, the distance to
/// its box, and the cutoff so far. It returns the new cutoff, or [`STOP`].
#[inline(always)]
pub(crate) fn traverse<P: Probe>(
    nodes: &[Node],
    root: u32,
    probe: &P,
    mut cutoff: f32,
    mut visit: impl FnMut(u32, f32, f32) -> f32,
) {
    let mut stack = Stack(heapless::Vec::new());
    let mut current = Pending::new(root, 0.0);
    loop {
        let nearest = if let Some(node) = nodes.get(current.child() as usize) {
            let (mask, distances) = probe.enter(&node.boxes, cutoff);
            stack.defer(P::SORTS, Lanes(mask), node, &distances)
        } else {
            cutoff = visit(current.child() ^ LEAF, current.distance(), cutoff);
            if cutoff < 0.0 {
                return;
            }
            None
        };
        let Some(next) = nearest.or_else(|| stack.resume(cutoff)) else { return };
        current = next;
    }
}
