//! A polygon's outline, cut into walls and ways out.

use super::{NavFilter, Navigator, PolygonRef, map::Face, navigator::Anchor};
use crate::{
    error::Result,
    math::{Vec2, Vec3},
    tile::{Edge, Point},
};

/// A point of the edge of the ground that an agent may walk on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Wall {
    /// Where it is, at the height of the surface.
    pub position: Vec3,
    /// A level unit vector that points away from the wall.
    pub normal: Vec3,
    /// How far it is from the query's start, on the ground plane.
    pub distance: f32,
    /// Whether the ground ends only because the next tile isn't loaded.
    pub is_unloaded: bool,
}

/// A stretch of a polygon's outline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Segment {
    /// With the polygon on the left, seen from above.
    pub ends: [Vec3; 2],
    /// The polygon that the agent can step into there. With none, it is a wall.
    pub beyond: Option<PolygonRef>,
    /// Whether it is a wall only because the next tile isn't loaded.
    pub is_unloaded: bool,
}

/// A stretch of an edge that the agent can't cross, in the units of its tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Barrier {
    pub(super) ends: [Vec2; 2],
    pub(super) is_unloaded: bool,
}

impl Barrier {
    /// The level unit vector into its polygon, with y up.
    pub(super) fn normal(&self) -> Vec3 {
        let along = self.ends[1] - self.ends[0];
        Vec3::new(along.z, 0.0, 0.0 - along.x).normalized().unwrap_or_default()
    }
}

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// Calls `visit` with each wall of a polygon, and each way out of it.
    ///
    /// # Errors
    /// The reference is stale or a link's.
    pub fn segments(&self, polygon: PolygonRef, mut visit: impl FnMut(Segment)) -> Result<()> {
        let face = self.map.checked_face(polygon)?;
        let on_surface = |end: Vec2| self.map.point(&Anchor::nearest_in(&face, end)).position;
        for edge in face.stored.edges() {
            self.for_each_passage(&face, &edge, |crossing| {
                let beyond = Some(self.map.reference(crossing.into));
                visit(Segment {
                    ends: crossing.opening().map(on_surface),
                    beyond,
                    is_unloaded: false,
                });
            });
            self.for_each_barrier(&face, &edge, |Barrier { ends, is_unloaded }| {
                visit(Segment { ends: ends.map(on_surface), beyond: None, is_unloaded });
            });
        }
        Ok(())
    }

    /// As [`Map::cross_edge`](super::map::Map::cross_edge), for the ways that the agent can take.
    #[inline]
    pub(super) fn for_each_passage(
        &self,
        face: &Face<'a>,
        edge: &Edge,
        mut visit: impl FnMut(super::crossings::Crossing<'a>),
    ) -> bool {
        let from = self.ground_of(face.place, face.stored);
        self.map.cross_edge(face, edge, &mut |crossing| {
            if self.fare(&from, &self.ground_of(crossing.into, crossing.beyond)).is_some() {
                visit(crossing);
            }
        })
    }

    /// Calls `visit` with what is left of an edge between its passages.
    pub(super) fn for_each_barrier(
        &self,
        face: &Face<'a>,
        edge: &Edge,
        mut visit: impl FnMut(Barrier),
    ) {
        let along = |point: Point| edge.from.dot(edge.to, point);
        let mut reached = edge.from;
        while along(reached) < along(edge.to) {
            // Of the passages that go on beyond that point, the first.
            let mut next = [edge.to; 2];
            let is_unloaded = self.for_each_passage(face, edge, |crossing| {
                if along(crossing.ends[1]) > along(reached)
                    && along(crossing.ends[0]) < along(next[0])
                {
                    next = crossing.ends;
                }
            });
            if along(next[0]) > along(reached) {
                visit(Barrier { ends: [reached, next[0]].map(Point::to_vec2), is_unloaded });
            }
            reached = next[1];
        }
    }
}
