//! A solid that moves.

use wide::f32x8;

use super::{
    Judge, Search,
    cull::{Gaps, Outline},
    volume::Volume,
};
use crate::{
    bvh::Probe,
    geometry::{Convex, Pair, SlabRay, Sweep},
    math::{Aabb, Frame, Vec3, Vec3x8},
    scene::{Filter, Hit, filter::Flags, placed::Instance},
};

pub(in crate::scene) struct Swept<'a> {
    sweep: &'a Sweep<'a>,
    slabs: SlabRay,
    outline: Outline,
}

impl<'a> Swept<'a> {
    #[inline]
    pub(in crate::scene) fn new(sweep: &'a Sweep<'a>) -> Self {
        Self {
            sweep,
            slabs: SlabRay::swept(&sweep.solid.bounds(), sweep.path.direction()),
            outline: Outline::of(&sweep.solid),
        }
    }

    /// The rarer cases: a start in overlap, and sliding.
    #[inline(never)]
    fn look_closer(&self, target: &Convex<'_>, mut hit: Hit, flags: &Flags) -> Option<Hit> {
        let (solid, direction) = (&self.sweep.solid, self.sweep.path.direction());
        let pair = Pair::new(solid, target);
        if hit.distance == 0.0 {
            hit = if flags.depth || flags.sliding {
                Hit::deep_in(target, &pair.separation())
            } else {
                Hit::at_start(solid.center, direction)
            };
        }
        let rounding = solid.center.reach() * (0.5 * f32::EPSILON);
        (!flags.sliding || pair.digs_in(direction, hit.normal, hit.depth, rounding)).then_some(hit)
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
    fn against_solid(&self, target: &Convex<'_>, flags: &Flags, cutoff: f32) -> Option<Hit> {
        let contact =
            Pair::new(&self.sweep.solid, target).cast(self.sweep.path.direction(), cutoff)?;
        let hit = Hit::on_solid(target, &contact);
        if hit.distance > 0.0 && !flags.sliding {
            Some(hit)
        } else {
            self.look_closer(target, hit, flags)
        }
    }

    #[inline]
    fn against_mesh(&self, mesh: &Instance<'_>, judge: &mut Judge<'_, impl Filter>) {
        self.through_mesh(mesh, judge);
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
    fn lower_bounds(&self, corners @ [a, b, c]: &[Vec3x8; 3]) -> f32x8 {
        let (direction, radii) =
            (Vec3x8::splat(self.sweep.path.direction()), self.outline.radii(corners));
        let (Gaps { gaps, lengths, ahead }, normals) = self.outline.gaps_to_planes(corners, radii);
        let speeds = normals.dot(direction);
        let speeds = ahead.select(speeds, -speeds) + lengths * (8.0 * f32::EPSILON);
        let never = f32x8::splat(f32::INFINITY);
        let arrivals =
            gaps.simd_gt(0.0).select(speeds.simd_gt(0.0).select(gaps / speeds, never), f32x8::ZERO);
        let beside = |from: &Vec3x8, to: &Vec3x8| {
            self.outline.gaps((*to - *from).cross(direction), [a, b, c], radii).gaps
        };
        beside(a, b)
            .fast_max(beside(b, c))
            .fast_max(beside(c, a))
            .simd_gt(0.0)
            .select(never, arrivals)
    }

    #[inline]
    fn is_in_front(&self, _corner: Vec3, normal: Vec3) -> bool {
        normal.dot(self.sweep.path.direction()) <= 0.0
    }
}
