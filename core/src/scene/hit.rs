//! What a query reports of one contact.

use super::ShapeHandle;
use crate::{
    bvh::MeshTree,
    geometry::{Contact, Convex, Crossing, Ray, Separation},
    math::{Vec3, max},
};

/// One contact. [`Hit::EMPTY`] fills a buffer before use.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Hit {
    /// How far the ray or the sweep went, or how far the closest point is. It is 0 for an overlap,
    /// and for a query that starts in one.
    pub distance: f32,
    /// Where on the shape it is. For an overlap whose depth wasn't asked for, the query's own
    /// centre.
    pub position: Vec3,
    /// The surface's unit normal, on the side that faces the query. For an overlap it is the way to
    /// push out, if the depth was asked for; else it is against the direction, and zero if there is
    /// none.
    pub normal: Vec3,
    /// How far to move along the normal to end an overlap, [on request](super::Query::depth).
    pub depth: f32,
    /// The shape. A hit on a bare [`Mesh`](super::Mesh) has a handle that every scene refuses.
    pub shape: ShapeHandle,
    /// The shape's [id](super::Shape::id), or 0 on a bare mesh.
    pub id: u32,
    /// The triangle's place in the list from which the mesh was built. On a solid, this and the
    /// next two are zero.
    pub triangle: u32,
    /// The weight of each of the triangle's corners in `position`. They sum to 1.
    pub barycentrics: [f32; 3],
    /// The triangle's material.
    pub material: u16,
    /// False on a triangle's back, and where a ray [leaves](super::Query::every_crossing) a solid. A
    /// query that starts in a solid enters it at distance 0.
    pub entering: bool,
}

impl Hit {
    /// A filler for the slots of a [`HitBuffer`](super::HitBuffer).
    pub const EMPTY: Self = Self {
        distance: 0.0,
        position: Vec3::ZERO,
        normal: Vec3::ZERO,
        depth: 0.0,
        shape: ShapeHandle::from_bits(0),
        id: 0,
        triangle: 0,
        barycentrics: [0.0; 3],
        material: 0,
        entering: false,
    };

    /// The hit of a contact that a query reached from outside.
    #[inline]
    pub(super) fn on_solid(target: &Convex<'_>, contact: &Contact) -> Self {
        let Separation { distance, normal, position } = target.report(contact);
        Self { distance, position, normal, entering: true, ..Self::EMPTY }
    }

    /// The hit of a query that starts in overlap, from their separation.
    #[inline]
    pub(super) fn deep_in(target: &Convex<'_>, separation: &Contact) -> Self {
        Self {
            distance: 0.0,
            depth: max(-separation.distance, 0.0),
            ..Self::on_solid(target, separation)
        }
    }

    /// The hit of a query that starts in overlap, and doesn't ask how deep.
    #[inline]
    pub(super) fn at_start(center: Vec3, direction: Vec3) -> Self {
        Self { position: center, normal: Vec3::ZERO - direction, entering: true, ..Self::EMPTY }
    }

    /// The crossing's normal must be in the world.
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

    /// The order of hits: by distance, then shape id, then triangle, and the way into a flat solid
    /// before the way out. No two in a scene tie.
    #[inline]
    pub(super) fn is_before(&self, other: &Self) -> bool {
        (self.distance, self.id, self.triangle, !self.entering)
            < (other.distance, other.id, other.triangle, !other.entering)
    }
}

impl Default for Hit {
    fn default() -> Self {
        Self::EMPTY
    }
}
