//! A flood backwards from a goal, in which any number of agents find their routes to it. It goes only as
//! far as they ask.

use super::{
    budget::Budget,
    graph::{SearchGraph, StepCost},
    node_table::{NodeCounts, NodeTable},
    state::{FloodLimits, SearchOutcome, SearchState},
};
use crate::{
    error::Result,
    nav::{
        filter::{Ground, NavFilter, valid_cost},
        navigator::Navigator,
        tiles::{
            Adjacency, Anchor, LoadedTiles, NavPoint, PolygonIndex, PolygonRef, PolygonSummary,
            PortalBatch,
        },
    },
    tile::TileCoord,
};

/// How many nodes are expanded between two looks at the polygon that is asked for.
const NODES_PER_LOOK: u32 = 32;

/// It borrows nothing. Its nodes are in the scratch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GoalFlood {
    state: SearchState<FloodLimits>,
    counts: NodeCounts,
    revision: u32,
    is_exhausted: bool,
}

/// What a flood knows of a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reach {
    /// The route from there has this cost.
    Reached(f32),
    /// It has no route, or none that the scratch had the nodes for.
    Missed,
    OutOfBudget,
}

impl GoalFlood {
    pub(crate) fn new(
        tiles: &LoadedTiles<'_>,
        goal: &NavPoint,
        scratch: &mut [u8],
    ) -> Result<Self> {
        let mut nodes = NodeTable::new(scratch)?;
        nodes.use_all_buckets();
        Ok(Self {
            state: SearchState::new(tiles.anchor(goal)?, FloodLimits::NONE),
            counts: nodes.counts(),
            revision: tiles.revision(),
            is_exhausted: false,
        })
    }

    pub(crate) fn goal(&self, tiles: &LoadedTiles<'_>) -> NavPoint {
        tiles.point(&self.state.start)
    }

    /// Whether no tile that the flood has reached has changed since this was last asked.
    pub(crate) fn is_current(&mut self, tiles: &LoadedTiles<'_>, scratch: &[u8]) -> bool {
        let revision = core::mem::replace(&mut self.revision, tiles.revision());
        let reached = self.counts.nodes_in(scratch).iter().map(|node| node.polygon);
        let mut reached = reached.chain([self.state.start.polygon]);
        revision == tiles.revision()
            || !reached.any(|it| tiles.has_changed_since(it.slot(), revision))
    }

    /// Floods on until the best route from a polygon is known.
    pub(crate) fn reach(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        polygon: PolygonIndex,
        scratch: &mut [u8],
        budget: &mut Budget,
    ) -> Result<Reach> {
        let tiles = &navigator.tiles;
        if tiles.are_on_different_islands(polygon, self.state.start.polygon) {
            return Ok(Reach::Missed);
        }
        let mut nodes = NodeTable::resume(scratch, self.counts)?;
        loop {
            if let Some(node) = nodes.get(nodes.find(polygon)).filter(|node| node.is_closed()) {
                return Ok(Reach::Reached(node.estimate() * tiles.grid().subcell_size()));
            } else if self.is_exhausted {
                return Ok(Reach::Missed);
            } else if budget.left() == 0 {
                return Ok(Reach::OutOfBudget);
            }
            let share = budget.left().min(NODES_PER_LOOK);
            budget.charge(share);
            let outcome =
                self.state.run(&Backwards(navigator), &mut nodes, &mut Budget::new(share))?;
            self.is_exhausted = outcome != SearchOutcome::OutOfBudget;
            self.counts = nodes.counts();
        }
    }

    /// Writes as much as fits of the route from a polygon that was reached. Returns how many polygons and
    /// links that is, and whether it is all of them.
    pub(crate) fn write_route(
        &self,
        tiles: &LoadedTiles<'_>,
        polygon: PolygonIndex,
        scratch: &mut [u8],
        slots: &mut [PolygonRef],
    ) -> Result<(usize, bool)> {
        let nodes = NodeTable::resume(scratch, self.counts)?;
        let mut route = nodes.ancestry(nodes.find(polygon));
        let written = slots.iter_mut().zip(&mut route);
        let len = written.map(|(slot, node)| *slot = tiles.reference(node.polygon)).count();
        Ok((len, route.next().is_none()))
    }
}

/// A navigator's graph with every step turned round. A link keeps the index by which an agent takes it.
struct Backwards<'n, 'a, F>(&'n Navigator<'a, F>);

impl<F: NavFilter> SearchGraph for Backwards<'_, '_, F> {
    #[inline(always)]
    fn tiles(&self) -> &LoadedTiles<'_> {
        self.0.tiles()
    }

    #[inline(always)]
    fn filter(&self) -> &impl NavFilter {
        self.0.filter()
    }

    #[inline(always)]
    fn adjacency<'b>(
        &'b self,
        polygon: PolygonIndex,
        skipped: usize,
        batch: &'b mut PortalBatch,
    ) -> Option<Adjacency<'b>> {
        self.0.adjacency(polygon, skipped, batch)
    }

    fn summary(&self, polygon: PolygonIndex) -> Option<PolygonSummary> {
        self.0.summary(polygon)
    }

    #[inline(always)]
    fn coord(&self, polygon: PolygonIndex) -> TileCoord {
        self.0.coord(polygon)
    }

    #[inline(always)]
    fn with_ground<T>(&self, polygon: PolygonSummary, ask: impl FnOnce(&Ground<'_>) -> T) -> T {
        self.0.with_ground(polygon, ask)
    }

    fn next_link(&self, polygon: PolygonIndex, last: Option<PolygonIndex>) -> Option<PolygonIndex> {
        self.0.next_link(polygon, last.map(PolygonIndex::reversed)).map(PolygonIndex::reversed)
    }

    fn link_ends(&self, link: PolygonIndex) -> Option<[Anchor; 2]> {
        self.0.link_ends(link.reversed())
    }

    #[inline(always)]
    fn step(&self, from: &Ground<'_>, to: &Ground<'_>) -> Option<StepCost> {
        let toll = valid_cost(self.filter().toll(to, from))?;
        Some(StepCost { unit_cost: SearchGraph::unit_cost(self, to)?, toll })
    }
}
