//! A raycast along the surface, as Detour's `raycast`: from polygon to polygon, straight on the
//! ground plane.
//!
//! A path's corners lie on vertices, so rays often run through a vertex or along an edge. There the
//! ray can go on in either of two polygons, and a wall may block only one. It takes one, and keeps
//! the other as a fork.

use super::{
    polygon_list::{PolygonList, Polygons},
    surface_ray::{EdgeIntersection, SurfaceRay},
    walls::{Wall, WallSegment},
};
use crate::{
    error::Result,
    math::{IntoVec3, Vec2, clamp, max, min},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        tiles::{Anchor, DAMAGED_TILE, NavPoint, PolygonIndex, PolygonRef, PolygonView, Portal},
    },
    tile::PolygonEdge,
};

/// Where a ray along the surface ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SurfaceHit {
    /// The end point: at the wall, or else straight above or below the target.
    pub end: NavPoint,
    /// The wall that stopped the ray, if any.
    pub wall: Option<Wall>,
    /// The cost of walking from the start to `end`.
    pub cost: f32,
}

/// A ray as it enters a polygon.
#[derive(Clone, Copy)]
struct PolygonEntry {
    polygon: PolygonIndex,
    travelled: f32,
    cost: f32,
    /// How many polygons the ray ran through before this one.
    visited: usize,
}

/// Where a ray ended, in tile units.
pub(super) struct SurfaceRayEnd {
    pub(super) end: Anchor,
    pub(super) wall_segment: Option<WallSegment>,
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
        let ray = self.surface_ray(from, to.into_vec3())?;
        let mut visited = PolygonList::new(polygons);
        let SurfaceRayEnd { end, wall_segment, travelled, cost } =
            self.cast(&ray, &mut visited).ok_or(DAMAGED_TILE)?;
        let wall = wall_segment.map(|wall_segment| self.wall(&end, &wall_segment, None, travelled));
        Ok((
            SurfaceHit {
                end: self.tiles.point(&end),
                wall,
                cost: cost * self.tiles.grid().subcell_size(),
            },
            visited.finish(),
        ))
    }

    /// Follows a ray from polygon to polygon. Returns `None` if a tile is damaged.
    pub(super) fn cast(
        &self,
        ray: &SurfaceRay,
        visited: &mut PolygonList<'_>,
    ) -> Option<SurfaceRayEnd> {
        let polygon = self.first_polygon(ray, visited)?;
        let mut entry =
            PolygonEntry { polygon, travelled: 0.0, cost: 0.0, visited: visited.len - 1 };
        // The fork: the polygon not taken, which can get past a wall that is no farther than
        // `fork_limit`.
        let mut fork = None;
        let mut fork_limit = f32::NEG_INFINITY;
        // Only a damaged tile can make the loop reach its bound.
        for _ in 0..4 * self.tiles.polygon_count() {
            let view = self.tiles.polygon(entry.polygon)?;
            let offset = self.tiles.tile_offset(entry.polygon, ray.start_polygon);
            let ground = self.ground_of(view.index, view.stored);
            let unit_cost = self.unit_cost(&ground).unwrap_or(0.0);
            let cost_at = |travelled: f32| entry.cost + unit_cost * (travelled - entry.travelled);
            visited.len = entry.visited;
            visited.push_with(|| self.tiles.reference(view.index));

            let mut next = None;
            // The distance at which the ray leaves this polygon, and the edge that it leaves by.
            let mut leaving = (entry.travelled, None::<PolygonEdge>);
            for edge in view.stored.edges() {
                let Some(intersection) = ray.intersect([edge.from, edge.to], offset) else {
                    continue;
                };
                if let EdgeIntersection::Leaves(along) = intersection
                    && (leaving.1.is_none() || along > leaving.0)
                {
                    leaving = (max(along, entry.travelled), Some(edge));
                }
                self.tiles.for_each_portal_on_edge(
                    &view,
                    &edge,
                    &mut |Portal { into, beyond, ends }| {
                        let Some((_, toll)) =
                            self.step_cost(&ground, &self.ground_of(into, beyond))
                        else {
                            return;
                        };
                        let enter = |along: f32| {
                            let travelled = max(along, entry.travelled);
                            let cost = cost_at(travelled) + toll / self.tiles.grid().subcell_size();
                            Some(PolygonEntry {
                                polygon: into,
                                travelled,
                                cost,
                                visited: entry.visited + 1,
                            })
                        };
                        match ray.intersect(ends, offset) {
                            Some(EdgeIntersection::Leaves(along)) if next.is_none() => {
                                next = enter(along);
                            }
                            Some(
                                EdgeIntersection::Leaves(limit)
                                | EdgeIntersection::Collinear(limit),
                            ) if limit > fork_limit + ray.tolerance => {
                                fork = enter(min(limit, ray.length));
                                fork_limit = limit;
                            }
                            _ => {}
                        }
                    },
                );
            }
            let contains_target = || self.tiles.contains_point(ray, &view, ray.target);
            if leaving.0 >= ray.length - ray.tolerance || (next.is_none() && contains_target()) {
                let end = ray.target_anchor(&view, offset);
                let travelled = ray.length;
                return Some(SurfaceRayEnd {
                    end,
                    wall_segment: None,
                    travelled,
                    cost: cost_at(max(travelled, entry.travelled)),
                });
            }
            match next.or_else(|| fork.take().filter(|_| leaving.0 <= fork_limit + ray.tolerance)) {
                Some(next) => entry = next,
                None => {
                    let travelled = clamp(leaving.0, 0.0, ray.length);
                    let end =
                        Anchor::nearest_in(&view, ray.origin + ray.direction * travelled - offset);
                    let wall_segment = Some(self.wall_segment_at(&view, end.local_2d(), ray));
                    return Some(SurfaceRayEnd {
                        end,
                        wall_segment,
                        travelled,
                        cost: cost_at(travelled),
                    });
                }
            }
        }
        None
    }

    /// The polygon that a ray heads into. From a vertex, that may be any of the polygons around it.
    fn first_polygon(
        &self,
        ray: &SurfaceRay,
        visited: &mut PolygonList<'_>,
    ) -> Option<PolygonIndex> {
        let start = self.tiles.polygon(ray.start_polygon)?;
        let ahead = ray.origin + ray.direction * min(ray.length, 16.0 * ray.tolerance);
        visited.push_with(|| self.tiles.reference(ray.start_polygon));
        let is_at_vertex = start
            .stored
            .corners
            .iter()
            .any(|vertex| vertex.to_vec2().distance(ray.origin) <= ray.tolerance);
        if !is_at_vertex || self.tiles.contains_point(ray, &start, ahead) {
            return Some(ray.start_polygon);
        }
        let around = self.search_fan(ray, &start, ray.origin, visited, |view| {
            self.tiles.contains_point(ray, view, ahead)
        });
        Some(around.map_or(ray.start_polygon, |view| view.index))
    }

    /// The wall segment at a point of a polygon's outline. At a vertex, it is one that faces the
    /// ray.
    fn wall_segment_at(
        &self,
        view: &PolygonView<'a>,
        point: Vec2,
        ray: &SurfaceRay,
    ) -> WallSegment {
        let across = Vec2 { x: ray.direction.z, z: 0.0 - ray.direction.x };
        let mut best = WallSegment { ends: [point, point + across], is_unloaded: false };
        let mut least = f32::INFINITY;
        for edge in view.stored.edges() {
            self.for_each_wall_segment(view, &edge, |wall_segment| {
                let facing = Vec2::from_xz(wall_segment.normal()).dot(ray.direction);
                let score = point.closest_on_segment(wall_segment.ends).distance(point)
                    + facing * ray.tolerance;
                if facing < 0.0 && score < least {
                    best = wall_segment;
                    least = score;
                }
            });
        }
        best
    }
}
