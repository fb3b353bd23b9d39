//! The queries on a pair of solids. Each picks a closed form if the two cores have one, and
//! otherwise GJK or EPA.

use super::{Contact, ConvexPair, closest::ClosestPoints, sweep_sphere::SweptSphere};
use crate::{
    geometry::ConvexCore,
    math::{Vec3, min},
};

impl ConvexPair<'_> {
    #[inline(always)]
    pub(crate) fn overlaps(&self) -> bool {
        match self.closed_form_closest(self.radius * self.radius) {
            Some(closest) => closest.offset.length_squared() <= self.radius * self.radius,
            None => self.box_contains_triangle_point() || self.gjk_overlaps(),
        }
    }

    /// An early accept that is cheaper than GJK. For most triangles that overlap a box, the closest
    /// point to the box's centre is well inside the box.
    #[inline(always)]
    fn box_contains_triangle_point(&self) -> bool {
        let (ConvexCore::Box { axes, half_extents }, ConvexCore::Triangle(vertices)) =
            (self.mover, self.target)
        else {
            return false;
        };
        let inner_extents = *half_extents - 8.0 * self.tolerance();
        let inner_radius = min(min(inner_extents.x, inner_extents.y), inner_extents.z);
        ClosestPoints::point_triangle(self.start, vertices, inner_radius * inner_radius)
            .offset
            .dot_axes(axes)
            .all_within(inner_extents)
    }

    /// The distance between the solids, or minus their penetration depth.
    #[inline]
    pub(crate) fn separation(&self) -> Contact {
        // An offset that is tiny compared with the cores has an accurate length, but an unreliable
        // direction.
        let closed_form = self
            .closed_form_closest(0.0)
            .map(|closest| (closest.offset.length(), closest))
            .filter(|(length, _)| *length > 0.01 * self.max_abs() + 1e-15);
        let cores = match closed_form {
            Some((distance, ClosestPoints { offset, point })) => {
                Contact { distance, normal: offset / distance, point }
            }
            None => self.gjk_distance().unwrap_or_else(|| self.core_penetration()),
        };
        Contact { distance: cores.distance - self.radius, ..cores }
    }

    /// As [`Self::separation`], for solids that are known to overlap.
    #[inline]
    pub(crate) fn penetration(&self) -> Contact {
        if self.radius == 0.0 { self.core_penetration() } else { self.separation() }
    }

    /// The time of impact as the mover travels along the unit vector `direction`, if it is within
    /// `cutoff`. Nothing else about the answer depends on `cutoff`. At distance 0 the normal and
    /// the point are unspecified.
    #[inline(always)]
    pub(crate) fn cast(&self, direction: Vec3, cutoff: f32) -> Option<Contact> {
        use ConvexCore::{Box, Cylinder, Point, Segment, Triangle};
        let sphere = SweptSphere { start: self.start, direction, radius: self.radius };
        let at_center = |contact| Contact { point: Vec3::ZERO, ..contact };
        let contact = match (self.mover, self.target) {
            (Point, Point) => sphere.against_point(Vec3::ZERO),
            (Point, &Segment(half)) => sphere.against_segment(-half, half * 2.0),
            (&Segment(half), Point) => sphere.against_segment(-half, half * 2.0).map(at_center),
            (Point, Box { axes, half_extents }) => sphere.against_box(axes, *half_extents),
            (Box { axes, half_extents }, Point) => {
                sphere.against_box(axes, *half_extents).map(at_center)
            }
            (Point, Cylinder(cylinder)) => self.point_against_cylinder(cylinder, direction, cutoff),
            (Cylinder(cylinder), Point) => {
                self.point_against_cylinder(cylinder, direction, cutoff).map(at_center)
            }
            (Point, Triangle(vertices)) if self.is_round() => sphere.against_triangle(vertices),
            (&Segment(mover_half), &Segment(half)) if self.is_round() => {
                sphere.capsule_against_segment(mover_half, -half, half * 2.0)
            }
            (&Segment(mover_half), Triangle(vertices)) if self.is_round() => {
                sphere.capsule_against_triangle(mover_half, vertices)
            }
            _ => self.gjk_cast(direction, cutoff),
        }?;
        let normal = || contact.normal.normalized().unwrap_or(-direction);
        (contact.distance <= cutoff).then(|| Contact { normal: normal(), ..contact })
    }

    /// Whether the mover is a sphere or a capsule whose radius is more than a rounding error. Each
    /// of its contacts then has only one normal.
    #[inline(always)]
    pub(crate) fn has_round_mover(&self) -> bool {
        matches!(self.mover, ConvexCore::Point | ConvexCore::Segment(_)) && self.is_round()
    }

    #[inline(always)]
    fn is_round(&self) -> bool {
        self.radius > 64.0 * f32::EPSILON * self.max_abs()
    }

    /// The closest points of the cores, for the pairs that have a closed form. The search may stop
    /// at any offset whose squared length is under `accept_squared`.
    #[inline(always)]
    fn closed_form_closest(&self, accept_squared: f32) -> Option<ClosestPoints> {
        use ConvexCore::{Box, Cylinder, Point, Segment, Triangle};
        let start = self.start;
        let at_center = |closest| ClosestPoints { point: Vec3::ZERO, ..closest };
        Some(match (self.mover, self.target) {
            (Point, Point) => ClosestPoints { offset: start, point: Vec3::ZERO },
            (Point, &Segment(half)) => ClosestPoints::point_segment(start, -half, half * 2.0),
            (&Segment(half), Point) => {
                at_center(ClosestPoints::point_segment(start, -half, half * 2.0))
            }
            (Point, Box { axes, half_extents }) => {
                ClosestPoints::point_box(start, axes, *half_extents)
            }
            (Box { axes, half_extents }, Point) => {
                at_center(ClosestPoints::point_box(start, axes, *half_extents))
            }
            (Point, Cylinder(cylinder)) => ClosestPoints::point_cylinder(start, cylinder),
            (Cylinder(cylinder), Point) => {
                at_center(ClosestPoints::point_cylinder(start, cylinder))
            }
            (Point, Triangle(vertices)) => {
                ClosestPoints::point_triangle(start, vertices, accept_squared)
            }
            (&Segment(mover_half), &Segment(half)) => {
                ClosestPoints::segment_segment(start, mover_half, -half, half * 2.0)
            }
            (&Segment(mover_half), Triangle(vertices)) => {
                ClosestPoints::segment_triangle(start, mover_half, vertices, accept_squared)
            }
            _ => return None,
        })
    }
}
