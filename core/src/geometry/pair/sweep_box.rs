//! The time of impact of a ray or a sphere with a box, in closed form.
//!
//! The slab test on the box grown by the radius finds every contact with a face. Near an edge, the
//! squared distance to the box is piecewise quadratic, with a new piece wherever the centre crosses
//! a face's plane. Those pieces are solved in order.

use super::{
    Contact,
    sweep_sphere::{SweptSphere, time_to_sphere},
};
use crate::math::{Vec3, max, min};

impl SweptSphere {
    #[inline(always)]
    pub(super) fn against_box(&self, axes: &[Vec3; 3], half_extents: Vec3) -> Option<Contact> {
        // Mirror the box's space so that no component of the direction is negative.
        let direction = self.direction.dot_axes(axes);
        let signs = Vec3::from(direction.to_array().map(|part| 1.0_f32.copysign(part)));
        let mirrored =
            Self { start: self.start.dot_axes(axes) * signs, direction: direction.abs(), ..*self };
        let Contact { distance, normal, point } = mirrored.against_aabb(half_extents)?;
        Some(Contact {
            distance,
            normal: (normal * signs).combine_axes(axes),
            point: (point * signs).combine_axes(axes),
        })
    }

    /// The box is centred on the origin, and no component of the direction is negative.
    #[inline(always)]
    fn against_aabb(&self, half: Vec3) -> Option<Contact> {
        let start = self.start;
        let grown = half + self.radius;
        let inverse = Vec3::splat(1.0) / self.direction.max(Vec3::splat(1e-25));
        // A centre that moves within a face's plane never leaves that slab.
        let exit_times = |half: Vec3| {
            let gaps = half - start;
            let speeds = self.direction;
            let time = |gap: f32, speed: f32, inverse: f32| {
                if (gap == 0.0) & (speed == 0.0) { f32::MAX } else { gap * inverse }
            };
            Vec3::new(
                time(gaps.x, speeds.x, inverse.x),
                time(gaps.y, speeds.y, inverse.y),
                time(gaps.z, speeds.z, inverse.z),
            )
        };
        let entries = (-grown - start) * inverse;
        let exits = exit_times(grown);
        let entry = max(entries.max_element(), 0.0);
        let exit = min(min(exits.x, exits.y), min(exits.z, f32::MAX));
        if entry > exit {
            return None;
        }
        let contact = |distance: f32, normal| Contact {
            distance,
            normal,
            point: (start + self.direction * distance).max(-half).min(half),
        };
        let face_normal =
            -Vec3::AXES[if entries.x == entry { 0 } else { 1 + usize::from(entries.y != entry) }];
        if self.radius == 0.0 {
            return Some(contact(entry, face_normal));
        }

        let inner_entries = ((-half - start) * inverse).to_array();
        let inner_exits = exit_times(half).to_array();
        let mut now = entry;
        while now <= exit {
            // Find which side of each slab the centre is on, if it is outside, and when that next
            // changes.
            let mut sides = [0.0; 3];
            let mut piece_end = f32::INFINITY;
            for axis in 0..3 {
                if now < inner_entries[axis] {
                    sides[axis] = -1.0;
                    piece_end = min(piece_end, inner_entries[axis]);
                } else if now < inner_exits[axis] {
                    piece_end = min(piece_end, inner_exits[axis]);
                } else {
                    sides[axis] = 1.0;
                }
            }
            let sides = Vec3::from(sides);
            let outside = sides.abs();
            if now == entry && entry > 0.0 && outside.length_squared() <= 1.0 {
                return Some(contact(entry, face_normal));
            }
            let offset = (start + self.direction * now - sides * half) * outside;
            match time_to_sphere(offset, self.direction * outside, self.radius) {
                Some((delay, normal)) if now + delay <= piece_end => {
                    return Some(contact(now + delay, normal));
                }
                _ => now = piece_end,
            }
        }
        None
    }
}
