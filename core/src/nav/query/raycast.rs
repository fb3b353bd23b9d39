//! A ray along the surface: from polygon to polygon, straight on the ground plane.
//!
//! A path's corners lie on vertices, so rays often run through one or along an edge. There the ray
//! has two ways to go, and a wall may shut only one. It takes one, and keeps the other as a fork.

use super::{
    NavFilter, NavPoint, Navigator, PolygonRef, Polygons, Wall,
    crossings::Crossing,
    map::{Face, Map},
    navigator::{Anchor, BROKEN},
    nearest::closest_on_outline,
    place::{Place, PolygonList},
    walls::Barrier,
};
use crate::{
    error::Result,
    math::{IntoVec3, Vec2, Vec3, clamp, max, min},
    tile::{Edge, Point},
};

/// Where a ray along the surface ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SurfaceHit {
    /// At the wall, or else straight above or below the target.
    pub end: NavPoint,
    /// The wall that stopped it, if any.
    pub wall: Option<Wall>,
    /// What walking there costs.
    pub cost: f32,
}

/// In the units of the tile in which it starts.
pub(super) struct Course {
    pub(super) home: Place,
    origin: Vec2,
    heading: Vec2,
    length: f32,
    pub(super) target: Vec2,
    /// The target in the world, with y up.
    position: Vec3,
    /// What rounding can have done to either end. A point so near the line is on it.
    pub(super) slack: f32,
}

/// How a course meets a stretch of a polygon's outline.
#[derive(Clone, Copy)]
enum Meeting {
    /// It goes out through it, so far along.
    Leaves(f32),
    /// It runs along it, as far as this.
    Follows(f32),
}

impl Course {
    /// `offset` is the corner of the polygon's tile.
    #[inline]
    fn meets(&self, ends: [Point; 2], offset: Vec2) -> Option<Meeting> {
        let ends = ends.map(|end| end.to_vec2() + offset - self.origin);
        let aside = |end: Vec2| {
            Some(self.heading.cross(end)).filter(|left| left.abs() > self.slack).unwrap_or(0.0)
        };
        let [right, left] = ends.map(aside);
        let [first, second] = ends.map(|end| self.heading.dot(end));
        (right <= 0.0 && left >= 0.0).then(|| {
            if right == left {
                Meeting::Follows(max(first, second))
            } else {
                Meeting::Leaves(first + (second - first) * (right / (right - left)))
            }
        })
    }

    /// A polygon's point that is straight above or below the target.
    pub(super) fn arrival(&self, face: &Face<'_>, offset: Vec2) -> Anchor {
        let anchor = Anchor::nearest_in(face, self.target - offset);
        Anchor { position: Vec3 { y: anchor.position.y, ..self.position }, ..anchor }
    }
}

impl Map<'_> {
    /// What rounding can do to a point with y up, on the ground plane and in the units of tiles.
    pub(super) fn slack_at(&self, point: Vec3) -> f32 {
        let rounding = self.rounding_at(point);
        max(rounding.x, rounding.z) / self.grid().subcell_size()
    }

    /// The point of a polygon that is nearest to another, both in a course's units.
    pub(super) fn nearest_along(&self, course: &Course, face: &Face<'_>, point: Vec2) -> Vec2 {
        let offset = self.offset(face.place, course.home);
        closest_on_outline(face.stored, point - offset).map_or(point, |nearest| nearest + offset)
    }

    fn holds(&self, course: &Course, face: &Face<'_>, point: Vec2) -> bool {
        self.nearest_along(course, face, point).distance(point) <= course.slack
    }
}

/// A ray as it enters a polygon.
#[derive(Clone, Copy)]
struct Entry {
    place: Place,
    travelled: f32,
    cost: f32,
    /// How many polygons came before.
    visited: usize,
}

/// Where a ray ended, in the units of tiles.
pub(super) struct Stop {
    pub(super) end: Anchor,
    pub(super) barrier: Option<Barrier>,
    travelled: f32,
    cost: f32,
}

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// Walks straight towards a target until a wall is met. The target's height doesn't matter.
    ///
    /// # Errors
    /// The start is stale, or the target isn't finite.
    pub fn raycast(&self, from: &NavPoint, to: impl IntoVec3) -> Result<SurfaceHit> {
        self.raycast_through(from, to, &mut []).map(|(hit, _)| hit)
    }

    /// As [`Self::raycast`], with the polygons that the ray runs through.
    ///
    /// # Errors
    /// As [`Self::raycast`].
    pub fn raycast_through<'p>(
        &self,
        from: &NavPoint,
        to: impl IntoVec3,
        polygons: &'p mut [PolygonRef],
    ) -> Result<(SurfaceHit, Polygons<'p>)> {
        let course = self.course(from, to.into_vec3())?;
        let mut visited = PolygonList::new(polygons);
        let Stop { end, barrier, travelled, cost } =
            self.cast(&course, &mut visited).ok_or(BROKEN)?;
        let wall = barrier.map(|barrier| self.wall(&end, &barrier, None, travelled));
        Ok((
            SurfaceHit {
                end: self.map.point(&end),
                wall,
                cost: cost * self.map.grid().subcell_size(),
            },
            visited.finish(),
        ))
    }

    pub(super) fn course(&self, from: &NavPoint, to: Vec3) -> Result<Course> {
        let start = self.map.anchor(from)?;
        let position = self.map.checked_point(to)?;
        let placement = self.map.tile(start.place.slot()).ok_or(BROKEN)?.placement();
        let origin = start.plan();
        let target = Vec2::of(placement.localize(position));
        let direction = (target - origin).at_height(0.0);
        let heading = Vec2::of(direction.normalized().unwrap_or(Vec3::AXES[0]));
        let slack = self.map.slack_at(start.position);
        Ok(Course {
            home: start.place,
            origin,
            heading,
            length: heading.dot(target - origin),
            target,
            position,
            slack,
        })
    }

    pub(super) fn cast(&self, course: &Course, visited: &mut PolygonList<'_>) -> Option<Stop> {
        let place = self.first_polygon(course, visited)?;
        let mut entry = Entry { place, travelled: 0.0, cost: 0.0, visited: visited.len - 1 };
        // The way not taken, which is of use against a wall that is no farther than `fork_limit`.
        let mut fork = None;
        let mut fork_limit = f32::NEG_INFINITY;
        // Only tiles that are damaged need the bound.
        for _ in 0..4 * self.map.polygon_count() {
            let face = self.map.face(entry.place)?;
            let offset = self.map.offset(entry.place, course.home);
            let ground = self.ground_of(face.place, face.stored);
            let rate = self.rate(&ground).unwrap_or(0.0);
            let cost_at = |travelled: f32| entry.cost + rate * (travelled - entry.travelled);
            visited.len = entry.visited;
            visited.push_with(|| self.map.reference(face.place));

            let mut next = None;
            let mut exit = (entry.travelled, None::<Edge>);
            for edge in face.stored.edges() {
                let Some(meeting) = course.meets([edge.from, edge.to], offset) else { continue };
                if let Meeting::Leaves(along) = meeting
                    && (exit.1.is_none() || along > exit.0)
                {
                    exit = (max(along, entry.travelled), Some(edge));
                }
                self.map.cross_edge(&face, &edge, &mut |Crossing { into, beyond, ends }| {
                    let Some((_, toll)) = self.fare(&ground, &self.ground_of(into, beyond)) else {
                        return;
                    };
                    let enter = |along: f32| {
                        let travelled = max(along, entry.travelled);
                        let cost = cost_at(travelled) + toll / self.map.grid().subcell_size();
                        Some(Entry { place: into, travelled, cost, visited: entry.visited + 1 })
                    };
                    match course.meets(ends, offset) {
                        Some(Meeting::Leaves(along)) if next.is_none() => next = enter(along),
                        Some(Meeting::Leaves(limit) | Meeting::Follows(limit))
                            if limit > fork_limit + course.slack =>
                        {
                            (fork, fork_limit) = (enter(min(limit, course.length)), limit);
                        }
                        _ => {}
                    }
                });
            }
            let holds_target = || self.map.holds(course, &face, course.target);
            if exit.0 >= course.length - course.slack || (next.is_none() && holds_target()) {
                let end = course.arrival(&face, offset);
                let travelled = course.length;
                return Some(Stop {
                    end,
                    barrier: None,
                    travelled,
                    cost: cost_at(max(travelled, entry.travelled)),
                });
            }
            match next.or_else(|| fork.take().filter(|_| exit.0 <= fork_limit + course.slack)) {
                Some(next) => entry = next,
                None => {
                    let travelled = clamp(exit.0, 0.0, course.length);
                    let end = Anchor::nearest_in(
                        &face,
                        course.origin + course.heading * travelled - offset,
                    );
                    let barrier = Some(self.barrier_at(&face, end.plan(), course));
                    return Some(Stop { end, barrier, travelled, cost: cost_at(travelled) });
                }
            }
        }
        None
    }

    /// A ray that starts at a vertex may head into any of the polygons around it.
    fn first_polygon(&self, course: &Course, visited: &mut PolygonList<'_>) -> Option<Place> {
        let home = self.map.face(course.home)?;
        let ahead = course.origin + course.heading * min(course.length, 16.0 * course.slack);
        visited.push_with(|| self.map.reference(course.home));
        let is_at_vertex = home
            .stored
            .corners
            .iter()
            .any(|corner| corner.to_vec2().distance(course.origin) <= course.slack);
        if !is_at_vertex || self.map.holds(course, &home, ahead) {
            return Some(course.home);
        }
        let around = self.go_round(course, &home, course.origin, visited, |face| {
            self.map.holds(course, face, ahead)
        });
        Some(around.map_or(course.home, |face| face.place))
    }

    /// The wall at a point of a polygon's outline. At a corner, it is one that faces the course.
    fn barrier_at(&self, face: &Face<'a>, point: Vec2, course: &Course) -> Barrier {
        let across = Vec2 { x: course.heading.z, z: 0.0 - course.heading.x };
        let mut best = Barrier { ends: [point, point + across], is_unloaded: false };
        let mut least = f32::INFINITY;
        for edge in face.stored.edges() {
            self.for_each_barrier(face, &edge, |barrier| {
                let facing = Vec2::of(barrier.normal()).dot(course.heading);
                let score = point.nearest_on(barrier.ends).distance(point) + facing * course.slack;
                if facing < 0.0 && score < least {
                    (best, least) = (barrier, score);
                }
            });
        }
        best
    }
}
