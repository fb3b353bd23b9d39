//! The start of a route that is too long for a corridor.

use crate::{
    error::Result,
    math::Vec3,
    nav::{
        Markers, NavFilter, NavPoint, Navigator, PathStatus, Route, Waypoint, bends::Pull,
        route::DISJOINTED, waypoints::meeting,
    },
};

impl<F: NavFilter> Navigator<'_, F> {
    /// As much of a route as `room` polygons hold. It ends on the whole route's path, so that
    /// walking it in parts is no detour.
    pub(super) fn first_part<'r>(&self, route: &Route<'r>, room: usize) -> Result<Route<'r>> {
        if route.polygons.len() <= room {
            return Ok(*route);
        }
        // An agent on a vertex touches many polygons, which could fill the room and lead nowhere.
        let mut first = [Waypoint::default()];
        self.waypoints(route, Markers::None, &mut first)?;
        let [Waypoint { polygon, .. }] = first;
        let touched =
            route.polygons.iter().position(|&other| other == polygon).ok_or(DISJOINTED)?;
        let polygons = route.polygons.get(touched..).unwrap_or_default();
        let rest = Route { start: NavPoint { polygon, ..route.start }, polygons, ..*route };
        if polygons.len() <= room {
            return Ok(rest);
        }

        let mut fitting = polygons.iter().enumerate().take(room);
        let (last, &polygon) =
            fitting.rfind(|(_, polygon)| !polygon.is_link()).ok_or(DISJOINTED)?;
        let exit = self.map.grid().up().to_world(self.exit_from(&rest, last)?);
        Ok(Route {
            status: PathStatus::OutputFull,
            end: self.nearest_in(polygon, exit)?,
            polygons: polygons.get(..=last).unwrap_or_default(),
            ..rest
        })
    }

    /// Where the path leaves the route's polygon at `index`, with y up.
    fn exit_from(&self, route: &Route<'_>, index: usize) -> Result<Vec3> {
        let map = &self.map;
        let mut enters = index + 1;
        for leg in map.legs(map.anchor(&route.start)?, route.polygons, map.anchor(&route.end)?) {
            let leg = leg?;
            if enters == leg.polygons.len() {
                return Ok(leg.end.position);
            } else if enters > leg.polygons.len() {
                enters -= leg.polygons.len() + 1;
                continue;
            }
            let mut pull = Pull::from(map.first_post(&leg));
            let mut from = pull.apex.plan;
            while pull.apex.enters < enters {
                from = pull.apex.plan;
                self.next_bend(&leg, &mut pull)?;
            }
            let plan = meeting([from, pull.apex.plan], map.entrance(&leg, enters)?);
            return map.position_of(&leg, enters, plan);
        }
        Err(DISJOINTED)
    }
}
