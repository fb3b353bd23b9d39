//! Turns a search's nodes into its route, in place and within a budget.

use super::{budget::Budget, node::NO_NODE, node_table::NodeTable};
use crate::{
    memory::Extent,
    nav::tiles::{LoadedTiles, PolygonIndex},
};

/// How many polygons are traced or written for one unit of the budget.
const POLYGONS_PER_UNIT: usize = 16;

/// The references overwrite the nodes. So the route's polygon indices are first traced back from
/// its end into the table's two arrays of `u16`, half in each, and then written out forwards.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RouteTrace {
    /// The next node to trace back from.
    node: u16,
    traced: u16,
    written: u16,
}

impl RouteTrace {
    pub(crate) fn ending_at(node: u16) -> Self {
        Self { node, traced: 0, written: 0 }
    }

    /// The route's polygons and links, in no set order.
    pub(crate) fn polygons<'a>(
        &self,
        table: NodeTable<'a>,
    ) -> impl Iterator<Item = PolygonIndex> + 'a {
        let (nodes, [lows, highs]) = table.into_arrays();
        let nodes = &*nodes;
        let node = move |node_index: u16| nodes.get(usize::from(node_index));
        let untraced = core::iter::successors(node(self.node), move |child| node(child.parent));
        let traced = lows.iter().zip(highs.iter()).take(self.traced.into());
        untraced.map(|node| node.polygon).chain(traced.map(|(&low, &high)| from_halves(low, high)))
    }

    /// Returns the route's length once it lies at the start of the scratch. From the first call on,
    /// the table is of no other use.
    pub(crate) fn advance(
        &mut self,
        tiles: &LoadedTiles<'_>,
        table: NodeTable<'_>,
        budget: &mut Budget,
    ) -> Option<usize> {
        let (nodes, [lows, highs]) = table.into_arrays();
        while self.node != NO_NODE {
            budget.spend().then_some(())?;
            let halves = lows.iter_mut().zip(highs.iter_mut()).skip(self.traced.into());
            let before = self.traced;
            for (low, high) in halves.take(POLYGONS_PER_UNIT) {
                let Some(node) = nodes.get(usize::from(self.node)) else { break };
                *low = node.polygon.0 as u16;
                *high = (node.polygon.0 >> 16) as u16;
                self.traced += 1;
                self.node = node.parent;
            }
            debug_assert!(self.traced > before, "parents lead back to the start");
            if self.traced == before {
                break;
            }
        }
        let len = usize::from(self.traced);
        let route = Extent::new(0, len).slice_mut(bytemuck::cast_slice_mut(nodes));
        while self.written < self.traced {
            budget.spend().then_some(())?;
            let first = usize::from(self.written);
            let end = len.min(first + POLYGONS_PER_UNIT);
            let halves = lows.get(..len - first)?.iter().zip(highs.iter()).rev();
            for (reference, (&low, &high)) in route.get_mut(first..end)?.iter_mut().zip(halves) {
                *reference = tiles.reference(from_halves(low, high));
            }
            self.written = end as u16;
        }
        Some(len)
    }
}

#[inline]
fn from_halves(low: u16, high: u16) -> PolygonIndex {
    PolygonIndex(u32::from(high) << 16 | u32::from(low))
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::nav::{PolygonRef, search::PackedFunnelTip, tests::floors, tiles::BYTES_PER_NODE};

    #[test]
    fn a_route_through_every_node_overwrites_the_nodes_a_unit_at_a_time() {
        let navmesh = floors(&[[0., 0., 30., 30.]]);
        let tiles = navmesh.loaded_tiles();
        let route: Vec<_> = navmesh.polygons().map(|(reference, _)| reference).collect();
        assert!(route.len() > POLYGONS_PER_UNIT);
        let mut scratch = vec![0; route.len() * BYTES_PER_NODE];
        let mut counts = NodeTable::new(&mut scratch).unwrap().counts();
        let mut last = NO_NODE;
        for reference in &route {
            let mut nodes = NodeTable::resume(&mut scratch, counts).unwrap();
            nodes
                .open_node(reference.index, NO_NODE, 1.0, PackedFunnelTip::default(), last)
                .unwrap();
            (last, _) = nodes.pop().unwrap();
            counts = nodes.counts();
        }
        let mut trace = RouteTrace::ending_at(last);
        let mut step = || {
            let nodes = NodeTable::resume(&mut scratch, counts).unwrap();
            trace.advance(&tiles, nodes, &mut Budget::new(1))
        };
        let steps = (1..).find(|_| step().is_some());
        assert_eq!(steps, Some(2 * route.len().div_ceil(POLYGONS_PER_UNIT)));
        assert_eq!(Extent::<PolygonRef>::new(0, route.len()).slice(&scratch), route);
    }
}
