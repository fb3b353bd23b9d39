//! The plane that two edges span, and coordinates in it: for a triangle or a parallelogram.
//!
//! The usual formulas multiply out nearly parallel edges and lose every digit on a sliver. Here the
//! second edge is first orthogonalised against the first (Gram-Schmidt). Each answer is then exact
//! for edges that differ by a rounding error, however thin the triangle is.

use crate::math::{Vec3, inverse_or_zero};

#[derive(Clone, Copy)]
pub(crate) struct PlaneBasis {
    first: Vec3,
    /// The second edge minus `skew` times the first, which is perpendicular to the first.
    orthogonal: Vec3,
    skew: f32,
    /// The reciprocals of the squared lengths of `first` and `orthogonal`.
    inverse_first: f32,
    inverse_orthogonal: f32,
}

impl PlaneBasis {
    /// The basis of two edges, unless they are parallel within rounding or either is too short.
    #[inline(always)]
    pub(crate) fn new(first: Vec3, second: Vec3) -> Option<Self> {
        let inverse_first = inverse_or_zero(first.length_squared());
        let skew = second.dot(first) * inverse_first;
        let orthogonal = second - first * skew;
        let is_wide = orthogonal.length_squared()
            > 16.0 * f32::EPSILON * f32::EPSILON * second.length_squared();
        let inverse_orthogonal = inverse_or_zero(orthogonal.length_squared());
        (is_wide & (inverse_first > 0.0) & (inverse_orthogonal > 0.0)).then_some(Self {
            first,
            orthogonal,
            skew,
            inverse_first,
            inverse_orthogonal,
        })
    }

    /// The unit normal on the side from which the second edge is anticlockwise of the first.
    #[inline(always)]
    pub(crate) fn normal(&self) -> Vec3 {
        self.first.cross(self.orthogonal).normalized().unwrap_or_default()
    }

    /// The coefficients of the two edges that give the projection of `offset` onto the plane.
    #[inline(always)]
    pub(crate) fn coordinates(&self, offset: Vec3) -> [f32; 2] {
        let along = offset.dot(self.first) * self.inverse_first;
        let second = (offset - self.first * along).dot(self.orthogonal) * self.inverse_orthogonal;
        [along - self.skew * second, second]
    }

    /// Whether the projection of `offset` is in the triangle between the two edges.
    #[inline(always)]
    pub(crate) fn triangle_contains(&self, offset: Vec3) -> bool {
        let [u, v] = self.coordinates(offset);
        (u >= 0.0) & (v >= 0.0) & (u + v <= 1.0)
    }
}
