//! The first half of a guided search: A* over the gates. Costs are in the world's units.
//!
//! A node is a gate that has been passed, and expanding it crosses the block beyond. That takes the
//! block's edges if they hold for this query, and otherwise a flood of its polygons.

use core::iter::once;

use bytemuck::{Pod, Zeroable};

use super::{
    block_graph::{BlockGraph, ErasedFilter, Spot},
    format::{BlockRecord, Gate, Sample, distance_2d},
    store::Guide,
};
use crate::{
    error::Result,
    math::Vec3,
    memory::{Extent, short_hash},
    nav::{
        filter::{Ground, NavFilter, valid_cost},
        search::{
            budget::Budget,
            graph::SearchGraph,
            node::{NO_NODE, NodeRecord},
            node_table::{NodeCounts, NodeTable},
            state::{FloodLimits, SearchOutcome, SearchState},
        },
        tiles::{Anchor, BYTES_PER_NODE, LoadedTiles, PolygonIndex},
    },
    tile::TileRange,
};

/// What stays the same throughout a guided search.
#[derive(Clone, Copy)]
pub(super) struct GuideContext<'a> {
    pub(super) tiles: &'a LoadedTiles<'a>,
    pub(super) guide: Guide<'a>,
    pub(super) filter: ErasedFilter<'a>,
    pub(super) goal: Spot,
    /// Blocks whose edges have proved wrong for this filter.
    pub(super) distrusted: &'a [u16],
}

impl<'a> GuideContext<'a> {
    pub(super) fn graph(&self, range: TileRange) -> BlockGraph<'a> {
        BlockGraph::new(self.tiles, self.filter, range)
    }

    pub(super) fn least_cost(&self) -> f32 {
        valid_cost(self.filter.least_cost()).unwrap_or(0.0)
    }

    /// The one cost per unit at which a block's edges hold for this query, if they do.
    fn cost_of_edges(&self, block: u16, record: &BlockRecord<'_>) -> Option<f32> {
        let is_sound = record.has_all_edges() && !self.guide.is_stale(block);
        (is_sound && !self.distrusted.contains(&block)).then_some(())?;
        let mut common = None;
        for sample in record.samples {
            match (self.cost_of_sample(sample), sample.has(Sample::IS_SHUT)) {
                (Some(Some(cost)), false) if *common.get_or_insert(cost) == cost => {}
                (None, _) | (Some(None), true) => {}
                _ => return None,
            }
        }
        common.or(Some(self.least_cost()))
    }

    /// The filter's cost per unit on a sample, if it passes. The outer `None` is for a sample that
    /// was in an edited tile, which has been unloaded.
    fn cost_of_sample(&self, sample: &Sample) -> Option<Option<f32>> {
        let graph = self.graph(TileRange::of(sample.tile));
        if sample.has(Sample::IS_LINK) {
            let (link, _) = self.tiles.link_by_id(sample.key, 0)?;
            return Some(graph.unit_cost(&Ground::at(self.tiles, link)?));
        }
        let (slot, tile) = graph.tile_at(sample.tile)?;
        let stored = tile.polygons.get(usize::from(sample.in_tile))?;
        ((stored.area, stored.tag) == (sample.area, sample.key)).then_some(())?;
        let polygon = graph.summary(PolygonIndex::new(slot, sample.in_tile))?;
        Some(graph.with_ground(polygon, |ground| graph.unit_cost(ground)))
    }

    /// Where an agent is once it has passed a gate, and what passing costs; or `None` if it can't.
    fn pass(&self, gate: &Gate) -> Option<(Vec3, f32)> {
        let Some(end) = gate.link_end() else { return Some((gate.position, 0.0)) };
        let (link, _) =
            self.tiles.link_by_id(gate.name, end).filter(|(_, it)| it.can_be_taken_from(end))?;
        let unit_cost = self.graph(TileRange::EMPTY).unit_cost(&Ground::at(self.tiles, link)?)?;
        let landing = self.tiles.spot_of_link(link.reversed())?.point.position;
        Some((landing, unit_cost * gate.position.distance(landing)))
    }

    /// The bytes at the scratch's end in which blocks are flooded. A stale block may have grown.
    fn flood_bytes(&self) -> usize {
        let nodes = self.guide.header.block_nodes as usize;
        nodes.saturating_add(nodes / 4 + 64).saturating_mul(BYTES_PER_NODE)
    }
}

/// What a gate's node holds in place of a funnel.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct GateVisit {
    /// The block that was crossed to get here.
    block: u32,
    /// The cost from the start to the gate's near side.
    cost: f32,
}

/// A stretch of the way that the gates give: across one block, to a gate or to the goal.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stage {
    pub(super) gate: Gate,
    /// The cost from the start to the gate's near side, and to its far side.
    pub(super) costs: [f32; 2],
    pub(super) block: u32,
}

/// A block that is being crossed by its polygons.
#[derive(Clone, Copy, Debug)]
struct BlockFlood {
    state: SearchState<FloodLimits>,
    counts: Option<NodeCounts>,
    block: u16,
    /// The node that it is flooded from, and the cost up to there.
    parent: u16,
    cost: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct GateSearch {
    counts: Option<NodeCounts>,
    flood: Option<BlockFlood>,
    flood_bytes: usize,
    /// The last gate of the cheapest way to the goal so far, or [`NO_NODE`] for none at all.
    arrival: u16,
    arrival_cost: f32,
}

/// How a search over the gates ended.
pub(super) enum GateOutcome {
    /// The stages lie here, at the scratch's end.
    Found(Extent<Stage>),
    NoWay,
    OutOfNodes,
    /// A gate on the way has gone since it was passed.
    Outdated,
    OutOfBudget,
}

impl GateSearch {
    pub(super) fn new(context: &GuideContext<'_>, start: &Anchor) -> Self {
        let flood = context.guide.blocks().at(context.tiles.coord_of(start.polygon)).map(|block| {
            let state = SearchState::new(*start, FloodLimits::NONE);
            BlockFlood { state, counts: None, block, parent: NO_NODE, cost: 0.0 }
        });
        let flood_bytes = context.flood_bytes();
        Self { counts: None, flood, flood_bytes, arrival: NO_NODE, arrival_cost: f32::INFINITY }
    }

    /// The tiles whose polygons the search now holds nodes for.
    pub(super) fn range_in_use(&self, guide: &Guide<'_>) -> TileRange {
        self.flood.map_or(TileRange::EMPTY, |flood| guide.blocks().range(flood.block))
    }

    /// The most nodes that it has needed room for.
    pub(super) fn nodes_held(&self) -> usize {
        self.counts.map_or(0, NodeCounts::len) + self.flood_bytes / BYTES_PER_NODE
    }

    pub(super) fn advance(
        &mut self,
        context: &GuideContext<'_>,
        scratch: &mut [u8],
        budget: &mut Budget,
    ) -> Result<GateOutcome> {
        let whole = scratch.len() / BYTES_PER_NODE * BYTES_PER_NODE;
        let Some(split) = whole.checked_sub(self.flood_bytes).filter(|&split| split > 0) else {
            return Ok(GateOutcome::OutOfNodes);
        };
        let (gate_scratch, flood_scratch) = scratch.split_at_mut(split);
        let mut nodes = NodeTable::resume_or_new(gate_scratch, self.counts)?;
        let outcome = loop {
            let fits = if let Some(flood) = &mut self.flood {
                let mut polygons = NodeTable::resume_or_new(flood_scratch, flood.counts)?;
                let graph = context.graph(context.guide.blocks().range(flood.block));
                let outcome = flood.state.run(&graph, &mut polygons, budget);
                flood.counts = Some(polygons.counts());
                // A stored tile that is damaged ends the flood, and leaves what it has reached.
                if outcome == Ok(SearchOutcome::OutOfBudget) {
                    break GateOutcome::OutOfBudget;
                }
                self.end_flood(context, &polygons, &mut nodes, budget)
            } else if !budget.spend() {
                break GateOutcome::OutOfBudget;
            } else if let Some((index, node)) =
                nodes.pop().filter(|(_, it)| it.estimate() < self.arrival_cost)
            {
                self.expand(context, (index, &node), &mut nodes, budget)
            } else {
                break self.write_stages(context, &nodes, (flood_scratch, split));
            };
            if !fits {
                break GateOutcome::OutOfNodes;
            }
        };
        self.counts = Some(nodes.counts());
        Ok(outcome)
    }

    /// Crosses the block beyond a gate, or starts its flood. Returns whether the new nodes fitted.
    fn expand(
        &mut self,
        context: &GuideContext<'_>,
        (parent, node): (u16, &NodeRecord),
        nodes: &mut NodeTable<'_>,
        budget: &mut Budget,
    ) -> bool {
        let Some(Stage { gate, costs: [_, cost], block: before }) = stage_of(context, node) else {
            return true;
        };
        let block = gate.beyond;
        let Some(record) = context.guide.record(block) else { return true };
        let range = context.guide.blocks().range(block);
        let is_twin =
            |it: &Gate| it.identity() == gate.identity() && u32::from(it.beyond) == before;
        if !range.contains(context.goal.tile)
            && let Some((twin, entrance)) =
                record.gates.iter().enumerate().find(|(_, it)| is_twin(it))
            && let Some(unit_cost) = context.cost_of_edges(block, &record)
        {
            let edges = record.edges_from(twin);
            budget.charge(1 + edges.len() as u32 / 4);
            return edges.iter().all(|edge| {
                record.gates.get(usize::from(edge.to)).is_none_or(|exit| {
                    let length =
                        edge.length([entrance.position, exit.position], context.tiles.grid());
                    let visit = GateVisit { block: block.into(), cost: cost + unit_cost * length };
                    relax(context, nodes, (exit, visit), parent)
                })
            });
        }
        let entrance =
            Gate { kind: [0, 2, 1].get(usize::from(gate.kind)).map_or(1, |&it| it), ..gate };
        self.flood = context.graph(range).ground_at(&entrance, range).map(|start| {
            let state = SearchState::new(start, FloodLimits::NONE);
            BlockFlood { state, counts: None, block, parent, cost }
        });
        true
    }

    /// Reads a finished flood's costs to its block's gates, and to the goal. Returns whether the new
    /// nodes fitted.
    fn end_flood(
        &mut self,
        context: &GuideContext<'_>,
        polygons: &NodeTable<'_>,
        nodes: &mut NodeTable<'_>,
        budget: &mut Budget,
    ) -> bool {
        let Some(BlockFlood { state, block, parent, cost, .. }) = self.flood.take() else {
            return true;
        };
        let range = context.guide.blocks().range(block);
        let graph = context.graph(range);
        let cost_to = |point: Option<Anchor>| {
            Some(
                cost + state.cost_to(&graph, polygons, &point?)?
                    * context.tiles.grid().subcell_size(),
            )
        };
        if let Some(cost) = cost_to(graph.adopt(context.goal)).filter(|&it| it < self.arrival_cost)
        {
            self.arrival = parent;
            self.arrival_cost = cost;
        }
        let gates = context.guide.record(block).map_or(&[][..], |record| record.gates);
        budget.charge(2 * gates.len() as u32);
        gates.iter().all(|exit| {
            cost_to(graph.ground_at(exit, range)).is_none_or(|cost| {
                relax(context, nodes, (exit, GateVisit { block: block.into(), cost }), parent)
            })
        })
    }

    /// Writes the way to the goal at the end of `room`, which starts at `offset` in the scratch.
    fn write_stages(
        &self,
        context: &GuideContext<'_>,
        nodes: &NodeTable<'_>,
        (room, offset): (&mut [u8], usize),
    ) -> GateOutcome {
        let last_block = context.guide.blocks().at(context.goal.tile);
        let Some(last_block) = last_block.filter(|_| self.arrival_cost.is_finite()) else {
            return GateOutcome::NoWay;
        };
        let gates = nodes.ancestry(self.arrival);
        let count = gates.clone().count() + 1;
        let Some(start) = (room.len() & !3).checked_sub(count * size_of::<Stage>()) else {
            return GateOutcome::OutOfNodes;
        };
        let last = Stage {
            gate: Gate { position: context.goal.point.position, ..Gate::zeroed() },
            costs: [self.arrival_cost; 2],
            block: last_block.into(),
        };
        let backwards = once(Some(last)).chain(gates.map(|node| stage_of(context, node)));
        for (slot, stage) in
            Extent::new(start, count).slice_mut(room).iter_mut().rev().zip(backwards)
        {
            let Some(stage) = stage else { return GateOutcome::Outdated };
            *slot = stage;
        }
        GateOutcome::Found(Extent::new(offset + start, count))
    }
}

fn stage_of(context: &GuideContext<'_>, node: &NodeRecord) -> Option<Stage> {
    let GateVisit { block, cost } = bytemuck::cast(node.tip);
    let gates = context.guide.record(block as u16)?.gates;
    let &gate = gates.iter().find(|gate| key_of(gate) == node.polygon)?;
    let (_, passing) = context.pass(&gate)?;
    Some(Stage { gate, costs: [cost, cost + passing], block })
}

/// What a gate's node has in place of a polygon. Unlike the gate's index, it outlives a repair.
///
/// A gate and its twin share a node: once one has been passed, passing it the other way is a loop.
fn key_of(gate: &Gate) -> PolygonIndex {
    PolygonIndex(if gate.kind == 0 { gate.name } else { short_hash(gate.name.into()) })
}

/// Records a way to a gate, if it is the best. Returns whether its node fitted.
fn relax(
    context: &GuideContext<'_>,
    nodes: &mut NodeTable<'_>,
    (gate, visit): (&Gate, GateVisit),
    parent: u16,
) -> bool {
    let key = key_of(gate);
    let known = nodes.find(key);
    let Some((beyond, passing)) = context.pass(gate) else { return true };
    let heuristic = context.least_cost() * distance_2d([beyond, context.goal.point.position]);
    let estimate = visit.cost + passing + heuristic;
    !nodes.is_improved_by(known, estimate)
        || nodes.open_node(key, known, estimate, bytemuck::cast(visit), parent).is_some()
}
