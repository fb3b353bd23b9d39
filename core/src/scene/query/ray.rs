//! Raycasts. Against a solid, a ray is a swept point. Against a mesh, it is taken into the mesh's
//! local space.

use super::{HitFilter, NodeObserver, QueryKind, observer::ObservedProbe};
use crate::{
    bvh::Probe,
    geometry::{Convex, ConvexPair, Ray, ShearedRay, SlabRay, TriangleHit},
    math::{Vec3, batch::HAS_SIMD, lanes::lane, max},
    scene::{
        Hit,
        filter::QueryFlags,
        posed::{MeshInstance, PosedGeometry},
        shape::StoredShape,
    },
};

/// A ray made ready for slab tests. It is sheared for the triangle test only when it reaches a
/// mesh.
pub(in crate::scene) struct PreparedRay<'a> {
    ray: &'a Ray,
    slabs: SlabRay,
}

impl<'a> PreparedRay<'a> {
    #[inline]
    pub(in crate::scene) fn new(ray: &'a Ray) -> Self {
        Self { ray, slabs: SlabRay::new(ray) }
    }

    /// Finds where the ray leaves a solid, by casting back from beyond it. If that cast misses, the
    /// ray only grazed the solid, and leaves where it entered.
    fn exit_hit(&self, solid: &Convex<'_>, entry_hit: &Hit) -> Hit {
        let direction = self.ray.direction();
        let beyond = (solid.center - self.ray.origin()).dot(direction)
            + 2.0 * (solid.core.max_abs() + solid.radius);
        let back =
            ConvexPair::new(&Convex::point(self.ray.at(beyond)), solid).cast(-direction, f32::MAX);
        let Some(contact) = back.filter(|contact| contact.distance > 0.0) else {
            return Hit { entering: false, ..*entry_hit };
        };
        let distance = max(beyond - contact.distance, entry_hit.distance);
        Hit {
            distance,
            position: self.ray.at(distance),
            normal: Vec3::ZERO - contact.normal,
            ..Hit::EMPTY
        }
    }
}

/// Passes a ray's hit on a solid to `found`, if the hit is within `cutoff`.
#[inline(always)]
pub(in crate::scene) fn ray_against_solid(
    ray: &Ray,
    target: &Convex<'_>,
    cutoff: f32,
    found: impl FnOnce(Hit),
) {
    let origin = ray.origin();
    let direction = ray.direction();
    let Some(contact) = ConvexPair::new(&Convex::point(origin), target).cast(direction, cutoff)
    else {
        return;
    };
    found(if contact.distance > 0.0 {
        Hit { position: ray.at(contact.distance), ..Hit::on_solid(target, &contact) }
    } else {
        Hit::initial_overlap(origin, direction)
    });
}

impl MeshInstance<'_> {
    /// The hit of a ray on one of the mesh's triangles. `crossing` is in the mesh's local space.
    #[inline(always)]
    pub(in crate::scene) fn ray_hit(
        &self,
        ray: &Ray,
        triangle: u32,
        mut crossing: TriangleHit,
    ) -> Hit {
        if let Some(frame) = &self.frame {
            crossing.normal = frame.normal_to_world(crossing.normal);
        }
        Hit::on_triangle(ray, &self.tree, triangle, &crossing)
    }
}

impl QueryKind for PreparedRay<'_> {
    // A CPU without SIMD is short of flash.
    const HAS_SMALL_TESTS: bool = HAS_SIMD;

    #[inline]
    fn range(&self) -> f32 {
        self.ray.max_distance()
    }

    #[inline]
    fn probe(&self) -> &impl Probe {
        &self.slabs
    }

    #[inline(always)]
    fn against_solid(
        &self,
        target: &Convex<'_>,
        _: &QueryFlags,
        cutoff: f32,
        found: impl FnOnce(Hit),
    ) {
        ray_against_solid(self.ray, target, cutoff, found);
    }

    /// Computes the entry hit again, so that rays which want no exit hit carry no state for one.
    #[inline(never)]
    fn offer_exit_hit(&self, shape: &StoredShape, asset: &[u8], hit_filter: &mut HitFilter<'_>) {
        let PosedGeometry::Solid(solid) =
            PosedGeometry::new(&shape.geometry(), &shape.transform, asset)
        else {
            return;
        };
        self.against_solid(&solid, hit_filter.flags(), self.range(), |entry_hit| {
            let exit_hit = self.exit_hit(&solid, &entry_hit);
            if exit_hit.distance <= hit_filter.cutoff() {
                hit_filter.offer_solid_hit(exit_hit);
            }
        });
    }

    #[inline(never)]
    fn against_mesh(
        &self,
        mesh @ MeshInstance { tree, frame }: &MeshInstance<'_>,
        hit_filter: &mut HitFilter<'_>,
        observer: impl NodeObserver,
    ) {
        let local = frame.as_ref().map(|frame| self.ray.to_local(frame));
        let local = &ShearedRay::new(local.as_ref().unwrap_or(self.ray));
        tree.for_each_ray_hit(
            local,
            &ObservedProbe(&local.slabs, observer),
            hit_filter.cutoff(),
            |block, index, crossing| {
                if crossing.front_face || !hit_filter.flags().cull_back_faces {
                    let hit = mesh.ray_hit(self.ray, lane(&block.triangles, index), crossing);
                    hit_filter.offer(hit, || local.owns(block.vertices.get(index), &crossing));
                }
                hit_filter.cutoff()
            },
        );
    }
}
