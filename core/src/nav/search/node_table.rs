//! A search's memory: its nodes, a hash table that finds them, and a heap of the open ones.

use bytemuck::{Pod, Zeroable};

use super::{map::Map, place::Place, way::PackedWay};
use crate::{
    error::{Buffer, Error, Result},
    math::max,
    memory::{Arena, Extent, Split},
    tile::TileCoord,
};

/// No node.
pub(super) const NO_NODE: u16 = u16::MAX;

pub(super) const MAX_NODES: usize = NO_NODE as usize;

/// A node, a bucket and a place in the heap.
pub(super) const BYTES_PER_NODE: usize = size_of::<Node>() + 4;

/// The node that a search starts from.
pub(super) const FIRST_NODE: u16 = 0;

/// A polygon or a link that the search has reached.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub(super) place: Place,
    /// The cost of the way here, and on in a straight line to the goal. It is never negative, so
    /// its sign bit says whether the node is closed.
    estimate: f32,
    pub(super) way: PackedWay,
    pub(super) parent: u16,
    next_in_bucket: u16,
}

impl Node {
    #[inline]
    pub(super) fn is_closed(&self) -> bool {
        self.estimate.is_sign_negative()
    }

    #[inline]
    pub(super) fn estimate(&self) -> f32 {
        self.estimate.abs()
    }
}

/// All that a search must keep between slices, besides its scratch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    len: usize,
    open: usize,
}

impl Counts {
    /// The nodes that a search has left in its scratch.
    pub(super) fn nodes_in(self, scratch: &[u8]) -> &[Node] {
        Extent::new(0, self.len).of(scratch)
    }
}

#[derive(Debug)]
pub(super) struct Nodes<'a> {
    nodes: &'a mut [Node],
    buckets: &'a mut [u16],
    heap: &'a mut [u16],
    len: usize,
    open: usize,
    /// For breaking ties by tile coordinate, since slots depend on load order.
    map: &'a Map<'a>,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(scratch: &'a mut [u8], map: &'a Map<'a>) -> Result<Self> {
        let nodes = Self::resume(scratch, map, Counts::default())?;
        nodes.buckets.fill(NO_NODE);
        Ok(nodes)
    }

    pub(super) fn resume(
        scratch: &'a mut [u8],
        map: &'a Map<'a>,
        Counts { len, open }: Counts,
    ) -> Result<Self> {
        let mut arena = Arena::new(Buffer::SearchScratch, scratch)?;
        arena.check_room(BYTES_PER_NODE)?;
        let capacity = (scratch.len() / BYTES_PER_NODE).min(MAX_NODES);
        let (nodes, indices) = (arena.take(capacity)?, arena.take(2 * capacity)?).split(scratch);
        let (buckets, heap) = indices.split_at_mut_checked(capacity).unwrap_or_default();
        Ok(Self { nodes, buckets, heap, len, open, map })
    }

    pub(super) fn counts(&self) -> Counts {
        Counts { len: self.len, open: self.open }
    }

    /// The error for a query that can't answer without one more node.
    pub(super) fn shortage(&self) -> Error {
        let had = self.nodes.len() * BYTES_PER_NODE;
        Error::Full { buffer: Buffer::SearchScratch, had, needed: had + BYTES_PER_NODE }
    }

    /// In the order in which they were reached.
    pub(super) fn all(&self) -> &[Node] {
        self.nodes.get(..self.len).unwrap_or_default()
    }

    pub(super) fn into_all(self) -> &'a [Node] {
        self.nodes.get(..self.len).unwrap_or_default()
    }

    /// A node and those before it, back to the first.
    pub(super) fn lineage(&self, last: u16) -> impl Iterator<Item = &Node> + Clone {
        core::iter::successors(self.get(last), |node| self.get(node.parent)).take(self.len)
    }

    /// Ends the search, and leaves the route to a node at the start of the scratch. Returns its
    /// length.
    pub(super) fn into_route(self, last: u16) -> usize {
        // The tables hold the places, a half each, while the references are written over the nodes.
        let mut len = 0;
        let mut index = last;
        for (low, high) in self.buckets.iter_mut().zip(self.heap.iter_mut()) {
            let Some(node) = self.nodes.get(usize::from(index)) else { break };
            (*low, *high) = (node.place.0 as u16, (node.place.0 >> 16) as u16);
            (len, index) = (len + 1, node.parent);
        }
        let [lows, highs] =
            [self.buckets, self.heap].map(|table| table.get(..len).unwrap_or_default());
        let halves = lows.iter().rev().zip(highs.iter().rev());
        let route = Extent::new(0, len).of_mut(bytemuck::cast_slice_mut(self.nodes));
        for (reference, (&low, &high)) in route.iter_mut().zip(halves) {
            *reference = self.map.reference(Place(u32::from(high) << 16 | u32::from(low)));
        }
        len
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
        while let Some(node) = self.get(index).filter(|node| node.place != place) {
            index = node.next_in_bucket;
        }
        index
    }

    /// Whether a way with this estimate is worth recording, where the node is `known`.
    #[inline]
    pub(super) fn is_improved_by(&self, known: u16, estimate: f32) -> bool {
        self.get(known).is_none_or(|rival| !rival.is_closed() && estimate < rival.estimate)
    }

    /// Records a way to a polygon, whose open node is `known` if it has one. The way is better than
    /// that node's. Returns `None` if there is no room.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn reach(
        &mut self,
        place: Place,
        known: u16,
        estimate: f32,
        way: PackedWay,
        parent: u16,
    ) -> Option<()> {
        let estimate = max(estimate, 0.0);
        if let Some(node) = self.nodes.get_mut(usize::from(known)) {
            *node = Node { estimate, way, parent, ..*node };
            // This is rare enough, and the heap small enough, that no node keeps its place in it.
            let at = self.heap.iter().take(self.open).position(|&open| open == known)?;
            return self.sift_up(known, at);
        }
        let index = self.len as u16;
        let bucket = self.bucket(place);
        let slot = self.nodes.get_mut(self.len)?;
        let next_in_bucket = core::mem::replace(self.buckets.get_mut(bucket)?, index);
        *slot = Node { place, estimate, way, parent, next_in_bucket };
        (self.len, self.open) = (self.len + 1, self.open + 1);
        self.sift_up(index, self.open - 1)
    }

    /// Closes and returns the open node with the least estimate.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(u16, Node)> {
        self.open = self.open.checked_sub(1)?;
        let best = *self.heap.first()?;
        let last = *self.heap.get(self.open)?;
        // The hole sinks to the bottom without a comparison to `last`, which nearly always belongs
        // there.
        let mut at = 0;
        while let Some(&[left, right]) = self.heap.get(..=self.open)?.get(2 * at + 1..2 * at + 3) {
            let goes_right =
                self.is_before(self.get(right)?, self.get(left)?) & (2 * at + 2 < self.open);
            self.put(if goes_right { right } else { left }, at)?;
            at = 2 * at + 1 + usize::from(goes_right);
        }
        self.sift_up(last, at)?;
        let node = self.nodes.get_mut(usize::from(best))?;
        node.estimate = -node.estimate;
        Some((best, *node))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn sift_up(&mut self, index: u16, mut at: usize) -> Option<()> {
        let node = *self.get(index)?;
        while at > 0 {
            let parent = *self.heap.get((at - 1) / 2)?;
            if !self.is_before(&node, self.get(parent)?) {
                break;
            }
            self.put(parent, at)?;
            at = (at - 1) / 2;
        }
        self.put(index, at)
    }

    #[inline(always)]
    fn put(&mut self, index: u16, at: usize) -> Option<()> {
        self.heap.get_mut(at).map(|slot| *slot = index)
    }

    /// The estimates of open nodes order as their bits do.
    #[inline(always)]
    fn is_before(&self, first: &Node, second: &Node) -> bool {
        let [ours, theirs] = [first.estimate.to_bits(), second.estimate.to_bits()];
        if ours == theirs { self.ranks_before(first.place, second.place) } else { ours < theirs }
    }

    #[inline(never)]
    fn ranks_before(&self, first: Place, second: Place) -> bool {
        self.rank(first) < self.rank(second)
    }

    /// Links come first, by id.
    fn rank(&self, place: Place) -> (Option<TileCoord>, u32, usize) {
        match self.map.link_at(place) {
            Some((slot, end)) => (None, slot.link.id, end),
            None => (self.map.slot(place.slot()).map(|slot| slot.coord), 0, place.polygon()),
        }
    }
}
