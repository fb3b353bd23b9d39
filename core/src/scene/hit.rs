//! A hit: what a query reports of one contact, and the order in which hits are ranked.

use super::{ShapeHandle, stored_shape::StoredShape};
use crate::{
    bvh::MeshTree,
    geometry::{Contact, Convex, HalfSpace, Ray, Separation, TriangleHit},
    math::{Vec3, max},
};

/// One contact. [`Hit::EMPTY`] fills a buffer before use.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Hit {
    /// The distance along the ray or the sweep, or to the closest point. It is 0 for an overlap,
    /// and for a query that starts in overlap.
    pub distance: f32,
    /// The contact point on the shape. For an overlap whose depth wasn't asked for, it is the
    /// query's own centre.
    pub position: Vec3,
    /// The surface's unit normal, on the side that faces the query. For an overlap whose depth was
    /// asked for, it is the direction to push out in. For any other overlap it opposes the query's
    /// direction, or is zero if the query has no direction.
    pub normal: Vec3,
    /// The penetration depth, [on request](super::Query::depth): how far to move along the normal
    /// to end an overlap.
    pub depth: f32,
    /// The shape that was hit. A hit on a bare [`Mesh`](super::Mesh) has a handle that every scene
    /// refuses.
    pub shape: ShapeHandle,
    /// The shape's [id](super::Shape::id), or 0 on a bare mesh.
    pub id: u32,
    /// The triangle's index in the list from which the mesh was built. On a solid, this field and
    /// `barycentrics` are zero.
    pub triangle: u32,
    /// The weight of each of the triangle's vertices in `position`. The weights sum to 1.
    pub barycentrics: [f32; 3],
    /// The shape's [material](super::Shape::material), or else the triangle's, or else zero.
    pub material: u16,
    /// False on a triangle's back, and where a ray [leaves](super::Query::every_crossing) a solid.
    /// A query that starts in a solid enters it at distance 0.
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
        let Separation { distance, normal, position } = target.surface_contact(contact);
        Self { distance, position, normal, entering: true, ..Self::EMPTY }
    }

    /// The hit on a plane of a solid that is `height` in front of `position`, or behind it.
    pub(super) fn on_plane(plane: &HalfSpace, (height, position): (f32, Vec3)) -> Self {
        Self {
            distance: max(height, 0.0),
            depth: max(-height, 0.0),
            position,
            normal: plane.normal,
            entering: true,
            ..Self::EMPTY
        }
    }

    /// The hit of a query that starts in overlap, with the depth and normal of `separation`.
    #[inline]
    pub(super) fn penetrating(target: &Convex<'_>, separation: &Contact) -> Self {
        Self {
            distance: 0.0,
            depth: max(-separation.distance, 0.0),
            ..Self::on_solid(target, separation)
        }
    }

    /// The hit of a query that starts in overlap and doesn't ask for the depth.
    #[inline]
    pub(super) fn initial_overlap(center: Vec3, direction: Vec3) -> Self {
        Self { position: center, normal: Vec3::ZERO - direction, entering: true, ..Self::EMPTY }
    }

    /// The hit of a ray on a mesh's triangle. The crossing's normal must be in world space.
    #[inline(always)]
    pub(super) fn on_triangle(
        ray: &Ray,
        tree: &MeshTree<'_>,
        triangle: u32,
        crossing: &TriangleHit,
    ) -> Self {
        let side = if crossing.front_face { 1.0 } else { -1.0 };
        // Through rounding, a ray can hit a degenerate triangle, which has no normal of its own.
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

    /// Says which shape the hit is on.
    #[inline(always)]
    pub(super) fn stamp(&mut self, (handle, shape): (ShapeHandle, &StoredShape)) {
        self.shape = handle;
        self.id = shape.id;
        self.material = shape.material().unwrap_or(self.material);
    }

    /// The order of hits: by distance, then shape id, then triangle, and the entry to a flat solid
    /// before its exit. No two hits in one scene tie.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_rank_by_distance_then_id_then_triangle_then_entry() {
        let ranked = [
            (1.0, 9, 9, false),
            (2.0, 0, 9, false),
            (2.0, 1, 0, false),
            (2.0, 1, 1, true),
            (2.0, 1, 1, false),
        ]
        .map(|(distance, id, triangle, entering)| Hit {
            distance,
            id,
            triangle,
            entering,
            ..Hit::EMPTY
        });
        for (left_rank, left) in ranked.iter().enumerate() {
            for (right_rank, right) in ranked.iter().enumerate() {
                assert_eq!(left.is_before(right), left_rank < right_rank);
            }
        }
    }
}
