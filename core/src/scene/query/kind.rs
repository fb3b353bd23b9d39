//! The trait that each kind of query implements, and the dispatch from a shape to its exact test.

use super::{HitFilter, NodeObserver};
use crate::{
    bvh::{MeshTree, Probe},
    geometry::{Convex, HalfSpace},
    scene::{
        Hit,
        filter::QueryFlags,
        posed::{MeshInstance, PosedGeometry},
        stored_shape::StoredShape,
    },
};

/// The geometric half of a query: a probe for bounding boxes, and exact tests against a solid, a
/// plane and a mesh.
pub(in crate::scene) trait QueryKind {
    /// Whether the tests against spheres, capsules and boxes are small enough to have a copy each.
    const HAS_SMALL_TESTS: bool = false;

    /// Whether blocks count as touches.
    #[inline(always)]
    fn only_touches(&self) -> bool {
        false
    }

    /// The distance beyond which the query hits nothing.
    fn range(&self) -> f32;

    /// The probe that is tested against the boxes of the scene's tree.
    fn probe(&self) -> &impl Probe;

    /// Passes the hit on a solid to `found`, if the hit is within `cutoff`. A callback in place of
    /// a return value avoids copies that stall the CPU's store forwarding.
    fn against_solid(
        &self,
        target: &Convex<'_>,
        flags: &QueryFlags,
        cutoff: f32,
        found: impl FnOnce(Hit),
    );

    /// The hit on a plane, at any distance.
    fn against_plane(&self, plane: &HalfSpace, flags: &QueryFlags) -> Option<Hit>;

    /// Offers `hit_filter` each hit on a mesh that is within `hit_filter`'s cutoff.
    fn against_mesh(
        &self,
        mesh: &MeshInstance<'_>,
        hit_filter: &mut HitFilter<'_>,
        observer: impl NodeObserver,
    );

    /// Offers `hit_filter` the hit where the query leaves a solid. Only rays report one.
    fn offer_exit_hit(&self, _shape: &StoredShape, _asset: &[u8], _hit_filter: &mut HitFilter<'_>) {
    }

    /// Poses a shape and runs the exact test that suits it. `asset` is the bytes of the shape's
    /// mesh or hull.
    #[inline(always)]
    fn against_shape(
        &self,
        shape: &StoredShape,
        asset: &[u8],
        hit_filter: &mut HitFilter<'_>,
        observer: impl NodeObserver,
    ) {
        if shape.kind() == StoredShape::MESH {
            self.against_mesh_shape(shape, asset, hit_filter, observer);
        } else {
            self.against_convex_shape(shape, asset, hit_filter);
        }
    }

    /// The mesh is posed here, so that its view stays in registers for the traversal.
    #[inline(never)]
    fn against_mesh_shape(
        &self,
        shape: &StoredShape,
        asset: &[u8],
        hit_filter: &mut HitFilter<'_>,
        observer: impl NodeObserver,
    ) {
        let mesh = MeshInstance::new(MeshTree::from_checked_bytes(asset), &shape.transform);
        self.against_mesh(&mesh, hit_filter, observer.for_mesh(&shape.transform));
        hit_filter.end_mesh();
    }

    #[inline(never)]
    fn against_convex_shape(
        &self,
        shape: &StoredShape,
        asset: &[u8],
        hit_filter: &mut HitFilter<'_>,
    ) {
        // A copy of the test for one kind keeps the solid in registers.
        match shape.kind() {
            StoredShape::SPHERE if Self::HAS_SMALL_TESTS => {
                self.against_kind(StoredShape::SPHERE, shape, asset, hit_filter);
            }
            StoredShape::CAPSULE if Self::HAS_SMALL_TESTS => {
                self.against_kind(StoredShape::CAPSULE, shape, asset, hit_filter);
            }
            StoredShape::CUBOID if Self::HAS_SMALL_TESTS => {
                self.against_kind(StoredShape::CUBOID, shape, asset, hit_filter);
            }
            kind => self.against_kind(kind, shape, asset, hit_filter),
        }
    }

    /// As [`Self::against_convex_shape`], given the shape's kind.
    #[inline(always)]
    fn against_kind(
        &self,
        kind: u8,
        shape: &StoredShape,
        asset: &[u8],
        hit_filter: &mut HitFilter<'_>,
    ) {
        match PosedGeometry::new(&shape.geometry_of_kind(kind), &shape.transform, asset) {
            PosedGeometry::Solid(solid) => {
                self.against_solid(
                    &solid,
                    hit_filter.flags(),
                    hit_filter.cutoff(),
                    #[inline(always)]
                    |hit| {
                        hit_filter.offer_solid_hit(hit);
                    },
                );
            }
            PosedGeometry::Mesh(_) => debug_assert!(false, "a mesh is not convex"),
            PosedGeometry::Plane(plane) => self.offer_plane_hit(&plane, hit_filter),
        }
    }

    #[cold]
    #[inline(never)]
    fn offer_plane_hit(&self, plane: &HalfSpace, hit_filter: &mut HitFilter<'_>) {
        if let Some(hit) = self.against_plane(plane, hit_filter.flags())
            && hit.distance <= hit_filter.cutoff()
        {
            hit_filter.offer_solid_hit(hit);
        }
    }
}
