//! A flood from a point: what it costs to reach everything around, and the way to any of it.

use super::{
    Explored, NavFilter, NavPoint, Navigator, PathStatus, PolygonRef, Route,
    navigator::Anchor,
    nodes::Nodes,
    quest::{Aim, Quest},
    route::Trail,
};
use crate::error::{Buffer, Error, Result, require};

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

    /// Only into polygons that cost no more than this to enter.
    pub const fn within_cost(self, max_cost: f32) -> Self {
        Self { max_cost, ..self }
    }

    /// Only by openings and links that are within this distance of the start, on the ground plane.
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
    /// The one that it was reached from, unless it is the start's.
    pub parent: Option<PolygonRef>,
    /// The cost up to where the polygon is entered, or to the link's far end.
    pub cost: f32,
}

/// The answer to a [`FloodQuery`]. Its costs are those of ways that can be walked, but which may be
/// a little longer than the best.
#[derive(Debug)]
pub struct Flood<'a, F> {
    navigator: &'a Navigator<'a, F>,
    nodes: Nodes<'a>,
    quest: Quest,
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Floods from a point. [`PathQuery::scratch_bytes`](super::PathQuery::scratch_bytes) sizes
    /// `scratch`.
    ///
    /// # Errors
    /// The point is stale, a limit is negative, or the scratch is misaligned or has no room for
    /// even one node.
    pub fn flood<'a>(&'a self, query: &FloodQuery, scratch: &'a mut [u8]) -> Result<Flood<'a, F>> {
        require(query.max_cost >= 0.0, "a flood's cost", "zero or more")?;
        let max_cost = query.max_cost / self.map.grid().subcell_size();
        let aim = Aim::Everywhere { max_cost, radius: self.map.checked_radius(query.radius)? };
        let mut quest = Quest::new(self.map.anchor(&query.from)?, aim);
        let mut nodes = Nodes::new(scratch, &self.map)?;
        self.run_to_end(&mut quest, &mut nodes)?;
        Ok(Flood { navigator: self, nodes, quest })
    }
}

impl<F: NavFilter> Flood<'_, F> {
    /// [`PathStatus::Complete`], or what cut the flood short: [`PathStatus::OutOfNodes`] or
    /// [`PathStatus::TileNotLoaded`].
    pub fn status(&self) -> PathStatus {
        self.quest.shortfall().unwrap_or(PathStatus::Complete)
    }

    /// All that it reached, from the start's polygon on.
    pub fn reached(&self) -> impl ExactSizeIterator<Item = Reached> {
        let map = &self.navigator.map;
        self.nodes.all().iter().map(|node| Reached {
            polygon: map.reference(node.place),
            parent: self.nodes.get(node.parent).map(|parent| map.reference(parent.place)),
            cost: node.estimate() * map.grid().subcell_size(),
        })
    }

    /// Its nodes, to draw.
    pub fn explored(&self) -> Explored<'_> {
        Explored { map: &self.navigator.map, nodes: self.nodes.all() }
    }

    /// The cost of reaching a point, if the flood entered its polygon.
    ///
    /// # Errors
    /// The point is stale.
    pub fn cost_to(&self, point: &NavPoint) -> Result<Option<f32>> {
        self.navigator.map.anchor(point).map(|point| self.cost_of(&point))
    }

    fn cost_of(&self, point: &Anchor) -> Option<f32> {
        let navigator = self.navigator;
        let node = self.nodes.get(self.nodes.find(point.place))?;
        let face = navigator.map.face(point.place)?;
        let rates =
            [navigator.rate(&navigator.ground_of(face.place, face.stored)).unwrap_or(0.0); 2];
        let way = navigator.map.way_of(&self.quest, &self.nodes, node, &face)?;
        let cost =
            node.estimate() - way.cost_to(None, rates) + way.cost_to(Some(point.plan()), rates);
        Some(cost * navigator.map.grid().subcell_size())
    }

    /// Writes the route from the flood's start to a point, if the flood entered its polygon.
    ///
    /// # Errors
    /// The point is stale, or the route doesn't fit in `polygons`.
    pub fn route_to<'p>(
        &self,
        point: &NavPoint,
        polygons: &'p mut [PolygonRef],
    ) -> Result<Option<Route<'p>>> {
        let map = &self.navigator.map;
        let start = self.quest.start;
        let end = map.anchor(point)?;
        let lineage = self.nodes.lineage(self.nodes.find(end.place));
        let had = polygons.len();
        let len = lineage.clone().count();
        if len == 0 {
            return Ok(None);
        }
        let slots = polygons.get_mut(..len).ok_or(Error::Full {
            buffer: Buffer::Route,
            had,
            needed: len,
        })?;
        slots
            .iter_mut()
            .rev()
            .zip(lineage)
            .for_each(|(slot, node)| *slot = map.reference(node.place));
        let mut trail = Trail::new(polygons, len);
        self.navigator.tighten(start, &mut trail, &end)?;
        Ok(Some(Route::new(
            map.point(&start),
            *point,
            trail.room.get(..trail.len).unwrap_or_default(),
        )))
    }
}
