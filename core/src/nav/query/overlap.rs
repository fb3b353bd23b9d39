//! The polygons in a box or an upright cylinder, whether or not they can be walked to, as Detour's
//! `queryPolygons`.

use super::polygon_list::{PolygonList, Polygons};
use crate::{
    error::{Result, require},
    math::{Aabb, IntoVec3, MAX_COORDINATE, Vec2, Vec3},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        tiles::{PolygonIndex, PolygonRef, closest_on_outline},
    },
    tile::{PolygonBounds, StoredPolygon, TilePoint},
};

impl<F: NavFilter> Navigator<'_, F> {
    /// The polygons that reach into a box on the ground plane, and whose range of heights reaches
    /// into the box's. They come in order of tile and index.
    ///
    /// # Errors
    /// The box isn't finite, or its minimum isn't first.
    pub fn polygons_in_box<'p>(
        &self,
        bounds: &Aabb,
        polygons: &'p mut [PolygonRef],
    ) -> Result<Polygons<'p>> {
        require(!bounds.is_empty(), "a box on the navmesh", "given with its minimum first")?;
        let bounds = Aabb::around([
            self.tiles.checked_point(bounds.min)?,
            self.tiles.checked_point(bounds.max)?,
        ]);
        Ok(self.collect_overlapping(&bounds, polygons, |stored, Aabb { min, max }| {
            // The bounds already overlap, so only one of the polygon's edges can be a separating
            // axis.
            stored.edges().all(|edge| {
                let [from, to] = [edge.from, edge.to].map(TilePoint::to_vec2);
                let innermost = Vec2 {
                    x: if to.z > from.z { max.x } else { min.x },
                    z: if to.x < from.x { max.z } else { min.z },
                };
                (to - from).cross(innermost - from) >= 0.0
            })
        }))
    }

    /// As [`Self::polygons_in_box`], for an upright cylinder: a circle, and `half_height` above and
    /// below it.
    ///
    /// # Errors
    /// The centre isn't finite, or a size is negative or isn't finite.
    pub fn polygons_in_circle<'p>(
        &self,
        center: impl IntoVec3,
        radius: f32,
        half_height: f32,
        polygons: &'p mut [PolygonRef],
    ) -> Result<Polygons<'p>> {
        let is_valid =
            [radius, half_height].iter().all(|size| (0.0..=MAX_COORDINATE).contains(size));
        require(is_valid, "a circle's radius and half height", "from zero to 1e9")?;
        let bounds = Aabb::centered(
            self.tiles.checked_point(center.into_vec3())?,
            Vec3::new(radius, half_height, radius),
        );
        let radius = self.tiles.checked_radius(radius)?;
        Ok(self.collect_overlapping(&bounds, polygons, |stored, bounds| {
            let center = Vec2::from_xz(bounds.center());
            closest_on_outline(stored, center).is_none_or(|point| point.distance(center) <= radius)
        }))
    }

    /// Collects the passable polygons whose bounds overlap `bounds`, and that `reaches` accepts.
    /// `reaches` gets the box in the polygon's tile's units.
    fn collect_overlapping<'p>(
        &self,
        bounds: &Aabb,
        polygons: &'p mut [PolygonRef],
        reaches: impl Fn(&StoredPolygon, Aabb) -> bool,
    ) -> Polygons<'p> {
        let mut found = PolygonList::new(polygons);
        let tolerance = |corner: Vec3| Vec3 { x: 0.0, z: 0.0, ..self.tiles.rounding_at(corner) };
        // A box that only touches a tile's far border still touches its polygons.
        for slot in self.tiles.slots_in(self.tiles.grid().tiles_in_y_up(bounds).grown(1)) {
            let Some(tile) = self.tiles.tile(slot) else { continue };
            let [min, max] =
                [bounds.min - tolerance(bounds.min), bounds.max + tolerance(bounds.max)]
                    .map(|corner| tile.transform().local_position(corner));
            let local = Aabb::new(min, max);
            let overlaps = |PolygonBounds { low, high }: PolygonBounds| {
                local.overlaps(&Aabb::new(low.to_vec3(), high.to_vec3()))
            };
            for (_, members) in tile.grouped().filter(|(group, _)| overlaps(**group)) {
                for (stored, in_tile) in members {
                    let index = PolygonIndex::new(slot, in_tile);
                    if overlaps(stored.bounds())
                        && reaches(stored, local)
                        && self.can_enter_polygon(index, stored)
                    {
                        found.push_with(|| self.tiles.reference(index));
                    }
                }
            }
        }
        found.finish()
    }
}
