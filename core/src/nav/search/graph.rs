//! What a search asks about the ground that it crosses. A [`Navigator`] answers for the loaded
//! tiles, and the guide for one of its blocks.

use crate::{
    math::Vec2,
    nav::{
        filter::{Ground, NavFilter, valid_cost},
        navigator::Navigator,
        tiles::{Adjacency, Anchor, LoadedTiles, PolygonIndex, PolygonSummary, PortalBatch},
    },
    tile::TileCoord,
};

/// The price of a step onto a polygon or link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepCost {
    /// The cost per unit of length there.
    pub(crate) unit_cost: f32,
    /// In world units.
    pub(crate) toll: f32,
}

/// Polygons, portals and links, under one filter. A method gives `None` for a step that the agent
/// can't take, or for ground that isn't there.
pub(crate) trait SearchGraph {
    fn tiles(&self) -> &LoadedTiles<'_>;

    fn filter(&self) -> &impl NavFilter;

    /// A polygon's portals after the first `skipped`.
    fn adjacency<'b>(
        &'b self,
        polygon: PolygonIndex,
        skipped: usize,
        batch: &'b mut PortalBatch,
    ) -> Option<Adjacency<'b>>;

    fn summary(&self, polygon: PolygonIndex) -> Option<PolygonSummary>;

    fn coord(&self, polygon: PolygonIndex) -> TileCoord;

    /// Calls `ask` with a polygon as the filter sees it.
    fn with_ground<T>(&self, polygon: PolygonSummary, ask: impl FnOnce(&Ground<'_>) -> T) -> T;

    /// Of the links that have an end in a polygon, the first after `last`.
    fn next_link(&self, polygon: PolygonIndex, last: Option<PolygonIndex>) -> Option<PolygonIndex>;

    /// Where a link is taken from and where it lands. An end that has no ground is
    /// [`Anchor::NONE`].
    fn link_ends(&self, link: PolygonIndex) -> Option<[Anchor; 2]>;

    /// The right and left ends of the portal from one polygon into another.
    #[cold]
    fn portal_ends(&self, from: PolygonIndex, into: PolygonIndex) -> Option<[Vec2; 2]> {
        let mut batch = PortalBatch::default();
        let mut skipped = 0;
        loop {
            let Adjacency { portals, has_more, .. } = self.adjacency(from, skipped, &mut batch)?;
            if let Some(portal) = portals.iter().find(|portal| portal.into == into) {
                return Some(portal.ends_2d());
            }
            skipped += has_more.then_some(portals.len())?;
        }
    }

    /// The cost per unit that the heuristic assumes.
    #[inline(always)]
    fn least_cost(&self) -> f32 {
        valid_cost(self.filter().least_cost()).unwrap_or(0.0)
    }

    /// The cost per unit on a polygon that the agent is in.
    #[inline(always)]
    fn cost_within(&self, polygon: PolygonSummary) -> f32 {
        self.with_ground(polygon, |ground| valid_cost(self.filter().cost(ground))).unwrap_or(0.0)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn unit_cost(&self, ground: &Ground<'_>) -> Option<f32> {
        if self.filter().passes(ground) { valid_cost(self.filter().cost(ground)) } else { None }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn step(&self, from: &Ground<'_>, to: &Ground<'_>) -> Option<StepCost> {
        let unit_cost = self.unit_cost(to)?;
        Some(StepCost { unit_cost, toll: valid_cost(self.filter().toll(from, to))? })
    }
}

impl<F: NavFilter> SearchGraph for Navigator<'_, F> {
    #[inline(always)]
    fn tiles(&self) -> &LoadedTiles<'_> {
        &self.tiles
    }

    #[inline(always)]
    fn filter(&self) -> &impl NavFilter {
        &self.filter
    }

    #[inline(always)]
    fn adjacency<'b>(
        &'b self,
        polygon: PolygonIndex,
        skipped: usize,
        batch: &'b mut PortalBatch,
    ) -> Option<Adjacency<'b>> {
        self.tiles.adjacency(polygon, skipped, batch)
    }

    fn summary(&self, polygon: PolygonIndex) -> Option<PolygonSummary> {
        self.tiles.summary(polygon)
    }

    #[inline(always)]
    fn coord(&self, polygon: PolygonIndex) -> TileCoord {
        self.tiles.coord_of(polygon)
    }

    #[inline(always)]
    fn with_ground<T>(&self, polygon: PolygonSummary, ask: impl FnOnce(&Ground<'_>) -> T) -> T {
        ask(&Ground::of_polygon(&self.tiles, polygon))
    }

    #[inline]
    fn portal_ends(&self, from: PolygonIndex, into: PolygonIndex) -> Option<[Vec2; 2]> {
        let [right, left] = self.tiles.portal_ends(from, into)?;
        let to_2d = |[x, z]: [u16; 2]| Vec2 { x: x.into(), z: z.into() };
        Some([to_2d(right), to_2d(left)])
    }

    #[inline(always)]
    fn next_link(&self, polygon: PolygonIndex, last: Option<PolygonIndex>) -> Option<PolygonIndex> {
        self.tiles.next_link_from(polygon, last)
    }

    #[inline]
    fn link_ends(&self, link: PolygonIndex) -> Option<[Anchor; 2]> {
        self.tiles.link_at(link).map(|(slot, end)| slot.anchors_from(end).map(|anchor| *anchor))
    }
}
