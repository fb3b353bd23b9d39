//! The shortest way from a point or a segment to a segment, a triangle or a box, in closed form.

use crate::{
    geometry::{Patch, edges},
    math::{Vec3, clamp, inverse_or_zero},
};

#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// From `point` to the nearest point of the mover.
    pub(super) offset: Vec3,
    /// On the target.
    pub(super) point: Vec3,
}

/// How much of `edge` leads nearest to `offset`, from 0 to 1.
#[inline(always)]
fn fraction(offset: Vec3, edge: Vec3) -> f32 {
    clamp(offset.dot(edge) * inverse_or_zero(edge.squared()), 0.0, 1.0)
}

/// Where a segment that reaches `half` either way from `center` comes nearest to a plane.
pub(super) struct Approach {
    /// The plane's normal on the side of the segment's centre.
    pub(super) normal: Vec3,
    /// The nearer end, or where the segment passes through.
    pub(super) at: Vec3,
    /// The nearer end's height over the plane. It is negative if the segment passes through.
    pub(super) height: f32,
}

impl Approach {
    /// For the plane of a patch whose corner is the origin.
    #[inline(always)]
    pub(super) fn new(center: Vec3, half: Vec3, patch: &Patch) -> Self {
        let normal = patch.normal();
        let above = normal.dot(center);
        let rise = normal.dot(half);
        let normal = normal * 1.0_f32.copysign(above);
        let upwards = half * 1.0_f32.copysign(rise * 1.0_f32.copysign(above));
        let height = above.abs() - rise.abs();
        let at = center - if height < 0.0 { upwards * (above / rise).abs() } else { upwards };
        Self { normal, at, height }
    }
}

impl Gap {
    #[inline(always)]
    pub(super) fn point_segment(point: Vec3, from: Vec3, edge: Vec3) -> Self {
        let along = edge * fraction(point - from, edge);
        Self { offset: point - from - along, point: from + along }
    }

    #[inline]
    pub(super) fn point_box(point: Vec3, axes: &[Vec3; 3], half_extents: Vec3) -> Self {
        let local = point.onto(axes);
        let inside = local.max(-half_extents).min(half_extents);
        Self { offset: (local - inside).along(axes), point: inside.along(axes) }
    }

    #[inline]
    pub(super) fn point_triangle(
        point: Vec3,
        corners @ &[a, b, c]: &[Vec3; 3],
        enough: f32,
    ) -> Self {
        if let Some(patch) = Patch::new(b - a, c - a)
            && patch.triangle_holds(point - a)
        {
            let normal = patch.normal();
            let offset = normal * normal.dot(point - a);
            return Self { offset, point: point - offset };
        }
        Self::to_rim(corners, enough, |from, edge| Self::point_segment(point, from, edge))
    }

    /// The mover's segment reaches `half` either way from `center`.
    #[inline(always)]
    pub(super) fn segment_segment(center: Vec3, half: Vec3, from: Vec3, edge: Vec3) -> Self {
        let start = center - half - from;
        let own = half * 2.0;
        // Between the lines, then on each segment in turn for the other's clamped point.
        let guess = Patch::new(edge, -own)
            .map_or(0.5, |patch| clamp(patch.coordinates(start)[1], 0.0, 1.0));
        let along = edge * fraction(start + own * guess, edge);
        Self { offset: start - along + own * fraction(along - start, own), point: from + along }
    }

    #[inline]
    pub(super) fn segment_triangle(
        center: Vec3,
        half: Vec3,
        corners @ &[a, b, c]: &[Vec3; 3],
        enough: f32,
    ) -> Self {
        if let Some(patch) = Patch::new(b - a, c - a)
            && let Approach { normal, at, height } = Approach::new(center - a, half, &patch)
            && patch.triangle_holds(at)
        {
            let offset = if height > 0.0 { normal * height } else { Vec3::ZERO };
            return Self { offset, point: a + at - offset };
        }
        Self::to_rim(
            corners,
            enough,
            #[inline(always)]
            |from, edge| Self::segment_segment(center, half, from, edge),
        )
    }

    /// The shortest way to any edge, or the first whose square is under `enough`.
    #[inline(always)]
    fn to_rim(corners: &[Vec3; 3], enough: f32, to_edge: impl Fn(Vec3, Vec3) -> Self) -> Self {
        let mut shortest = Self { offset: Vec3::ZERO, point: Vec3::ZERO };
        let mut least = f32::INFINITY;
        for (from, edge) in edges(corners) {
            let gap = to_edge(from, edge);
            if gap.offset.squared() < least {
                (shortest, least) = (gap, gap.offset.squared());
            }
            if least < enough {
                break;
            }
        }
        shortest
    }
}

/// The weight of each corner in the triangle's nearest point to `point`.
pub(crate) fn barycentrics(point: Vec3, &[a, b, c]: &[Vec3; 3]) -> [f32; 3] {
    if let Some([u, v]) = Patch::new(b - a, c - a).map(|patch| patch.coordinates(point - a))
        && (u >= 0.0) & (v >= 0.0) & (u + v <= 1.0)
    {
        return [1.0 - (u + v), u, v];
    }
    let to_edge = |from: Vec3, to: Vec3| {
        let along = fraction(point - from, to - from);
        ((point - from - (to - from) * along).squared(), along)
    };
    let (ab, u) = to_edge(a, b);
    let (bc, v) = to_edge(b, c);
    let (ca, w) = to_edge(c, a);
    if ab <= bc && ab <= ca {
        [1.0 - u, u, 0.0]
    } else if bc <= ca {
        [0.0, 1.0 - v, v]
    } else {
        [w, 0.0, 1.0 - w]
    }
}
