//! Splits a route at its off-mesh links into legs, each of which is string-pulled by itself.

use core::cell::Cell;

use bytemuck::{Pod, Zeroable};

use crate::{
    error::{Error, Result},
    nav::tiles::{Anchor, LoadedTiles, PolygonIndex, PolygonRef},
    tile::TilePoint,
};

pub(crate) const DISCONNECTED_ROUTE: Error =
    Error::Invalid { what: "a route", expected: "polygons and links that each lead to the next" };

/// A part of a route that is walked: from the route's start or a link, to the next link or the
/// route's end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg<'a> {
    pub(super) start: Anchor,
    pub(crate) end: Anchor,
    pub(crate) polygons: &'a [PolygonRef],
    /// The link that comes next, if any.
    pub(super) link: Option<PolygonRef>,
    pub(super) portal_cache: PortalCache<'a>,
}

/// The portals last looked up, by their index in a leg, since tightening and string-pulling pass
/// over each several times. The cache may have any length, and changes no answer.
pub(crate) type PortalCache<'a> = &'a [Cell<CachedPortal>];

/// A portal's right and left ends, and the two polygons that it was looked up for.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CachedPortal {
    pub(super) between: [PolygonIndex; 2],
    pub(super) ends: [TilePoint; 2],
}

impl CachedPortal {
    pub(super) const NONE: Self =
        Self { between: [PolygonIndex::NONE; 2], ends: [TilePoint { x: 0, y: 0, z: 0 }; 2] };
}

impl LoadedTiles<'_> {
    /// The first leg of a route.
    pub(crate) fn leg<'r>(
        &self,
        start: Anchor,
        route: &'r [PolygonRef],
        end: &Anchor,
    ) -> Result<Leg<'r>> {
        let len = route.iter().position(|reference| reference.is_link()).unwrap_or(route.len());
        let polygons = route.get(..len).unwrap_or_default();
        let link = route.get(len).copied();
        let end = match link {
            Some(link) => {
                let (link, end) = self.link_at(self.resolve(link)?).ok_or(Error::StaleHandle)?;
                Some(*link.anchors_from(end)[0])
                    .filter(|_| link.can_be_taken_from(end))
                    .ok_or(DISCONNECTED_ROUTE)?
            }
            None => *end,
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
        &self,
        start: Anchor,
        route: &'r [PolygonRef],
        end: Anchor,
    ) -> impl Iterator<Item = Result<Leg<'r>>> {
        let mut next = Some((start, route));
        core::iter::from_fn(move || {
            let (start, route) = next.take()?;
            Some(self.leg(start, route, &end).inspect(|leg| {
                let landing = leg.link.and_then(|link| self.far_end(link.index));
                next = landing.copied().zip(route.get(leg.polygons.len() + 1..));
            }))
        })
    }
}
