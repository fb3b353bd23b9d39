//! A solid that moves.

use super::{
    Judge, Search, Watch,
    cull::{Gaps, Outline},
    midphase::Volume,
};
use crate::{
    bvh::Probe,
    geometry::{Contact, Convex, Pair, SlabRay, Sweep},
    math::{Aabb, Frame, Vec3, Vec3s, batch::Batch},
    scene::{Hit, filter::Flags, posed::Instance},
};

pub(in crate::scene) struct Swept<'a> {
    sweep: &'a Sweep<'a>,
    slabs: SlabRay,
}

impl<'a> Swept<'a> {
    #[inline]
    pub(in crate::scene) fn new(sweep: &'a Sweep<'a>) -> Self {
        Self { sweep, slabs: SlabRay::swept(&sweep.solid.bounds(), sweep.path.direction()) }
    }

    /// The rarer cases: a start in overlap, and sliding.
    #[inline(never)]
    fn look_closer(&self, target: &Convex<'_>, mut contact: Contact, flags: &Flags) -> Option<Hit> {
        let solid = &self.sweep.solid;
        let direction = self.sweep.path.direction();
        let pair = Pair::new(solid, target);
        let mut hit = Hit::on_solid(target, &contact);
        if contact.distance == 0.0 {
            if !(flags.depth || flags.sliding) {
                return Some(Hit::at_start(solid.center, direction));
            }
            hit = Hit::deep_in(target, &pair.penetration());
            contact.normal = hit.normal;
        }
        if flags.sliding {
            hit.normal = pair.dig(
                direction,
                &contact,
                hit.depth,
                solid.center.reach() * (0.5 * f32::EPSILON),
            )? + 0.0;
        }
        Some(hit)
    }
}

impl Search for Swept<'_> {
    #[inline]
    fn range(&self) -> f32 {
        self.sweep.path.max_distance()
    }

    #[inline]
    fn probe(&self) -> &impl Probe {
        &self.slabs
    }

    #[inline(always)]
    fn against_solid(
        &self,
        target: &Convex<'_>,
        flags: &Flags,
        cutoff: f32,
        found: impl FnOnce(Hit),
    ) {
        let pair = Pair::new(&self.sweep.solid, target);
        let Some(contact) = pair.cast(self.sweep.path.direction(), cutoff) else { return };
        if contact.distance > 0.0 && !flags.sliding {
            found(Hit::on_solid(target, &contact));
        } else if let Some(hit) = self.look_closer(target, contact, flags) {
            found(hit);
        }
    }

    #[inline]
    fn against_mesh(&self, mesh: &Instance<'_>, judge: &mut Judge<'_>, watch: impl Watch) {
        self.through_mesh(mesh, judge, watch);
    }
}

impl Volume for Swept<'_> {
    #[inline]
    fn solid(&self) -> &Convex<'_> {
        &self.sweep.solid
    }

    #[inline]
    fn probe_in(&self, frame: &Frame, bounds: Aabb) -> impl Probe {
        SlabRay::swept(&bounds, frame.vector_to_local(self.sweep.path.direction()))
    }

    /// When it reaches each triangle's plane, unless it passes outside one of the edges.
    #[inline(always)]
    fn lower_bounds(&self, outline: &Outline, corners: &[Vec3s; 3]) -> Batch {
        let radii = outline.radii(corners);
        let never = Batch::splat(f32::INFINITY);
        let Gaps { axes: normals, lengths, gaps } = outline.planes(corners, radii);
        let speeds =
            normals.dot(Vec3s::splat(self.sweep.path.direction())) + lengths * (8.0 * f32::EPSILON);
        let arrivals =
            gaps.simd_gt(0.0).select(speeds.simd_gt(0.0).select(gaps / speeds, never), -never);
        outline
            .is_beside(corners, self.sweep.path.direction().square_axes(), radii)
            .select(never, arrivals)
    }

    #[inline]
    fn is_in_front(&self, _corner: Vec3, normal: Vec3) -> bool {
        normal.dot(self.sweep.path.direction()) <= 0.0
    }
}
