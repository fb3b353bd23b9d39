//! Keeps a corridor short, and its agent from being sent backwards. `shorten` plays the part of
//! Detour's `optimizePathVisibility`.

use super::state::{Corridor, MAX_MOVE_POLYGONS};
use crate::{
    error::Result,
    math::min,
    memory::StorageMut,
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        path::{StringPull, Waypoint, WaypointKind},
        tiles::PolygonRef,
    },
    tile::TilePoint,
};

/// How many corners ahead a corridor is shortened.
const LOOKAHEAD_CORNERS: usize = 4;

/// How many polygons ahead an agent can rejoin its route.
const REJOIN_POLYGONS: usize = 8;

impl<S: StorageMut> Corridor<S> {
    /// Takes out the bends that moving has left in the next few corners, and cuts straight to one
    /// of them that can be seen. No shortcut is over ground that costs more.
    ///
    /// # Errors
    /// The part of the route up to those corners is stale, or the corridor has no room for the
    /// shortcut.
    pub fn shorten(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> Result<()> {
        self.drop_back_steps(navigator)?;
        self.tighten(navigator, LOOKAHEAD_CORNERS)?;
        let mut corners = [Waypoint::default(); LOOKAHEAD_CORNERS];
        let corners = self.corners(navigator, &mut corners)?;
        let segments = corners.found().iter().zip(corners.found().iter().skip(1));
        let walked =
            segments.clone().take_while(|(from, _)| from.kind == WaypointKind::Corner).count();
        for (from, to) in segments.take(walked).rev() {
            // A corner lies in many polygons, but a point just short of it lies in one of the
            // route's.
            let aim = to.position.lerp(from.position, 1.0 / 16.0);
            let mut visited = [PolygonRef::NONE; MAX_MOVE_POLYGONS];
            let (hit, visited) = navigator.raycast_through(&self.position, aim, &mut visited)?;
            let leg = self.polygons().iter().take_while(|polygon| !polygon.is_link());
            // A route that comes back to the polygon loses its loop too.
            let visits = leg.enumerate().filter(|&(_, &polygon)| polygon == hit.end.polygon);
            if hit.wall.is_none()
                && !visited.overflow()
                && let Some((last, _)) = visits.last()
                && navigator.costs_no_more(
                    visited.found(),
                    self.polygons().get(..=last).unwrap_or_default(),
                )
            {
                return self.edit(|buffer| buffer.splice(0..last + 1, visited.found()));
            }
        }
        Ok(())
    }

    /// Takes out each step ahead that goes into a polygon and straight back, unless that polygon is
    /// cheaper. Such a step can hold the path on a vertex in open ground.
    fn drop_back_steps(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> Result<()> {
        let is_back_step = |steps: &[PolygonRef]| {
            matches!(*steps, [from, by, to] if from == to
                && !by.is_link()
                && navigator.costs_no_more(&[from], steps))
        };
        while let Some(at) =
            self.polygons().windows(3).take(MAX_MOVE_POLYGONS).position(is_back_step)
        {
            self.edit(|buffer| buffer.splice(at..at + 2, &[]))?;
        }
        Ok(())
    }

    /// Where the cost changes at the edge of the agent's polygon, the route may go on along that
    /// edge. The agent then rejoins the route at the nearest portal, unless that would skip cheaper
    /// ground.
    pub(super) fn rejoin(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> Option<()> {
        let tiles = &navigator.tiles;
        let here = tiles.anchor(&self.position).ok()?.local_2d();
        let view = tiles.polygon(self.position.polygon.index)?;
        let ground = navigator.ground_of(view.index, view.stored);
        let own_unit_cost = navigator.unit_cost(&ground)?;
        let mut cheapest = f32::INFINITY;
        let mut nearest = (f32::INFINITY, 1);
        let mut is_mixed = false;
        let ahead = self
            .polygons()
            .iter()
            .zip(0..)
            .take(REJOIN_POLYGONS)
            .skip(1)
            .take_while(|(polygon, _)| !polygon.is_link());
        for (&polygon, index) in ahead {
            let Some((unit_cost, _)) = navigator
                .ground(polygon)
                .ok()
                .and_then(|beyond| navigator.step_cost(&ground, &beyond))
            else {
                break;
            };
            is_mixed |= unit_cost != own_unit_cost;
            cheapest = min(cheapest, unit_cost);
            let gap = tiles
                .portal_between(&view, polygon.index)
                .map(|ends| here.closest_on_segment(ends.map(TilePoint::to_vec2)).distance(here));
            if let Some(gap) = gap.filter(|&gap| {
                gap <= nearest.0 && (index == 1 || (is_mixed && unit_cost <= cheapest))
            }) {
                nearest = (gap, index);
            }
        }
        self.edit(|buffer| buffer.splice(1..nearest.1, &[])).ok()
    }

    /// Puts an agent that stands on a bend in the polygon beyond it, so that it is never sent back
    /// to that bend.
    pub(super) fn pass_bends(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> Result<()> {
        let tiles = &navigator.tiles;
        let start = tiles.anchor(&self.position)?;
        let end = tiles.anchor(&self.target)?;
        let leg = tiles.leg(&start, self.polygons(), &end)?;
        let mut pull = StringPull::starting_at(tiles.start_vertex(&leg));
        let mut passed = 0;
        let here = pull.apex().point;
        let tolerance = (tiles.tolerance_at(start.position) as u32).saturating_add(2);
        while let Some(bend) = navigator.next_bend(&leg, &mut pull)?
            && here.to(bend.point).iter().all(|offset| offset.unsigned_abs() <= tolerance)
        {
            passed = bend.leg_index;
        }
        self.position.polygon = leg.polygons.get(passed).copied().unwrap_or(self.position.polygon);
        self.edit(|buffer| buffer.splice(0..passed, &[]))
    }

    pub(super) fn tighten(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        corners: usize,
    ) -> Result<()> {
        let ends = navigator.tiles.route_ends(&self.route())?;
        self.edit(|buffer| navigator.tighten_ahead(&ends, buffer, corners))
    }
}
