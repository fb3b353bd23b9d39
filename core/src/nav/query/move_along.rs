//! A move along the surface, as Detour's `moveAlongSurface`: straight until a wall is met, and then
//! along walls, and round a corner nearby, for as long as that brings the target nearer.

use super::{
    polygon_list::{PolygonList, Polygons},
    surface_ray::SurfaceRay,
};
use crate::{
    error::Result,
    math::{IntoVec3, Vec2, Vec3},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        tiles::{Anchor, DAMAGED_TILE, NavPoint, PolygonIndex, PolygonRef, PolygonView},
    },
};

/// The most polygons that a slide searches for its next step.
const MAX_SEARCHED: usize = 32;

/// The shortest step of a slide, in tile units. A shorter one is only rounding.
const MIN_STEP: f32 = 1.0 / 64.0;

/// The polygons that a slide has searched, each with the position in the list of the one that led
/// to it.
type SearchedPolygons = heapless::Vec<(PolygonIndex, u8), MAX_SEARCHED>;

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// Moves towards a target without leaving the surface, and slides along any wall that it meets.
    /// It also rounds a corner that is within about the agent's width, so it can follow something
    /// that has turned there. The target's height doesn't matter.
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
        self.move_along_surface(from, to.into_vec3(), &mut visited)
            .map(|end| (end, visited.finish()))
    }

    pub(in crate::nav) fn move_along_surface(
        &self,
        from: &NavPoint,
        to: Vec3,
        visited: &mut PolygonList<'_>,
    ) -> Result<NavPoint> {
        let ray = self.surface_ray(from, to)?;
        let stop = self.cast(&ray, visited).ok_or(DAMAGED_TILE)?;
        let end = if stop.wall_segment.is_some() {
            self.slide(&ray, &stop.end, visited)
        } else {
            Some(stop.end)
        };
        Ok(self.tiles.point(&end.ok_or(DAMAGED_TILE)?))
    }

    /// Moves a point that is on an edge or a vertex into the polygon there that has the lowest
    /// `rank`.
    pub(in crate::nav) fn prefer_polygon(
        &self,
        point: &mut NavPoint,
        visited: &mut PolygonList<'_>,
        rank: impl Fn(PolygonRef) -> Option<usize>,
    ) -> Result<()> {
        let ray = self.surface_ray(point, point.position)?;
        let rank_of =
            |view: &PolygonView<'_>| rank(self.tiles.reference(view.index)).unwrap_or(usize::MAX);
        let mut view = self.tiles.polygon(ray.start_polygon).ok_or(DAMAGED_TILE)?;
        while rank_of(&view) > 0
            && let Some(better) = self.search_fan(&ray, &view, ray.target, visited, |other| {
                rank_of(other) < rank_of(&view)
            })
        {
            view = better;
        }
        point.polygon = self.tiles.reference(view.index);
        Ok(())
    }

    /// Slides along walls from where a ray stopped, to the locally nearest point to its target.
    fn slide(
        &self,
        ray: &SurfaceRay,
        stop: &Anchor,
        visited: &mut PolygonList<'_>,
    ) -> Option<Anchor> {
        let mut view = self.tiles.polygon(stop.polygon)?;
        // A ray that stops at a vertex can slide along either of its walls.
        let mut pivot = stop.local_2d() + self.tiles.tile_offset(stop.polygon, ray.start_polygon);
        // Every step gets nearer, so no polygon comes twice.
        for _ in 0..=self.tiles.polygon_count() {
            let nearer = self.nearer_polygon(ray, &view, pivot, visited);
            view = nearer.unwrap_or(view);
            let nearest = self.tiles.nearest_point_in(ray, &view, ray.target);
            if nearest == ray.target {
                return Some(
                    ray.target_anchor(&view, self.tiles.tile_offset(view.index, ray.start_polygon)),
                );
            } else if nearer.is_none() && nearest == pivot {
                break;
            }
            pivot = nearest;
        }
        Some(Anchor::nearest_in(
            &view,
            ray.target - self.tiles.tile_offset(view.index, ray.start_polygon),
        ))
    }

    /// Searches breadth first from `pivot`, a point of `first`, for the polygon that gets nearest
    /// to the ray's target, if any beats `first`. `visited` gains the polygons that lead to it.
    ///
    /// The search takes the portals that touch the pivot. To round a corner, it also takes those
    /// near the pivot that are within the ray's length of its middle, which is twice Detour's
    /// search radius.
    fn nearer_polygon(
        &self,
        ray: &SurfaceRay,
        first: &PolygonView<'a>,
        pivot: Vec2,
        visited: &mut PolygonList<'_>,
    ) -> Option<PolygonView<'a>> {
        let tiles = &self.tiles;
        let grid = tiles.grid();
        let corner_reach = 2.0 * (grid.agent_radius() + grid.cell_size()) / grid.subcell_size();
        let center = ray.origin.lerp(ray.target, 0.5);
        let is_in_reach = |portal: [Vec2; 2]| {
            let gap_to = |point: Vec2| point.closest_on_segment(portal).distance(point);
            let gap = gap_to(pivot);
            gap <= ray.tolerance
                || (gap <= corner_reach && gap_to(center) <= ray.length + ray.tolerance)
        };

        let mut searched = SearchedPolygons::new();
        searched.push((first.index, 0)).ok()?;
        let mut nearest = tiles.nearest_point_in(ray, first, ray.target);
        let mut best = None;
        let mut next = 0;
        while let Some(&(polygon, _)) = searched.get(usize::from(next)) {
            let view = tiles.polygon(polygon)?;
            let point = tiles.nearest_point_in(ray, &view, ray.target);
            // The difference of the squared distances, in a form that stays exact for a far target.
            let gain = (point - nearest).dot((ray.target - point) + (ray.target - nearest));
            if gain > 0.0 && point.distance(nearest) > MIN_STEP {
                nearest = point;
                best = Some((next, view));
            }
            if nearest == ray.target {
                break;
            }
            let offset = tiles.tile_offset(polygon, ray.start_polygon);
            for edge in view.stored.edges() {
                self.for_each_passable_portal(&view, &edge, |portal| {
                    if is_in_reach(portal.ends_2d().map(|end| end + offset))
                        && searched.iter().all(|&(other, _)| other != portal.into)
                    {
                        // A full list only ends the search early.
                        let _ = searched.push((portal.into, next));
                    }
                });
            }
            next += 1;
        }

        let (mut last, view) = best?;
        let mut way_back = heapless::Vec::<PolygonIndex, MAX_SEARCHED>::new();
        while last > 0 {
            let &(polygon, parent) = searched.get(usize::from(last))?;
            way_back.push(polygon).ok()?;
            last = parent;
        }
        way_back.iter().rev().for_each(|&polygon| visited.push_with(|| tiles.reference(polygon)));
        Some(view)
    }
}
