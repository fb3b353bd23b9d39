//! The penetration depth of two cores, by the expanding polytope algorithm (van den Bergen, 2001).
//!
//! A polytope grows inside the Minkowski difference, always at its closest face to the mover, until
//! that face lies on the difference's boundary.

use bytemuck::Zeroable;

use super::{Contact, ConvexPair, simplex::Simplex};
use crate::{
    geometry::{
        ConvexCore,
        polytope::{Polytope, PolytopeFace, PolytopeVertex, faces_for},
    },
    math::Vec3,
};

/// The polytope's capacity, which takes 5 KiB of stack. Only cylinders or finely rounded hulls that
/// are nearly concentric need more, and they get the best of the directions tried.
const MAX_VERTICES: usize = 128;

impl ConvexPair<'_> {
    /// The MTD of two cores that touch. The contact's distance is minus the penetration depth.
    #[inline(never)]
    pub(super) fn core_penetration(&self) -> Contact {
        let normal = self.point_face_normal().unwrap_or_else(|| self.epa_normal());
        let outermost = self.support(normal);
        let depth = normal.dot(outermost.position - self.start);
        let Contact { point, .. } =
            self.gjk_distance_from(&mut Simplex::new(outermost), self.start + normal * depth);
        Contact { distance: -depth, normal, point }
    }

    /// The MTD's direction for a point and a box or a cylinder: the normal of the nearest face.
    fn point_face_normal(&self) -> Option<Vec3> {
        let ((ConvexCore::Point, solid) | (solid, ConvexCore::Point)) = (self.mover, self.target)
        else {
            return None;
        };
        match solid {
            ConvexCore::Box { axes, half_extents } => {
                Some(nearest_face(self.start, axes, *half_extents))
            }
            ConvexCore::Cylinder(cylinder) => Some(cylinder.nearest_face(self.start)),
            _ => None,
        }
    }

    /// If the target is a triangle or a box, the normal of the face to leave by, as if the target
    /// were one tile of a larger surface.
    pub(crate) fn facing_normal(&self) -> Option<Vec3> {
        match self.target {
            &ConvexCore::Triangle([a, b, c]) => {
                let normal = (b - a).cross(c - a).normalized()?;
                let is_back_nearer = self.depth_along(-normal) < self.depth_along(normal);
                Some(if is_back_nearer { -normal } else { normal })
            }
            ConvexCore::Box { axes, half_extents } => {
                Some(nearest_face(self.start, axes, *half_extents))
            }
            _ => None,
        }
    }

    /// The MTD's direction for any two cores.
    fn epa_normal(&self) -> Vec3 {
        let support = |direction| self.support(direction).position - self.start;
        let tolerance = self.tolerance();
        let mut vertices = [PolytopeVertex::zeroed(); MAX_VERTICES];
        let mut faces = [PolytopeFace::zeroed(); faces_for(MAX_VERTICES)];
        let max_abs = self.max_abs() + self.start.max_abs();
        let mut polytope = match Polytope::tetrahedron_in(
            support,
            self.start.normalized().unwrap_or(Vec3::AXES[1]),
            [max_abs, tolerance],
            &mut vertices,
            &mut faces,
        ) {
            Ok(polytope) => polytope,
            Err(flat_normal) => {
                return if self.depth_along(-flat_normal) < self.depth_along(flat_normal) {
                    -flat_normal
                } else {
                    flat_normal
                };
            }
        };
        let mut best_normal = Vec3::AXES[1];
        let mut min_depth = f32::INFINITY;
        let nearer = |left: PolytopeFace, right: PolytopeFace| {
            if right.plane_distance < left.plane_distance { right } else { left }
        };
        while let Some(face) = polytope.faces().iter().copied().reduce(nearer) {
            let normal = polytope.normal(&face);
            let farthest = support(normal);
            if farthest.dot(normal) < min_depth {
                best_normal = normal;
                min_depth = farthest.dot(normal);
            }
            if min_depth - face.plane_distance <= tolerance
                || polytope.is_full()
                || !polytope.add(farthest)
            {
                break;
            }
        }
        self.or_cylinder_side(best_normal)
    }

    /// `normal`, or that of a cylinder's side if it is near and better. A polytope that fills up
    /// before it fits a side leans a little along the axis.
    fn or_cylinder_side(&self, normal: Vec3) -> Vec3 {
        let sides = [self.mover, self.target].into_iter().filter_map(|core| match core {
            ConvexCore::Cylinder(cylinder) => normal.reject_from(cylinder.axes[1]).normalized(),
            _ => None,
        });
        sides.fold(normal, |best, side| {
            if self.depth_along(side) < self.depth_along(best) { side } else { best }
        })
    }
}

/// The normal of the box's face whose plane `point` is farthest in front of, or least far behind.
fn nearest_face(point: Vec3, axes: &[Vec3; 3], half_extents: Vec3) -> Vec3 {
    let local = point.dot_axes(axes);
    let face_distances = half_extents - local.abs();
    let axis = if face_distances.y <= face_distances.x && face_distances.y <= face_distances.z {
        1
    } else {
        2 * usize::from(face_distances.z < face_distances.x)
    };
    axes[axis] * 1.0_f32.copysign(local.to_array()[axis])
}
