//! The prefix of a route that is too long for a corridor.

use super::state::MIN_PREFIX_POLYGONS;
use crate::{
    error::Result,
    math::Vec3,
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        path::{
            DISCONNECTED_ROUTE, Markers, StringPull, Waypoint, WaypointSpan, portal_intersection,
        },
        route::{PathStatus, Route},
        tiles::NavPoint,
    },
};

impl<F: NavFilter> Navigator<'_, F> {
    /// As much of a route as `capacity` polygons hold. It ends on the whole route's path, so that
    /// walking it in parts is no detour.
    pub(super) fn route_prefix<'r>(&self, route: &Route<'r>, capacity: usize) -> Result<Route<'r>> {
        debug_assert!(capacity >= MIN_PREFIX_POLYGONS, "a prefix can span a link");
        if route.polygons.len() <= capacity {
            return Ok(*route);
        }
        // An agent on a vertex touches many polygons, which could fill the corridor and lead
        // nowhere. So the prefix starts at the polygon by which the path leaves its start.
        let mut first = [Waypoint::default()];
        self.write_waypoints(route, Markers::None, WaypointSpan::Head, &mut first)?;
        let [Waypoint { polygon, .. }] = first;
        let first_used =
            route.polygons.iter().position(|&other| other == polygon).ok_or(DISCONNECTED_ROUTE)?;
        let polygons = route.polygons.get(first_used..).unwrap_or_default();
        let rest = Route { start: NavPoint { polygon, ..route.start }, polygons, ..*route };
        if polygons.len() <= capacity {
            return Ok(rest);
        }

        let mut fitting = polygons.iter().enumerate().take(capacity);
        let (last, &polygon) =
            fitting.rfind(|(_, polygon)| !polygon.is_link()).ok_or(DISCONNECTED_ROUTE)?;
        let end = self.tiles.grid().up().to_world(self.point_leaving(&rest, last)?);
        Ok(Route {
            status: PathStatus::OutputFull,
            end: self.nearest_in(polygon, end)?,
            polygons: polygons.get(..=last).unwrap_or_default(),
            ..rest
        })
    }

    /// Where the path leaves the route's polygon at `index`, with y up.
    fn point_leaving(&self, route: &Route<'_>, index: usize) -> Result<Vec3> {
        let tiles = &self.tiles;
        let mut leg_index = index + 1;
        for leg in tiles.legs(&tiles.route_ends(route)?, route.polygons) {
            let leg = leg?;
            if leg_index == leg.polygons.len() {
                return Ok(leg.end.position);
            } else if leg_index > leg.polygons.len() {
                leg_index -= leg.polygons.len() + 1;
                continue;
            }
            let mut pull = StringPull::starting_at(tiles.start_vertex(&leg));
            let mut from = pull.apex().point;
            while pull.apex().leg_index < leg_index {
                from = pull.apex().point;
                self.next_bend(&leg, &mut pull)?;
            }
            let point =
                portal_intersection([from, pull.apex().point], tiles.leg_portal(&leg, leg_index)?);
            return tiles.position_of(&leg, leg_index, point);
        }
        Err(DISCONNECTED_ROUTE)
    }
}
