//! The string-pulled path through a route, as waypoints that say where it turns and where it meets
//! an area, a polygon or a link. It plays the part of Detour's `findStraightPath`.

use super::{
    leg::{DISCONNECTED_ROUTE, Leg},
    leg_point::{LegPoint, orient_2d},
    string_pull::StringPull,
};
use crate::{
    error::Result,
    geometry::Area,
    math::{Vec2, Vec3, clamp},
    nav::{
        filter::{Ground, NavFilter},
        navigator::Navigator,
        route::Route,
        tiles::{LoadedTiles, PolygonRef},
    },
};

/// Why a path has a [`Waypoint`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum WaypointKind {
    /// The path starts here.
    #[default]
    Start,
    /// The path turns here.
    Corner,
    /// The path goes straight on into another area or polygon. [`Markers`] asks for these.
    Crossing,
    /// The path takes the link with this id, from here to the next waypoint.
    LinkStart(u32),
    /// The link with this id ends here.
    LinkEnd(u32),
    /// The path ends here.
    End,
}

/// A point of a path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Waypoint {
    /// The point in the world, at the height of the surface.
    pub position: Vec3,
    /// Why the path has this waypoint.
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
    needed: usize,
}

impl<'a> Waypoints<'a> {
    /// The waypoints that fitted in the buffer, from the path's start.
    pub fn found(&self) -> &'a [Waypoint] {
        self.found
    }

    /// Whether the path has more waypoints than the buffer holds.
    pub fn overflow(&self) -> bool {
        self.needed > self.found.len()
    }

    /// How many waypoints the path has, including any that didn't fit. A corridor's
    /// [corners](crate::Corridor::corners) are counted only up to the first that doesn't.
    pub fn needed(&self) -> usize {
        self.needed
    }
}

/// Which of a path's waypoints are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WaypointSpan {
    /// All of them. Those that don't fit are counted.
    Whole,
    /// As many as fit.
    Head,
    /// As many as fit, less the start.
    Ahead,
}

/// Writes waypoints to the caller's buffer, and merges those that coincide.
struct WaypointWriter<'a, 'w> {
    tiles: &'a LoadedTiles<'a>,
    slots: &'w mut [Waypoint],
    /// Counts the waypoints that didn't fit too.
    len: usize,
    /// The latest waypoint, held back until it is known how the path goes on from there. Its
    /// position has y up.
    last: Option<Waypoint>,
    span: WaypointSpan,
}

impl WaypointWriter<'_, '_> {
    /// Adds a waypoint, and returns `None` once no more are wanted. With no `kind`, it only updates
    /// the polygon and area of a waypoint that is already at `position`.
    fn push(
        &mut self,
        kind: Option<WaypointKind>,
        position: Vec3,
        polygon: PolygonRef,
    ) -> Option<()> {
        use WaypointKind::{Corner, Crossing, End, LinkStart};
        let area = Ground::at(self.tiles, polygon.index)?.area();
        let grid = self.tiles.grid();
        let tolerance = Vec3 { y: 0.5 * grid.agent_height, ..self.tiles.rounding_at(position) };
        if let Some(last) =
            self.last.as_mut().filter(|last| (last.position - position).all_within(tolerance))
        {
            match (last.kind, kind) {
                (Crossing | Corner, Some(End | LinkStart(_))) | (Crossing, Some(Corner)) => {
                    self.last = None;
                }
                (_, None | Some(Corner | Crossing)) => {
                    last.polygon = polygon;
                    last.area = area;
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
        let is_wanted =
            |last: &Waypoint| self.span != WaypointSpan::Ahead || last.kind != WaypointKind::Start;
        let Some(last) = self.last.take().filter(is_wanted) else { return Some(()) };
        if let Some(slot) = self.slots.get_mut(self.len) {
            *slot = Waypoint { position: self.tiles.grid().up().to_world(last.position), ..last };
        }
        self.len += 1;
        (self.span == WaypointSpan::Whole || self.len <= self.slots.len()).then_some(())
    }

    /// Writes a leg's corners and markers. Returns whether more are wanted.
    fn write_leg(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        leg: &Leg<'_>,
        markers: Markers,
    ) -> Result<bool> {
        let tiles = self.tiles;
        let mut pull = StringPull::starting_at(tiles.start_vertex(leg));
        while pull.apex().leg_index < leg.polygons.len() {
            let apex = pull.apex();
            let next = navigator.next_bend(leg, &mut pull)?.unwrap_or(pull.apex());
            let steps = leg.polygons.iter().zip(leg.polygons.iter().zip(0..).skip(1));
            for (&from, (&into, leg_index)) in steps.take(next.leg_index).skip(apex.leg_index) {
                let area_and_tag = |polygon: PolygonRef| {
                    tiles.polygon(polygon.index).map(|view| (view.stored.area, view.stored.tag))
                };
                let is_marked = markers == Markers::Polygons
                    || (markers == Markers::Areas && area_and_tag(from) != area_and_tag(into));
                let is_bend = leg_index == next.leg_index;
                let kind = if is_bend && !next.is_straight {
                    Some(WaypointKind::Corner)
                } else {
                    is_marked.then_some(WaypointKind::Crossing)
                };
                let point = if is_bend {
                    (next.point, Vec2::default())
                } else {
                    portal_intersection([apex.point, next.point], tiles.leg_portal(leg, leg_index)?)
                };
                if self.push(kind, tiles.position_of(leg, leg_index, point)?, into).is_none() {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// Where a segment of the path meets a portal, as whole tile units and an offset from them.
pub(crate) fn portal_intersection(
    [from, to]: [LegPoint; 2],
    [right, left]: [LegPoint; 2],
) -> (LegPoint, Vec2) {
    let [right_side, left_side] = [right, left].map(|end| orient_2d(from, to, end) as f32);
    let across = right.to_2d(left);
    // A segment that runs along the portal is taken to cross it as early as it can.
    let fraction = if right_side == left_side {
        right.to_2d(from).dot(across) / across.length_squared()
    } else {
        right_side / (right_side - left_side)
    };
    (right, across * clamp(fraction, 0.0, 1.0))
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
        self.write_waypoints(route, markers, WaypointSpan::Whole, waypoints)
    }

    pub(in crate::nav) fn write_waypoints<'w>(
        &self,
        route: &Route<'_>,
        markers: Markers,
        span: WaypointSpan,
        slots: &'w mut [Waypoint],
    ) -> Result<Waypoints<'w>> {
        if route.polygons.is_empty() {
            return Ok(Waypoints { found: &[], needed: 0 });
        }
        let tiles = &self.tiles;
        let mut writer = WaypointWriter { tiles, slots, len: 0, last: None, span };
        let mut arrival = WaypointKind::Start;
        for leg in tiles.legs(&tiles.route_ends(route)?, route.polygons) {
            let leg = leg?;
            let (first, last) =
                leg.polygons.first().zip(leg.polygons.last()).ok_or(DISCONNECTED_ROUTE)?;
            let id =
                leg.link.and_then(|link| tiles.link_at(link.index)).map(|(slot, _)| slot.link.id);
            let departure = id.map_or(WaypointKind::End, WaypointKind::LinkStart);
            let wants_more = writer.push(Some(arrival), leg.start.position, *first).is_some()
                && writer.write_leg(self, &leg, markers)?
                && writer
                    .push(Some(departure), leg.end.position, leg.link.unwrap_or(*last))
                    .is_some();
            if !wants_more {
                break;
            }
            arrival = id.map_or(arrival, WaypointKind::LinkEnd);
        }
        writer.flush();
        let WaypointWriter { slots, len, .. } = writer;
        let slots = &*slots;
        Ok(Waypoints { found: slots.get(..len).unwrap_or(slots), needed: len })
    }
}
