//! A flood (Dijkstra's algorithm) from a point: the cost of reaching everything around it.
//! `path/flood_route.rs` gives the route to any of it.

use super::{
    budget::Budget,
    explored::Explored,
    graph::SearchGraph,
    node_table::NodeTable,
    state::{FloodLimits, SearchState},
};
use crate::{
    error::{Result, require},
    memory::aligned,
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::PathStatus,
        tiles::{Anchor, NavPoint, PolygonRef},
    },
};

/// Where a flood starts, and how far it goes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct FloodQuery {
    from: NavPoint,
    max_cost: f32,
    radius: f32,
}

impl FloodQuery {
    /// A flood over all that can be reached.
    pub const fn new(from: &NavPoint) -> Self {
        Self { from: *from, max_cost: f32::INFINITY, radius: f32::INFINITY }
    }

    /// Limits the flood to polygons that cost no more than `max_cost` to enter.
    pub const fn within_cost(self, max_cost: f32) -> Self {
        Self { max_cost, ..self }
    }

    /// Limits the flood to portals and links within `radius` of the start, on the ground plane.
    pub const fn within_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }
}

/// A polygon or a link that a flood reached.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Reached {
    /// The polygon or link.
    pub polygon: PolygonRef,
    /// The polygon or link that it was reached from, or `None` for the start's polygon.
    pub parent: Option<PolygonRef>,
    /// The cost up to where the polygon is entered, or to the link's far end.
    pub cost: f32,
}

/// The answer to a [`FloodQuery`]. Its costs are those of paths that can be walked, but which may
/// be a little longer than the best.
#[derive(Debug)]
pub struct Flood<'a, F> {
    pub(in crate::nav) navigator: &'a Navigator<'a, F>,
    pub(in crate::nav) nodes: NodeTable<'a>,
    pub(in crate::nav) state: SearchState<FloodLimits>,
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Floods from a point. [`PathQuery::scratch_bytes`](crate::PathQuery::scratch_bytes) sizes
    /// `scratch`.
    ///
    /// # Errors
    /// The point is stale, a limit is negative, or the scratch is misaligned or has no room for
    /// even one node.
    pub fn flood<'a>(&'a self, query: &FloodQuery, scratch: &'a mut [u8]) -> Result<Flood<'a, F>> {
        require(query.max_cost >= 0.0, "a flood's cost", "zero or more")?;
        let max_cost = query.max_cost / self.tiles.grid().subcell_size();
        let limits = FloodLimits { max_cost, radius: self.tiles.checked_radius(query.radius)? };
        let mut state = SearchState::new(self.tiles.anchor(&query.from)?, limits);
        let mut nodes = NodeTable::new(aligned(scratch))?;
        state.run(self, &mut nodes, &mut Budget::unlimited())?;
        Ok(Flood { navigator: self, nodes, state })
    }
}

impl<F: NavFilter> Flood<'_, F> {
    /// [`PathStatus::Complete`], or what cut the flood short: [`PathStatus::OutOfNodes`] or
    /// [`PathStatus::TileNotLoaded`].
    pub fn status(&self) -> PathStatus {
        self.state.partial_status().unwrap_or(PathStatus::Complete)
    }

    /// Every polygon and link that the flood reached, starting with the start's polygon.
    pub fn reached(&self) -> impl ExactSizeIterator<Item = Reached> {
        let tiles = &self.navigator.tiles;
        self.nodes.all().iter().map(|node| Reached {
            polygon: tiles.reference(node.polygon),
            parent: self.nodes.get(node.parent).map(|parent| tiles.reference(parent.polygon)),
            cost: node.estimate() * tiles.grid().subcell_size(),
        })
    }

    /// The flood's nodes, for debug drawing.
    pub fn explored(&self) -> Explored<'_> {
        Explored { tiles: &self.navigator.tiles, nodes: self.nodes.all() }
    }

    /// The cost of reaching a point, if the flood entered its polygon.
    ///
    /// # Errors
    /// The point is stale.
    pub fn cost_to(&self, point: &NavPoint) -> Result<Option<f32>> {
        let tiles = &self.navigator.tiles;
        let cost = self.state.cost_to(self.navigator, &self.nodes, &tiles.anchor(point)?);
        Ok(cost.map(|cost| cost * tiles.grid().subcell_size()))
    }
}

impl SearchState<FloodLimits> {
    /// The cost in tile units of reaching a point, if the flood entered its polygon.
    pub(super) fn cost_to(
        &self,
        graph: &impl SearchGraph,
        nodes: &NodeTable<'_>,
        point: &Anchor,
    ) -> Option<f32> {
        let node = nodes.get(nodes.find(point.polygon))?;
        let tip = node.funnel_tip(graph, nodes.polygon_of(node.parent), &self.start)?;
        let farther = tip.length_to(point.local_2d()) - tip.length_to_portal();
        Some(node.estimate() + graph.cost_within(graph.summary(point.polygon)?) * farther)
    }
}
