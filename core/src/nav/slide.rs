//! A move along the surface: straight until a wall is met, and then along walls for as long as
//! that brings the target nearer.

use super::{
    NavFilter, NavPoint, Navigator, PolygonRef, Polygons,
    map::Face,
    navigator::{Anchor, BROKEN},
    nearest::closest_on_outline,
    place::Place,
    walk::Course,
};
use crate::{
    error::Result,
    math::{Vec2, Vec3},
};

/// The most polygons that are looked at each way round a vertex.
const MAX_FAN: usize = 32;

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// Moves towards a target without leaving the surface, and slides along any wall in the way.
    /// The target's height doesn't matter.
    ///
    /// # Errors
    /// The start is stale, or the target isn't finite.
    pub fn move_along(&self, from: &NavPoint, to: impl Into<Vec3>) -> Result<NavPoint> {
        self.move_through(from, to, &mut []).map(|(end, _)| end)
    }

    /// As [`Self::move_along`], with the polygons that the move runs through.
    ///
    /// # Errors
    /// As [`Self::move_along`].
    pub fn move_through<'p>(
        &self,
        from: &NavPoint,
        to: impl Into<Vec3>,
        polygons: &'p mut [PolygonRef],
    ) -> Result<(NavPoint, Polygons<'p>)> {
        let (course, mut visited) = (self.course(from, to.into())?, Polygons::new(polygons));
        let stop = self.cast(&course, &mut visited).ok_or(BROKEN)?;
        let end = if stop.barrier.is_some() {
            self.slide(&course, stop.end.place, &mut visited)
        } else {
            Some(stop.end)
        };
        Ok((self.map.point(&end.ok_or(BROKEN)?), visited))
    }

    fn slide(&self, course: &Course, place: Place, visited: &mut Polygons<'_>) -> Option<Anchor> {
        let mut face = self.map.face(place)?;
        for _ in 0..self.map.polygon_count() {
            let offset = self.map.offset(face.place, course.home);
            let Some(nearest) = closest_on_outline(face.stored, course.target - offset) else {
                return Some(course.arrival(&face, offset));
            };
            match [0, 1]
                .into_iter()
                .find_map(|side| self.nearer_around(course, face, nearest + offset, side, visited))
            {
                Some(nearer) => face = nearer,
                None => break,
            }
        }
        Some(Anchor::nearest_in(&face, course.target - self.map.offset(face.place, course.home)))
    }

    /// Goes one way round a point of a polygon's outline, until a polygon comes nearer to the target
    /// than that point. `side` is the end of an opening that the point may not be at.
    fn nearer_around(
        &self,
        course: &Course,
        mut face: Face<'a>,
        point: Vec2,
        side: usize,
        visited: &mut Polygons<'_>,
    ) -> Option<Face<'a>> {
        let (first, before, mut previous) = (face.place, visited.len, Place::NONE);
        for _ in 0..MAX_FAN {
            let (local, mut next) = (point - self.map.offset(face.place, course.home), None);
            let is_at = |other: Vec2| other.distance(local) <= course.slack;
            for edge in face.stored.edges() {
                self.for_each_passage(&face, &edge, |crossing| {
                    let opening = crossing.opening();
                    let is_onward = crossing.into != previous
                        && crossing.into != first
                        && !opening.get(side).copied().is_some_and(is_at);
                    if is_onward && is_at(local.nearest_on(opening)) {
                        next = Some(crossing.into);
                    }
                });
            }
            let Some(next) = next.and_then(|next| self.map.face(next)) else { break };
            (previous, face) = (face.place, next);
            visited.push_with(|| self.map.reference(face.place));
            // The polygon holds the point, so any other nearest point of it is nearer.
            let offset = self.map.offset(face.place, course.home);
            let nearest = closest_on_outline(face.stored, course.target - offset)
                .unwrap_or(course.target - offset);
            if nearest.distance(point - offset) > 2.0 * course.slack {
                return Some(face);
            }
        }
        visited.len = before;
        None
    }
}
