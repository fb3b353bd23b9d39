//! The time of impact of a sphere or a capsule with a point, a segment or a triangle, in closed
//! form.
//!
//! The rounded Minkowski difference is a union of slabs, cylinders and spheres, and the time of
//! impact is the centre's first entry into any of them. Each piece gives 0 if the centre starts
//! inside it. The pieces overlap, so rounding opens no crack between them unless the radius is
//! tiny.

use super::{Contact, closest::PlaneApproach};
use crate::{
    geometry::{PlaneBasis, edges},
    math::{Vec3, inverse_or_zero, max, square_root},
};

/// A moving sphere. The normals of its contacts aren't normalised.
#[derive(Clone, Copy)]
pub(super) struct SweptSphere {
    pub(super) start: Vec3,
    pub(super) direction: Vec3,
    pub(super) radius: f32,
}

/// The time at which a point that starts at `offset` and moves at `velocity` first comes within
/// `radius` of the origin, and its position at that time.
#[inline(always)]
pub(super) fn time_to_sphere(offset: Vec3, velocity: Vec3, radius: f32) -> Option<(f32, Vec3)> {
    if offset.length_squared() <= radius * radius {
        return Some((0.0, offset));
    }
    // Step back from the closest approach, since the textbook discriminant cancels badly from afar.
    let inverse = inverse_or_zero(velocity.length_squared());
    let closest_time = -offset.dot(velocity) * inverse;
    let closest_offset = offset + velocity * closest_time;
    let half_chord_squared = radius * radius - closest_offset.length_squared();
    ((closest_time > 0.0) & (half_chord_squared >= 0.0)).then(|| {
        let half_chord_time = square_root(half_chord_squared * inverse);
        // The 1e-20 makes the normal oppose the velocity when the radius is zero.
        (
            max(closest_time - half_chord_time, 0.0),
            closest_offset - velocity * (half_chord_time + 1e-20),
        )
    })
}

impl SweptSphere {
    #[inline(always)]
    pub(super) fn against_point(&self, point: Vec3) -> Option<Contact> {
        let (distance, normal) = time_to_sphere(self.start - point, self.direction, self.radius)?;
        Some(Contact { distance, normal, point })
    }

    #[inline(always)]
    pub(super) fn against_segment(&self, from: Vec3, edge: Vec3) -> Option<Contact> {
        let offset = self.start - from;
        let inverse = inverse_or_zero(edge.length_squared());
        let fraction = offset.dot(edge) * inverse;
        let fraction_speed = self.direction.dot(edge) * inverse;
        let (distance, normal) = time_to_sphere(
            offset - edge * fraction,
            self.direction - edge * fraction_speed,
            self.radius,
        )?;
        let fraction = fraction + fraction_speed * distance;
        if (0.0..=1.0).contains(&fraction) {
            // On a thin cylinder, the rounding error along the edge is as large as the normal
            // itself.
            let normal = normal - edge * (normal.dot(edge) * inverse);
            return Some(Contact { distance, normal, point: from + edge * fraction });
        }
        // The centre enters the infinite cylinder beyond one end, so it can only hit that end's
        // sphere.
        self.against_point(if fraction < 0.0 { from } else { from + edge })
    }

    pub(super) fn against_triangle(&self, vertices: &[Vec3; 3]) -> Option<Contact> {
        self.against_face_or_edges(Vec3::ZERO, vertices, |from, edge| {
            self.against_segment(from, edge)
        })
    }

    /// Sweeps the capsule whose segment runs from `start - half` to `start + half`.
    pub(super) fn capsule_against_triangle(
        &self,
        half: Vec3,
        vertices: &[Vec3; 3],
    ) -> Option<Contact> {
        // Each edge's far end is tested as the next edge's start.
        self.against_face_or_edges(half, vertices, |from, edge| {
            self.capsule_against_edge(half, from, edge, false)
        })
    }

    /// Sweeps the capsule whose segment runs from `start - half` to `start + half`.
    pub(super) fn capsule_against_segment(
        &self,
        half: Vec3,
        from: Vec3,
        edge: Vec3,
    ) -> Option<Contact> {
        self.capsule_against_edge(half, from, edge, true)
    }

    #[inline(always)]
    fn against_face_or_edges(
        &self,
        half: Vec3,
        vertices @ &[a, b, c]: &[Vec3; 3],
        against_edge: impl Fn(Vec3, Vec3) -> Option<Contact>,
    ) -> Option<Contact> {
        if let Some(plane) = PlaneBasis::new(b - a, c - a) {
            let PlaneApproach { normal, position, height } =
                PlaneApproach::new(self.start - a, half, &plane);
            let distance = self.distance_to_plane(normal, height)?;
            let position = position + self.direction * distance;
            if plane.triangle_contains(position) {
                return Some(Contact { distance, normal, point: a + position.reject_from(normal) });
            }
        }
        edges(vertices)
            .into_iter()
            .fold(None, |first, (from, edge)| earlier(first, against_edge(from, edge)))
    }

    #[inline(always)]
    fn capsule_against_edge(
        &self,
        half: Vec3,
        from: Vec3,
        edge: Vec3,
        with_far_end: bool,
    ) -> Option<Contact> {
        if let Some(plane) = PlaneBasis::new(edge, half) {
            let PlaneApproach { normal, position, height } =
                PlaneApproach::new(self.start - from, Vec3::ZERO, &plane);
            let distance = self.distance_to_plane(normal, height)?;
            let [along, up] = plane.coordinates(position + self.direction * distance);
            if (0.0..=1.0).contains(&along) & (up.abs() <= 1.0) {
                return Some(Contact { distance, normal, point: from + edge * along });
            }
        }
        let end_against_edge =
            |end: Vec3| Self { start: self.start + end, ..*self }.against_segment(from, edge);
        let side_against = |point: Vec3| {
            Some(Contact { point, ..self.against_segment(point - half, half * 2.0)? })
        };
        let mut first =
            earlier(earlier(end_against_edge(half), end_against_edge(-half)), side_against(from));
        if with_far_end {
            first = earlier(first, side_against(from + edge));
        }
        first
    }

    /// The distance at which the sphere touches a plane that lies `height` below its centre.
    #[inline(always)]
    fn distance_to_plane(&self, normal: Vec3, height: f32) -> Option<f32> {
        let gap = height - self.radius;
        let closing_speed = -normal.dot(self.direction);
        if gap <= 0.0 {
            return Some(0.0);
        }
        (closing_speed > 0.0).then(|| gap / closing_speed)
    }
}

#[inline(always)]
fn earlier(first: Option<Contact>, second: Option<Contact>) -> Option<Contact> {
    match (first, second) {
        (Some(first), Some(second)) if second.distance < first.distance => Some(second),
        _ => first.or(second),
    }
}
