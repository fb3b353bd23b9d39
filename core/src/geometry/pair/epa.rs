//! How deep two cores overlap, by the expanding polytope algorithm (van den Bergen, 2001).
//!
//! A polytope grows inside the places at which they overlap, always at its face nearest the mover,
//! until that face is one of theirs.

use bytemuck::Zeroable;

use super::{Contact, Pair, simplex::Simplex};
use crate::{
    geometry::{
        Core,
        polytope::{Corner, Face, Polytope, faces_for},
    },
    math::Vec3,
};

/// They take 5 KiB of stack. Only two round hulls that are nearly concentric need more, and then
/// the answer is the shortest way out of those tried.
const MAX_CORNERS: usize = 128;

impl Pair<'_> {
    /// Minus the least move that parts two cores that touch.
    #[inline(never)]
    pub(super) fn depth(&self) -> Contact {
        let normal = self.way_out_of_box().unwrap_or_else(|| self.way_out());
        let outermost = self.support(normal);
        let depth = normal.dot(outermost.at - self.start);
        let Contact { point, .. } =
            self.converge(&mut Simplex::new(outermost), self.start + normal * depth);
        Contact { distance: -depth, normal, point }
    }

    /// A point leaves a box by the nearest face.
    fn way_out_of_box(&self) -> Option<Vec3> {
        let ((Core::Point, Core::Box { axes, half_extents })
        | (Core::Box { axes, half_extents }, Core::Point)) = (self.mover, self.target)
        else {
            return None;
        };
        let local = self.start.onto(axes);
        let room = *half_extents - local.abs();
        let axis =
            if room.y <= room.x && room.y <= room.z { 1 } else { 2 * usize::from(room.z < room.x) };
        Some(axes[axis] * 1.0_f32.copysign(local.to_array()[axis]))
    }

    fn way_out(&self) -> Vec3 {
        let support = |direction| self.support(direction).at - self.start;
        let tolerance = self.tolerance();
        let mut corners = [Corner::zeroed(); MAX_CORNERS];
        let mut faces = [Face::zeroed(); faces_for(MAX_CORNERS)];
        let reach = self.core_reach() + self.start.reach();
        let mut polytope = match Polytope::inside(
            support,
            self.start.normalized().unwrap_or(Vec3::AXES[1]),
            [reach, tolerance],
            &mut corners,
            &mut faces,
        ) {
            Ok(polytope) => polytope,
            Err(thin) => {
                return if self.depth_along(-thin) < self.depth_along(thin) { -thin } else { thin };
            }
        };
        let mut best = Vec3::AXES[1];
        let mut least = f32::INFINITY;
        let nearer =
            |left: Face, right: Face| if right.height < left.height { right } else { left };
        while let Some(face) = polytope.faces().iter().copied().reduce(nearer) {
            let normal = polytope.normal(&face);
            let farthest = support(normal);
            if farthest.dot(normal) < least {
                (best, least) = (normal, farthest.dot(normal));
            }
            if least - face.height <= tolerance || polytope.is_full() || !polytope.add(farthest) {
                break;
            }
        }
        best
    }
}
