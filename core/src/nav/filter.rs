//! Filters: which polygons and off-mesh links an agent may use, and at what cost. [`NavFilter`]
//! plays the part of Detour's `dtQueryFilter`.

use super::tiles::{LoadedTiles, PolygonIndex, PolygonRef};
use crate::{
    error::{Result, require},
    geometry::Area,
    math::{MAX_COORDINATE, min},
    tile::{Link, Polygon, StoredLink, StoredPolygon},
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
    Polygon(&'a StoredPolygon),
    Link(&'a StoredLink),
}

impl<'a> Ground<'a> {
    #[inline]
    pub(super) fn of_polygon(
        tiles: &'a LoadedTiles<'a>,
        index: PolygonIndex,
        stored: &'a StoredPolygon,
    ) -> Self {
        Self { tiles, index, kind: GroundKind::Polygon(stored) }
    }

    #[inline]
    pub(super) fn at(tiles: &'a LoadedTiles<'a>, index: PolygonIndex) -> Option<Self> {
        let kind = match tiles.link_at(index) {
            Some((slot, _)) => GroundKind::Link(&slot.link),
            None => GroundKind::Polygon(tiles.polygon(index)?.stored),
        };
        Some(Self { tiles, index, kind })
    }

    /// The area of the polygon or link.
    #[inline]
    pub fn area(&self) -> Area {
        Area(match self.kind {
            GroundKind::Polygon(polygon) => polygon.area,
            GroundKind::Link(link) => link.area,
        })
    }

    /// A link's flags, or those of a polygon's tag.
    #[inline]
    pub fn flags(&self) -> u32 {
        match self.kind {
            GroundKind::Polygon(polygon) => self.tiles.flags(polygon.tag),
            GroundKind::Link(link) => link.flags,
        }
    }

    /// A polygon's tag. A link's is 0.
    #[inline]
    pub fn tag(&self) -> u32 {
        if let GroundKind::Polygon(polygon) = self.kind { polygon.tag } else { 0 }
    }

    /// The polygon, with its corners and its surface, unless this is a link.
    pub fn polygon(&self) -> Option<Polygon<'a>> {
        self.tiles.polygon(self.index).map(|view| view.polygon())
    }

    /// The link, if this is one.
    pub fn link(&self) -> Option<Link> {
        if let GroundKind::Link(link) = self.kind { Some(link.unpack()) } else { None }
    }

    /// The reference to the polygon or link.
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
    #[inline]
    fn cost(&self, _ground: &Ground<'_>) -> f32 {
        1.0
    }

    /// A fixed cost for stepping from one polygon or link to the next, on top of the cost of the
    /// distance.
    #[inline]
    fn toll(&self, _from: &Ground<'_>, _to: &Ground<'_>) -> f32 {
        0.0
    }

    /// The least that [`Self::cost`] gives, which scales the A* heuristic. Too high a value misses
    /// cheap detours, and too low a value makes searches slow.
    #[inline]
    fn least_cost(&self) -> f32 {
        1.0
    }

    /// Whether [`Self::cost`] is the same everywhere. If so, paths don't look for changes of cost
    /// to refract at. If this returns a constant `true`, the code for refraction isn't linked.
    #[inline]
    fn is_uniform(&self) -> bool {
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
}

/// A filter's cost or toll, or `None` if it is out of range and so makes the step impassable.
#[inline]
pub(super) fn valid_cost(cost: f32) -> Option<f32> {
    (0.0..=MAX_COORDINATE).contains(&cost).then_some(cost)
}

/// A cost for each area, and flags to include and exclude.
///
/// Ground passes if it has any of the included flags and none of the excluded ones.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct AreaFilter {
    costs: [f32; Area::COUNT as usize],
    least_cost: f32,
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
        Self { costs: [1.0; _], least_cost: 1.0, included: u32::MAX, excluded: 0 }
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
        Ok(Self { least_cost: self.costs.into_iter().fold(MAX_COORDINATE, min), ..self })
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
        self.costs.get(usize::from(ground.area().id())).map_or(f32::INFINITY, |&cost| cost)
    }

    #[inline]
    fn least_cost(&self) -> f32 {
        self.least_cost
    }
}
