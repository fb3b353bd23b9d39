//! Chooses a sweep's normal where the contact has many.
//!
//! Where a corner or an edge lands on a vertex or along an edge, a whole cone of planes separates
//! the two solids, and GJK ends on any of them. Just before the contact, though, the direction
//! between their closest points is unique, and it lies in that cone.

use super::{Contact, ConvexPair, simplex::Simplex};
use crate::{
    geometry::{ConvexCore, PlaneBasis},
    math::{Vec3, max},
};

/// How far from a contact, in tolerances, directions can be measured reliably.
pub(in crate::geometry) const STANDOFF: f32 = 1024.0;

/// The greatest gap, in tolerances, at which a plane still touches both solids.
const TOUCHING: f32 = 4.0;

/// A pair at the moment of a sweep's contact.
#[derive(Clone, Copy)]
pub(crate) struct Impact<'a> {
    pair: ConvexPair<'a>,
    direction: Vec3,
    /// The uncertainty of the mover's position.
    tolerance: f32,
}

/// One of the normals of a contact.
#[derive(Clone, Copy)]
pub(crate) struct ImpactNormal {
    pub(crate) normal: Vec3,
    /// Whether it is the normal of a triangle's face, and not of an edge or a vertex.
    pub(crate) is_face: bool,
}

impl<'a> ConvexPair<'a> {
    /// As [`Self::cast`], always by GJK. It also says whether the contact has only one normal.
    pub(crate) fn cast_with_uniqueness(
        &self,
        direction: Vec3,
        cutoff: f32,
    ) -> Option<(Contact, bool)> {
        let mut simplex = Simplex::new(self.support(self.start));
        let contact = self.gjk_cast_from(&mut simplex, direction, cutoff)?;
        let mut normal = contact.normal.normalized().unwrap_or(-direction);
        // A cylinder's support points are rounded, so a face's own normal is the more exact.
        if matches!(self.mover, ConvexCore::Cylinder(_))
            && contact.distance > 0.0
            && let Some(face) = self.impact(direction, contact.distance).face_normal()
        {
            normal = face.normal + 0.0;
        }
        let is_unique = simplex.is_inside_a_face(STANDOFF * self.tolerance());
        (contact.distance <= cutoff).then_some((Contact { normal, ..contact }, is_unique))
    }

    /// The pair after the mover has travelled `distance` along the unit vector `direction`.
    pub(crate) fn impact(&self, direction: Vec3, distance: f32) -> Impact<'a> {
        let pair = Self { start: self.start + direction * distance, ..*self };
        Impact { pair, direction, tolerance: self.tolerance() }
    }
}

impl<'a> Impact<'a> {
    /// The same mover at the same moment, against another core about the target's centre.
    pub(crate) fn against(&self, target: &'a ConvexCore<'a>) -> Self {
        Self { pair: ConvexPair { target, ..self.pair }, ..*self }
    }

    /// The greatest gap that counts as contact.
    fn margin(&self) -> f32 {
        TOUCHING * max(self.tolerance, self.pair.tolerance())
    }

    /// The distance from the contact at which [`Self::approach`] measures.
    pub(crate) fn standoff(&self) -> f32 {
        STANDOFF / TOUCHING * self.margin()
    }

    /// Whether `normal` opposes the motion, and a plane across it touches both solids.
    pub(crate) fn has_normal(&self, normal: Vec3) -> bool {
        normal.dot(self.direction) < -TOUCHING * f32::EPSILON
            && (self.pair.depth_along(normal) + self.pair.radius).abs() <= self.margin()
    }

    /// The normal of a triangular target's face, if that is a normal of the contact.
    pub(crate) fn face_normal(&self) -> Option<ImpactNormal> {
        let &ConvexCore::Triangle([a, b, c]) = self.pair.target else { return None };
        let face = PlaneBasis::new(b - a, c - a)?.normal();
        let normal = if face.dot(self.direction) > 0.0 { -face } else { face };
        self.has_normal(normal).then_some(ImpactNormal { normal, is_face: true })
    }

    /// The distance between the cores just before the contact, and the normal there. It is `None`
    /// if the solids don't come into contact at this moment.
    pub(crate) fn approach(&self) -> Option<(f32, ImpactNormal)> {
        let back_off = max(STANDOFF * self.tolerance - self.pair.radius, 0.0);
        let before = ConvexPair { start: self.pair.start - self.direction * back_off, ..self.pair };
        let Contact { distance, normal, .. } = before.gjk_distance()?;
        // So short an offset has an inexact direction. An exact one replaces it, if rounding can't
        // tell them apart.
        let margin = self.margin();
        let is_as_good = |exact| distance + before.depth_along(exact) <= margin;
        if let Some(face) = self.face_normal().filter(|face| is_as_good(face.normal)) {
            // A face also wins a tie with its neighbour's edge.
            return Some((distance - margin, face));
        }
        let is_head_on = back_off > 0.0 && is_as_good(-self.direction);
        let normal = if is_head_on { -self.direction } else { normal };
        self.has_normal(normal).then_some((distance, ImpactNormal { normal, is_face: false }))
    }
}
