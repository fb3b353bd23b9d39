//! What keeps a corridor short, and its agent from being sent back the way that it came.

use super::{Corridor, MAX_STRIDE};
use crate::{
    error::Result,
    math::min,
    memory::StorageMut,
    nav::{NavFilter, Navigator, PolygonRef, Waypoint, WaypointKind, bends::Pull},
    tile::Point,
};

/// How many corners ahead a corridor is shortened.
const LOOKAHEAD: usize = 4;

/// How many polygons ahead an agent can rejoin its route.
const REJOIN_WITHIN: usize = 8;

impl<S: StorageMut> Corridor<S> {
    /// Takes out the bends that moving has left in the next few corners, and cuts straight to one
    /// of them that can be seen. No shortcut is over ground that costs more.
    ///
    /// # Errors
    /// That stretch is stale, or the corridor has no room for the shorter one.
    pub fn shorten(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> Result<()> {
        self.tighten(navigator, LOOKAHEAD)?;
        let mut corners = [Waypoint::default(); LOOKAHEAD];
        let corners = self.corners(navigator, &mut corners)?;
        let stretches = corners.found().iter().zip(corners.found().iter().skip(1));
        let walked =
            stretches.clone().take_while(|(from, _)| from.kind == WaypointKind::Corner).count();
        for (from, to) in stretches.take(walked).rev() {
            // Just short of a corner is inside one of the route's polygons, and the corner is in
            // many.
            let aim = to.position.lerp(from.position, 1.0 / 16.0);
            let mut visited = [PolygonRef::NONE; MAX_STRIDE];
            let (hit, visited) = navigator.raycast_through(&self.position, aim, &mut visited)?;
            let mut leg = self.polygons().iter().take_while(|polygon| !polygon.is_link());
            if hit.wall.is_none()
                && !visited.overflow()
                && let Some(last) = leg.position(|&polygon| polygon == hit.end.polygon)
                && navigator.costs_no_more(
                    visited.found(),
                    self.polygons().get(..=last).unwrap_or_default(),
                )
            {
                return self.edit(|trail| trail.splice(0..last + 1, visited.found()));
            }
        }
        Ok(())
    }

    /// Where the cost changes at the edge of the agent's polygon, the route may go on along that
    /// edge. It is then joined at the nearest opening, unless that would skip cheaper ground.
    pub(super) fn rejoin(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> Option<()> {
        let map = &navigator.map;
        let here = map.anchor(&self.position).ok()?.plan();
        let face = map.face(self.position.polygon.place)?;
        let ground = navigator.ground_of(face.place, face.stored);
        let own_rate = navigator.rate(&ground)?;
        let mut cheapest = f32::INFINITY;
        let mut nearest = (f32::INFINITY, 1);
        let mut is_mixed = false;
        let ahead = self
            .polygons()
            .iter()
            .zip(0..)
            .take(REJOIN_WITHIN)
            .skip(1)
            .take_while(|(polygon, _)| !polygon.is_link());
        for (&polygon, index) in ahead {
            let Some((rate, _)) =
                navigator.ground(polygon).ok().and_then(|beyond| navigator.fare(&ground, &beyond))
            else {
                break;
            };
            is_mixed |= rate != own_rate;
            cheapest = min(cheapest, rate);
            let gap = map
                .opening(&face, polygon.place)
                .map(|ends| here.nearest_on(ends.map(Point::to_vec2)).distance(here));
            if let Some(gap) = gap
                .filter(|&gap| gap <= nearest.0 && (index == 1 || (is_mixed && rate <= cheapest)))
            {
                nearest = (gap, index);
            }
        }
        self.edit(|trail| trail.splice(1..nearest.1, &[])).ok()
    }

    /// An agent that stands on a bend is put beyond it, so that it is never sent back there.
    pub(super) fn pass_bends(&mut self, navigator: &Navigator<'_, impl NavFilter>) -> Result<()> {
        let map = &navigator.map;
        let start = map.anchor(&self.position)?;
        let end = map.anchor(&self.target)?;
        let leg = map.leg(start, self.polygons(), &end)?;
        let mut pull = Pull::from(map.first_post(&leg));
        let mut passed = 0;
        let here = pull.apex.plan;
        let slack = 2 + map.slack_at(start.position) as u64;
        while let Some(bend) = navigator.next_bend(&leg, &mut pull)?
            && bend.plan[0].abs_diff(here[0]).max(bend.plan[1].abs_diff(here[1])) <= slack
        {
            passed = bend.enters;
        }
        self.position.polygon = leg.polygons.get(passed).copied().unwrap_or(self.position.polygon);
        self.edit(|trail| trail.splice(0..passed, &[]))
    }

    pub(super) fn tighten(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        corners: usize,
    ) -> Result<()> {
        let start = navigator.map.anchor(&self.position)?;
        let end = navigator.map.anchor(&self.target)?;
        self.edit(|trail| navigator.tighten_leg(start, trail, 0, &end, corners))
    }
}
