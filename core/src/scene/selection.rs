//! Which of a scene's shapes are baked, and the areas that their materials give them.

use super::{Motion, Shape};
use crate::{
    geometry::{Area, Triangle},
    memory::hash_u64,
};

/// Which shapes to gather, and the area of each material.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShapeSelection<'a> {
    pub(crate) layers: Option<u32>,
    pub(crate) only: Option<Motion>,
    pub(crate) areas: &'a [Area],
}

impl ShapeSelection<'_> {
    pub(crate) const ALL: Self = Self { layers: None, only: None, areas: &[] };

    /// A hash that changes with the selection's areas. It is zero if there are none.
    pub(crate) fn areas_hash(&self) -> u64 {
        self.areas.iter().fold(0, |hash, area| hash_u64(hash ^ (u64::from(area.id()) + 1)))
    }

    /// A triangle with the shape's solidity, and its material and area if it has just one.
    pub(super) fn template(&self, shape: &Shape) -> Triangle {
        let plain = Triangle::new([[0.0; 3]; 3]).with_area(shape.area).with_solid(shape.solid);
        with_material(plain, shape.material, self.areas)
    }

    pub(super) fn includes(&self, shape: &Shape) -> bool {
        self.layers.is_none_or(|layers| shape.layers & layers != 0)
            && self.only.is_none_or(|only| only == shape.motion)
    }
}

/// Gives a triangle a material and that material's area.
#[inline]
pub(super) fn with_material(triangle: Triangle, material: Option<u16>, areas: &[Area]) -> Triangle {
    material.map_or(triangle, |material| {
        let area = areas.get(usize::from(material)).copied();
        Triangle { material, area: area.unwrap_or(triangle.area), ..triangle }
    })
}
