//! Overlap queries: the shapes that a stationary solid intersects, with the penetration depth on
//! request.

use super::{
    HitFilter, NodeObserver, QueryKind,
    cull::CullProxy,
    midphase::ConvexQuery,
    push::{PushRule, shortest_push},
};
use crate::{
    bvh::Probe,
    geometry::{Convex, ConvexPair, HalfSpace},
    math::{Aabb, PreparedTransform, Vec3, Vec3Batch, batch::FloatBatch, max},
    scene::{Hit, filter::QueryFlags, posed::MeshInstance},
};

pub(in crate::scene) struct OverlapQuery<'a> {
    solid: &'a Convex<'a>,
    bounds: Aabb,
    /// Set for one step of a series of pushes, which wants the deepest single triangle of a mesh.
    rule: Option<PushRule>,
    /// False for a sweep that stands still.
    only_touches: bool,
}

impl<'a> OverlapQuery<'a> {
    #[inline]
    pub(in crate::scene) fn new(solid: &'a Convex<'a>) -> Self {
        Self { solid, bounds: solid.bounds(), rule: None, only_touches: true }
    }

    /// An overlap whose hits can block.
    #[inline]
    pub(in crate::scene) fn with_blocks(solid: &'a Convex<'a>) -> Self {
        Self { only_touches: false, ..Self::new(solid) }
    }

    /// A query for the next push of a series.
    #[inline]
    pub(in crate::scene) fn for_push(solid: &'a Convex<'a>, rule: PushRule) -> Self {
        Self { rule: Some(rule), ..Self::new(solid) }
    }

    /// The hit on an overlapping target.
    #[inline(always)]
    fn hit_on(&self, target: &Convex<'_>, flags: &QueryFlags) -> Hit {
        if flags.depth {
            self.with_depth(target)
        } else {
            Hit::initial_overlap(self.solid.center, Vec3::ZERO)
        }
    }

    /// The hit on an overlapping target, with its penetration depth and direction.
    #[inline(never)]
    fn with_depth(&self, target: &Convex<'_>) -> Hit {
        let pair = ConvexPair::new(self.solid, target);
        let hit = Hit::penetrating(target, &pair.penetration());
        if self.rule == Some(PushRule::FaceNormal)
            && hit.depth >= self.solid.radius
            && let Some(normal) = pair.facing_normal()
        {
            let depth = max(pair.depth_along(normal) + self.solid.radius, 0.0);
            return Hit { normal, depth, ..hit };
        }
        hit
    }
}

/// Replaces the way out of a mesh's deepest triangle, which may lead into the next triangle, with a
/// way out of the whole mesh. A wedged solid keeps the triangle's.
#[inline(never)]
pub(super) fn lead_out_of_mesh(
    solid: &Convex<'_>,
    mesh: &MeshInstance<'_>,
    hit_filter: &mut HitFilter<'_>,
) {
    let Some(&mut deepest) = hit_filter.mesh_hit().filter(|hit| hit.depth > 0.0) else { return };
    let push = shortest_push(solid, &deepest, |moved, rule| {
        let overlap = OverlapQuery::for_push(moved, rule);
        hit_filter.overlap_again(|nested| overlap.midphase(mesh, nested, ()))
    });
    if push.is_free()
        && push.count > 1
        && let Some((hit, normal)) = hit_filter.mesh_hit().zip(push.touching.normalized())
    {
        hit.normal = normal + 0.0;
        hit.depth = push.touching.length();
    }
}

impl QueryKind for OverlapQuery<'_> {
    #[inline]
    fn only_touches(&self) -> bool {
        self.only_touches
    }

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
            found(self.hit_on(target, flags));
        }
    }

    fn against_plane(&self, plane: &HalfSpace, flags: &QueryFlags) -> Option<Hit> {
        let hit = Hit::on_plane(plane, plane.closest_to(self.solid));
        let without_depth = Hit::initial_overlap(self.solid.center, Vec3::ZERO);
        (hit.distance == 0.0).then_some(if flags.depth { hit } else { without_depth })
    }

    #[inline]
    fn against_mesh(
        &self,
        mesh: &MeshInstance<'_>,
        hit_filter: &mut HitFilter<'_>,
        observer: impl NodeObserver,
    ) {
        self.midphase(mesh, hit_filter, observer);
        if hit_filter.flags().depth && self.rule.is_none() {
            lead_out_of_mesh(self.solid, mesh, hit_filter);
        }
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
    fn lower_bounds(
        &self,
        proxy: &CullProxy,
        vertices: &[Vec3Batch; 3],
        flags: &QueryFlags,
    ) -> FloatBatch {
        let sharp_box = self.solid.as_sharp_box();
        let mut bounds = FloatBatch::ZERO;
        if sharp_box.is_none() || flags.depth {
            bounds = proxy.distances(vertices);
        }
        // The push along a face normal can be longer than the MTD, so the bound on depth doesn't
        // hold.
        if self.rule == Some(PushRule::FaceNormal) {
            bounds = bounds.simd_gt(0.0).select(bounds, FloatBatch::splat(f32::MIN));
        }
        let Some(sharp_box) = sharp_box else { return bounds };
        sharp_box.is_apart_from(vertices).select(FloatBatch::splat(f32::INFINITY), bounds)
    }

    #[inline(always)]
    fn against_part(
        &self,
        _mesh: &MeshInstance<'_>,
        target: &Convex<'_>,
        flags: &QueryFlags,
        _: [f32; 2],
        found: impl FnOnce(Hit),
    ) {
        if self.solid.as_sharp_box().is_some() || ConvexPair::new(self.solid, target).overlaps() {
            found(self.hit_on(target, flags));
        }
    }
}
