//! A sphere or a capsule that moves, against a point, a segment or a triangle, in closed form.
//!
//! The places at which they touch bound a union of slabs, cylinders and balls, and the first
//! contact is the centre's first entry into any of those. Each piece answers 0 if the centre starts
//! in it. The pieces overlap, so rounding opens no crack between them unless the radius is next to
//! nothing.

use super::{Contact, closest::Approach};
use crate::{
    geometry::{Patch, edges},
    math::{Vec3, inverse_or_zero, max},
};

/// A ball on the move. Its contacts' normals aren't normalised.
#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub(super) start: Vec3,
    pub(super) direction: Vec3,
    pub(super) radius: f32,
}

/// When a point at `offset` that moves by `velocity` first comes within `radius` of the origin, and
/// where it is then.
#[inline(always)]
pub(super) fn close_in(offset: Vec3, velocity: Vec3, radius: f32) -> Option<(f32, Vec3)> {
    if offset.squared() <= radius * radius {
        return Some((0.0, offset));
    }
    // Back from the nearest pass: the textbook's discriminant cancels badly from afar.
    let inverse = inverse_or_zero(velocity.squared());
    let passing = -offset.dot(velocity) * inverse;
    let miss = offset + velocity * passing;
    let spare = radius * radius - miss.squared();
    ((passing > 0.0) & (spare >= 0.0)).then(|| {
        let early = libm::sqrtf(spare * inverse);
        // With no radius, the way that it came by is all that is left for a normal.
        (max(passing - early, 0.0), miss - velocity * (early + 1e-20))
    })
}

impl Ball {
    #[inline(always)]
    pub(super) fn against_point(&self, point: Vec3) -> Option<Contact> {
        let (distance, normal) = close_in(self.start - point, self.direction, self.radius)?;
        Some(Contact { distance, normal, point })
    }

    #[inline(always)]
    pub(super) fn against_segment(&self, from: Vec3, edge: Vec3) -> Option<Contact> {
        let offset = self.start - from;
        let inverse = inverse_or_zero(edge.squared());
        let place = offset.dot(edge) * inverse;
        let drift = self.direction.dot(edge) * inverse;
        let (distance, normal) =
            close_in(offset - edge * place, self.direction - edge * drift, self.radius)?;
        let place = place + drift * distance;
        if (0.0..=1.0).contains(&place) {
            // On a thin rod, rounding along the edge is as large as the normal itself.
            let normal = normal - edge * (normal.dot(edge) * inverse);
            return Some(Contact { distance, normal, point: from + edge * place });
        }
        // It enters the endless cylinder beyond one end, and can only come in by that end's ball.
        self.against_point(if place < 0.0 { from } else { from + edge })
    }

    pub(super) fn against_triangle(&self, corners: &[Vec3; 3]) -> Option<Contact> {
        self.against_face_or_rim(Vec3::ZERO, corners, |from, edge| self.against_segment(from, edge))
    }

    /// As a capsule that reaches `half` either way.
    pub(super) fn stretched_against_triangle(
        &self,
        half: Vec3,
        corners: &[Vec3; 3],
    ) -> Option<Contact> {
        // Each edge's far end is the next one's start.
        self.against_face_or_rim(half, corners, |from, edge| {
            self.stretched_against_edge(half, from, edge, false)
        })
    }

    /// As a capsule that reaches `half` either way.
    pub(super) fn stretched_against_segment(
        &self,
        half: Vec3,
        from: Vec3,
        edge: Vec3,
    ) -> Option<Contact> {
        self.stretched_against_edge(half, from, edge, true)
    }

    #[inline(always)]
    fn against_face_or_rim(
        &self,
        half: Vec3,
        corners @ &[a, b, c]: &[Vec3; 3],
        against_edge: impl Fn(Vec3, Vec3) -> Option<Contact>,
    ) -> Option<Contact> {
        if let Some(patch) = Patch::new(b - a, c - a) {
            let Approach { normal, at, height } = Approach::new(self.start - a, half, &patch);
            let distance = self.reach_plane(normal, height)?;
            let at = at + self.direction * distance;
            if patch.triangle_holds(at) {
                return Some(Contact { distance, normal, point: a + at.across(normal) });
            }
        }
        edges(corners)
            .into_iter()
            .fold(None, |first, (from, edge)| earlier(first, against_edge(from, edge)))
    }

    #[inline(always)]
    fn stretched_against_edge(
        &self,
        half: Vec3,
        from: Vec3,
        edge: Vec3,
        with_far_end: bool,
    ) -> Option<Contact> {
        if let Some(patch) = Patch::new(edge, half) {
            let Approach { normal, at, height } =
                Approach::new(self.start - from, Vec3::ZERO, &patch);
            let distance = self.reach_plane(normal, height)?;
            let [along, up] = patch.coordinates(at + self.direction * distance);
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

    /// When it reaches a plane that lies `height` below it.
    #[inline(always)]
    fn reach_plane(&self, normal: Vec3, height: f32) -> Option<f32> {
        let gap = height - self.radius;
        let approach = -normal.dot(self.direction);
        if gap <= 0.0 {
            return Some(0.0);
        }
        (approach > 0.0).then(|| gap / approach)
    }
}

#[inline(always)]
fn earlier(first: Option<Contact>, second: Option<Contact>) -> Option<Contact> {
    match (first, second) {
        (Some(first), Some(second)) if second.distance < first.distance => Some(second),
        _ => first.or(second),
    }
}
