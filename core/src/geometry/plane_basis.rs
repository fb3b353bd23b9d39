//! The plane that two edges span, and coordinates in it: for a triangle or a parallelogram.
//!
//! The usual formulas multiply out nearly parallel edges and lose every digit on a sliver. Here the
//! second edge is first made square to the first (Gram and Schmidt). Each answer is then exact for
//! edges that differ by a rounding error, however thin the patch is.

use crate::math::{Vec3, inverse_or_zero};

#[derive(Clone, Copy)]
pub(crate) struct Patch {
    first: Vec3,
    /// The second edge less `lean` times the first.
    upright: Vec3,
    lean: f32,
    inverse_first: f32,
    inverse_upright: f32,
}

impl Patch {
    /// The patch, unless it has no width that rounding couldn't have given it.
    #[inline(always)]
    pub(crate) fn new(first: Vec3, second: Vec3) -> Option<Self> {
        let inverse_first = inverse_or_zero(first.squared());
        let lean = second.dot(first) * inverse_first;
        let upright = second - first * lean;
        let is_wide = upright.squared() > 16.0 * f32::EPSILON * f32::EPSILON * second.squared();
        let inverse_upright = inverse_or_zero(upright.squared());
        (is_wide & (inverse_first > 0.0) & (inverse_upright > 0.0)).then_some(Self {
            first,
            upright,
            lean,
            inverse_first,
            inverse_upright,
        })
    }

    /// The unit normal on the side from which the second edge is anticlockwise of the first.
    #[inline(always)]
    pub(crate) fn normal(&self) -> Vec3 {
        self.first.cross(self.upright).normalized().unwrap_or_default()
    }

    /// How many of each edge lead to the foot of `offset` in the plane.
    #[inline(always)]
    pub(crate) fn coordinates(&self, offset: Vec3) -> [f32; 2] {
        let along = offset.dot(self.first) * self.inverse_first;
        let second = (offset - self.first * along).dot(self.upright) * self.inverse_upright;
        [along - self.lean * second, second]
    }

    /// Whether the foot of `offset` is in the triangle between the two edges.
    #[inline(always)]
    pub(crate) fn triangle_holds(&self, offset: Vec3) -> bool {
        let [u, v] = self.coordinates(offset);
        (u >= 0.0) & (v >= 0.0) & (u + v <= 1.0)
    }
}
