//! Moving a corridor's agent and its target, and keeping the route joined to both.

use super::{
    footing::Footing,
    state::{Corridor, MAX_MOVE_POLYGONS, PlanOutcome},
};
use crate::{
    error::{Buffer, Error, Result, require},
    math::{IntoVec3, Vec3, max, min},
    memory::{StorageMut, reverse},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        path::{Waypoint, WaypointKind},
        query::{PolygonList, Polygons},
        route::PathStatus,
        tiles::{NavPoint, PolygonRef},
    },
};

/// How many times a move through too many polygons is halved before it fails.
const MAX_HALVINGS: u32 = 12;

type MovePolygons = heapless::Vec<PolygonRef, MAX_MOVE_POLYGONS>;

impl<S: StorageMut> Corridor<S> {
    /// [Moves](Navigator::move_along) the agent, and returns where it then is.
    ///
    /// If `to` is at the height of another storey, as when a body has fallen off a ledge, the agent
    /// is put on the ground there and [needs a route](Self::needs_route).
    ///
    /// # Errors
    /// The corridor has no route, the agent's polygon is stale, the move runs through more than 32
    /// polygons, or the corridor has no room for the polygons that lead back to the route. The
    /// agent stays where it was.
    pub fn move_to(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        to: impl IntoVec3,
    ) -> Result<NavPoint> {
        let to = to.into_vec3();
        let before = self.position;
        let slid = self.slide(navigator, to)?;
        // A step that keeps the height at which it began is no change of storey, even on a slope.
        let height_between =
            |from: NavPoint, to: Vec3| navigator.tiles.gap(from.position, to).rise.abs();
        let misfit = min(height_between(before, to), height_between(slid, to));
        let grid = navigator.tiles.grid();
        let climb = max(grid.agent_climb(), grid.cell_height());
        if misfit > 0.5 * climb
            && let Footing::Elsewhere(ground) = navigator.footing(slid, to)?
            && height_between(ground, slid.position) > climb
            && height_between(ground, to) < misfit
        {
            self.relocate(navigator, ground)?;
        }
        Ok(self.position)
    }

    /// As [`Self::move_to`], whatever the height of `to`.
    pub(in crate::nav) fn slide(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        to: Vec3,
    ) -> Result<NavPoint> {
        require(self.len > 0, "a corridor that moves", "given a route first")?;
        self.note_validity(navigator);
        let mut visited = [PolygonRef::NONE; MAX_MOVE_POLYGONS];
        let mut visited = PolygonList::new(&mut visited);
        let mut position = navigator.move_along_surface(&self.position, to, &mut visited)?;
        // A path often runs along an edge. An agent that is on one keeps to the route's side of it.
        let leg =
            self.polygons().iter().take(MAX_MOVE_POLYGONS).take_while(|polygon| !polygon.is_link());
        navigator.prefer_polygon(&mut position, &mut visited, |polygon| {
            leg.clone().position(|&other| other == polygon)
        })?;
        let (passed, mut detour) = find_branch(&visited.finish(), self.polygons().iter())?;
        reverse(&mut detour);
        self.edit(|buffer| buffer.splice(0..passed + 1, &detour))?;
        self.position = position;
        // An agent that passes a vertex on the other side must not be sent back round it. If these
        // repairs fail, the route is still connected, and `is_valid` reports anything stale in it.
        self.rejoin(navigator);
        let _ = self.tighten(navigator, 1).and_then(|()| self.pass_bends(navigator));
        Ok(self.position)
    }

    /// As [`Self::move_to`], for a goal that moves. If the target gets to the ground that `to`
    /// [snaps](Navigator::snap_point) to, the route is [complete](PathStatus::Complete). If `to` is
    /// too high or too low for that, as in a jump, the target still follows it, and the status is
    /// [`PathStatus::EndOffMesh`]. If the target stops short, at a wall, a door or on another
    /// storey, the corridor [needs a route](Self::needs_route), unless its last plan was for that
    /// goal.
    ///
    /// # Errors
    /// As [`Self::move_to`].
    pub fn move_target(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        to: impl IntoVec3,
    ) -> Result<NavPoint> {
        require(self.len > 0, "a corridor that moves", "given a route first")?;
        self.note_validity(navigator);
        let to = to.into_vec3();
        let mut visited = [PolygonRef::NONE; MAX_MOVE_POLYGONS];
        let (target, visited) = navigator.move_through(&self.target, to, &mut visited)?;
        let tiles = &navigator.tiles;
        let is_in_line = tiles.gap(target.position, to).across <= tiles.grid().snap_radius();
        let status = match navigator.footing(target, to)? {
            Footing::Here => Some(PathStatus::Complete),
            Footing::Under => Some(PathStatus::EndOffMesh),
            Footing::OffMesh if is_in_line => Some(PathStatus::EndOffMesh),
            Footing::OffMesh | Footing::Elsewhere(_) => None,
        };
        // A search that has just failed would fail again for a goal that has hardly moved.
        let is_planned_for = |plan: PlanOutcome| {
            let leeway =
                if plan.status == PathStatus::Complete { 0.0 } else { tiles.grid().snap_radius() };
            !plan.is_outdated && plan.goal.is_some_and(|goal| goal.distance(to) <= leeway)
        };
        if status != Some(PathStatus::Complete) && self.last_plan.is_some_and(is_planned_for) {
            return Ok(self.target);
        }
        let (passed, detour) = find_branch(&visited, self.polygons().iter().rev())?;
        self.edit(|buffer| buffer.splice(buffer.len - passed - 1..buffer.len, &detour))?;
        self.target = target;
        self.last_plan = Some(match status {
            Some(status) => PlanOutcome::new(status, tiles.revision()),
            None => {
                // A search that takes several frames is for the first goal that was missed.
                let goal = self.missed_goal().or(Some(to));
                PlanOutcome { goal, ..PlanOutcome::outdated(tiles.revision()) }
            }
        });
        Ok(target)
    }

    /// Puts the agent at the far end of the next link, if there is one, and returns that point.
    /// Call it once the agent has reached a [`LinkStart`](crate::WaypointKind::LinkStart).
    ///
    /// # Errors
    /// The link, or the polygon that it leads to, is stale.
    pub fn take_link(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
    ) -> Result<Option<NavPoint>> {
        let tiles = &navigator.tiles;
        let Some((index, link)) =
            self.polygons().iter().enumerate().find(|(_, polygon)| polygon.is_link())
        else {
            return Ok(None);
        };
        let landing = tiles.far_end(tiles.resolve(*link)?).map(|landing| tiles.point(landing));
        let landing = landing
            .filter(|landing| self.polygons().get(index + 1) == Some(&landing.polygon))
            .ok_or(Error::StaleHandle)?;
        self.edit(|buffer| buffer.splice(0..index + 1, &[]))?;
        self.position = landing;
        Ok(Some(landing))
    }

    /// Walks the agent `distance` along its path, measured in straight lines between the corners.
    /// It stops at the route's [end](WaypointKind::End) or at [a link](WaypointKind::LinkStart),
    /// and then returns which. It also stops at a door that has shut, and with no route it stays.
    ///
    /// Far from the origin, steps that are too short for `f32` are saved up until they aren't.
    ///
    /// # Errors
    /// The distance is negative or NaN, the route ahead is stale, or the corridor has no room for
    /// even a short move. The agent keeps what it had walked.
    pub fn advance(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        mut distance: f32,
    ) -> Result<Option<WaypointKind>> {
        require(distance >= 0.0, "a distance", "zero or more")?;
        distance += core::mem::take(&mut self.unwalked);
        // Nearly every step leaves a polygon behind, which bounds the loop.
        for _ in 0..self.len + MAX_MOVE_POLYGONS {
            let &[next] = self.corners(navigator, &mut [Waypoint::default()])?.found() else {
                break;
            };
            let gap = self.position.position.distance(next.position);
            // A step must be well over a ray's tolerance to leave its polygon.
            if distance < min(gap, 4.0 * f32::EPSILON * self.position.position.max_abs()) {
                self.unwalked = distance;
                break;
            }
            let Some(moved) = self.step_towards(navigator, next.position, min(gap, distance))?
            else {
                break;
            };
            distance -= moved;
            if moved == gap && next.kind != WaypointKind::Corner {
                return Ok(Some(next.kind));
            } else if moved < gap && distance == 0.0 {
                break;
            }
        }
        Ok(None)
    }

    /// Moves towards a corner by `length`, or as much of that as one move can. Returns the distance
    /// moved, or `None` if something blocked the agent.
    fn step_towards(
        &mut self,
        navigator: &Navigator<'_, impl NavFilter>,
        corner: Vec3,
        mut length: f32,
    ) -> Result<Option<f32>> {
        let here = self.position.position;
        let mut halvings = 0;
        let gap = here.distance(corner);
        loop {
            let aim = if length < gap { here.lerp(corner, length / gap) } else { corner };
            match self.slide(navigator, aim) {
                Err(Error::Full { .. }) if halvings < MAX_HALVINGS => {
                    length *= 0.5;
                    halvings += 1;
                }
                moved => return moved.map(|_| self.is_over(navigator, aim).then_some(length)),
            }
        }
    }
}

/// Finds where a move last left the route, whose polygons are given from the end that moved.
/// Returns how many of the route's polygons the move passed, and the move's own polygons from there
/// on, without loops.
fn find_branch<'a>(
    visited: &Polygons<'_>,
    route: impl Iterator<Item = &'a PolygonRef> + Clone,
) -> Result<(usize, MovePolygons)> {
    Buffer::Route.check(MAX_MOVE_POLYGONS, visited.needed())?;
    let mut passed = 0;
    let mut detour = MovePolygons::new();
    for polygon in visited.found() {
        let mut leg =
            route.clone().take(4 * MAX_MOVE_POLYGONS).take_while(|other| !other.is_link());
        if let Some(index) = leg.position(|other| other == polygon) {
            passed = index;
            detour.clear();
        }
        detour.truncate(
            detour.iter().position(|other| other == polygon).unwrap_or(MAX_MOVE_POLYGONS),
        );
        let pushed = detour.push(*polygon);
        debug_assert!(pushed.is_ok(), "a detour is no longer than its move");
    }
    Ok((passed, detour))
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;

    /// Where a move through these polygons leaves the route 1, 2, 3, 4.
    fn branch(moved_through: &[u64]) -> (usize, Vec<u64>) {
        let mut slots = [PolygonRef::NONE; MAX_MOVE_POLYGONS];
        let mut visited = PolygonList::new(&mut slots);
        moved_through.iter().for_each(|&bits| visited.push_with(|| PolygonRef::from_bits(bits)));
        let route = [1, 2, 3, 4].map(PolygonRef::from_bits);
        let (passed, detour) = find_branch(&visited.finish(), route.iter()).unwrap();
        (passed, detour.iter().map(|polygon| polygon.to_bits()).collect())
    }

    #[test]
    fn a_move_branches_from_the_last_polygon_of_the_route_that_it_was_in() {
        assert_eq!(branch(&[1, 2, 3]), (2, vec![3]));
        assert_eq!(branch(&[1, 2, 8, 9]), (1, vec![2, 8, 9]));
        assert_eq!(branch(&[1, 8, 4, 9]), (3, vec![4, 9]));
    }

    #[test]
    fn a_loop_in_a_move_is_left_out_of_its_detour() {
        assert_eq!(branch(&[1, 7, 8, 9, 7, 6]), (0, vec![1, 7, 6]));
    }
}
