//! Raycasts. Against a solid, a ray is a swept point. Against a mesh, it is taken into the mesh's
//! local space.

use super::{HitFilter, NodeObserver, QueryKind, observer::ObservedProbe};
use crate::{
    bvh::Probe,
    geometry::{Convex, ConvexPair, HalfSpace, Ray, ShearedRay, SlabRay, TriangleHit},
    math::{Vec3, batch::HAS_SIMD, lanes::lane, max},
    scene::{
        Hit,
        filter::QueryFlags,
        posed::{MeshInstance, PosedGeometry},
        stored_shape::StoredShape,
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

    /// How far the ray's start is in front of a plane, and how fast the ray rises from the plane.
    fn height_and_rise(&self, plane: &HalfSpace) -> (f32, f32) {
        let rise = plane.normal.dot(self.ray.direction());
        (plane.height_of(self.ray.origin()) + rise * self.ray.min_distance(), rise)
    }

    /// The hit where the ray crosses a plane, if it is entering or leaving as `entering` says.
    fn plane_crossing(&self, plane: &HalfSpace, entering: bool) -> Option<Hit> {
        let (height, rise) = self.height_and_rise(plane);
        let crosses =
            if entering { height > 0.0 && rise < 0.0 } else { height <= 0.0 && rise > 0.0 };
        let distance = self.ray.min_distance() + (height / rise).abs();
        let position = self.ray.at(distance);
        let normal = if entering { plane.normal } else { Vec3::ZERO - plane.normal };
        let hit = Hit { distance, position, normal, entering, ..Hit::EMPTY };
        (crosses && position.is_finite()).then_some(hit)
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
    let start = ray.at(ray.min_distance());
    let direction = ray.direction();
    let Some(contact) = ConvexPair::new(&Convex::point(start), target).cast(direction, cutoff)
    else {
        return;
    };
    let distance = ray.min_distance() + contact.distance;
    if distance <= cutoff {
        found(if contact.distance > 0.0 {
            Hit { distance, position: ray.at(distance), ..Hit::on_solid(target, &contact) }
        } else {
            Hit { distance, ..Hit::initial_overlap(start, direction) }
        });
    }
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

    fn against_plane(&self, plane: &HalfSpace, _: &QueryFlags) -> Option<Hit> {
        let distance = self.ray.min_distance();
        let inside = Hit::initial_overlap(self.ray.at(distance), self.ray.direction());
        let starts_inside = self.height_and_rise(plane).0 <= 0.0;
        self.plane_crossing(plane, true).or(starts_inside.then_some(Hit { distance, ..inside }))
    }

    /// Computes the entry hit again, so that rays which want no exit hit carry no state for one.
    #[inline(never)]
    fn offer_exit_hit(&self, shape: &StoredShape, asset: &[u8], hit_filter: &mut HitFilter<'_>) {
        let mut exit_hit = None;
        match PosedGeometry::new(&shape.geometry(), &shape.transform, asset) {
            PosedGeometry::Solid(solid) => {
                ray_against_solid(self.ray, &solid, self.range(), |entry_hit| {
                    exit_hit = Some(self.exit_hit(&solid, &entry_hit));
                });
            }
            PosedGeometry::Plane(plane) => exit_hit = self.plane_crossing(&plane, false),
            PosedGeometry::Mesh(_) => {}
        }
        if let Some(hit) = exit_hit.filter(|hit| hit.distance <= hit_filter.cutoff()) {
            hit_filter.offer_solid_hit(hit);
        }
    }

    #[inline(always)]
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
