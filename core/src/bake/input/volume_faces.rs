//! A volume's surface as triangles, for sweeps that must keep out of it.

use super::volume::Volume;
use crate::{
    error::Result,
    math::{Aabb, Vec2, Vec3, max, min},
    tile::Grid,
};

impl Volume<'_> {
    /// Calls `visit` with each triangle of the surface, relative to `origin`, if the volume's box
    /// overlaps `near`. All have y up. A cylinder's surface lies just outside it.
    pub(crate) fn for_each_face_near(
        &self,
        near: &Aabb,
        (origin, grid): (Vec3, &Grid),
        visit: &mut dyn FnMut([Vec3; 3]),
    ) -> Result<()> {
        let Some(bounds) = self.bounds(grid.up())?.filter(|bounds| bounds.overlaps(near)) else {
            return Ok(());
        };
        // A volume that is meant to be endless would leave its faces no precision.
        let [bottom, top] =
            [max(bounds.min.y, near.min.y), min(bounds.max.y, near.max.y)].map(|y| y - origin.y);
        let outline = self.outline_around(origin, grid);
        let at = |point: &Vec2, y: f32| (*point * grid.cell_size()).at_height(y);
        let Some(first) = outline.first() else { return Ok(()) };
        for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            visit([at(from, bottom), at(to, bottom), at(to, top)]);
            visit([at(from, bottom), at(to, top), at(from, top)]);
            if from != first && to != first {
                visit([at(first, bottom), at(from, bottom), at(to, bottom)]);
                visit([at(first, top), at(from, top), at(to, top)]);
            }
        }
        Ok(())
    }
}
