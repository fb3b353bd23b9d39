//! The node table: a search's nodes, a hash table that finds a polygon's node, and the open list,
//! all in the caller's scratch. It plays the part of Detour's `dtNodePool`.

use super::{
    funnel_tip::PackedFunnelTip,
    node::{NO_NODE, NodeRecord},
    open_list::OpenList,
};
use crate::{
    error::{Buffer, Error, Result},
    math::max,
    memory::{Arena, Extent, SplitBorrow},
    nav::tiles::{BYTES_PER_NODE, MAX_NODES, PolygonIndex},
};

// Each node takes its record, a hash bucket and an entry of the open list.
const _: () = assert!(BYTES_PER_NODE == size_of::<NodeRecord>() + 2 * size_of::<u16>());
const _: () = assert!(MAX_NODES == NO_NODE as usize);

/// The hash buckets that a table starts with. It takes more as it fills, so that a short search
/// doesn't pay to clear a large scratch.
const FIRST_BUCKETS: usize = 512;

/// All that a node table keeps outside its scratch, for resuming a sliced search.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NodeCounts {
    len: u16,
    open: u16,
    buckets: u16,
}

impl NodeCounts {
    pub(crate) fn len(self) -> usize {
        self.len.into()
    }

    /// The nodes that a search has left in its scratch.
    pub(crate) fn nodes_in(self, scratch: &[u8]) -> &[NodeRecord] {
        Extent::new(0, self.len.into()).slice(scratch)
    }
}

/// Nodes are never removed, so their indices are stable.
#[derive(Debug)]
pub(crate) struct NodeTable<'a> {
    nodes: &'a mut [NodeRecord],
    buckets: &'a mut [u16],
    /// How many of the buckets are in use.
    bucket_count: usize,
    open: OpenList<'a>,
    len: usize,
}

impl<'a> NodeTable<'a> {
    pub(crate) fn new(scratch: &'a mut [u8]) -> Result<Self> {
        let mut nodes = Self::resume(scratch, NodeCounts::default())?;
        nodes.rehash(FIRST_BUCKETS);
        Ok(nodes)
    }

    pub(crate) fn resume(scratch: &'a mut [u8], counts: NodeCounts) -> Result<Self> {
        let mut arena = Arena::new(Buffer::SearchScratch, scratch)?;
        arena.check_room(BYTES_PER_NODE)?;
        let capacity = (scratch.len() / BYTES_PER_NODE).min(MAX_NODES);
        let (nodes, indices) = (arena.take(capacity)?, arena.take(2 * capacity)?).split(scratch);
        let (buckets, heap) = indices.split_at_mut_checked(capacity).unwrap_or_default();
        debug_assert!(counts.open <= counts.len, "every open node is in the table");
        let open = OpenList { heap, len: counts.open.into() };
        Ok(Self {
            nodes,
            buckets,
            bucket_count: counts.buckets.into(),
            open,
            len: counts.len.into(),
        })
    }

    pub(super) fn resume_or_new(scratch: &'a mut [u8], counts: Option<NodeCounts>) -> Result<Self> {
        match counts {
            Some(counts) => Self::resume(scratch, counts),
            None => Self::new(scratch),
        }
    }

    pub(crate) fn counts(&self) -> NodeCounts {
        let buckets = self.bucket_count as u16;
        NodeCounts { len: self.len as u16, open: self.open.len as u16, buckets }
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
        self.open.len = 0;
        self.rehash(self.bucket_count);
    }

    /// Takes all the buckets at once, so that no later step has to file every node again.
    pub(crate) fn use_all_buckets(&mut self) {
        self.rehash(MAX_NODES);
    }

    #[inline(never)]
    fn rehash(&mut self, bucket_count: usize) {
        self.bucket_count = bucket_count.min(self.buckets.len());
        let buckets = self.buckets.get_mut(..self.bucket_count).unwrap_or_default();
        buckets.fill(NO_NODE);
        for (node, node_index) in self.nodes.iter_mut().zip(0..self.len as u16) {
            if let Some(first) = buckets.get_mut(bucket_of(node.polygon, self.bucket_count)) {
                node.next_in_bucket = core::mem::replace(first, node_index);
            }
        }
    }

    /// The error for a query that can't answer without one more node.
    pub(crate) fn out_of_nodes_error(&self) -> Error {
        let had = self.nodes.len() * BYTES_PER_NODE;
        Error::Full { buffer: Buffer::SearchScratch, had, needed: had + BYTES_PER_NODE }
    }

    /// Every node, in the order in which they were reached.
    pub(crate) fn all(&self) -> &[NodeRecord] {
        self.nodes.get(..self.len).unwrap_or_default()
    }

    pub(crate) fn into_all(self) -> &'a [NodeRecord] {
        self.nodes.get(..self.len).unwrap_or_default()
    }

    /// The node `last` and its ancestors, back to the start's.
    pub(crate) fn ancestry(&self, last: u16) -> impl Iterator<Item = &NodeRecord> + Clone {
        core::iter::successors(self.get(last), |node| self.get(node.parent)).take(self.len)
    }

    /// The nodes, and the two arrays of indices, which have an entry for each.
    pub(super) fn into_arrays(self) -> (&'a mut [NodeRecord], [&'a mut [u16]; 2]) {
        (self.nodes, [self.buckets, self.open.heap])
    }

    #[inline]
    pub(super) fn get(&self, node_index: u16) -> Option<&NodeRecord> {
        self.nodes.get(usize::from(node_index))
    }

    /// A node's polygon or link, or [`PolygonIndex::NONE`] for [`NO_NODE`].
    #[inline]
    pub(super) fn polygon_of(&self, node_index: u16) -> PolygonIndex {
        self.get(node_index).map_or(PolygonIndex::NONE, |node| node.polygon)
    }

    #[inline]
    pub(super) fn is_closed(&self, node_index: u16) -> bool {
        self.get(node_index).is_some_and(NodeRecord::is_closed)
    }

    /// A node of a polygon, or [`NO_NODE`].
    #[inline]
    pub(crate) fn find(&self, polygon: PolygonIndex) -> u16 {
        self.find_entered(polygon, None)
    }

    /// As [`Self::find`], but with `from`, only a node that was entered from there will do.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn find_entered(&self, polygon: PolygonIndex, from: Option<PolygonIndex>) -> u16 {
        let bucket = self.buckets.get(bucket_of(polygon, self.bucket_count));
        let mut node_index = bucket.map_or(NO_NODE, |&first| first);
        while let Some(node) = self.get(node_index) {
            if node.polygon == polygon && from.is_none_or(|it| it == self.polygon_of(node.parent)) {
                break;
            }
            node_index = node.next_in_bucket;
        }
        node_index
    }

    /// Whether a path with this estimate is worth recording. `known` is its polygon's node, or
    /// [`NO_NODE`].
    #[inline]
    pub(crate) fn is_improved_by(&self, known: u16, estimate: f32) -> bool {
        self.get(known).is_none_or(|node| !node.is_closed() && estimate < node.estimate)
    }

    /// Records a better path to `polygon`. It updates the open node `known`, or adds a node if that
    /// is [`NO_NODE`]. Returns `None` if the table is full.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn open_node(
        &mut self,
        polygon: PolygonIndex,
        known: u16,
        estimate: f32,
        tip: PackedFunnelTip,
        parent: u16,
    ) -> Option<()> {
        debug_assert!(self.get(parent).is_none_or(NodeRecord::is_closed), "a parent is closed");
        let estimate = max(estimate, 0.0);
        if let Some(node) = self.nodes.get_mut(usize::from(known)) {
            debug_assert!(!node.is_closed(), "a closed node is final");
            debug_assert!(estimate <= node.estimate, "an estimate only falls");
            *node = NodeRecord { estimate, tip, parent, ..*node };
            return self.open.decrease_key(known, self.nodes);
        }
        if 2 * self.len > self.bucket_count && self.bucket_count < self.buckets.len() {
            self.rehash(8 * self.bucket_count);
        }
        let node_index = self.len as u16;
        let bucket = bucket_of(polygon, self.bucket_count);
        let slot = self.nodes.get_mut(self.len)?;
        let next_in_bucket = core::mem::replace(self.buckets.get_mut(bucket)?, node_index);
        *slot = NodeRecord { polygon, estimate, tip, parent, next_in_bucket };
        self.len += 1;
        self.open.push(node_index, self.nodes)
    }

    /// Closes and returns the open node with the least estimate.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn pop(&mut self) -> Option<(u16, NodeRecord)> {
        let best = self.open.pop(self.nodes)?;
        let node = self.nodes.get_mut(usize::from(best))?;
        debug_assert!(!node.is_closed(), "the open list holds only open nodes");
        node.estimate = -node.estimate;
        Some((best, *node))
    }
}

/// Fibonacci hashing, scaled to the number of buckets.
#[inline(always)]
fn bucket_of(polygon: PolygonIndex, bucket_count: usize) -> usize {
    ((u64::from(polygon.0.wrapping_mul(0x9e37_79b1)) * bucket_count as u64) >> 32) as usize
}

#[cfg(test)]
mod tests {
    use std::{collections::HashMap, vec};

    use super::*;
    use crate::nav::tests::rng;

    fn open(
        nodes: &mut NodeTable<'_>,
        polygon: PolygonIndex,
        estimate: f32,
        parent: u16,
    ) -> Option<()> {
        nodes.open_node(polygon, nodes.find(polygon), estimate, PackedFunnelTip::default(), parent)
    }

    #[test]
    fn it_finds_what_a_hash_map_does_as_it_grows_and_refuses_a_node_too_many() {
        let mut scratch = vec![0xa5; 3000 * BYTES_PER_NODE];
        let mut nodes = NodeTable::new(&mut scratch).unwrap();
        let mut model = HashMap::new();
        let mut below = rng(1);
        for _ in 0..30_000 {
            let polygon = PolygonIndex::new(below(80) as u32, below(50) as u16);
            assert_eq!(nodes.find(polygon), model.get(&polygon).copied().unwrap_or(NO_NODE));
            if !model.contains_key(&polygon) {
                let fits = model.len() < 3000;
                assert_eq!(open(&mut nodes, polygon, 1.0, NO_NODE).is_some(), fits);
                model.extend(fits.then_some((polygon, model.len() as u16)));
            }
        }
        assert_eq!(nodes.all().len(), 3000);
    }

    #[test]
    fn only_an_open_node_is_improved_and_only_by_a_lower_estimate() {
        let mut scratch = vec![0; BYTES_PER_NODE];
        let mut nodes = NodeTable::new(&mut scratch).unwrap();
        open(&mut nodes, PolygonIndex::new(0, 0), 5.0, NO_NODE).unwrap();
        assert_eq!(
            [4.0, 5.0, 6.0].map(|estimate| nodes.is_improved_by(0, estimate)),
            [true, false, false]
        );
        open(&mut nodes, PolygonIndex::new(0, 0), 0.0, NO_NODE).unwrap();
        let (_, node) = nodes.pop().unwrap();
        assert!(node.is_closed() && node.estimate() == 0.0);
        assert!(!nodes.is_improved_by(0, -1.0) && nodes.pop().is_none());
    }
}
