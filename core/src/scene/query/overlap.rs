//! Overlap queries: the shapes that a stationary solid intersects, with the penetration depth on
//! request.

use super::{HitFilter, NodeObserver, QueryKind, cull::CullProxy, midphase::ConvexQuery};
use crate::{
    bvh::Probe,
    geometry::{Convex, ConvexCore, ConvexPair},
    math::{Aabb, PreparedTransform, Vec3, Vec3Batch, batch::FloatBatch},
    scene::{Hit, filter::QueryFlags, posed::MeshInstance},
};

pub(in crate::scene) struct OverlapQuery<'a> {
    solid: &'a Convex<'a>,
    bounds: Aabb,
    /// Whether a triangle that cuts the solid's core pushes out along its face normal, in place of
    /// the MTD.
    pub(in crate::scene) uses_face_normals: bool,
}

impl<'a> OverlapQuery<'a> {
    #[inline]
    pub(in crate::scene) fn new(solid: &'a Convex<'a>) -> Self {
        Self { solid, bounds: solid.bounds(), uses_face_normals: false }
    }

    /// The hit on an overlapping target, with its penetration depth and direction.
    #[inline(never)]
    fn with_depth(&self, target: &Convex<'_>) -> Hit {
        let pair = ConvexPair::new(self.solid, target);
        let hit = Hit::penetrating(target, &pair.penetration());
        if let ConvexCore::Triangle([a, b, c]) = target.core
            && self.uses_face_normals
            && hit.depth >= self.solid.radius
            && let Some(normal) = (b - a).cross(c - a).normalized()
        {
            let normal = if normal.dot(a) <= 0.0 { normal } else { -normal };
            return Hit { normal, depth: pair.depth_along(normal) + self.solid.radius, ..hit };
        }
        hit
    }
}

impl QueryKind for OverlapQuery<'_> {
    const ONLY_TOUCHES: bool = true;

    #[inline]
    fn range(&self) -> f32 {
        0.0
    }

    #[inline]
    fn probe(&self) -> &impl Probe {
        &self.bounds
    }

    #[inline(always)]
    fn against_solid(
        &self,
        target: &Convex<'_>,
        flags: &QueryFlags,
        _cutoff: f32,
        found: impl FnOnce(Hit),
    ) {
        if ConvexPair::new(self.solid, target).overlaps() {
            found(if flags.depth {
                self.with_depth(target)
            } else {
                Hit::initial_overlap(self.solid.center, Vec3::ZERO)
            });
        }
    }

    #[inline]
    fn against_mesh(
        &self,
        mesh: &MeshInstance<'_>,
        hit_filter: &mut HitFilter<'_>,
        observer: impl NodeObserver,
    ) {
        self.midphase(mesh, hit_filter, observer);
    }
}

impl ConvexQuery for OverlapQuery<'_> {
    #[inline]
    fn solid(&self) -> &Convex<'_> {
        self.solid
    }

    #[inline]
    fn probe_in(&self, _frame: &PreparedTransform, bounds: Aabb) -> impl Probe {
        bounds
    }

    #[inline(always)]
    fn lower_bounds(&self, proxy: &CullProxy, vertices: &[Vec3Batch; 3]) -> FloatBatch {
        let distances = proxy.distances(vertices);
        // The push along a face normal can be longer than the MTD, so the bound on depth doesn't
        // hold.
        if self.uses_face_normals {
            distances.simd_gt(0.0).select(distances, FloatBatch::splat(f32::MIN))
        } else {
            distances
        }
    }
}
