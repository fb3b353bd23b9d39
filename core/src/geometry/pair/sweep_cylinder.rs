//! The time of impact of a ray or a sphere with a cylinder.
//!
//! The centre is cast at the cylinder grown by the radius, which finds every contact with a cap or
//! the side in closed form. Only a sphere that comes to a rim needs GJK.

use super::{Contact, ConvexPair};
use crate::{
    geometry::cylinder::{Cylinder, outwards},
    math::{Vec3, clamp, max, min},
};

impl ConvexPair<'_> {
    /// As [`Self::cast`], where one core is `cylinder` and the other a point. Both are symmetric,
    /// so it doesn't matter which moves. The contact's point is on the cylinder.
    #[inline(never)]
    pub(super) fn point_against_cylinder(
        &self,
        cylinder: &Cylinder,
        direction: Vec3,
        cutoff: f32,
    ) -> Option<Contact> {
        let Cylinder { ref axes, radius, half_length } = *cylinder;
        let start = self.start.dot_axes(axes);
        let velocity = direction.dot_axes(axes);
        let [side_entry, side_exit] =
            Cylinder::times_within(start, velocity, radius + self.radius)?;
        let [cap_entry, cap_exit] = times_between(start.y, velocity.y, half_length + self.radius)?;
        let distance = max(max(side_entry, cap_entry), 0.0);
        if distance > min(min(side_exit, cap_exit), cutoff) {
            return None;
        }

        let center = start + velocity * distance;
        let from_axis = Vec3 { y: 0.0, ..center };
        let is_over_cap = from_axis.length() <= radius;
        let is_beside = center.y.abs() <= half_length;
        let enters_by_cap = cap_entry >= side_entry;
        if self.radius > 0.0 && !(is_over_cap || is_beside) {
            let contact = self.gjk_cast(direction, cutoff)?;
            return Some(Contact { distance: max(contact.distance, distance), ..contact });
        }
        let (normal, point) = if enters_by_cap {
            let side = 1.0_f32.copysign(-velocity.y);
            (Vec3::new(0.0, side, 0.0), Vec3 { y: side * half_length, ..center })
        } else {
            // On a hair-thin cylinder, rounding can put the centre beyond the axis.
            let faces_start = from_axis.dot(velocity) < 0.0;
            let normal =
                outwards(if faces_start { center } else { side_at_entry(start, velocity) });
            (normal, Vec3 { y: clamp(center.y, -half_length, half_length), ..normal * radius })
        };
        Some(Contact {
            distance,
            normal: normal.combine_axes(axes),
            point: point.combine_axes(axes),
        })
    }
}

/// A vector from the axis towards a line's closest approach, leaning to where the line comes from.
fn side_at_entry(start: Vec3, velocity: Vec3) -> Vec3 {
    let along = outwards(velocity);
    Vec3 { y: 0.0, ..start }.reject_from(along).reject_from(along) - along * 1e-20
}

/// The times at which a moving coordinate is within `limit` of zero.
fn times_between(start: f32, speed: f32, limit: f32) -> Option<[f32; 2]> {
    if speed.abs() < 1e-25 {
        return (start.abs() <= limit).then_some([f32::MIN, f32::MAX]);
    }
    let ahead = limit.copysign(speed);
    Some([(-ahead - start) / speed, (ahead - start) / speed])
}
