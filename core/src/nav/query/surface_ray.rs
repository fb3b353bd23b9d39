//! A 2D ray over the navmesh, and the tests on it that raycasts and moves share.

use super::polygon_list::PolygonList;
use crate::{
    error::Result,
    math::{Vec2, Vec3, max, min},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        tiles::{
            Anchor, DAMAGED_TILE, LoadedTiles, NavPoint, PolygonIndex, PolygonView,
            closest_on_outline,
        },
    },
    tile::TilePoint,
};

/// The most polygons that are visited in each direction round a vertex.
const MAX_FAN: usize = 32;

/// A segment from a point of the navmesh towards a target, in the units of the tile in which it
/// starts.
pub(super) struct SurfaceRay {
    pub(super) start_polygon: PolygonIndex,
    pub(super) origin: Vec2,
    pub(super) direction: Vec2,
    pub(super) length: f32,
    pub(super) target: Vec2,
    /// The target in the world, with y up.
    world_target: Vec3,
    /// How far rounding can have moved either end. A point this near the ray's line counts as on
    /// it.
    pub(super) tolerance: f32,
}

/// How a ray meets an edge or a portal of a polygon.
#[derive(Clone, Copy)]
pub(super) enum EdgeIntersection {
    /// The ray leaves the polygon through the edge, at this distance.
    Leaves(f32),
    /// The ray runs along the edge, up to this distance.
    Collinear(f32),
}

impl SurfaceRay {
    /// Intersects the ray's line with an edge or a portal. `offset` is the origin of that polygon's
    /// tile, in the ray's units.
    #[inline]
    pub(super) fn intersect(&self, ends: [TilePoint; 2], offset: Vec2) -> Option<EdgeIntersection> {
        let ends = ends.map(|end| end.to_vec2() + offset - self.origin);
        let distance_left = |end: Vec2| {
            Some(self.direction.cross(end))
                .filter(|left| left.abs() > self.tolerance)
                .unwrap_or(0.0)
        };
        let [right, left] = ends.map(distance_left);
        let [first, second] = ends.map(|end| self.direction.dot(end));
        (right <= 0.0 && left >= 0.0).then(|| {
            if right == left {
                EdgeIntersection::Collinear(max(first, second))
            } else {
                EdgeIntersection::Leaves(first + (second - first) * (right / (right - left)))
            }
        })
    }

    /// A polygon's point that is straight above or below the target.
    pub(super) fn target_anchor(&self, view: &PolygonView<'_>, offset: Vec2) -> Anchor {
        let anchor = Anchor::nearest_in(view, self.target - offset);
        let over = Vec3 { y: anchor.position.y, ..self.world_target };
        // Far from the origin the tolerance is up to a cell, and moves could creep off the polygon.
        let is_over = over.distance(anchor.position) <= 0.25 * view.tile.grid().cell_size();
        Anchor { position: if is_over { over } else { anchor.position }, ..anchor }
    }
}

impl LoadedTiles<'_> {
    /// How far rounding can move a point with y up, on the ground plane and in tile units.
    pub(crate) fn tolerance_at(&self, point: Vec3) -> f32 {
        let rounding = self.rounding_at(point);
        // The baker refuses a tile where one step of `f32` is more than half of this cap.
        min(max(rounding.x, rounding.z), self.grid().cell_size()) / self.grid().subcell_size()
    }

    /// The point of a polygon that is nearest to `point`, both in the ray's units.
    pub(super) fn nearest_point_in(
        &self,
        ray: &SurfaceRay,
        view: &PolygonView<'_>,
        point: Vec2,
    ) -> Vec2 {
        let offset = self.tile_offset(view.index, ray.start_polygon);
        closest_on_outline(view.stored, point - offset).map_or(point, |nearest| nearest + offset)
    }

    pub(super) fn contains_point(
        &self,
        ray: &SurfaceRay,
        view: &PolygonView<'_>,
        point: Vec2,
    ) -> bool {
        self.nearest_point_in(ray, view, point).distance(point) <= ray.tolerance
    }
}

impl<'a, F: NavFilter> Navigator<'a, F> {
    pub(super) fn surface_ray(&self, from: &NavPoint, to: Vec3) -> Result<SurfaceRay> {
        let start = self.tiles.anchor(from)?;
        let world_target = self.tiles.checked_point(to)?;
        let transform = self.tiles.tile(start.polygon.slot()).ok_or(DAMAGED_TILE)?.transform();
        let origin = start.local_2d();
        let target = Vec2::from_xz(transform.local_position(world_target));
        let to_target = (target - origin).at_height(0.0);
        let direction = Vec2::from_xz(to_target.normalized().unwrap_or(Vec3::AXES[0]));
        let tolerance = self.tiles.tolerance_at(start.position);
        Ok(SurfaceRay {
            start_polygon: start.polygon,
            origin,
            direction,
            length: direction.dot(target - origin),
            target,
            world_target,
            tolerance,
        })
    }

    /// Searches the fan of polygons round a point of `first`'s outline, in one direction and then
    /// the other, and returns the first that is wanted. `visited` gains the polygons that lead to
    /// it.
    pub(super) fn search_fan(
        &self,
        ray: &SurfaceRay,
        first: &PolygonView<'a>,
        point: Vec2,
        visited: &mut PolygonList<'_>,
        is_wanted: impl Fn(&PolygonView<'a>) -> bool,
    ) -> Option<PolygonView<'a>> {
        let before = visited.len;
        for side in 0..2 {
            let mut view = *first;
            let mut previous = first.index;
            for _ in 0..MAX_FAN {
                let local = point - self.tiles.tile_offset(view.index, ray.start_polygon);
                let mut next = None;
                let is_at = |other: Vec2| other.distance(local) <= ray.tolerance;
                for edge in view.stored.edges() {
                    self.for_each_passable_portal(&view, &edge, |portal| {
                        let ends = portal.ends_2d();
                        let is_onward = ![previous, first.index].contains(&portal.into)
                            && !ends.get(side).copied().is_some_and(is_at);
                        if is_onward && is_at(local.closest_on_segment(ends)) {
                            next = Some(portal.into);
                        }
                    });
                }
                let Some(next) = next.and_then(|next| self.tiles.polygon(next)) else { break };
                previous = view.index;
                view = next;
                visited.push_with(|| self.tiles.reference(view.index));
                if is_wanted(&view) {
                    return Some(view);
                }
            }
            visited.len = before;
        }
        None
    }
}
