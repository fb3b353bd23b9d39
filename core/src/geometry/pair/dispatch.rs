//! The queries on a pair of solids. Each picks a closed form if the two cores have one, and
//! otherwise GJK or EPA.

use super::{Contact, Pair, closest::Gap, sweep_sphere::Ball};
use crate::{
    geometry::Core,
    math::{Vec3, min},
};

impl Pair<'_> {
    #[inline(always)]
    pub(crate) fn overlaps(&self) -> bool {
        match self.gap(self.radius * self.radius) {
            Some(gap) => gap.offset.squared() <= self.radius * self.radius,
            None => self.box_holds_some_of_triangle() || self.search_for_overlap(),
        }
    }

    /// Most triangles that meet a box have their nearest point to its centre well inside it, which
    /// is quicker to see than a search is to run.
    #[inline(always)]
    fn box_holds_some_of_triangle(&self) -> bool {
        let (Core::Box { axes, half_extents }, Core::Triangle(corners)) = (self.mover, self.target)
        else {
            return false;
        };
        let room = *half_extents - 8.0 * self.tolerance();
        let near_enough = min(min(room.x, room.y), room.z);
        Gap::point_triangle(self.start, corners, near_enough * near_enough)
            .offset
            .onto(axes)
            .all_within(room)
    }

    /// The gap between the solids, or minus the least move that parts them.
    #[inline]
    pub(crate) fn separation(&self) -> Contact {
        // A gap that is tiny beside the shapes has the right length, but no direction to trust.
        let closed_form = self
            .gap(0.0)
            .map(|gap| (gap.offset.length(), gap))
            .filter(|(length, _)| *length > 0.01 * self.core_reach() + 1e-15);
        let cores = match closed_form {
            Some((distance, Gap { offset, point })) => {
                Contact { distance, normal: offset / distance, point }
            }
            None => self.search_for_gap().unwrap_or_else(|| self.depth()),
        };
        Contact { distance: cores.distance - self.radius, ..cores }
    }

    /// As [`Self::separation`], for solids that are known to overlap.
    #[inline]
    pub(crate) fn penetration(&self) -> Contact {
        if self.radius == 0.0 { self.depth() } else { self.separation() }
    }

    /// The first contact as the mover goes along a unit `direction`, if within `limit`. Nothing
    /// else about the answer depends on `limit`. At distance 0 the normal and the point mean
    /// nothing.
    #[inline(always)]
    pub(crate) fn cast(&self, direction: Vec3, limit: f32) -> Option<Contact> {
        use Core::{Box, Point, Segment, Triangle};
        let ball = Ball { start: self.start, direction, radius: self.radius };
        let is_round = || self.radius > 64.0 * f32::EPSILON * self.core_reach();
        let at_center = |contact| Contact { point: Vec3::ZERO, ..contact };
        let contact = match (self.mover, self.target) {
            (Point, Point) => ball.against_point(Vec3::ZERO),
            (Point, &Segment(half)) => ball.against_segment(-half, half * 2.0),
            (&Segment(half), Point) => ball.against_segment(-half, half * 2.0).map(at_center),
            (Point, Box { axes, half_extents }) => ball.against_box(axes, *half_extents),
            (Box { axes, half_extents }, Point) => {
                ball.against_box(axes, *half_extents).map(at_center)
            }
            (Point, Triangle(corners)) if is_round() => ball.against_triangle(corners),
            (&Segment(own), &Segment(half)) if is_round() => {
                ball.stretched_against_segment(own, -half, half * 2.0)
            }
            (&Segment(own), Triangle(corners)) if is_round() => {
                ball.stretched_against_triangle(own, corners)
            }
            _ => self.search_along(direction, limit),
        }?;
        let normal = || contact.normal.normalized().unwrap_or(-direction);
        (contact.distance <= limit).then(|| Contact { normal: normal(), ..contact })
    }

    /// The shortest way between the cores, for the pairs that have a closed form. Any way whose
    /// square is under `enough` may stand in for it.
    #[inline(always)]
    fn gap(&self, enough: f32) -> Option<Gap> {
        use Core::{Box, Point, Segment, Triangle};
        let start = self.start;
        let at_center = |gap| Gap { point: Vec3::ZERO, ..gap };
        Some(match (self.mover, self.target) {
            (Point, Point) => Gap { offset: start, point: Vec3::ZERO },
            (Point, &Segment(half)) => Gap::point_segment(start, -half, half * 2.0),
            (&Segment(half), Point) => at_center(Gap::point_segment(start, -half, half * 2.0)),
            (Point, Box { axes, half_extents }) => Gap::point_box(start, axes, *half_extents),
            (Box { axes, half_extents }, Point) => {
                at_center(Gap::point_box(start, axes, *half_extents))
            }
            (Point, Triangle(corners)) => Gap::point_triangle(start, corners, enough),
            (&Segment(own), &Segment(half)) => Gap::segment_segment(start, own, -half, half * 2.0),
            (&Segment(own), Triangle(corners)) => {
                Gap::segment_triangle(start, own, corners, enough)
            }
            _ => return None,
        })
    }
}
