//! The walls round a point, with no scratch, as Detour's `dtLocalBoundary` gathers them for a crowd.

use crate::{
    math::{Vec2, Vec3, min, square_root},
    nav::{filter::NavFilter, navigator::Navigator, tiles::PolygonIndex},
};

/// The most polygons that are looked at.
const MAX_POLYGONS: usize = 24;

impl<F: NavFilter> Navigator<'_, F> {
    /// Calls `visit` with the ends of each wall that can be walked to within `radius` of a point, and
    /// with its distance. Positions have y up. Returns the radius within which none was missed.
    pub(crate) fn for_each_wall_near(
        &self,
        (polygon, center): (PolygonIndex, Vec3),
        radius: f32,
        mut visit: impl FnMut([Vec3; 2], f32),
    ) -> f32 {
        let unit = self.tiles.grid().subcell_size();
        let mut reach_squared = (radius / unit) * (radius / unit);
        let mut polygons = heapless::Vec::<PolygonIndex, MAX_POLYGONS>::from_array([polygon]);
        let mut next = 0;
        while let Some(view) = polygons.get(next).and_then(|&index| self.tiles.polygon(index)) {
            next += 1;
            let transform = view.tile.transform();
            let local = Vec2::from_xz(transform.local_position(center));
            let gap_squared =
                |ends: [Vec2; 2]| (local.closest_on_segment(ends) - local).length_squared();
            for edge in view.stored.edges() {
                let ends = [edge.from.to_vec2(), edge.to.to_vec2()];
                let gap = gap_squared(ends);
                if gap >= reach_squared {
                    continue;
                }
                let mut is_all_open = false;
                self.for_each_passable_portal(&view, &edge, |portal| {
                    is_all_open |= portal.ends_2d() == ends;
                    if !polygons.contains(&portal.into) && polygons.push(portal.into).is_err() {
                        reach_squared = min(reach_squared, gap);
                    }
                });
                if !is_all_open {
                    self.for_each_wall_segment(&view, &edge, |wall| {
                        let at = |point: Vec2| {
                            let height = edge
                                .from
                                .to_vec3()
                                .lerp(edge.to.to_vec3(), point.closest_fraction(ends))
                                .y;
                            transform.world_position(point.at_height(height))
                        };
                        visit(wall.ends.map(at), square_root(gap_squared(wall.ends)) * unit);
                    });
                }
            }
        }
        square_root(reach_squared) * unit
    }
}
