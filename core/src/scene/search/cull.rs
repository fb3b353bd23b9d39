//! Rules out triangles eight at a time, by the gap between them and a solid along some axis.
//!
//! Any axis gives a true bound, however rounding bent it, since all three corners are projected.

use wide::f32x8;

use crate::{
    geometry::{Convex, Core},
    math::{Vec3, Vec3x8},
};

/// A solid about the origin, or the box around a hull: a ball, stretched either way by some arms.
pub(super) struct Outline {
    radius: f32,
    arms: heapless::Vec<Vec3, 3>,
}

/// For each triangle: the gap, and the axis's length, by which the gap is multiplied.
pub(super) struct Gaps {
    pub(super) gaps: f32x8,
    pub(super) lengths: f32x8,
    /// Set where the triangle lies up the axis from the solid.
    pub(super) ahead: f32x8,
}

impl Outline {
    #[inline]
    pub(super) fn of(solid: &Convex<'_>) -> Self {
        let scaled = |[x, y, z]: [Vec3; 3], half: Vec3| {
            heapless::Vec::from_array([x * half.x, y * half.y, z * half.z])
        };
        let (arms, radius) = match solid.core {
            Core::Point | Core::Triangle(_) => {
                (heapless::Vec::new(), solid.radius + 2.0 * solid.core.reach())
            }
            Core::Segment(half) => (heapless::Vec::from_array([half]), solid.radius),
            Core::Box { axes, half_extents } => (scaled(axes, half_extents), solid.radius),
            Core::Hull { hull, steps } => (scaled(steps, hull.half_extents()), solid.radius),
        };
        Self { radius: radius + (radius + solid.core.reach()) * (16.0 * f32::EPSILON), arms }
    }

    /// The radius, with room for the rounding of projections of these triangles.
    #[inline(always)]
    pub(super) fn radii(&self, [a, b, c]: &[Vec3x8; 3]) -> f32x8 {
        a.reach().fast_max(b.reach()).fast_max(c.reach()) * (16.0 * f32::EPSILON) + self.radius
    }

    /// The gaps along `axes`, to the hull of `corners`.
    #[inline(always)]
    pub(super) fn gaps<const CORNERS: usize>(
        &self,
        axes: Vec3x8,
        corners: [&Vec3x8; CORNERS],
        radii: f32x8,
    ) -> Gaps {
        // A square that underflows must not make the solid thin.
        let lengths = axes.length() + 1e-18;
        let reach = self
            .arms
            .iter()
            .fold(radii * lengths, |reach, &arm| reach + axes.dot(Vec3x8::splat(arm)).abs());
        let (mut low, mut high) = (f32x8::splat(f32::INFINITY), f32x8::splat(f32::NEG_INFINITY));
        for corner in corners {
            let place = axes.dot(*corner);
            (low, high) = (low.fast_min(place), high.fast_max(place));
        }
        Gaps { gaps: low.fast_max(-high) - reach, lengths, ahead: low.simd_gt(0.0) }
    }

    /// The gaps along the triangles' normals, and those normals.
    #[inline(always)]
    pub(super) fn gaps_to_planes(&self, [a, b, c]: &[Vec3x8; 3], radii: f32x8) -> (Gaps, Vec3x8) {
        let normals = (*b - *a).cross(*c - *a);
        (self.gaps(normals, [a, b, c], radii), normals)
    }
}
