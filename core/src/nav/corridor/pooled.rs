//! A corridor that is put together for a moment from a crowd's plain data, and what a crowd reads from it.

use super::state::{Corridor, PlanOutcome};
use crate::{
    error::Result,
    math::Vec2,
    memory::{Extent, Held},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        path::StringPull,
        route::PathStatus,
        tiles::{NavPoint, PolygonRef},
    },
};

/// The path ahead of an agent, on the ground plane with y up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outlook {
    /// The next bend, or else the start of a link, or the route's end.
    pub(crate) corner: Vec2,
    /// The point of the path after that.
    pub(crate) next: Vec2,
    /// 1 if the path turns right round a wall there, -1 if it turns left, and otherwise 0.
    pub(crate) turn: f32,
    /// Whether the path goes on from the corner on foot.
    pub(crate) is_bend: bool,
    /// The link that starts at the corner.
    pub(crate) link: Option<PolygonRef>,
    /// The length of the path from the corner on.
    pub(crate) beyond: f32,
}

impl<'s> Corridor<&'s mut [u8]> {
    /// A corridor whose route is the first `len` of `slots`, and is known to be valid.
    pub(crate) fn resume(
        slots: &'s mut [PolygonRef],
        len: usize,
        [position, target]: [NavPoint; 2],
        revision: u32,
    ) -> Self {
        Self {
            slots: Extent::new(0, slots.len()),
            storage: Held::as_given(bytemuck::cast_slice_mut(slots)),
            len,
            position,
            target,
            last_plan: Some(PlanOutcome::new(PathStatus::Complete, revision)),
            valid_at: Some(revision),
            unwalked: 0.0,
        }
    }

    /// Brings the route's start to where its agent has got to. Returns whether it could.
    pub(crate) fn catch_up(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        agent: &NavPoint,
    ) -> bool {
        let ahead = self.polygons().iter().take(8).take_while(|polygon| !polygon.is_link());
        // With one cost per unit a route never comes back to a polygon, so the agent is just farther on.
        if navigator.filter.is_uniform()
            && let Some(passed) = ahead.clone().position(|&polygon| polygon == agent.polygon)
        {
            self.position = *agent;
            return self.edit(|buffer| buffer.splice(0..passed, &[])).is_ok();
        }
        self.slide(navigator, agent.position).is_ok_and(|slid| {
            let gap = navigator.tiles.gap(slid.position, agent.position);
            gap.across <= navigator.tiles.slack_at(agent.position)
                && gap.rise.abs() < 0.5 * navigator.tiles.grid().agent_height()
        })
    }

    /// Tightens the route as far as its first bend, and looks along it. The path is measured only if its
    /// corner is no longer that of `known`.
    pub(crate) fn look_ahead(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        known: Option<Outlook>,
    ) -> Result<Outlook> {
        let tiles = &navigator.tiles;
        let ends = tiles.route_ends(&self.route())?;
        let leg = tiles.leg(&ends[0], self.polygons(), &ends[1])?;
        let mut pull = StringPull::starting_at(tiles.start_vertex(&leg));
        let first = navigator.next_bend(&leg, &mut pull)?;
        let is_loose = first.is_some_and(|bend| tiles.is_in_open_ground(&leg, bend));
        let is_behind = first.is_some_and(|bend| bend.point == tiles.start_vertex(&leg).point);
        if is_loose || is_behind {
            // If these fail for lack of room, the route is still connected.
            let _ = self.tighten(navigator, 1).and_then(|()| self.pass_bends(navigator));
        } else if let Some(known) = known {
            let corner = first.map(|bend| tiles.ground_position(&leg, bend.point));
            if known.corner == corner.unwrap_or(Vec2::from_xz(leg.end.position)) {
                return Ok(known);
            }
        }
        self.measure(navigator)
    }

    fn measure(&self, navigator: &Navigator<'_, impl NavFilter>) -> Result<Outlook> {
        let tiles = &navigator.tiles;
        let ends = tiles.route_ends(&self.route())?;
        let mut outlook = None::<Outlook>;
        let mut last = Vec2::ZERO;
        let mut go_to = |point: Vec2, turn: f32, is_bend: bool, link: Option<PolygonRef>| {
            let length = core::mem::replace(&mut last, point).distance(point);
            let first = Outlook { corner: point, next: point, turn, is_bend, link, beyond: 0.0 };
            outlook = Some(outlook.map_or(first, |it| Outlook {
                next: if it.beyond == 0.0 { point } else { it.next },
                beyond: it.beyond + length,
                ..it
            }));
        };
        for (index, leg) in tiles.legs(&ends, self.polygons()).enumerate() {
            let leg = leg?;
            if index > 0 {
                go_to(Vec2::from_xz(leg.start.position), 0.0, false, None);
            }
            let start = tiles.start_vertex(&leg);
            let mut pull = StringPull::starting_at(start);
            while let Some(bend) = navigator.next_bend(&leg, &mut pull)? {
                if bend.point != start.point {
                    let turn = bend.hand.map_or(0.0, |hand| hand.of([1.0, -1.0]));
                    go_to(tiles.ground_position(&leg, bend.point), turn, true, None);
                }
            }
            go_to(Vec2::from_xz(leg.end.position), 0.0, false, leg.link);
        }
        outlook.ok_or(crate::nav::path::DISCONNECTED_ROUTE)
    }
}
