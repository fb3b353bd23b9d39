//! The second half of a guided search: finding the polygons, one leg at a time in the same scratch.
//!
//! Each leg is an ordinary search to a gate some way ahead. Only its first half is kept, and the
//! next leg starts from there. So the route passes near the gates, and isn't drawn through them.
//!
//! The scratch holds the route so far, then the leg's nodes, and at its end the stages.

use super::{
    block_graph::BlockGraph,
    format::distance_2d,
    gate_search::{GuideContext, Stage},
};
use crate::{
    error::Result,
    math::Vec2,
    memory::Extent,
    nav::{
        filter::Ground,
        search::{
            budget::Budget,
            graph::SearchGraph,
            node::NodeRecord,
            node_table::{NodeCounts, NodeTable},
            route_trace::RouteTrace,
            state::{SearchOutcome, SearchState},
        },
        tiles::{Anchor, BYTES_PER_NODE, MAX_NODES, PolygonRef},
    },
    tile::TileRange,
};

/// The most gates that one leg goes past.
const MAX_LOOKAHEAD: usize = 3;

/// The nodes after which a leg gives way to a shorter one. It is a constant so that the answer
/// doesn't depend on the scratch.
const LOOKAHEAD_NODES: usize = 2560;

/// How far back along the route a new leg is checked for loops.
const LOOP_POLYGONS: usize = 64;

/// A leg that costs more than this many times its promise, and a quarter of a block besides, shows
/// that its blocks' edges don't hold for the filter.
const BROKEN_PROMISE: f32 = 1.25;

/// A point of the route: how many polygons and links lead up to it, and the cost that the gates
/// promise for getting there.
#[derive(Clone, Copy, Debug)]
struct Milestone {
    point: Anchor,
    len: usize,
    promised: f32,
}

/// The leg that is being searched.
#[derive(Clone, Copy, Debug)]
struct LegSearch {
    state: SearchState<Anchor>,
    counts: Option<NodeCounts>,
    range: TileRange,
    /// The stage whose gate it goes to.
    target: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Legs {
    stages: Extent<Stage>,
    /// How many of the stages the route has been through.
    passed: usize,
    /// The middle of the last leg, and its end.
    cut: Milestone,
    end: Milestone,
    /// Whether the next leg goes only from `end` to the next gate, which the guide vouches for.
    is_careful: bool,
    leg: Option<LegSearch>,
    is_thorough: bool,
    pub(super) is_even: bool,
    /// The most nodes' worth of scratch that has been in use.
    pub(super) nodes_held: usize,
}

/// How the search for a route's legs ended.
pub(super) enum LegsOutcome {
    /// A route of this length lies at the start of the scratch, and ends at the goal or else where
    /// the loaded ground does.
    Found {
        len: usize,
        end: Anchor,
        is_complete: bool,
    },
    /// The guide was wrong about this block.
    Misled(u16),
    NoWay,
    OutOfNodes,
    OutOfBudget,
}

impl Legs {
    pub(super) fn new(stages: Extent<Stage>, start: Anchor, is_thorough: bool) -> Self {
        let start = Milestone { point: start, len: 0, promised: 0.0 };
        Self {
            stages,
            passed: 0,
            cut: start,
            end: start,
            is_careful: false,
            leg: None,
            is_thorough,
            is_even: true,
            nodes_held: 0,
        }
    }

    /// The tiles whose polygons the search now holds nodes for.
    pub(super) fn range_in_use(&self) -> TileRange {
        self.leg.map_or(TileRange::EMPTY, |leg| leg.range)
    }

    pub(super) fn route<'s>(&self, scratch: &'s [u8]) -> &'s [PolygonRef] {
        Extent::new(0, self.end.len).slice(scratch)
    }

    /// Where the route has got to.
    pub(super) fn end(&self) -> Anchor {
        self.end.point
    }

    pub(super) fn advance(
        &mut self,
        context: &GuideContext<'_>,
        scratch: &mut [u8],
        budget: &mut Budget,
    ) -> Result<LegsOutcome> {
        let (scratch, stages) =
            scratch.split_at_mut_checked(self.stages.offset()).unwrap_or_default();
        let stages: &[Stage] = Extent::new(0, self.stages.len()).slice(stages);
        loop {
            let route_bytes = self.end.len * size_of::<PolygonRef>();
            let most = if self.is_careful { MAX_NODES } else { LOOKAHEAD_NODES };
            let end = scratch.len().min(route_bytes + most * BYTES_PER_NODE);
            let Some(room) =
                scratch.get_mut(route_bytes..end).filter(|room| room.len() >= BYTES_PER_NODE)
            else {
                return Ok(LegsOutcome::OutOfNodes);
            };
            let mut leg = self.leg.take().or_else(|| self.plan_leg(context, stages));
            let mut nodes = NodeTable::resume_or_new(room, leg.and_then(|leg| leg.counts))?;
            let outcome = leg
                .as_mut()
                .map(|leg| leg.state.run(&context.graph(leg.range), &mut nodes, budget));
            let others = (route_bytes + size_of_val(stages)).div_ceil(BYTES_PER_NODE);
            self.nodes_held = self.nodes_held.max(others + nodes.all().len());
            let outcome = match leg.zip(outcome) {
                Some((leg, Ok(SearchOutcome::OutOfBudget))) => {
                    self.leg = Some(LegSearch { counts: Some(nodes.counts()), ..leg });
                    Some(LegsOutcome::OutOfBudget)
                }
                Some((leg, Ok(SearchOutcome::Found(last)))) => {
                    if let Some(block) = self.broken_promise(context, stages, &leg) {
                        return Ok(LegsOutcome::Misled(block));
                    }
                    budget.charge(nodes.ancestry(last).count() as u32 / 2);
                    let found = self.read_leg(context, stages, (&leg, last), nodes);
                    found.map_or(Some(LegsOutcome::NoWay), |found| {
                        self.append(context, stages, &leg, found, scratch)
                    })
                }
                Some((leg, _))
                    if leg.state.is_out_of_nodes
                        && (self.is_careful || nodes.all().len() < LOOKAHEAD_NODES) =>
                {
                    Some(LegsOutcome::OutOfNodes)
                }
                _ if !core::mem::replace(&mut self.is_careful, true) => None,
                _ => Some(
                    self.trusted_block(context, stages, self.passed)
                        .map_or(LegsOutcome::NoWay, LegsOutcome::Misled),
                ),
            };
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
        }
    }

    fn start(&self) -> Milestone {
        if self.is_careful { self.end } else { self.cut }
    }

    /// Chooses the next leg's gate, and the tiles that its search may use.
    fn plan_leg(&self, context: &GuideContext<'_>, stages: &[Stage]) -> Option<LegSearch> {
        let blocks = context.guide.blocks();
        let start = self.start();
        // A leg that has no half behind it must look twice as far.
        let lookahead = if self.cut.len == self.end.len { 1.0 } else { 0.5 };
        let is_too_near = |stage: &Stage| {
            let span = blocks.span(stage.block as u16, context.tiles.grid());
            stage.gate.link_end().is_none()
                && distance_2d([self.end.point.position, stage.gate.position]) < lookahead * span
        };
        let skippable = stages.get(self.passed..stages.len() - 1)?.iter();
        let skipped = skippable
            .take(if self.is_careful { 0 } else { MAX_LOOKAHEAD })
            .take_while(|it| is_too_near(it));
        let target = self.passed + skipped.count();

        let crossed = stages.get(self.passed..=target)?.iter().map(|stage| stage.block as u16);
        let behind =
            [start.point, self.end.point].map(|it| blocks.at(context.tiles.coord_of(it.polygon)));
        let behind = behind.into_iter().flatten().filter(|_| start.len < self.end.len);
        let range = crossed
            .chain(behind)
            .fold(TileRange::EMPTY, |all, it| all.union(&blocks.range(it)))
            .grown(1);
        let graph = context.graph(range);
        let stage = stages.get(target)?;
        let goal = if target + 1 == stages.len() {
            graph.adopt(context.goal)
        } else {
            graph.ground_at(&stage.gate, blocks.range(stage.block as u16))
        };
        let mut state = SearchState::new(start.point, goal?);
        state.is_thorough = self.is_thorough;
        Some(LegSearch { state, counts: None, range, target })
    }

    /// A block to distrust, if a leg has cost far more than its gates promised.
    fn broken_promise(
        &self,
        context: &GuideContext<'_>,
        stages: &[Stage],
        leg: &LegSearch,
    ) -> Option<u16> {
        let grid = context.tiles.grid();
        let stage = stages.get(leg.target)?;
        let slack =
            0.25 * context.guide.blocks().span(stage.block as u16, grid) * context.least_cost();
        let allowed = BROKEN_PROMISE * (stage.costs[0] - self.start().promised) + slack;
        (leg.state.arrival_cost * grid.subcell_size() > allowed).then_some(())?;
        self.trusted_block(context, stages, leg.target)
    }

    /// The first block on the way to the stage `target` that hasn't been distrusted yet.
    fn trusted_block(
        &self,
        context: &GuideContext<'_>,
        stages: &[Stage],
        target: usize,
    ) -> Option<u16> {
        let mut blocks = stages.get(self.passed..=target)?.iter().map(|stage| stage.block as u16);
        blocks.find(|block| !context.distrusted.contains(block))
    }

    /// Decides how much of a leg to keep, and overwrites its nodes with its route.
    fn read_leg(
        &self,
        context: &GuideContext<'_>,
        stages: &[Stage],
        (leg, last): (&LegSearch, u16),
        nodes: NodeTable<'_>,
    ) -> Option<FoundLeg> {
        let graph = context.graph(leg.range);
        let stage = stages.get(leg.target)?;
        let len = nodes.ancestry(last).count();
        let backwards = || (0..len).rev().zip(nodes.ancestry(last));
        let end = Milestone { point: leg.state.aim, len, promised: stage.costs[0] };
        let found = if let Some((len, node)) =
            backwards().filter(|(_, it)| !graph.is_loaded(it.polygon)).last()
        {
            let end =
                Milestone { point: last_loaded_point(&graph, leg, &nodes, node)?, len, ..end };
            FoundLeg { cut: end, end, leaves_loaded_ground: true }
        } else if leg.target + 1 == stages.len() || stage.gate.link_end().is_some() {
            FoundLeg { cut: end, end, leaves_loaded_ground: false }
        } else {
            let (index, node) =
                backwards().find(|(index, it)| *index <= len / 2 && !it.polygon.is_link())?;
            let (point, beyond) = entry_of(&graph, leg, &nodes, node)?;
            let cost_so_far = node.estimate() - context.least_cost() * beyond;
            let rest = (leg.state.arrival_cost - cost_so_far) * context.tiles.grid().subcell_size();
            let point = Anchor::nearest_in(&graph.polygon(node.polygon)?, point);
            let cut = Milestone { point, len: index + 1, promised: end.promised - rest };
            FoundLeg { cut, end, leaves_loaded_ground: false }
        };
        RouteTrace::ending_at(last).advance(context.tiles, nodes, &mut Budget::unlimited())?;
        Some(found)
    }

    /// Joins a leg, which lies after the route, to the route. Returns the outcome if it is the last.
    fn append(
        &mut self,
        context: &GuideContext<'_>,
        stages: &[Stage],
        leg: &LegSearch,
        FoundLeg { cut, end, leaves_loaded_ground }: FoundLeg,
        scratch: &mut [u8],
    ) -> Option<LegsOutcome> {
        let slots: &mut [PolygonRef] =
            Extent::new(0, scratch.len() / size_of::<PolygonRef>()).slice_mut(scratch);
        self.is_even &= leg.state.is_even;
        self.is_thorough |= leg.state.is_thorough;
        let first = self.end.len;
        let (kept, new) = (slots.get(..self.start().len), slots.get(first..first + cut.len));
        let (at, from) = joint(kept.unwrap_or_default(), new.unwrap_or_default(), self.is_even);
        slots.copy_within(first + from..first + end.len, at);
        [self.cut, self.end] = [cut, end].map(|it| Milestone { len: at + it.len - from, ..it });
        self.is_careful = false;
        self.passed = leg.target + 1;

        let is_complete = !leaves_loaded_ground && self.passed == stages.len();
        let stage = stages.get(leg.target).filter(|_| !leaves_loaded_ground && !is_complete);
        match stage.map(|stage| self.take_link(context, stage, slots)) {
            Some(Some(true)) => None,
            Some(None) => Some(LegsOutcome::NoWay),
            _ => Some(LegsOutcome::Found { len: self.end.len, end: self.end.point, is_complete }),
        }
    }

    /// Adds the link at a stage's gate, if it has one. Returns whether the route is still on loaded
    /// ground, or `None` if the link has no room or a toll bars it.
    fn take_link(
        &mut self,
        context: &GuideContext<'_>,
        stage: &Stage,
        slots: &mut [PolygonRef],
    ) -> Option<bool> {
        let tiles = context.tiles;
        let Some(end) = stage.gate.link_end() else { return Some(true) };
        let (link, slot) = tiles.link_by_id(stage.gate.name, end)?;
        let graph = context.graph(TileRange::EMPTY);
        if !graph.is_loaded(link) {
            return Some(false);
        }
        let [near, &landing] = slot.anchors_from(end);
        (near.polygon == self.end.point.polygon).then_some(())?;
        let [from, by, to] = [near.polygon, link, landing.polygon].map(|it| Ground::at(tiles, it));
        graph.step(&from?, &by?).and(graph.step(&by?, &to?))?;
        let len = self.end.len + 2;
        slots
            .get_mut(self.end.len..len)?
            .copy_from_slice(&[link, landing.polygon].map(|it| tiles.reference(it)));
        self.end = Milestone { point: landing, len, promised: stage.costs[1] };
        self.cut = self.end;
        Some(true)
    }
}

/// A leg's middle and end, counted from its own start.
#[derive(Clone, Copy)]
struct FoundLeg {
    cut: Milestone,
    end: Milestone,
    leaves_loaded_ground: bool,
}

/// Where a leg's path enters a node's polygon, and how far that is from the leg's goal, in the units
/// of the polygon's tile.
fn entry_of(
    graph: &BlockGraph<'_>,
    leg: &LegSearch,
    nodes: &NodeTable<'_>,
    node: &NodeRecord,
) -> Option<(Vec2, f32)> {
    let SearchState { start, aim, .. } = &leg.state;
    let goal = graph.polygon(node.polygon)?.tile.transform().local_position(aim.position);
    let tip = node.funnel_tip(graph, nodes.polygon_of(node.parent), start)?;
    let (point, _) = tip.refraction_point(Some(Vec2::from_xz(goal)), [1.0; 2]);
    Some((point, point.distance(Vec2::from_xz(goal))))
}

/// Where a leg's path steps off the loaded ground, into the polygon or link of `node`.
fn last_loaded_point(
    graph: &BlockGraph<'_>,
    leg: &LegSearch,
    nodes: &NodeTable<'_>,
    node: &NodeRecord,
) -> Option<Anchor> {
    if node.polygon.is_link() {
        return graph.link_ends(node.polygon).map(|[near, _]| near);
    }
    let [before, beyond] =
        [nodes.polygon_of(node.parent), node.polygon].map(|it| graph.polygon(it));
    let [x, _, z] = beyond?.tile.origin_relative_to(&before?.tile).map(|units| units as f32);
    Some(Anchor::nearest_in(&before?, entry_of(graph, leg, nodes, node)?.0 + Vec2 { x, z }))
}

/// The index in the route, and the index in a leg that starts at its end, at which to join the two.
/// If the leg turns back along the route, that cuts out the loop. Where costs differ, a loop may be
/// meant.
fn joint(route: &[PolygonRef], leg: &[PolygonRef], is_even: bool) -> (usize, usize) {
    let recent = route.len().saturating_sub(LOOP_POLYGONS);
    let in_route = |polygon: &PolygonRef| {
        let position = route.get(recent..)?.iter().position(|it| it == polygon && !it.is_link())?;
        Some(recent + position)
    };
    let candidates = leg.iter().enumerate().take(if is_even { LOOP_POLYGONS } else { 0 });
    let found = candidates.rev().find_map(|(index, polygon)| Some((in_route(polygon)?, index)));
    found.unwrap_or((route.len().saturating_sub(1), 0))
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    #[test]
    fn a_leg_that_turns_back_joins_the_route_where_it_last_leaves_it() {
        let references =
            |bits: &[u64]| bits.iter().map(|&it| PolygonRef::from_bits(it)).collect::<Vec<_>>();
        let route = references(&[1, 2, 3, 4]);
        assert_eq!(joint(&route, &references(&[4, 5, 6]), true), (3, 0));
        assert_eq!(joint(&route, &references(&[4, 3, 7, 2, 8]), true), (1, 3));
        assert_eq!(joint(&route, &references(&[4, 3, 7, 2, 8]), false), (3, 0));
        assert_eq!(joint(&[], &references(&[4, 5]), true), (0, 0));
    }
}
