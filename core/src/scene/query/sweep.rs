//! Sweeps: the time of impact of a solid that moves in a straight line.

use super::{
    HitFilter, NodeObserver, QueryKind,
    cull::{AxisGaps, CullProxy},
    internal_edges::surface_normal,
    midphase::ConvexQuery,
    overlap::lead_out_of_mesh,
};
use crate::{
    bvh::Probe,
    geometry::{Contact, Convex, ConvexCore, ConvexPair, HalfSpace, SlabRay, Sweep},
    math::{Aabb, PreparedTransform, Vec3, Vec3Batch, batch::FloatBatch},
    scene::{Hit, filter::QueryFlags, posed::MeshInstance},
};

/// A sliding sweep that closes on a plane more slowly than this runs along it, within rounding.
const MIN_CLOSING_SPEED: f32 = 16.0 * f32::EPSILON;

/// A sweep made ready for slab tests against bounding boxes.
pub(in crate::scene) struct SweepQuery<'a> {
    sweep: &'a Sweep<'a>,
    slabs: SlabRay,
}

impl<'a> SweepQuery<'a> {
    #[inline]
    pub(in crate::scene) fn new(sweep: &'a Sweep<'a>) -> Self {
        Self { sweep, slabs: SlabRay::swept(&sweep.solid.bounds(), sweep.path.direction()) }
    }

    /// Makes the hit in the rarer cases: an initial overlap, or a sliding sweep. `None` means that
    /// the sweep slides past.
    #[inline(never)]
    fn overlapping_or_sliding_hit(
        &self,
        target: &Convex<'_>,
        mut contact: Contact,
        flags: &QueryFlags,
    ) -> Option<Hit> {
        let solid = &self.sweep.solid;
        let direction = self.sweep.path.direction();
        let pair = ConvexPair::new(solid, target);
        let mut hit = Hit::on_solid(target, &contact);
        if contact.distance == 0.0 {
            if !(flags.depth || flags.sliding) {
                return Some(Hit::initial_overlap(solid.center, direction));
            }
            hit = Hit::penetrating(target, &pair.penetration());
            contact.normal = hit.normal;
        }
        if flags.sliding {
            hit.normal = pair.blocking_normal(
                direction,
                &contact,
                hit.depth,
                solid.center.max_abs() * (0.5 * f32::EPSILON),
            )? + 0.0;
        }
        Some(hit)
    }

    /// The hit of a solid with corners on a triangle of `mesh`.
    #[inline(never)]
    fn cornered_hit(
        &self,
        mesh: &MeshInstance<'_>,
        target: &Convex<'_>,
        flags: &QueryFlags,
        [bound, cutoff]: [f32; 2],
    ) -> Option<Hit> {
        let solid = &self.sweep.solid;
        let direction = self.sweep.path.direction();
        let pair = ConvexPair::new(solid, target);
        let by_separating_axes = match (solid.as_sharp_box(), &target.core) {
            (Some(_), _) if bound <= 0.0 => {
                Some(Contact { distance: 0.0, normal: -direction, point: Vec3::ZERO })
            }
            (Some(sharp_box), ConvexCore::Triangle(vertices)) => {
                sharp_box.contact(vertices, direction, bound)
            }
            _ => None,
        };
        let (contact, is_unique) = match by_separating_axes {
            Some(contact) => (contact.distance <= cutoff).then_some((contact, true))?,
            None => pair.cast_with_uniqueness(direction, cutoff)?,
        };
        let hit = if contact.distance > 0.0 && !flags.sliding {
            Hit::on_solid(target, &contact)
        } else {
            self.overlapping_or_sliding_hit(target, contact, flags)?
        };
        if is_unique || contact.distance == 0.0 {
            return Some(hit);
        }
        let impact = pair.impact(direction, contact.distance);
        // A solid that has sunk by a rounding error meets edges that a sliding sweep smooths over.
        let is_smoothed = flags.sliding && hit.normal != contact.normal;
        let found = surface_normal(mesh, solid.center, &impact, hit.position)
            .filter(|found| found.is_face || !is_smoothed);
        Some(found.map_or(hit, |found| Hit { normal: found.normal + 0.0, ..hit }))
    }
}

impl QueryKind for SweepQuery<'_> {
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
        flags: &QueryFlags,
        cutoff: f32,
        found: impl FnOnce(Hit),
    ) {
        let pair = ConvexPair::new(&self.sweep.solid, target);
        let Some(contact) = pair.cast(self.sweep.path.direction(), cutoff) else { return };
        if contact.distance > 0.0 && !flags.sliding {
            found(Hit::on_solid(target, &contact));
        } else if let Some(hit) = self.overlapping_or_sliding_hit(target, contact, flags) {
            found(hit);
        }
    }

    fn against_plane(&self, plane: &HalfSpace, flags: &QueryFlags) -> Option<Hit> {
        let direction = self.sweep.path.direction();
        let closing_speed = -plane.normal.dot(direction);
        let nearest = Hit::on_plane(plane, plane.closest_to(&self.sweep.solid));
        if flags.sliding && closing_speed <= MIN_CLOSING_SPEED {
            return None;
        }
        if nearest.distance == 0.0 {
            let without_depth = Hit::initial_overlap(self.sweep.solid.center, direction);
            return Some(if flags.depth || flags.sliding { nearest } else { without_depth });
        }
        let distance = nearest.distance / closing_speed;
        let position = nearest.position + direction.reject_from(plane.normal) * distance;
        (closing_speed > 0.0 && position.is_finite()).then_some(Hit {
            distance,
            position,
            ..nearest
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
        if hit_filter.flags().depth && !hit_filter.flags().sliding {
            lead_out_of_mesh(&self.sweep.solid, mesh, hit_filter);
        }
    }
}

impl ConvexQuery for SweepQuery<'_> {
    #[inline]
    fn solid(&self) -> &Convex<'_> {
        &self.sweep.solid
    }

    #[inline]
    fn probe_in(&self, frame: &PreparedTransform, bounds: Aabb) -> impl Probe {
        SlabRay::swept(&bounds, frame.vector_to_local(self.sweep.path.direction()))
    }

    /// The distance at which the solid reaches each triangle's plane, or infinity if it passes
    /// outside one of the triangle's edges. A sharp box gets its time of impact.
    #[inline(always)]
    fn lower_bounds(
        &self,
        proxy: &CullProxy,
        vertices: &[Vec3Batch; 3],
        _: &QueryFlags,
    ) -> FloatBatch {
        if let Some(sharp_box) = self.sweep.solid.as_sharp_box() {
            return sharp_box.times_of_impact(vertices, self.sweep.path.direction());
        }
        let radii = proxy.radii(vertices);
        let never = FloatBatch::splat(f32::INFINITY);
        let AxisGaps { axes: normals, lengths, gaps } = proxy.planes(vertices, radii);
        let approach_speeds = normals.dot(Vec3Batch::splat(self.sweep.path.direction()))
            + lengths * (8.0 * f32::EPSILON);
        let times_of_impact = gaps
            .simd_gt(0.0)
            .select(approach_speeds.simd_gt(0.0).select(gaps / approach_speeds, never), -never);
        proxy
            .is_outside_an_edge(vertices, self.sweep.path.direction().orthonormal_pair(), radii)
            .select(never, times_of_impact)
    }

    #[inline(always)]
    fn against_part(
        &self,
        mesh: &MeshInstance<'_>,
        target: &Convex<'_>,
        flags: &QueryFlags,
        [bound, cutoff]: [f32; 2],
        found: impl FnOnce(Hit),
    ) {
        if ConvexPair::new(&self.sweep.solid, target).has_round_mover() {
            self.against_solid(target, flags, cutoff, found);
        } else if let Some(hit) = self.cornered_hit(mesh, target, flags, [bound, cutoff]) {
            found(hit);
        }
    }

    #[inline]
    fn is_in_front(&self, _vertex: Vec3, normal: Vec3) -> bool {
        normal.dot(self.sweep.path.direction()) <= 0.0
    }
}
