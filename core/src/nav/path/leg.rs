//! Splits a route at its off-mesh links into legs, each of which is string-pulled by itself.

use core::cell::Cell;

use super::leg_point::LegPoint;
use crate::{
    error::{Error, Result},
    math::{Vec2, Vec3},
    nav::tiles::{Anchor, DAMAGED_TILE, LoadedTiles, PolygonIndex, PolygonRef},
};

pub(crate) const DISCONNECTED_ROUTE: Error =
    Error::Invalid { what: "a route", expected: "polygons and links that each lead to the next" };

/// A part of a route that is walked: from the route's start or a link, to the next link or the
/// route's end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg<'a> {
    pub(crate) start: &'a Anchor,
    pub(crate) end: &'a Anchor,
    pub(crate) polygons: &'a [PolygonRef],
    /// The link that comes next, if any.
    pub(crate) link: Option<PolygonRef>,
    /// The portals last looked up, since the funnel goes back over those after each corner. It may
    /// be empty, and changes no answer.
    pub(super) portal_cache: &'a [Cell<CachedPortal>],
}

/// How many portals a cache holds. Few corners are found later than this.
const CACHED_PORTALS: usize = 16;

/// A portal's right and left ends, and the two polygons that it was looked up for.
#[derive(Clone, Copy, Debug)]
pub(super) struct CachedPortal {
    between: [PolygonIndex; 2],
    ends: [LegPoint; 2],
}

impl CachedPortal {
    pub(super) fn empty_cache() -> [Cell<Self>; CACHED_PORTALS] {
        const NONE: CachedPortal =
            CachedPortal { between: [PolygonIndex::NONE; 2], ends: [LegPoint([-1; 2]); 2] };
        [const { Cell::new(NONE) }; _]
    }
}

impl<'a> LoadedTiles<'a> {
    /// The first leg of a route.
    pub(crate) fn leg<'r>(
        &self,
        start: &'r Anchor,
        route: &'r [PolygonRef],
        end: &'r Anchor,
    ) -> Result<Leg<'r>>
    where
        'a: 'r,
    {
        let len = route.iter().position(|reference| reference.is_link()).unwrap_or(route.len());
        let polygons = route.get(..len).unwrap_or_default();
        let link = route.get(len).copied();
        let end = match link {
            Some(link) => {
                let (link, end) = self.link_at(self.resolve(link)?).ok_or(Error::StaleHandle)?;
                Some(link.anchors_from(end)[0])
                    .filter(|_| link.can_be_taken_from(end))
                    .ok_or(DISCONNECTED_ROUTE)?
            }
            None => end,
        };
        for (polygon, anchor) in [(polygons.first(), start), (polygons.last(), end)] {
            if self.resolve(*polygon.ok_or(DISCONNECTED_ROUTE)?)? != anchor.polygon {
                return Err(DISCONNECTED_ROUTE);
            }
        }
        Ok(Leg { start, end, polygons, link, portal_cache: &[] })
    }

    /// Each leg of a route in turn, up to the first error.
    pub(crate) fn legs<'r>(
        &'r self,
        [start, end]: &'r [Anchor; 2],
        route: &'r [PolygonRef],
    ) -> impl Iterator<Item = Result<Leg<'r>>> + use<'r, 'a> {
        let mut next = Some((start, route));
        core::iter::from_fn(move || {
            let (start, route) = next.take()?;
            Some(self.leg(start, route, end).inspect(|leg| {
                let landing = leg.link.and_then(|link| self.far_end(link.index));
                next = landing.zip(route.get(leg.polygons.len() + 1..));
            }))
        })
    }

    /// The right and left ends of the portal by which a leg enters its polygon at `leg_index`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn leg_portal(&self, leg: &Leg<'_>, leg_index: usize) -> Result<[LegPoint; 2]> {
        let Some(&[from, into]) = leg.polygons.get(leg_index.wrapping_sub(1)..=leg_index) else {
            return Err(DISCONNECTED_ROUTE);
        };
        let between = [from.index, into.index];
        let cached = leg.portal_cache.get(leg_index % CACHED_PORTALS);
        if let Some(entry) = cached.map(Cell::get).filter(|entry| entry.between == between) {
            return Ok(entry.ends);
        }
        // Only tightening has a cache, and its routes are known to be current.
        if cached.is_none() {
            self.resolve(into)?;
        }
        let ends = self.find_portal_ends(between).ok_or(DISCONNECTED_ROUTE)?;
        cached.inspect(|cached| cached.set(CachedPortal { between, ends }));
        Ok(ends)
    }

    #[inline(never)]
    fn find_portal_ends(&self, [from, into]: [PolygonIndex; 2]) -> Option<[LegPoint; 2]> {
        let [right, left] = self.portal_ends(from, into)?;
        let origin = self.origin_of(from);
        Some([origin.moved(right.map(i32::from)), origin.moved(left.map(i32::from))])
    }

    /// A point of a leg on the world's ground plane. It has the same bits wherever the leg starts.
    pub(crate) fn ground_position(&self, leg: &Leg<'_>, point: LegPoint) -> Vec2 {
        let polygon = leg.end.polygon;
        let local = self.origin_of(polygon).to_2d(point).at_height(0.0);
        Vec2::from_xz(self.grid().tile_transform(self.coord_of(polygon), 0).world_position(local))
    }

    /// Lifts a point of the portal at `leg_index` to the surface, in the world with y up. It is
    /// given as whole tile units and an offset from them.
    pub(crate) fn position_of(
        &self,
        leg: &Leg<'_>,
        leg_index: usize,
        (whole, offset): (LegPoint, Vec2),
    ) -> Result<Vec3> {
        let before = leg
            .polygons
            .get(leg_index.wrapping_sub(1))
            .and_then(|polygon| self.polygon(polygon.index))
            .ok_or(DAMAGED_TILE)?;
        let point = self.origin_of(before.index).to_2d(whole) + offset;
        let vertex = before.stored.vertices().iter().find(|vertex| vertex.to_vec2() == point);
        let height = vertex.map_or_else(
            || before.polygon().height_at(point.at_height(0.0)),
            |vertex| vertex.y.into(),
        );
        Ok(before.tile.transform().world_position(point.at_height(height)))
    }
}
