//! The path through a route, with marks where it meets an area, a polygon or a link.

use super::{
    Ground, NavFilter, Navigator, PolygonRef, Route,
    bends::Pull,
    funnel::{Plan, turn},
    map::Map,
    route::{DISJOINTED, Leg},
};
use crate::{
    error::Result,
    geometry::Area,
    math::{Vec3, clamp},
};

/// Why a path has a [`Waypoint`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum WaypointKind {
    /// It starts here.
    #[default]
    Start,
    /// It turns here.
    Corner,
    /// It goes straight on into another area or polygon, as [`Markers`] asked to be told.
    Crossing,
    /// It takes the link with this id from here to the next waypoint.
    LinkStart(u32),
    /// That link ends here.
    LinkEnd(u32),
    /// It ends here.
    End,
}

/// A point of a path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is, at the height of the surface.
    pub position: Vec3,
    /// Why it is there.
    pub kind: WaypointKind,
    /// The polygon or link by which the path goes on from here, or the polygon that it ends in.
    pub polygon: PolygonRef,
    /// The area of that polygon or link.
    pub area: Area,
}

/// Where a path has waypoints, besides its ends, its corners and its links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Markers {
    /// Nowhere.
    #[default]
    None,
    /// Wherever the area or the tag changes.
    Areas,
    /// Wherever the polygon changes.
    Polygons,
}

/// The waypoints of a path, in a buffer of the caller's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Waypoints<'a> {
    found: &'a [Waypoint],
    overflow: bool,
}

impl<'a> Waypoints<'a> {
    /// As many as there was room for, from the start.
    pub fn found(&self) -> &'a [Waypoint] {
        self.found
    }

    /// Whether the path has more.
    pub fn overflow(&self) -> bool {
        self.overflow
    }
}

/// Writes waypoints, and makes one of those that fall in one place.
struct Scribe<'a, 'w> {
    map: &'a Map<'a>,
    slots: &'w mut [Waypoint],
    len: usize,
    overflow: bool,
    /// Held back until it is known how the path goes on from it. Its position has y up.
    last: Option<Waypoint>,
    skips_start: bool,
}

impl Scribe<'_, '_> {
    /// Returns `None` once there is no room. A mark with no kind only corrects one in its place.
    fn mark(
        &mut self,
        kind: Option<WaypointKind>,
        position: Vec3,
        polygon: PolygonRef,
    ) -> Option<()> {
        use WaypointKind::{Corner, Crossing, End, LinkStart};
        let area = Ground::at(self.map, polygon.place)?.area();
        let grid = self.map.grid();
        let tolerance = Vec3 { y: 0.5 * grid.agent_height, ..self.map.rounding_at(position) };
        if let Some(last) =
            self.last.as_mut().filter(|last| (last.position - position).all_within(tolerance))
        {
            match (last.kind, kind) {
                (Crossing | Corner, Some(End | LinkStart(_))) | (Crossing, Some(Corner)) => {
                    self.last = None;
                }
                (_, None | Some(Corner | Crossing)) => {
                    (last.polygon, last.area) = (polygon, area);
                    return Some(());
                }
                _ => {}
            }
        }
        let Some(kind) = kind else { return Some(()) };
        self.flush()?;
        self.last = Some(Waypoint { position, kind, polygon, area });
        Some(())
    }

    fn flush(&mut self) -> Option<()> {
        let is_wanted = |last: &Waypoint| !self.skips_start || last.kind != WaypointKind::Start;
        let Some(last) = self.last.take().filter(is_wanted) else { return Some(()) };
        self.overflow |= self.len == self.slots.len();
        *self.slots.get_mut(self.len)? =
            Waypoint { position: self.map.grid().up().to_world(last.position), ..last };
        self.len += 1;
        Some(())
    }

    /// Marks a leg's corners and crossings. Returns whether there was room.
    fn walk(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        leg: &Leg<'_>,
        markers: Markers,
    ) -> Result<bool> {
        let map = self.map;
        let mut pull = Pull::from(map.first_post(leg));
        while pull.apex.enters < leg.polygons.len() {
            let apex = pull.apex;
            let next = navigator.next_bend(leg, &mut pull)?.unwrap_or(pull.apex);
            let steps = leg.polygons.iter().zip(leg.polygons.iter().zip(0..).skip(1));
            for (&from, (&into, enters)) in steps.take(next.enters).skip(apex.enters) {
                let kind_of = |polygon: PolygonRef| {
                    map.face(polygon.place).map(|face| (face.stored.area, face.stored.tag))
                };
                let is_marked = markers == Markers::Polygons
                    || (markers == Markers::Areas && kind_of(from) != kind_of(into));
                let (kind, plan) = if enters == next.enters && !next.is_straight {
                    (Some(WaypointKind::Corner), next.plan.map(|units| (units, 0.0)))
                } else {
                    (
                        is_marked.then_some(WaypointKind::Crossing),
                        meeting([apex.plan, next.plan], map.entrance(leg, enters)?),
                    )
                };
                if self.mark(kind, map.position_of(leg, enters, plan)?, into).is_none() {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// Where a straight way goes through an opening, in whole units and more.
pub(super) fn meeting([from, to]: [Plan; 2], [right, left]: [Plan; 2]) -> [(i64, f32); 2] {
    let [near, far] = [right, left].map(|end| turn(from, to, end) as f32);
    let part = |axis: fn(Plan) -> i64| {
        (axis(from) - axis(right)) as f32 * (axis(left) - axis(right)) as f32
    };
    let squared = |axis: fn(Plan) -> i64| {
        (axis(left) - axis(right)) as f32 * (axis(left) - axis(right)) as f32
    };
    // A way that runs along the opening is taken to cross it as early as it can.
    let fraction = if near == far {
        (part(|plan| plan[0]) + part(|plan| plan[1]))
            / (squared(|plan| plan[0]) + squared(|plan| plan[1]))
    } else {
        near / (near - far)
    };
    let fraction = clamp(fraction, 0.0, 1.0);
    [
        (right[0], (left[0] - right[0]) as f32 * fraction),
        (right[1], (left[1] - right[1]) as f32 * fraction),
    ]
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Writes the cheapest path through a route's polygons and links.
    ///
    /// # Errors
    /// A reference is stale, or one doesn't lead to the next.
    pub fn waypoints<'w>(
        &self,
        route: &Route<'_>,
        markers: Markers,
        waypoints: &'w mut [Waypoint],
    ) -> Result<Waypoints<'w>> {
        self.write_waypoints(route, markers, false, waypoints)
    }

    pub(super) fn write_waypoints<'w>(
        &self,
        route: &Route<'_>,
        markers: Markers,
        skips_start: bool,
        slots: &'w mut [Waypoint],
    ) -> Result<Waypoints<'w>> {
        if route.polygons.is_empty() {
            return Ok(Waypoints { found: &[], overflow: false });
        }
        let map = &self.map;
        let mut scribe = Scribe { map, slots, len: 0, overflow: false, last: None, skips_start };
        let mut arrival = WaypointKind::Start;
        for leg in map.legs(map.anchor(&route.start)?, route.polygons, map.anchor(&route.end)?) {
            let leg = leg?;
            let (first, last) = leg.polygons.first().zip(leg.polygons.last()).ok_or(DISJOINTED)?;
            let id =
                leg.link.and_then(|link| map.link_at(link.place)).map(|(slot, _)| slot.link.id);
            let departure = id.map_or(WaypointKind::End, WaypointKind::LinkStart);
            let has_room = scribe.mark(Some(arrival), leg.start.position, *first).is_some()
                && scribe.walk(self, &leg, markers)?
                && scribe
                    .mark(Some(departure), leg.end.position, leg.link.unwrap_or(*last))
                    .is_some();
            if !has_room {
                break;
            }
            arrival = id.map_or(arrival, WaypointKind::LinkEnd);
        }
        scribe.flush();
        let Scribe { slots, len, overflow, .. } = scribe;
        Ok(Waypoints { found: slots.get(..len).unwrap_or_default(), overflow })
    }
}
