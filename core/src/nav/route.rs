//! A route: the polygons and links that a path runs through.

use core::{cell::Cell, ops::Range};

use bytemuck::{Pod, Zeroable};

use super::{NavPoint, PathStatus, PolygonRef, map::Map, navigator::Anchor, place::Place};
use crate::{
    error::{Buffer, Error, Result},
    tile::Point,
};

/// The polygons and links from one point to another. [`Navigator::waypoints`] gives the path
/// through them, and a [`Corridor`](super::Corridor) follows them.
///
/// [`Navigator::waypoints`]: super::Navigator::waypoints
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Route<'a> {
    /// Whether it reaches the end that was asked for, and if not, why.
    pub status: PathStatus,
    /// Where it starts, unless it has no polygons.
    pub start: NavPoint,
    /// Where it ends, likewise.
    pub end: NavPoint,
    /// From the start's polygon to the end's.
    pub polygons: &'a [PolygonRef],
    /// How many polygons and links the search reached.
    pub nodes: usize,
}

impl<'a> Route<'a> {
    /// A route of the caller's own, in which each polygon or link leads to the next.
    pub const fn new(start: NavPoint, end: NavPoint, polygons: &'a [PolygonRef]) -> Self {
        Self { status: PathStatus::Complete, start, end, polygons, nodes: 0 }
    }

    pub(super) fn none(status: PathStatus) -> Self {
        Self { status, ..Self::new(NavPoint::default(), NavPoint::default(), &[]) }
    }
}

pub(super) const DISJOINTED: Error =
    Error::Invalid { what: "a route", expected: "polygons and links that each lead to the next" };

/// A stretch of a route that is walked: from its start or a link, to a link or its end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg<'a> {
    pub(super) start: Anchor,
    pub(super) end: Anchor,
    pub(super) polygons: &'a [PolygonRef],
    /// The link that comes next, if any.
    pub(super) link: Option<PolygonRef>,
    pub(super) memo: Memo<'a>,
}

/// The openings that were last looked up, by their places in a leg. Straightening a route goes over
/// each several times. It may be of any length, and changes no answer.
pub(super) type Memo<'a> = &'a [Cell<KnownOpening>];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct KnownOpening {
    pub(super) between: [Place; 2],
    pub(super) ends: [Point; 2],
}

impl KnownOpening {
    pub(super) const NONE: Self =
        Self { between: [Place::NONE; 2], ends: [Point { x: 0, y: 0, z: 0 }; 2] };
}

impl Map<'_> {
    /// The first leg of a route.
    pub(super) fn leg<'r>(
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
                let (link, end) = self.link_at(self.place(link)?).ok_or(Error::StaleHandle)?;
                Some(link.ends_from(end)[0].anchor)
                    .filter(|_| link.can_be_taken_from(end))
                    .ok_or(DISJOINTED)?
            }
            None => *end,
        };
        for (polygon, anchor) in [(polygons.first(), start), (polygons.last(), end)] {
            if self.place(*polygon.ok_or(DISJOINTED)?)? != anchor.place {
                return Err(DISJOINTED);
            }
        }
        Ok(Leg { start, end, polygons, link, memo: &[] })
    }

    /// Each leg of a route in turn, up to the first error.
    pub(super) fn legs<'r>(
        &self,
        start: Anchor,
        route: &'r [PolygonRef],
        end: Anchor,
    ) -> impl Iterator<Item = Result<Leg<'r>>> {
        let mut next = Some((start, route));
        core::iter::from_fn(move || {
            let (start, route) = next.take()?;
            Some(self.leg(start, route, &end).inspect(|leg| {
                let landing = leg.link.and_then(|link| self.far_end(link.place));
                next = landing.copied().zip(route.get(leg.polygons.len() + 1..));
            }))
        })
    }
}

/// A route that is being edited, and the room that it has to grow.
#[derive(Debug)]
pub(super) struct Trail<'a> {
    pub(super) room: &'a mut [PolygonRef],
    pub(super) len: usize,
    pub(super) memo: Memo<'a>,
}

impl<'a> Trail<'a> {
    pub(super) fn new(room: &'a mut [PolygonRef], len: usize) -> Self {
        Self { room, len, memo: &[] }
    }

    /// The leg that starts at `first`.
    pub(super) fn leg(
        &self,
        map: &Map<'_>,
        start: Anchor,
        first: usize,
        end: &Anchor,
    ) -> Result<Leg<'_>> {
        Ok(Leg {
            memo: self.memo,
            ..map.leg(start, self.polygons().get(first..).unwrap_or_default(), end)?
        })
    }

    pub(super) fn polygons(&self) -> &[PolygonRef] {
        self.room.get(..self.len).unwrap_or_default()
    }

    /// Puts `new` in place of a range, or else changes nothing.
    pub(super) fn splice(&mut self, old: Range<usize>, new: &[PolygonRef]) -> Result<()> {
        let had = self.room.len();
        let needed = self.len - old.len() + new.len();
        Buffer::Route.check(had, needed)?;
        let slots = Cell::from_mut(&mut *self.room).as_slice_of_cells();
        let after = slots.get(old.end..self.len).unwrap_or_default();
        let moves = slots.iter().skip(old.start + new.len()).zip(after);
        if new.len() > old.len() {
            moves.rev().for_each(|(slot, polygon)| slot.set(polygon.get()));
        } else {
            moves.for_each(|(slot, polygon)| slot.set(polygon.get()));
        }
        slots.iter().skip(old.start).zip(new).for_each(|(slot, &polygon)| slot.set(polygon));
        self.len = needed;
        Ok(())
    }
}
