//! The polygons in a box or an upright cylinder, whether or not they can be walked to.

use super::{
    NavFilter, Navigator, PolygonRef, Polygons,
    nearest::closest_on_outline,
    place::{Place, PolygonList},
};
use crate::{
    error::{Result, require},
    math::{Aabb, IntoVec3, Vec2, Vec3},
    tile::{Group, Point, StoredPolygon},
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
            self.map.checked_point(bounds.min)?,
            self.map.checked_point(bounds.max)?,
        ]);
        Ok(self.gather(&bounds, polygons, |stored, Aabb { min, max }| {
            // The bounds already overlap, so only one of the polygon's edges can part the two.
            stored.edges().all(|edge| {
                let [from, to] = [edge.from, edge.to].map(Point::to_vec2);
                let innermost = Vec2 {
                    x: if to.z > from.z { max.x } else { min.x },
                    z: if to.x < from.x { max.z } else { min.z },
                };
                (to - from).cross(innermost - from) >= 0.0
            })
        }))
    }

    /// As [`Self::polygons_in_box`], for a circle and so far above and below it.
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
        let is_sound = [radius, half_height]
            .iter()
            .all(|size| (0.0..=crate::math::MAX_COORDINATE).contains(size));
        require(is_sound, "a circle's radius and half height", "from zero to 1e9")?;
        let bounds = Aabb::centered(
            self.map.checked_point(center.into_vec3())?,
            Vec3::new(radius, half_height, radius),
        );
        let radius = self.map.checked_radius(radius)?;
        Ok(self.gather(&bounds, polygons, |stored, bounds| {
            let center = Vec2::of(bounds.center());
            closest_on_outline(stored, center).is_none_or(|point| point.distance(center) <= radius)
        }))
    }

    /// `reaches` is given the polygons whose bounds overlap, and the box in their tile's units.
    fn gather<'p>(
        &self,
        bounds: &Aabb,
        polygons: &'p mut [PolygonRef],
        reaches: impl Fn(&StoredPolygon, Aabb) -> bool,
    ) -> Polygons<'p> {
        let mut found = PolygonList::new(polygons);
        let slack = |corner: Vec3| Vec3 { x: 0.0, z: 0.0, ..self.map.rounding_at(corner) };
        // A box that only touches a tile's far border still touches its polygons.
        for slot in self.map.slots_in(self.map.grid().tiles_in_y_up(bounds).grown(1)) {
            let Some(tile) = self.map.tile(slot) else { continue };
            let [min, max] = [bounds.min - slack(bounds.min), bounds.max + slack(bounds.max)]
                .map(|corner| tile.placement().localize(corner));
            let local = Aabb::new(min, max);
            let overlaps = |Group { low, high }: Group| {
                local.overlaps(&Aabb::new(low.to_vec3(), high.to_vec3()))
            };
            for (_, members) in tile.grouped().filter(|(group, _)| overlaps(**group)) {
                for (stored, index) in members {
                    let place = Place::new(slot, index);
                    if overlaps(stored.bounds())
                        && reaches(stored, local)
                        && self.admits(place, stored)
                    {
                        found.push_with(|| self.map.reference(place));
                    }
                }
            }
        }
        found.finish()
    }
}
