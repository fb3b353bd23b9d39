//! Closest points from a point or a segment to a segment, a triangle, a box or a cylinder, in closed
//! form.

use crate::{
    geometry::{PlaneBasis, cylinder::Cylinder, edges},
    math::{Vec3, clamp, inverse_or_zero},
};

/// The closest points of a mover and a target.
#[derive(Clone, Copy)]
pub(super) struct ClosestPoints {
    /// The vector from `point` to the mover's closest point.
    pub(super) offset: Vec3,
    /// The target's closest point.
    pub(super) point: Vec3,
}

/// The parameter, from 0 to 1, of the closest point on `edge` to `offset`, which is relative to the
/// edge's start.
#[inline(always)]
fn closest_fraction(offset: Vec3, edge: Vec3) -> f32 {
    clamp(offset.dot(edge) * inverse_or_zero(edge.length_squared()), 0.0, 1.0)
}

/// The closest approach to a plane of the segment from `center - half` to `center + half`.
pub(super) struct PlaneApproach {
    /// The plane's normal on the side of the segment's centre.
    pub(super) normal: Vec3,
    /// The segment's nearer end, or the point where it crosses the plane.
    pub(super) position: Vec3,
    /// The nearer end's height over the plane. It is negative if the segment crosses the plane.
    pub(super) height: f32,
}

impl PlaneApproach {
    /// `plane` passes through the origin.
    #[inline(always)]
    pub(super) fn new(center: Vec3, half: Vec3, plane: &PlaneBasis) -> Self {
        let normal = plane.normal();
        let center_height = normal.dot(center);
        let half_height = normal.dot(half);
        let normal = normal * 1.0_f32.copysign(center_height);
        let upwards = half * 1.0_f32.copysign(half_height * 1.0_f32.copysign(center_height));
        let height = center_height.abs() - half_height.abs();
        let position = center
            - if height < 0.0 { upwards * (center_height / half_height).abs() } else { upwards };
        Self { normal, position, height }
    }
}

impl ClosestPoints {
    #[inline(always)]
    pub(super) fn point_segment(point: Vec3, from: Vec3, edge: Vec3) -> Self {
        let along = edge * closest_fraction(point - from, edge);
        Self { offset: point - from - along, point: from + along }
    }

    #[inline]
    pub(super) fn point_box(point: Vec3, axes: &[Vec3; 3], half_extents: Vec3) -> Self {
        let local = point.dot_axes(axes);
        let inside = local.max(-half_extents).min(half_extents);
        Self { offset: (local - inside).combine_axes(axes), point: inside.combine_axes(axes) }
    }

    pub(super) fn point_cylinder(point: Vec3, cylinder: &Cylinder) -> Self {
        let [point, offset] = cylinder.closest_point(point);
        Self { offset, point }
    }

    #[inline]
    pub(super) fn point_triangle(
        point: Vec3,
        vertices @ &[a, b, c]: &[Vec3; 3],
        accept_squared: f32,
    ) -> Self {
        if let Some(plane) = PlaneBasis::new(b - a, c - a)
            && plane.triangle_contains(point - a)
        {
            let normal = plane.normal();
            let offset = normal * normal.dot(point - a);
            return Self { offset, point: point - offset };
        }
        Self::to_edges(vertices, accept_squared, |from, edge| {
            Self::point_segment(point, from, edge)
        })
    }

    /// The mover's segment runs from `center - half` to `center + half`.
    #[inline(always)]
    pub(super) fn segment_segment(center: Vec3, half: Vec3, from: Vec3, edge: Vec3) -> Self {
        let start = center - half - from;
        let mover_edge = half * 2.0;
        // Start from the closest points of the two lines. Then clamp to each segment in turn,
        // projecting the other's point onto it.
        let guess = PlaneBasis::new(edge, -mover_edge)
            .map_or(0.5, |plane| clamp(plane.coordinates(start)[1], 0.0, 1.0));
        let along = edge * closest_fraction(start + mover_edge * guess, edge);
        Self {
            offset: start - along + mover_edge * closest_fraction(along - start, mover_edge),
            point: from + along,
        }
    }

    #[inline]
    pub(super) fn segment_triangle(
        center: Vec3,
        half: Vec3,
        vertices @ &[a, b, c]: &[Vec3; 3],
        accept_squared: f32,
    ) -> Self {
        if let Some(plane) = PlaneBasis::new(b - a, c - a)
            && let PlaneApproach { normal, position, height } =
                PlaneApproach::new(center - a, half, &plane)
            && plane.triangle_contains(position)
        {
            let offset = if height > 0.0 { normal * height } else { Vec3::ZERO };
            return Self { offset, point: a + position - offset };
        }
        Self::to_edges(
            vertices,
            accept_squared,
            #[inline(always)]
            |from, edge| Self::segment_segment(center, half, from, edge),
        )
    }

    /// The closest points to the nearest edge, or to the first edge whose squared distance is under
    /// `accept_squared`.
    #[inline(always)]
    fn to_edges(
        vertices: &[Vec3; 3],
        accept_squared: f32,
        to_edge: impl Fn(Vec3, Vec3) -> Self,
    ) -> Self {
        let mut closest = Self { offset: Vec3::ZERO, point: Vec3::ZERO };
        let mut min_squared = f32::INFINITY;
        for (from, edge) in edges(vertices) {
            let candidate = to_edge(from, edge);
            if candidate.offset.length_squared() < min_squared {
                closest = candidate;
                min_squared = candidate.offset.length_squared();
            }
            if min_squared < accept_squared {
                break;
            }
        }
        closest
    }
}

/// The barycentric coordinates of the triangle's closest point to `point`.
pub(crate) fn barycentrics(point: Vec3, &[a, b, c]: &[Vec3; 3]) -> [f32; 3] {
    if let Some([u, v]) = PlaneBasis::new(b - a, c - a).map(|plane| plane.coordinates(point - a))
        && (u >= 0.0) & (v >= 0.0) & (u + v <= 1.0)
    {
        return [1.0 - (u + v), u, v];
    }
    let to_edge = |from: Vec3, to: Vec3| {
        let along = closest_fraction(point - from, to - from);
        ((point - from - (to - from) * along).length_squared(), along)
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
