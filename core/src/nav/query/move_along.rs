//! A move along the surface, as Detour's `moveAlongSurface`: straight until a wall is met, and then
//! along walls for as long as that brings the target nearer.

use super::{
    polygon_list::{PolygonList, Polygons},
    surface_ray::SurfaceRay,
};
use crate::{
    error::Result,
    math::{IntoVec3, Vec3},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        tiles::{Anchor, DAMAGED_TILE, NavPoint, PolygonRef, PolygonView},
    },
};

impl<F: NavFilter> Navigator<'_, F> {
    /// Moves towards a target without leaving the surface, and slides along any wall that it meets.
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
        let nearest_in =
            |view: &PolygonView<'_>| self.tiles.nearest_point_in(ray, view, ray.target);
        let mut view = self.tiles.polygon(stop.polygon)?;
        // A ray that stops at a vertex can slide along either of its walls.
        let stop = stop.local_2d() + self.tiles.tile_offset(stop.polygon, ray.start_polygon);
        let least = nearest_in(&view).distance(ray.target);
        let is_nearer = |other: &PolygonView<'_>| {
            nearest_in(other).distance(ray.target) < least - ray.tolerance
        };
        view = self.search_fan(ray, &view, stop, visited, is_nearer).unwrap_or(view);
        for _ in 0..self.tiles.polygon_count() {
            let nearest = nearest_in(&view);
            if nearest == ray.target {
                return Some(
                    ray.target_anchor(&view, self.tiles.tile_offset(view.index, ray.start_polygon)),
                );
            }
            // Every polygon of the fan contains `nearest`, so one whose own nearest point differs
            // gets nearer to the target.
            let is_nearer =
                |other: &PolygonView<'_>| nearest_in(other).distance(nearest) > 2.0 * ray.tolerance;
            let Some(nearer) = self.search_fan(ray, &view, nearest, visited, is_nearer) else {
                break;
            };
            view = nearer;
        }
        Some(Anchor::nearest_in(
            &view,
            ray.target - self.tiles.tile_offset(view.index, ray.start_polygon),
        ))
    }
}
