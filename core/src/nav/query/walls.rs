//! A polygon's outline, cut into walls and passable portals, as Detour's `getPolyWallSegments`.

use crate::{
    error::Result,
    math::{Vec2, Vec3},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        tiles::{Anchor, PolygonRef, PolygonView},
    },
    tile::{PolygonEdge, TilePoint},
};

/// A point on the boundary of the ground that an agent may walk on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Wall {
    /// The point in the world, at the height of the surface.
    pub position: Vec3,
    /// A level unit vector that points away from the wall.
    pub normal: Vec3,
    /// The distance from the query's start, on the ground plane.
    pub distance: f32,
    /// Whether the ground ends only because the next tile isn't loaded.
    pub is_unloaded: bool,
}

/// A part of a polygon's outline: a wall, or a portal into another polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Segment {
    /// The segment's ends, in the order that has the polygon on the left, seen from above.
    pub ends: [Vec3; 2],
    /// The polygon that the agent can step into across the segment, or `None` for a wall.
    pub beyond: Option<PolygonRef>,
    /// Whether the segment is a wall only because the next tile isn't loaded.
    pub is_unloaded: bool,
}

/// A part of an edge that the agent can't cross, in its tile's units.
#[derive(Clone, Copy, Debug)]
pub(super) struct WallSegment {
    pub(super) ends: [Vec2; 2],
    pub(super) is_unloaded: bool,
}

impl WallSegment {
    /// The level unit vector into its polygon, with y up.
    pub(super) fn normal(&self) -> Vec3 {
        let along = self.ends[1] - self.ends[0];
        Vec3::new(along.z, 0.0, 0.0 - along.x).normalized().unwrap_or_default()
    }
}

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// Calls `visit` with each wall of a polygon, and each portal that the agent can leave it by.
    ///
    /// # Errors
    /// The reference is stale or a link's.
    pub fn segments(&self, polygon: PolygonRef, mut visit: impl FnMut(Segment)) -> Result<()> {
        let view = self.tiles.checked_polygon(polygon)?;
        let on_surface = |end: Vec2| self.tiles.point(&Anchor::nearest_in(&view, end)).position;
        for edge in view.stored.edges() {
            self.for_each_passable_portal(&view, &edge, |portal| {
                let beyond = Some(self.tiles.reference(portal.into));
                visit(Segment {
                    ends: portal.ends_2d().map(on_surface),
                    beyond,
                    is_unloaded: false,
                });
            });
            self.for_each_wall_segment(&view, &edge, |WallSegment { ends, is_unloaded }| {
                visit(Segment { ends: ends.map(on_surface), beyond: None, is_unloaded });
            });
        }
        Ok(())
    }

    /// The [`Wall`] at a point of a wall segment. `distance` is in tile units, and `normal`
    /// overrides the segment's own.
    pub(super) fn wall(
        &self,
        at: &Anchor,
        segment: &WallSegment,
        normal: Option<Vec3>,
        distance: f32,
    ) -> Wall {
        let grid = self.tiles.grid();
        let [position, normal] = [at.position, normal.unwrap_or_else(|| segment.normal())]
            .map(|it| grid.up().to_world(it));
        Wall {
            position,
            normal,
            distance: distance * grid.subcell_size(),
            is_unloaded: segment.is_unloaded,
        }
    }

    /// Calls `visit` with each part of `edge` that no passable portal covers.
    pub(super) fn for_each_wall_segment(
        &self,
        view: &PolygonView<'a>,
        edge: &PolygonEdge,
        mut visit: impl FnMut(WallSegment),
    ) {
        let along = |point: TilePoint| edge.from.dot(edge.to, point);
        let mut reached = edge.from;
        while along(reached) < along(edge.to) {
            // The first portal that extends beyond `reached`.
            let mut next = [edge.to; 2];
            let is_unloaded = self.for_each_passable_portal(view, edge, |portal| {
                if along(portal.ends[1]) > along(reached) && along(portal.ends[0]) < along(next[0])
                {
                    next = portal.ends;
                }
            });
            if along(next[0]) > along(reached) {
                visit(WallSegment {
                    ends: [reached, next[0]].map(TilePoint::to_vec2),
                    is_unloaded,
                });
            }
            reached = next[1];
        }
    }
}
