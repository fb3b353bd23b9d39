//! A scene's planes, and the finite part of each that the baker gets.
//!
//! A plane is solid behind, and the baker knows a solid by its closed surface. So it gets the part
//! of the half-space that is within a box round the tile. That box is only as tall as the tile's
//! other ground and an agent's headroom, since a tile's heights are quantised.

use super::{Scene, Shape, ShapeHandle, ShapeSelection, posed::PosedGeometry};
use crate::{
    bvh::traverse,
    geometry::{Area, HalfSpace},
    math::{Aabb, UpAxis, Vec3, max, min},
    memory::Storage,
};

/// What the baker says of the tile that it pulls for. A plane is cut to this and not to the box that
/// is pulled, so that every strip of the tile gets the same triangles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlaneWindow {
    /// The tile and its border, at any height.
    pub(crate) bounds: Aabb,
    pub(crate) up: UpAxis,
    pub(crate) agent_height: f32,
    /// The squared cosine of the steepest walkable slope.
    pub(crate) slope_cosine_squared: f32,
}

impl<S: Storage, R: Storage> Scene<S, R> {
    pub(super) fn planes(&self) -> impl Iterator<Item = (ShapeHandle, Shape, HalfSpace)> {
        let slots = self.tables.plane_slots(self.storage.bytes());
        slots.filter_map(|slot| {
            let handle = self.tables.shapes.handle_at(self.storage.bytes(), slot)?;
            let shape = self.shape(handle).ok()?;
            match self.pose(&shape.geometry, &shape.transform) {
                PosedGeometry::Plane(plane) => Some((handle, shape, plane)),
                _ => None,
            }
        })
    }

    /// The box to which planes are cut for a tile. It is empty if no baked shape can be ground there.
    pub(super) fn box_for_planes(
        &self,
        window: &PlaneWindow,
        selection: &ShapeSelection<'_>,
    ) -> Aabb {
        let up = window.up.vector();
        let mut low = f32::INFINITY;
        let mut high = f32::NEG_INFINITY;
        let mut include = |height: f32| (low, high) = (min(low, height), max(high, height));

        let bytes = self.storage.bytes();
        traverse(self.tables.tree.nodes(bytes), &window.bounds, 0.0, |slot, _, cutoff| {
            let shape = self.tables.shapes.values(bytes)[slot as usize].unpack(0);
            if selection.includes(&shape) {
                let bounds = self.pose(&shape.geometry, &shape.transform).part_in(&window.bounds);
                if !bounds.is_empty() {
                    include(bounds.min.dot(up));
                    include(bounds.max.dot(up));
                }
            }
            cutoff
        });
        for (_, shape, plane) in self.planes() {
            // The margin is for a slope of exactly the limit.
            let rise = 1.01 * plane.normal.dot(up);
            let is_level_enough = rise > 0.0 && rise * rise >= window.slope_cosine_squared;
            let is_blocked = selection.template(&shape).area == Area::BLOCKED;
            if selection.includes(&shape) && is_level_enough && !is_blocked {
                let axis = if window.up == UpAxis::Y { 1 } else { 2 };
                (0..8)
                    .for_each(|corner| include(plane.crossing(window.bounds.corner(corner), axis)));
            }
        }
        if low > high {
            return Aabb::EMPTY;
        }
        let at_height = |corner: Vec3, height: f32| corner.reject_from(up) + up * height;
        let margin = 2.0 * window.agent_height;
        let Aabb { min, max } = window.bounds;
        Aabb::new(at_height(min, low - margin).max(min), at_height(max, high + margin).min(max))
    }
}
