//! A ray's traversal as plain data, which advances one step at a time and never branches on what it
//! finds. It meets the same leaves, in the same order, as [`traverse`](super::traverse).
#![deny(clippy::indexing_slicing)]

use core::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use super::{
    frontier::{Frontier, NearestFirst, round_up_cutoff},
    node::{BvhNode, LEAF, ROOT},
    traverse::STOP,
};
use crate::{
    geometry::{NearFaces, SlabRay},
    math::lanes::lane,
};

/// The entries of the stack. An ancestor takes one only while it has pending children, so only a
/// very deep tree fills them.
const STACK_LEN: usize = 12;

/// A node's frontier and its child ids, in one cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StackEntry {
    keys: [i32; 8],
    children: [u32; 8],
}

/// The keys of a sentinel entry below each tree's entries, which spares a test for an empty stack.
const NO_CHILDREN: [i32; 8] = [i32::MAX; 8];

/// What a step came to. It is a number, since a choice among an enum's variants gets compiled to
/// branches.
#[derive(Clone, Copy)]
pub(crate) struct Outcome(pub(crate) u8);

impl Outcome {
    pub(crate) const AT_NODE: Self = Self(0);
    pub(crate) const AT_LEAF: Self = Self(1);
    /// The traversal found no child, and must [resume](SteppedTraversal::resume).
    pub(crate) const DEAD_END: Self = Self(2);
    /// The tree has nothing left to visit.
    pub(crate) const EXHAUSTED: Self = Self(3);
    /// The traversal can't go on.
    pub(crate) const STACK_FULL: Self = Self(4);

    #[inline(always)]
    fn new(child: u32, has_child: bool, is_exhausted: bool) -> Self {
        let otherwise = u32::from(Self::DEAD_END.0) + u32::from(is_exhausted);
        Self(select_unpredictable(has_child, child / LEAF, otherwise) as u8)
    }
}

/// Where a ray is in a tree, or in a mesh's tree within a scene's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SteppedTraversal {
    stack: [StackEntry; STACK_LEN],
    /// The ray, in the current tree's space.
    pub(crate) slabs: SlabRay,
    near_faces: NearFaces,
    /// The node or leaf to visit next.
    child: u32,
    /// A lower bound on the distance to that child's box.
    distance: f32,
    /// No hit beyond this distance can matter.
    cutoff: f32,
    /// The cutoff, as a frontier takes it.
    limit: f32,
    /// The index of the stack's top entry.
    top: u32,
    /// The index of the first entry of the current tree.
    base: u32,
    padding: [u32; 3],
}

impl SteppedTraversal {
    /// Starts at the root of a tree.
    #[inline(always)]
    pub(crate) fn start(&mut self, slabs: SlabRay, cutoff: f32) {
        self.stack[0].keys = NO_CHILDREN;
        self.aim(slabs);
        self.child = ROOT;
        self.top = 0;
        self.base = 1;
        self.set_cutoff(cutoff);
    }

    /// Starts at the root of an inner tree, and keeps the place in the outer one.
    #[inline(always)]
    pub(crate) fn enter(&mut self) -> Outcome {
        let Some(entry) = self.stack.get_mut(self.top as usize + 1) else {
            return Outcome::STACK_FULL;
        };
        entry.keys = NO_CHILDREN;
        self.child = ROOT;
        self.top += 1;
        self.base = self.top + 1;
        Outcome::AT_NODE
    }

    /// Goes back to the outer tree, to resume there.
    #[inline(always)]
    pub(crate) fn leave(&mut self) {
        debug_assert!(self.base >= 2, "no inner tree was entered");
        self.top = self.base - 2;
        self.base = 1;
    }

    /// Drops all that is pending in the current tree, and sets the cutoff to [`STOP`].
    #[inline(always)]
    pub(crate) fn stop(&mut self) {
        self.cutoff = STOP;
        self.top = self.base - 1;
    }

    #[inline(always)]
    pub(crate) fn cutoff(&self) -> f32 {
        self.cutoff
    }

    #[inline(always)]
    pub(crate) fn set_cutoff(&mut self, cutoff: f32) {
        self.cutoff = cutoff;
        self.limit = round_up_cutoff(cutoff);
    }

    /// The id of the leaf that the last step reached, and a lower bound on the distance to its box.
    #[inline(always)]
    pub(crate) fn leaf(&self) -> (u32, f32) {
        debug_assert!(self.child & LEAF != 0, "the traversal is at a node");
        (self.child ^ LEAF, self.distance)
    }

    /// Tests the current node's boxes, moves to the nearest child that is hit, and pushes the
    /// others.
    #[inline(always)]
    pub(crate) fn descend(&mut self, nodes: &[BvhNode]) -> Outcome {
        let Some(node) = nodes.get(self.child as usize) else { return Outcome::DEAD_END };
        let Some(entry) = self.stack.get_mut(self.top as usize + 1) else {
            return Outcome::STACK_FULL;
        };
        let hits = self.slabs.test_faces(&node.boxes, &self.near_faces, self.limit);
        let lanes = hits.lanes();
        let mut frontier = NearestFirst::new(&hits);
        let next = frontier.pop();
        *entry = StackEntry { keys: frontier.0, children: node.children };
        self.top += u32::from(lanes & lanes.wrapping_sub(1) != 0);
        self.child = lane(&node.children, next.lane);
        self.distance = next.distance;
        Outcome::new(self.child, lanes != 0, false)
    }

    /// Moves to the nearest pending child of the stack's top entry, if one is within the cutoff.
    #[inline(always)]
    pub(crate) fn resume(&mut self) -> Outcome {
        let Some(entry) = self.stack.get_mut(self.top as usize) else { return Outcome::STACK_FULL };
        let mut frontier = NearestFirst { 0: entry.keys };
        let next = frontier.pop();
        entry.keys = frontier.0;
        self.child = lane(&entry.children, next.lane);
        self.distance = next.distance;
        let is_exhausted = self.top <= self.base;
        self.top = self.top.wrapping_sub(u32::from(!frontier.has_more(self.limit)));
        // An empty frontier gives the greatest bits of all.
        let has_child = next.distance.to_bits() <= self.limit.to_bits();
        Outcome::new(self.child, has_child, is_exhausted)
    }

    /// Sets the ray, in the space of the tree that it is in or about to be in.
    #[inline(always)]
    pub(crate) fn aim(&mut self, slabs: SlabRay) {
        self.slabs = slabs;
        self.near_faces = slabs.near_faces();
    }
}
