//! Where an agent may go, and what that costs it.

use super::{PolygonRef, map::Map, place::Place};
use crate::{
    error::{Result, require},
    geometry::Area,
    math::{MAX_COORDINATE, min},
    tile::{Link, Polygon, StoredLink, StoredPolygon},
};

/// A polygon or a link, as a [`NavFilter`] is asked about it.
#[derive(Clone, Copy, Debug)]
pub struct Ground<'a> {
    map: &'a Map<'a>,
    place: Place,
    kind: Kind<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Kind<'a> {
    Polygon(&'a StoredPolygon),
    Link(&'a StoredLink),
}

impl<'a> Ground<'a> {
    #[inline]
    pub(super) fn of_polygon(map: &'a Map<'a>, place: Place, stored: &'a StoredPolygon) -> Self {
        Self { map, place, kind: Kind::Polygon(stored) }
    }

    #[inline]
    pub(super) fn at(map: &'a Map<'a>, place: Place) -> Option<Self> {
        let kind = match map.link_at(place) {
            Some((slot, _)) => Kind::Link(&slot.link),
            None => Kind::Polygon(map.face(place)?.stored),
        };
        Some(Self { map, place, kind })
    }

    /// Its area.
    #[inline]
    pub fn area(&self) -> Area {
        Area(match self.kind {
            Kind::Polygon(polygon) => polygon.area,
            Kind::Link(link) => link.area,
        })
    }

    /// A link's flags, or those of a polygon's tag.
    #[inline]
    pub fn flags(&self) -> u32 {
        match self.kind {
            Kind::Polygon(polygon) => self.map.flags(polygon.tag),
            Kind::Link(link) => link.flags,
        }
    }

    /// A polygon's tag. A link's is 0.
    #[inline]
    pub fn tag(&self) -> u32 {
        if let Kind::Polygon(polygon) = self.kind { polygon.tag } else { 0 }
    }

    /// The polygon, with its corners and its surface, unless this is a link.
    pub fn polygon(&self) -> Option<Polygon<'a>> {
        self.map.face(self.place).map(|face| face.polygon())
    }

    /// The link, if this is one.
    pub fn link(&self) -> Option<Link> {
        if let Kind::Link(link) = self.kind { Some(link.unpack()) } else { None }
    }

    /// The reference that names it.
    pub fn reference(&self) -> PolygonRef {
        self.map.reference(self.place)
    }
}

/// Says where an agent may go, and at what cost. [`AreaFilter`] is the usual one, and `()` takes
/// all ground that has a flag, at a cost of 1.
///
/// A cost or a toll that isn't from zero to 1e9 shuts the way.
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

    /// The cost of a unit of length: on the ground plane for a polygon, and in space for a link.
    #[inline]
    fn cost(&self, _ground: &Ground<'_>) -> f32 {
        1.0
    }

    /// What it costs, besides, to go from one polygon or link to the next.
    #[inline]
    fn toll(&self, _from: &Ground<'_>, _to: &Ground<'_>) -> f32 {
        0.0
    }

    /// The least that [`Self::cost`] gives. A search heads for its goal as if the rest of the way
    /// cost this, so too much misses cheap detours, and too little is slow.
    #[inline]
    fn least_cost(&self) -> f32 {
        1.0
    }

    /// Whether [`Self::cost`] is the same everywhere. Paths then don't look for places to refract,
    /// and if this is a constant, that code isn't linked.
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

/// Passes a filter's cost or toll through, unless it shuts the way.
#[inline]
pub(super) fn payable(cost: f32) -> Option<f32> {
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

    /// The same filter, with a cost for each unit of length in an area. Infinity shuts the area.
    ///
    /// # Errors
    /// The cost is neither infinity nor from zero to 1e9, or the area is [`Area::BLOCKED`].
    pub fn with_cost(mut self, area: Area, cost: f32) -> Result<Self> {
        let is_sound = payable(cost).is_some() || cost == f32::INFINITY;
        require(is_sound, "an area's cost", "from zero to 1e9, or infinite")?;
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
