//! The second step in making a block's record: flooding the block from each gate in turn, for the
//! edges to the others.

use super::{
    block_graph::BlockGraph,
    format::{BlockRecord, DAMAGED_GUIDE, Edge, Gate, RecordHeader},
    gates::Workspace,
};
use crate::{
    error::Result,
    memory::{Extent, SplitBorrow},
    nav::{
        search::{
            budget::Budget,
            graph::SearchGraph,
            node_table::NodeTable,
            state::{FloodLimits, SearchState},
        },
        tiles::{Anchor, LoadedTiles},
    },
    tile::TileRange,
};

/// A block with more edges than this is cheaper to flood than to store.
const MAX_EDGES: usize = 8192;

impl BlockGraph<'_> {
    /// The ground at one of a block's gates, if the agent may stand there.
    pub(super) fn ground_at(&self, gate: &Gate, block: TileRange) -> Option<Anchor> {
        let tiles = self.tiles();
        let spot = match gate.link_end() {
            Some(end) => tiles.spot_of_link(tiles.link_by_id(gate.name, end)?.0),
            None => tiles.spot_of_gate(gate.position, block),
        };
        self.adopt(spot?).filter(|it| self.summary(it.polygon).is_some_and(|it| self.can_enter(it)))
    }
}

impl Gate {
    /// Whether paths enter its block here, and whether they leave it.
    fn directions(&self, tiles: &LoadedTiles<'_>) -> [bool; 2] {
        let Some(end) = self.link_end() else { return [true; 2] };
        let link = tiles.link_by_id(self.name, end);
        [1 - end, end].map(|from| link.is_some_and(|(_, slot)| slot.can_be_taken_from(from)))
    }
}

impl Workspace<'_> {
    pub(super) fn record(&self) -> Result<BlockRecord<'_>> {
        BlockRecord::read(self.record).ok_or(DAMAGED_GUIDE)
    }

    /// The bytes of the record so far.
    pub(super) fn record_bytes(&self) -> Result<&[u8]> {
        self.record.get(..self.record()?.len()).ok_or(self.full)
    }

    /// Adds the edges of the record's next gate. Returns how many nodes that took.
    pub(super) fn measure_next_gate(
        &mut self,
        tiles: &LoadedTiles<'_>,
        block: TileRange,
    ) -> Result<usize> {
        let record = self.record()?;
        let mut header = *record.header;
        let offset = record.edges_offset();
        // The count is even, so that the padding is there too.
        let room = (MAX_EDGES + 2).min((self.record.len() - offset) / size_of::<Edge>()) & !1;
        let (headers, gates, edges) = (
            Extent::<RecordHeader>::new(0, 1),
            Extent::<Gate>::new(size_of::<RecordHeader>(), header.gates.into()),
            Extent::<Edge>::new(offset, room),
        )
            .split(self.record);
        let from = *gates.get(usize::from(header.measured)).ok_or(DAMAGED_GUIDE)?;

        let graph = BlockGraph::unfiltered(tiles, block);
        let mut nodes = NodeTable::new(self.nodes)?;
        let mut count = usize::from(header.edges);
        if let Some(start) = graph.ground_at(&from, block).filter(|_| from.directions(tiles)[0]) {
            let mut flood = SearchState::new(start, FloodLimits::NONE);
            flood.run(&graph, &mut nodes, &mut Budget::unlimited())?;
            if flood.is_out_of_nodes {
                return Err(self.full);
            }
            for (gate, to) in gates.iter().zip(0..u8::MAX) {
                let end = graph
                    .ground_at(gate, block)
                    .filter(|_| to != header.measured && gate.directions(tiles)[1]);
                if let Some(length) = end.and_then(|end| flood.cost_to(&graph, &nodes, &end))
                    && count <= MAX_EDGES
                {
                    let length = length * tiles.grid().subcell_size();
                    *edges.get_mut(count).ok_or(self.full)? =
                        Edge::new(to, [from.position, gate.position], length, tiles.grid());
                    count += 1;
                }
            }
        }

        if count > MAX_EDGES {
            gates.iter_mut().for_each(|gate| gate.edges = 0);
            header =
                RecordHeader { edges: 0, measured: 0, flags: RecordHeader::HAS_NO_EDGES, ..header };
        } else {
            let added = (count - usize::from(header.edges)) as u8;
            gates
                .get_mut(usize::from(header.measured))
                .into_iter()
                .for_each(|gate| gate.edges = added);
            edges
                .get_mut(count)
                .into_iter()
                .for_each(|padding| *padding = bytemuck::Zeroable::zeroed());
            header.edges = count as u16;
            header.measured += 1;
        }
        headers.fill(header);
        Ok(nodes.all().len())
    }
}
