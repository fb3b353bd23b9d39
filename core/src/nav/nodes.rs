//! A search's memory: its nodes, a hash table that finds them, and a heap of the open ones.

use bytemuck::{Pod, Zeroable};

use super::{crossings::Place, navmesh::Slot};
use crate::{
    error::{Buffer, Result},
    memory::{Arena, Split},
    tile::Point,
};

/// No node.
pub(super) const NO_NODE: u16 = u16::MAX;

pub(super) const MAX_NODES: usize = NO_NODE as usize;

/// A node, a bucket and a place in the heap.
pub(super) const BYTES_PER_NODE: usize = size_of::<Node>() + 4;

/// A polygon that the search has reached.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    place: u32,
    /// The length of the way here, and on in a straight line to the goal.
    pub(super) estimate: f32,
    /// Where that way enters the polygon.
    pub(super) entry: Point,
    /// The node before, and once the path is found, the node after.
    pub(super) link: u16,
    /// Its place in the heap, or [`NO_NODE`] once it is closed.
    heap_index: u16,
    next_in_bucket: u16,
}

impl Node {
    #[inline]
    pub(super) fn place(&self) -> Place {
        Place(self.place)
    }

    #[inline]
    pub(super) fn is_closed(&self) -> bool {
        self.heap_index == NO_NODE
    }
}

pub(super) struct Nodes<'a> {
    nodes: &'a mut [Node],
    buckets: &'a mut [u16],
    heap: &'a mut [u16],
    len: usize,
    open: usize,
    /// For breaking ties by tile coordinate, since slots depend on load order.
    slots: &'a [Slot],
}

impl<'a> Nodes<'a> {
    pub(super) fn new(scratch: &'a mut [u8], slots: &'a [Slot]) -> Result<Self> {
        let mut arena = Arena::new(Buffer::SearchScratch, scratch)?;
        arena.check_room(BYTES_PER_NODE)?;
        let capacity = (scratch.len() / BYTES_PER_NODE).min(MAX_NODES);
        let (nodes, indices) = (arena.take(capacity)?, arena.take(2 * capacity)?).split(scratch);
        let (buckets, heap) = indices.split_at_mut_checked(capacity).unwrap_or_default();
        buckets.fill(NO_NODE);
        Ok(Self { nodes, buckets, heap, len: 0, open: 0, slots })
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn get(&self, index: u16) -> Option<&Node> {
        self.nodes.get(usize::from(index))
    }

    #[inline]
    fn bucket(&self, place: Place) -> usize {
        ((u64::from(place.0.wrapping_mul(0x9e37_79b1)) * self.buckets.len() as u64) >> 32) as usize
    }

    /// The node of a polygon, or [`NO_NODE`].
    #[inline]
    pub(super) fn find(&self, place: Place) -> u16 {
        let mut index = self.buckets.get(self.bucket(place)).map_or(NO_NODE, |&first| first);
        while let Some(node) = self.get(index).filter(|node| node.place != place.0) {
            index = node.next_in_bucket;
        }
        index
    }

    /// Records a way to a polygon, whose open node is `known` if it has one. The way is better than
    /// that node's. Returns `None` if there is no room.
    #[inline]
    pub(super) fn reach(
        &mut self,
        place: Place,
        known: u16,
        estimate: f32,
        entry: Point,
        link: u16,
    ) -> Option<()> {
        if let Some(node) = self.nodes.get_mut(usize::from(known)) {
            *node = Node { estimate, entry, link, ..*node };
            let at = node.heap_index.into();
            return self.sift_up(known, at);
        }
        let (index, bucket) = (self.len as u16, self.bucket(place));
        let slot = self.nodes.get_mut(self.len)?;
        let next_in_bucket = core::mem::replace(self.buckets.get_mut(bucket)?, index);
        *slot = Node { place: place.0, estimate, entry, link, heap_index: 0, next_in_bucket };
        (self.len, self.open) = (self.len + 1, self.open + 1);
        self.sift_up(index, self.open - 1)
    }

    /// Closes and returns the open node with the least estimate.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(u16, Node)> {
        self.open = self.open.checked_sub(1)?;
        let (best, last) = (*self.heap.first()?, *self.heap.get(self.open)?);
        // The hole sinks to the bottom without a comparison to `last`, which nearly always belongs
        // there.
        let mut at = 0;
        while 2 * at + 1 < self.open {
            let (left, right) = (2 * at + 1, (2 * at + 2).min(self.open - 1));
            let child = if self.is_before(*self.heap.get(right)?, *self.heap.get(left)?)? {
                right
            } else {
                left
            };
            self.put(*self.heap.get(child)?, at)?;
            at = child;
        }
        self.sift_up(last, at)?;
        let node = self.nodes.get_mut(usize::from(best))?;
        node.heap_index = NO_NODE;
        Some((best, *node))
    }

    #[inline]
    fn sift_up(&mut self, index: u16, mut at: usize) -> Option<()> {
        while at > 0 {
            let parent = *self.heap.get((at - 1) / 2)?;
            if !self.is_before(index, parent)? {
                break;
            }
            self.put(parent, at)?;
            at = (at - 1) / 2;
        }
        self.put(index, at)
    }

    #[inline]
    fn put(&mut self, index: u16, at: usize) -> Option<()> {
        *self.heap.get_mut(at)? = index;
        self.nodes.get_mut(usize::from(index))?.heap_index = at as u16;
        Some(())
    }

    #[inline]
    fn is_before(&self, first: u16, second: u16) -> Option<bool> {
        let (first, second) = (self.get(first)?, self.get(second)?);
        if first.estimate != second.estimate {
            return Some(first.estimate < second.estimate);
        }
        let rank =
            |place: Place| Some((self.slots.get(place.slot() as usize)?.coord, place.polygon()));
        Some(rank(first.place())? < rank(second.place())?)
    }

    /// Turns the links from `last` back to the start round, so that they lead from the start, which
    /// is node 0, to `last`.
    pub(super) fn reverse_links(&mut self, last: u16) {
        let (mut after, mut index) = (NO_NODE, last);
        while let Some(node) = self.nodes.get_mut(usize::from(index)) {
            (after, index) = (index, core::mem::replace(&mut node.link, after));
        }
    }
}
