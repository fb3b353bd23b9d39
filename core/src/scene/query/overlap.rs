//! A solid that stands still.

use super::{Judge, Search, Watch, cull::Outline, midphase::Volume};
use crate::{
    bvh::Probe,
    geometry::{Convex, Core, Pair},
    math::{Aabb, Frame, Vec3, Vec3s, batch::Batch},
    scene::{Hit, filter::Flags, posed::Instance},
};

pub(in crate::scene) struct Overlap<'a> {
    solid: &'a Convex<'a>,
    bounds: Aabb,
    /// Whether the way out of a triangle that cuts the solid's core is always along its normal.
    pub(in crate::scene) out_by_faces: bool,
}

impl<'a> Overlap<'a> {
    #[inline]
    pub(in crate::scene) fn new(solid: &'a Convex<'a>) -> Self {
        Self { solid, bounds: solid.bounds(), out_by_faces: false }
    }

    #[inline(never)]
    fn with_depth(&self, target: &Convex<'_>) -> Hit {
        let pair = Pair::new(self.solid, target);
        let hit = Hit::deep_in(target, &pair.penetration());
        if let Core::Triangle([a, b, c]) = target.core
            && self.out_by_faces
            && hit.depth >= self.solid.radius
            && let Some(normal) = (b - a).cross(c - a).normalized()
        {
            let normal = if normal.dot(a) <= 0.0 { normal } else { -normal };
            return Hit { normal, depth: pair.depth_along(normal) + self.solid.radius, ..hit };
        }
        hit
    }
}

impl Search for Overlap<'_> {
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
        flags: &Flags,
        _cutoff: f32,
        found: impl FnOnce(Hit),
    ) {
        if Pair::new(self.solid, target).overlaps() {
            found(if flags.depth {
                self.with_depth(target)
            } else {
                Hit::at_start(self.solid.center, Vec3::ZERO)
            });
        }
    }

    #[inline]
    fn against_mesh(&self, mesh: &Instance<'_>, judge: &mut Judge<'_>, watch: impl Watch) {
        self.through_mesh(mesh, judge, watch);
    }
}

impl Volume for Overlap<'_> {
    #[inline]
    fn solid(&self) -> &Convex<'_> {
        self.solid
    }

    #[inline]
    fn probe_in(&self, _frame: &Frame, bounds: Aabb) -> impl Probe {
        bounds
    }

    #[inline(always)]
    fn lower_bounds(&self, outline: &Outline, corners: &[Vec3s; 3]) -> Batch {
        let distances = outline.distances(corners);
        // The way out by a face can be longer than the depth.
        if self.out_by_faces {
            distances.simd_gt(0.0).select(distances, Batch::splat(f32::MIN))
        } else {
            distances
        }
    }
}
