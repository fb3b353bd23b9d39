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
    nav::tiles::{BYTES_PER_NODE, LoadedTiles, MAX_NODES, PolygonIndex},
};

// Each node takes its record, a hash bucket and an entry of the open list.
const _: () = assert!(BYTES_PER_NODE == size_of::<NodeRecord>() + 2 * size_of::<u16>());
const _: () = assert!(MAX_NODES == NO_NODE as usize);

/// All that a node table keeps outside its scratch, for resuming a sliced search.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NodeCounts {
    len: usize,
    open: usize,
}

impl NodeCounts {
    /// The nodes that a search has left in its scratch.
    pub(crate) fn nodes_in(self, scratch: &[u8]) -> &[NodeRecord] {
        Extent::new(0, self.len).slice(scratch)
    }
}

/// Each polygon or link has one node at most. Nodes are never removed, so their indices are stable.
#[derive(Debug)]
pub(crate) struct NodeTable<'a> {
    nodes: &'a mut [NodeRecord],
    buckets: &'a mut [u16],
    open: OpenList<'a>,
    len: usize,
    /// The open list breaks ties by tile coordinate, since slots depend on load order.
    tiles: &'a LoadedTiles<'a>,
}

impl<'a> NodeTable<'a> {
    pub(crate) fn new(scratch: &'a mut [u8], tiles: &'a LoadedTiles<'a>) -> Result<Self> {
        let nodes = Self::resume(scratch, tiles, NodeCounts::default())?;
        nodes.buckets.fill(NO_NODE);
        Ok(nodes)
    }

    pub(crate) fn resume(
        scratch: &'a mut [u8],
        tiles: &'a LoadedTiles<'a>,
        NodeCounts { len, open }: NodeCounts,
    ) -> Result<Self> {
        let mut arena = Arena::new(Buffer::SearchScratch, scratch)?;
        arena.check_room(BYTES_PER_NODE)?;
        let capacity = (scratch.len() / BYTES_PER_NODE).min(MAX_NODES);
        let (nodes, indices) = (arena.take(capacity)?, arena.take(2 * capacity)?).split(scratch);
        let (buckets, heap) = indices.split_at_mut_checked(capacity).unwrap_or_default();
        debug_assert!(open <= len, "every open node is in the table");
        Ok(Self { nodes, buckets, open: OpenList { heap, len: open }, len, tiles })
    }

    pub(crate) fn counts(&self) -> NodeCounts {
        NodeCounts { len: self.len, open: self.open.len }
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

    /// Ends the search, and leaves the route to a node at the start of the scratch. Returns its
    /// length.
    pub(crate) fn into_route(self, last: u16) -> usize {
        // The references overwrite the nodes, so the route's polygon indices are first saved: their
        // low halves in the buckets, and their high halves in the heap.
        let mut len = 0;
        let mut node_index = last;
        for (low, high) in self.buckets.iter_mut().zip(self.open.heap.iter_mut()) {
            let Some(node) = self.nodes.get(usize::from(node_index)) else { break };
            *low = node.polygon.0 as u16;
            *high = (node.polygon.0 >> 16) as u16;
            len += 1;
            node_index = node.parent;
        }
        debug_assert_eq!(node_index, NO_NODE, "parents lead back to the start");
        let [lows, highs] =
            [self.buckets, self.open.heap].map(|table| table.get(..len).unwrap_or_default());
        let halves = lows.iter().rev().zip(highs.iter().rev());
        let route = Extent::new(0, len).slice_mut(bytemuck::cast_slice_mut(self.nodes));
        for (reference, (&low, &high)) in route.iter_mut().zip(halves) {
            *reference = self.tiles.reference(PolygonIndex(u32::from(high) << 16 | u32::from(low)));
        }
        len
    }

    #[inline]
    pub(super) fn get(&self, node_index: u16) -> Option<&NodeRecord> {
        self.nodes.get(usize::from(node_index))
    }

    #[inline]
    fn bucket(&self, polygon: PolygonIndex) -> usize {
        ((u64::from(polygon.0.wrapping_mul(0x9e37_79b1)) * self.buckets.len() as u64) >> 32)
            as usize
    }

    /// The node of a polygon, or [`NO_NODE`].
    #[inline]
    pub(crate) fn find(&self, polygon: PolygonIndex) -> u16 {
        let mut node_index = self.buckets.get(self.bucket(polygon)).map_or(NO_NODE, |&first| first);
        while let Some(node) = self.get(node_index).filter(|node| node.polygon != polygon) {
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
            return self.open.decrease_key(known, self.nodes, self.tiles);
        }
        let node_index = self.len as u16;
        let bucket = self.bucket(polygon);
        let slot = self.nodes.get_mut(self.len)?;
        let next_in_bucket = core::mem::replace(self.buckets.get_mut(bucket)?, node_index);
        *slot = NodeRecord { polygon, estimate, tip, parent, next_in_bucket };
        self.len += 1;
        self.open.push(node_index, self.nodes, self.tiles)
    }

    /// Closes and returns the open node with the least estimate.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<(u16, NodeRecord)> {
        let best = self.open.pop(self.nodes, self.tiles)?;
        let node = self.nodes.get_mut(usize::from(best))?;
        debug_assert!(!node.is_closed(), "the open list holds only open nodes");
        node.estimate = -node.estimate;
        Some((best, *node))
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::HashMap, vec, vec::Vec};

    use super::*;
    use crate::nav::{
        PolygonRef,
        tests::{rng, square},
    };

    fn open(
        nodes: &mut NodeTable<'_>,
        polygon: PolygonIndex,
        estimate: f32,
        parent: u16,
    ) -> Option<()> {
        nodes.open_node(polygon, nodes.find(polygon), estimate, PackedFunnelTip::default(), parent)
    }

    #[test]
    fn it_finds_what_a_hash_map_does_and_refuses_a_node_too_many() {
        let navmesh = square();
        let tiles = navmesh.loaded_tiles();
        let mut scratch = vec![0xa5; 100 * BYTES_PER_NODE];
        let mut nodes = NodeTable::new(&mut scratch, &tiles).unwrap();
        let mut model = HashMap::new();
        let mut below = rng(1);
        for _ in 0..1000 {
            let polygon = PolygonIndex::new(below(4) as u32, below(50) as u16);
            assert_eq!(nodes.find(polygon), model.get(&polygon).copied().unwrap_or(NO_NODE));
            if !model.contains_key(&polygon) {
                let fits = model.len() < 100;
                assert_eq!(open(&mut nodes, polygon, 1.0, NO_NODE).is_some(), fits);
                model.extend(fits.then_some((polygon, model.len() as u16)));
            }
        }
        assert_eq!(nodes.all().len(), 100);
    }

    #[test]
    fn only_an_open_node_is_improved_and_only_by_a_lower_estimate() {
        let navmesh = square();
        let tiles = navmesh.loaded_tiles();
        let mut scratch = vec![0; BYTES_PER_NODE];
        let mut nodes = NodeTable::new(&mut scratch, &tiles).unwrap();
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

    #[test]
    fn a_route_through_every_node_survives_resuming_and_overwrites_the_nodes() {
        let navmesh = square();
        let tiles = navmesh.loaded_tiles();
        let route: Vec<_> = navmesh.polygons().map(|(reference, _)| reference).collect();
        let mut scratch = vec![0; route.len() * BYTES_PER_NODE];
        let mut counts = NodeTable::new(&mut scratch, &tiles).unwrap().counts();
        let mut last = NO_NODE;
        for reference in &route {
            let mut nodes = NodeTable::resume(&mut scratch, &tiles, counts).unwrap();
            open(&mut nodes, reference.index, 1.0, last).unwrap();
            (last, _) = nodes.pop().unwrap();
            counts = nodes.counts();
        }
        let len = NodeTable::resume(&mut scratch, &tiles, counts).unwrap().into_route(last);
        assert_eq!(Extent::<PolygonRef>::new(0, len).slice(&scratch), route);
    }
}
