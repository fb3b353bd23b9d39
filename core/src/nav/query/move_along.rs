//! A move along the surface: straight until a wall is met, and then along walls for as long as
//! that brings the target nearer.

use super::{
    NavFilter, NavPoint, Navigator, PolygonRef, Polygons,
    map::Face,
    navigator::{Anchor, BROKEN},
    place::PolygonList,
    walk::Course,
};
use crate::{
    error::Result,
    math::{IntoVec3, Vec2, Vec3},
};

/// The most polygons that are looked at each way round a vertex.
const MAX_FAN: usize = 32;

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// Moves towards a target without leaving the surface, and slides along any wall in the way.
    /// The target's height doesn't matter.
    ///
    /// # Errors
    /// The start is stale, or the target isn't finite.
    pub fn move_along(&self, from: &NavPoint, to: impl IntoVec3) -> Result<NavPoint> {
        self.move_through(from, to, &mut []).map(|(end, _)| end)
    }

    /// As [`Self::move_along`], with the polygons that the move runs through.
    ///
    /// # Errors
    /// As [`Self::move_along`].
    pub fn move_through<'p>(
        &self,
        from: &NavPoint,
        to: impl IntoVec3,
        polygons: &'p mut [PolygonRef],
    ) -> Result<(NavPoint, Polygons<'p>)> {
        let mut visited = PolygonList::new(polygons);
        self.stride(from, to.into_vec3(), &mut visited).map(|end| (end, visited.finish()))
    }

    pub(super) fn stride(
        &self,
        from: &NavPoint,
        to: Vec3,
        visited: &mut PolygonList<'_>,
    ) -> Result<NavPoint> {
        let course = self.course(from, to)?;
        let stop = self.cast(&course, visited).ok_or(BROKEN)?;
        let end = if stop.barrier.is_some() {
            self.slide(&course, &stop.end, visited)
        } else {
            Some(stop.end)
        };
        Ok(self.map.point(&end.ok_or(BROKEN)?))
    }

    /// Puts a point that is on an edge or a vertex in the polygon there that has the lowest rank.
    pub(super) fn settle(
        &self,
        point: &mut NavPoint,
        visited: &mut PolygonList<'_>,
        rank: impl Fn(PolygonRef) -> Option<usize>,
    ) -> Result<()> {
        let course = self.course(point, point.position)?;
        let rank_of = |face: &Face<'_>| rank(self.map.reference(face.place)).unwrap_or(usize::MAX);
        let mut face = self.map.face(course.home).ok_or(BROKEN)?;
        while rank_of(&face) > 0
            && let Some(better) = self.go_round(&course, &face, course.target, visited, |other| {
                rank_of(other) < rank_of(&face)
            })
        {
            face = better;
        }
        point.polygon = self.map.reference(face.place);
        Ok(())
    }

    fn slide(
        &self,
        course: &Course,
        stop: &Anchor,
        visited: &mut PolygonList<'_>,
    ) -> Option<Anchor> {
        let nearest_in = |face: &Face<'_>| self.map.nearest_along(course, face, course.target);
        let mut face = self.map.face(stop.place)?;
        // A ray that stops at a vertex can slide along either of its walls.
        let stop = stop.plan() + self.map.offset(stop.place, course.home);
        let least = nearest_in(&face).distance(course.target);
        let is_nearer =
            |other: &Face<'_>| nearest_in(other).distance(course.target) < least - course.slack;
        face = self.go_round(course, &face, stop, visited, is_nearer).unwrap_or(face);
        for _ in 0..self.map.polygon_count() {
            let nearest = nearest_in(&face);
            if nearest == course.target {
                return Some(course.arrival(&face, self.map.offset(face.place, course.home)));
            }
            // Each polygon around holds that point, so any other nearest point of one is nearer.
            let is_nearer =
                |other: &Face<'_>| nearest_in(other).distance(nearest) > 2.0 * course.slack;
            let Some(nearer) = self.go_round(course, &face, nearest, visited, is_nearer) else {
                break;
            };
            face = nearer;
        }
        Some(Anchor::nearest_in(&face, course.target - self.map.offset(face.place, course.home)))
    }

    /// Goes round a point of a polygon's outline, one way and then the other, up to the first
    /// polygon that is wanted.
    pub(super) fn go_round(
        &self,
        course: &Course,
        first: &Face<'a>,
        point: Vec2,
        visited: &mut PolygonList<'_>,
        is_wanted: impl Fn(&Face<'a>) -> bool,
    ) -> Option<Face<'a>> {
        let before = visited.len;
        for side in 0..2 {
            let mut face = *first;
            let mut previous = first.place;
            for _ in 0..MAX_FAN {
                let local = point - self.map.offset(face.place, course.home);
                let mut next = None;
                let is_at = |other: Vec2| other.distance(local) <= course.slack;
                for edge in face.stored.edges() {
                    self.for_each_passage(&face, &edge, |crossing| {
                        let opening = crossing.opening();
                        let is_onward = ![previous, first.place].contains(&crossing.into)
                            && !opening.get(side).copied().is_some_and(is_at);
                        if is_onward && is_at(local.nearest_on(opening)) {
                            next = Some(crossing.into);
                        }
                    });
                }
                let Some(next) = next.and_then(|next| self.map.face(next)) else { break };
                (previous, face) = (face.place, next);
                visited.push_with(|| self.map.reference(face.place));
                if is_wanted(&face) {
                    return Some(face);
                }
            }
            visited.len = before;
        }
        None
    }
}
