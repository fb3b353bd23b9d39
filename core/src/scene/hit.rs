//! What a query reports of one contact.

use super::ShapeHandle;
use crate::{
    bvh::MeshTree,
    geometry::{Crossing, Ray},
    math::Vec3,
};

/// One contact. [`Hit::EMPTY`] fills a buffer before use.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How far along the ray it is.
    pub distance: f32,
    /// Where it is.
    pub position: Vec3,
    /// The surface's unit normal, on the side that faces the ray.
    pub normal: Vec3,
    /// The shape. A hit on a bare [`Mesh`](super::Mesh) has a handle that every scene refuses.
    pub shape: ShapeHandle,
    /// The shape's [id](super::Shape::id), or 0 on a bare mesh.
    pub id: u32,
    /// The triangle's place in the list from which the mesh was built.
    pub triangle: u32,
    /// The weight of each of the triangle's corners in `position`. They sum to 1.
    pub barycentrics: [f32; 3],
    /// The triangle's material tag.
    pub material: u16,
    /// Whether the ray met the triangle's front: on a closed mesh, whether it is going in.
    pub entering: bool,
}

impl Hit {
    /// A filler for the slots of a [`HitBuffer`](super::HitBuffer).
    pub const EMPTY: Self = Self {
        distance: 0.0,
        position: Vec3::ZERO,
        normal: Vec3::ZERO,
        shape: ShapeHandle::from_bits(0),
        id: 0,
        triangle: 0,
        barycentrics: [0.0; 3],
        material: 0,
        entering: false,
    };

    #[inline]
    pub(super) fn on_triangle(
        ray: &Ray,
        tree: &MeshTree<'_>,
        triangle: u32,
        crossing: &Crossing,
    ) -> Self {
        let side = if crossing.front_face { 1.0 } else { -1.0 };
        // Rounding can give a ray to a triangle with no area, which has no normal of its own.
        let normal = (crossing.normal * side).normalized().unwrap_or(-ray.direction());
        Self {
            distance: crossing.distance,
            position: ray.at(crossing.distance),
            normal: normal + 0.0,
            triangle,
            barycentrics: crossing.barycentrics(),
            material: tree.material(triangle),
            entering: crossing.front_face,
            ..Self::EMPTY
        }
    }

    /// The order of hits: by distance, then shape id, then triangle. No two in a scene tie.
    #[inline]
    pub(super) fn is_before(&self, other: &Self) -> bool {
        (self.distance, self.id, self.triangle) < (other.distance, other.id, other.triangle)
    }
}

impl Default for Hit {
    fn default() -> Self {
        Self::EMPTY
    }
}
