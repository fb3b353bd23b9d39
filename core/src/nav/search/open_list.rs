//! The open list: the nodes that a search has yet to expand, in a binary min-heap by estimate.

use super::node::NodeRecord;
use crate::{
    nav::tiles::{LoadedTiles, PolygonIndex},
    tile::TileCoord,
};

/// Node indices, as a binary heap. Each method is given the nodes that the indices refer to, and
/// the tiles by which ties are broken.
#[derive(Debug)]
pub(super) struct OpenList<'a> {
    pub(super) heap: &'a mut [u16],
    pub(super) len: usize,
}

impl OpenList<'_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn push(
        &mut self,
        index: u16,
        nodes: &[NodeRecord],
        tiles: &LoadedTiles<'_>,
    ) -> Option<()> {
        debug_assert!(self.len < self.heap.len(), "the heap has an entry for every node");
        self.len += 1;
        self.sift_up(index, self.len - 1, nodes, tiles)
    }

    /// Restores the heap's order after an open node's estimate has fallen.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn decrease_key(
        &mut self,
        index: u16,
        nodes: &[NodeRecord],
        tiles: &LoadedTiles<'_>,
    ) -> Option<()> {
        // This is rare enough, and the heap small enough, that nodes don't store their positions.
        let at = self.heap.iter().take(self.len).position(|&open| open == index);
        debug_assert!(at.is_some(), "every open node is in the heap");
        self.sift_up(index, at?, nodes, tiles)
    }

    /// Removes the node with the least estimate, and returns its index.
    #[inline]
    pub(super) fn pop(&mut self, nodes: &[NodeRecord], tiles: &LoadedTiles<'_>) -> Option<u16> {
        let node = |index: u16| nodes.get(usize::from(index));
        self.len = self.len.checked_sub(1)?;
        let best = *self.heap.first()?;
        let last = *self.heap.get(self.len)?;
        // The hole sinks to the bottom without a comparison to `last`, which nearly always belongs
        // there.
        let mut at = 0;
        while let Some(&[left, right]) = self.heap.get(..=self.len)?.get(2 * at + 1..2 * at + 3) {
            let goes_right = is_before(node(right)?, node(left)?, tiles) & (2 * at + 2 < self.len);
            self.put(if goes_right { right } else { left }, at)?;
            at = 2 * at + 1 + usize::from(goes_right);
        }
        self.sift_up(last, at, nodes, tiles)?;
        debug_assert!(node(best)?.estimate <= node(*self.heap.first()?)?.estimate, "heap order");
        Some(best)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn sift_up(
        &mut self,
        index: u16,
        mut at: usize,
        nodes: &[NodeRecord],
        tiles: &LoadedTiles<'_>,
    ) -> Option<()> {
        let node = *nodes.get(usize::from(index))?;
        while at > 0 {
            let parent = *self.heap.get((at - 1) / 2)?;
            if !is_before(&node, nodes.get(usize::from(parent))?, tiles) {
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
}

/// The heap's order. Open nodes' estimates are never negative, so they order as their bits do.
#[inline(always)]
fn is_before(first: &NodeRecord, second: &NodeRecord, tiles: &LoadedTiles<'_>) -> bool {
    let [ours, theirs] = [first.estimate.to_bits(), second.estimate.to_bits()];
    if ours == theirs { wins_tie(first.polygon, second.polygon, tiles) } else { ours < theirs }
}

#[inline(never)]
fn wins_tie(first: PolygonIndex, second: PolygonIndex, tiles: &LoadedTiles<'_>) -> bool {
    tie_rank(first, tiles) < tie_rank(second, tiles)
}

/// Links come first, by id, and then polygons, by tile coordinate. Slots play no part, since they
/// depend on load order.
fn tie_rank(polygon: PolygonIndex, tiles: &LoadedTiles<'_>) -> (Option<TileCoord>, u32, usize) {
    match tiles.link_at(polygon) {
        Some((slot, end)) => (None, slot.link.id, end),
        None => (tiles.slot(polygon.slot()).map(|slot| slot.coord), 0, polygon.in_tile()),
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, vec::Vec};

    use bytemuck::Zeroable;

    use super::*;
    use crate::nav::tests::{rng, square};

    fn node(polygon: PolygonIndex, estimate: usize) -> NodeRecord {
        NodeRecord { polygon, estimate: estimate as f32, ..Zeroable::zeroed() }
    }

    #[test]
    fn nodes_leave_in_a_sorted_set_s_order_as_estimates_fall() {
        let navmesh = square();
        let tiles = navmesh.loaded_tiles();
        let mut open = OpenList { heap: &mut [0; 2000], len: 0 };
        let mut nodes = Vec::new();
        // All the polygons are in one tile, so ties go to the lower node index.
        let mut model = BTreeSet::<(usize, u16)>::new();
        let mut below = rng(1);
        for _ in 0..2000 {
            match below(4) {
                0 => {
                    assert_eq!(open.pop(&nodes, &tiles), model.pop_first().map(|(_, index)| index));
                }
                1 if !model.is_empty() => {
                    let (old, index) = *model.iter().nth(below(model.len())).unwrap();
                    let new = below(old + 1);
                    model.remove(&(old, index));
                    model.insert((new, index));
                    nodes.get_mut(usize::from(index)).unwrap().estimate = new as f32;
                    open.decrease_key(index, &nodes, &tiles).unwrap();
                }
                _ => {
                    let index = nodes.len() as u16;
                    let estimate = below(50);
                    nodes.push(node(PolygonIndex::new(0, index), estimate));
                    model.insert((estimate, index));
                    open.push(index, &nodes, &tiles).unwrap();
                }
            }
        }
        let rest = core::iter::from_fn(|| open.pop(&nodes, &tiles));
        assert!(rest.eq(model.into_iter().map(|(_, index)| index)));
    }

    #[test]
    fn ties_go_by_tile_coordinate_whatever_the_slots() {
        let mut navmesh = square();
        let coords: Vec<_> = navmesh.coords().collect();
        // Freed slots are reused last first, so this reverses them.
        coords.iter().for_each(|&coord| assert!(navmesh.remove_tile(coord)));
        navmesh.load_all().unwrap();
        let tiles = navmesh.loaded_tiles();
        assert!(!tiles.order().is_sorted());
        let nodes: Vec<_> =
            (0..coords.len() as u32).map(|slot| node(PolygonIndex::new(slot, 0), 1)).collect();
        let mut open = OpenList { heap: &mut [0; 256], len: 0 };
        (0..nodes.len() as u16).for_each(|index| open.push(index, &nodes, &tiles).unwrap());
        let popped = core::iter::from_fn(|| open.pop(&nodes, &tiles));
        assert!(popped.map(|slot| tiles.slot(slot.into()).unwrap().coord).eq(coords));
    }
}
