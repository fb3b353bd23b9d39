//! Closest-point queries: the nearest surface to a point, within a range.

use super::{HitFilter, NodeObserver, QueryKind, cull::CullProxy, midphase::ConvexQuery};
use crate::{
    bvh::{DistanceProbe, Probe},
    error::Result,
    geometry::{Convex, ConvexPair, HalfSpace, checked_max_distance},
    math::{Aabb, PreparedTransform, Vec3, Vec3Batch, batch::FloatBatch},
    scene::{Hit, filter::QueryFlags, posed::MeshInstance},
};

pub(in crate::scene) struct ClosestQuery {
    point: Convex<'static>,
    probe: DistanceProbe,
    range: f32,
}

impl ClosestQuery {
    #[inline]
    pub(in crate::scene) fn new(point: Vec3, max_distance: f32) -> Result<Self> {
        let probe = DistanceProbe {
            from: Aabb::new(point.checked("a point")?, point),
            scale: Vec3::splat(1.0),
        };
        Ok(Self { point: Convex::point(point), probe, range: checked_max_distance(max_distance)? })
    }
}

impl QueryKind for ClosestQuery {
    #[inline]
    fn range(&self) -> f32 {
        self.range
    }

    #[inline]
    fn probe(&self) -> &impl Probe {
        &self.probe
    }

    #[inline(always)]
    fn against_solid(
        &self,
        target: &Convex<'_>,
        flags: &QueryFlags,
        cutoff: f32,
        found: impl FnOnce(Hit),
    ) {
        let contact = ConvexPair::new(&self.point, target).separation();
        if contact.distance <= 0.0 {
            let hit = Hit::penetrating(target, &contact);
            found(if flags.depth {
                hit
            } else {
                Hit { position: self.point.center, depth: 0.0, ..hit }
            });
        } else if contact.distance <= cutoff {
            found(Hit::on_solid(target, &contact));
        }
    }

    fn against_plane(&self, plane: &HalfSpace, flags: &QueryFlags) -> Option<Hit> {
        let hit = Hit::on_plane(plane, plane.closest_to(&self.point));
        let is_on_surface = flags.depth || hit.depth == 0.0;
        Some(if is_on_surface {
            hit
        } else {
            Hit { position: self.point.center, depth: 0.0, ..hit }
        })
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

impl ConvexQuery for ClosestQuery {
    #[inline]
    fn solid(&self) -> &Convex<'_> {
        &self.point
    }

    #[inline]
    fn probe_in(&self, frame: &PreparedTransform, bounds: Aabb) -> impl Probe {
        DistanceProbe { from: bounds, scale: frame.scale.abs() }
    }

    #[inline(always)]
    fn lower_bounds(
        &self,
        proxy: &CullProxy,
        vertices: &[Vec3Batch; 3],
        _: &QueryFlags,
    ) -> FloatBatch {
        proxy.distances(vertices)
    }
}
