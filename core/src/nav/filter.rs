//! Filters: which polygons and off-mesh links an agent may use, and at what cost. [`NavFilter`]
//! plays the part of Detour's `dtQueryFilter`.

use super::tiles::{LoadedTiles, PolygonIndex, PolygonRef, PolygonSummary};
use crate::{
    error::{Result, require},
    geometry::Area,
    math::{MAX_COORDINATE, min},
    tile::{Link, LinkKind, Polygon, StoredLink, TileCoord},
};

/// A polygon or a link, as a [`NavFilter`] is asked about it.
#[derive(Clone, Copy, Debug)]
pub struct Ground<'a> {
    tiles: &'a LoadedTiles<'a>,
    index: PolygonIndex,
    kind: GroundKind<'a>,
}

#[derive(Clone, Copy, Debug)]
enum GroundKind<'a> {
    /// Searches know this much without reading the polygon.
    Polygon {
        area: u8,
        is_tagged: bool,
    },
    Link(&'a StoredLink),
    /// A polygon of a tile that the guide looks ahead into.
    Unloaded(&'a Polygon<'a>),
}

impl<'a> Ground<'a> {
    #[inline(always)]
    pub(super) fn of_polygon(tiles: &'a LoadedTiles<'a>, polygon: PolygonSummary) -> Self {
        let PolygonSummary { index, area, is_tagged } = polygon;
        Self { tiles, index, kind: GroundKind::Polygon { area, is_tagged } }
    }

    #[inline]
    pub(super) fn of_link(
        tiles: &'a LoadedTiles<'a>,
        index: PolygonIndex,
        link: &'a StoredLink,
    ) -> Self {
        Self { tiles, index, kind: GroundKind::Link(link) }
    }

    pub(super) fn of_unloaded(tiles: &'a LoadedTiles<'a>, polygon: &'a Polygon<'a>) -> Self {
        Self { tiles, index: PolygonIndex::NONE, kind: GroundKind::Unloaded(polygon) }
    }

    #[inline]
    pub(super) fn at(tiles: &'a LoadedTiles<'a>, index: PolygonIndex) -> Option<Self> {
        Some(match tiles.link_at(index) {
            Some((slot, _)) => Self::of_link(tiles, index, &slot.link),
            None => Self::of_polygon(tiles, tiles.summary(index)?),
        })
    }

    /// The area of the polygon or link.
    #[inline]
    pub fn area(&self) -> Area {
        Area(match self.kind {
            GroundKind::Polygon { area, .. } => area,
            GroundKind::Link(link) => link.area,
            GroundKind::Unloaded(polygon) => polygon.stored.area,
        })
    }

    /// A link's flags, or those of a polygon's tag.
    #[inline]
    pub fn flags(&self) -> u32 {
        match self.kind {
            GroundKind::Polygon { is_tagged: false, .. } => self.tiles.flags(0),
            GroundKind::Polygon { .. } => self.tiles.flags_of_tagged(self.index),
            GroundKind::Link(link) => link.flags,
            GroundKind::Unloaded(polygon) => self.tiles.flags(polygon.tag()),
        }
    }

    /// A polygon's tag. A link's is 0.
    #[inline]
    pub fn tag(&self) -> u32 {
        match self.kind {
            GroundKind::Polygon { is_tagged: true, .. } => self.tiles.tag_of(self.index),
            GroundKind::Unloaded(polygon) => polygon.tag(),
            _ => 0,
        }
    }

    /// The polygon, with its corners and its surface, unless this is a link.
    pub fn polygon(&self) -> Option<Polygon<'a>> {
        match self.kind {
            GroundKind::Unloaded(polygon) => Some(*polygon),
            _ => self.tiles.polygon(self.index).map(|view| view.polygon()),
        }
    }

    /// The link, if this is one.
    pub fn link(&self) -> Option<Link> {
        if let GroundKind::Link(link) = self.kind { Some(link.unpack()) } else { None }
    }

    /// The tile of a loaded polygon.
    #[inline]
    pub(crate) fn tile(&self) -> Option<TileCoord> {
        matches!(self.kind, GroundKind::Polygon { .. }).then(|| self.tiles.coord_of(self.index))
    }

    /// The reference to the polygon or link. The [guide](crate::NavMeshSize::with_guide) also asks
    /// about polygons that aren't loaded, for which it is [`PolygonRef::NONE`].
    pub fn reference(&self) -> PolygonRef {
        self.tiles.reference(self.index)
    }
}

/// Says where an agent may go, and at what cost. [`AreaFilter`] is the usual one, and `()` takes
/// all ground that has a flag, at a cost of 1.
///
/// A cost or a toll outside the range from zero to 1e9 makes the step impassable.
///
/// ```
/// use trailcast::{Area, Ground, NavFilter};
///
/// /// Keeps off links, and would walk five more metres to keep its feet dry.
/// struct Cat { water: Area }
///
/// impl NavFilter for Cat {
///     fn passes(&self, ground: &Ground) -> bool {
///         ground.flags() != 0 && ground.link().is_none()
///     }
///
///     fn toll(&self, from: &Ground, to: &Ground) -> f32 {
///         if to.area() == self.water && from.area() != self.water { 5.0 } else { 0.0 }
///     }
/// }
/// ```
pub trait NavFilter {
    /// Whether the agent may enter a polygon or take a link.
    #[inline]
    fn passes(&self, ground: &Ground<'_>) -> bool {
        ground.flags() != 0
    }

    /// The cost of a unit of length: on the ground plane for a polygon, and in 3D for a link.
    #[inline(always)]
    fn cost(&self, _ground: &Ground<'_>) -> f32 {
        1.0
    }

    /// A fixed cost for stepping from one polygon or link to the next, on top of the cost of the
    /// distance.
    #[inline(always)]
    fn toll(&self, _from: &Ground<'_>, _to: &Ground<'_>) -> f32 {
        0.0
    }

    /// The least that [`Self::cost`] gives, which scales the A* heuristic. Too high a value misses
    /// cheap detours, and too low a value makes searches slow.
    #[inline(always)]
    fn least_cost(&self) -> f32 {
        1.0
    }

    /// Whether [`Self::cost`] is the same everywhere. If so, searches skip dead ends, and paths
    /// don't look for changes of cost to refract at. If this returns a constant `true`, the code
    /// for refraction isn't linked.
    #[inline(always)]
    fn is_uniform(&self) -> bool {
        false
    }

    /// Whether [`Self::cost`] is known to differ from place to place, which makes every search
    /// [thorough](crate::PathQuery::thorough). If a filter says neither this nor that it is
    /// uniform, a search starts again as a thorough one when it first meets a cost that isn't the
    /// least.
    #[inline(always)]
    fn is_varied(&self) -> bool {
        false
    }
}

impl NavFilter for () {
    #[inline(always)]
    fn is_uniform(&self) -> bool {
        true
    }
}

impl<F: NavFilter + ?Sized> NavFilter for &F {
    #[inline]
    fn passes(&self, ground: &Ground<'_>) -> bool {
        (**self).passes(ground)
    }

    #[inline]
    fn cost(&self, ground: &Ground<'_>) -> f32 {
        (**self).cost(ground)
    }

    #[inline]
    fn toll(&self, from: &Ground<'_>, to: &Ground<'_>) -> f32 {
        (**self).toll(from, to)
    }

    #[inline]
    fn least_cost(&self) -> f32 {
        (**self).least_cost()
    }

    #[inline(always)]
    fn is_uniform(&self) -> bool {
        (**self).is_uniform()
    }

    #[inline(always)]
    fn is_varied(&self) -> bool {
        (**self).is_varied()
    }
}

/// A filter's cost or toll, or `None` if it is out of range and so makes the step impassable.
#[inline(always)]
#[expect(clippy::manual_range_contains, reason = "size-optimised builds must fold a constant cost")]
pub(super) fn valid_cost(cost: f32) -> Option<f32> {
    if (cost >= 0.0) & (cost <= MAX_COORDINATE) { Some(cost) } else { None }
}

/// A cost for each area and each kind of link, and flags to include and exclude.
///
/// Ground passes if it has any of the included flags and none of the excluded ones.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct AreaFilter {
    costs: [f32; Area::COUNT as usize],
    /// For each kind of link, the factor on its area's cost.
    link_costs: [f32; 3],
    least_cost: f32,
    /// Whether two passable kinds of ground have different costs.
    is_varied: bool,
    included: u32,
    excluded: u32,
}

impl Default for AreaFilter {
    fn default() -> Self {
        Self::new()
    }
}

impl AreaFilter {
    /// Includes every flag and excludes none, and every area costs 1.
    pub const fn new() -> Self {
        Self {
            costs: [1.0; _],
            link_costs: [1.0; _],
            least_cost: 1.0,
            is_varied: false,
            included: u32::MAX,
            excluded: 0,
        }
    }

    /// The same filter, with these as its included flags.
    #[must_use]
    pub const fn including(self, flags: u32) -> Self {
        Self { included: flags, ..self }
    }

    /// The same filter, with these as its excluded flags.
    #[must_use]
    pub const fn excluding(self, flags: u32) -> Self {
        Self { excluded: flags, ..self }
    }

    /// The same filter, with a cost for each unit of length in an area. Infinity makes the area
    /// impassable.
    ///
    /// # Errors
    /// The cost is neither infinity nor from zero to 1e9, or the area is [`Area::BLOCKED`].
    pub fn with_cost(mut self, area: Area, cost: f32) -> Result<Self> {
        let is_valid = valid_cost(cost).is_some() || cost == f32::INFINITY;
        require(is_valid, "an area's cost", "from zero to 1e9, or infinite")?;
        Area::new(area.id())?;
        self.costs.get_mut(usize::from(area.id())).into_iter().for_each(|slot| *slot = cost);
        Ok(self.summarized())
    }

    /// The same filter, in which a link of this kind costs `factor` times what its area does.
    /// Infinity excludes the kind. A generated link has the area of the ground where it starts.
    ///
    /// # Errors
    /// The factor is neither infinity nor from zero to 1e9.
    pub fn with_link_cost(mut self, kind: LinkKind, factor: f32) -> Result<Self> {
        let is_valid = valid_cost(factor).is_some() || factor == f32::INFINITY;
        require(is_valid, "a kind of link's cost", "from zero to 1e9, or infinite")?;
        self.link_costs.get_mut(kind as usize).into_iter().for_each(|slot| *slot = factor);
        Ok(self.summarized())
    }

    fn summarized(self) -> Self {
        let differs =
            |costs: &[f32], from: f32| costs.iter().any(|&it| it != from && it.is_finite());
        let of_areas = self.costs.into_iter().fold(MAX_COORDINATE, min);
        let least_cost = of_areas * self.link_costs.into_iter().fold(1.0, min);
        let is_varied = differs(&self.costs, of_areas) || differs(&self.link_costs, 1.0);
        Self { least_cost, is_varied, ..self }
    }
}

impl NavFilter for AreaFilter {
    #[inline]
    fn passes(&self, ground: &Ground<'_>) -> bool {
        let flags = ground.flags();
        (flags & self.included != 0) & (flags & self.excluded == 0)
    }

    #[inline]
    fn cost(&self, ground: &Ground<'_>) -> f32 {
        let cost = self.costs.get(usize::from(ground.area().id())).map_or(f32::INFINITY, |&it| it);
        let GroundKind::Link(link) = ground.kind else { return cost };
        self.link_costs.get(link.flight.kind() as usize).map_or(cost, |factor| factor * cost)
    }

    #[inline]
    fn least_cost(&self) -> f32 {
        self.least_cost
    }

    #[inline]
    fn is_uniform(&self) -> bool {
        !self.is_varied
    }

    #[inline]
    fn is_varied(&self) -> bool {
        self.is_varied
    }
}
