//! A ray or a sphere against a box, in closed form.
//!
//! The slab test on the box grown by the radius settles every contact with a face. Near an edge,
//! the squared distance to the box is a quadratic between each two crossings of a face's plane, and
//! those stretches are solved in order.

use super::{
    Contact,
    sweep_sphere::{Ball, close_in},
};
use crate::math::{Vec3, max, min};

impl Ball {
    #[inline(always)]
    pub(super) fn against_box(&self, axes: &[Vec3; 3], half_extents: Vec3) -> Option<Contact> {
        // Mirrored so that it moves up every axis.
        let direction = self.direction.onto(axes);
        let signs = Vec3::from(direction.to_array().map(|part| 1.0_f32.copysign(part)));
        let mirrored =
            Self { start: self.start.onto(axes) * signs, direction: direction.abs(), ..*self };
        let Contact { distance, normal, point } = mirrored.against_upright_box(half_extents)?;
        Some(Contact {
            distance,
            normal: (normal * signs).along(axes),
            point: (point * signs).along(axes),
        })
    }

    #[inline(always)]
    fn against_upright_box(&self, half: Vec3) -> Option<Contact> {
        let start = self.start;
        let grown = half + self.radius;
        let inverse = Vec3::splat(1.0) / self.direction.max(Vec3::splat(1e-25));
        // Running along a face is being between its planes for ever.
        let leaving = |half: Vec3| {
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
        let exits = leaving(grown);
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
        let face =
            -Vec3::AXES[if entries.x == entry { 0 } else { 1 + usize::from(entries.y != entry) }];
        if self.radius == 0.0 {
            return Some(contact(entry, face));
        }

        let arrivals = ((-half - start) * inverse).to_array();
        let departures = leaving(half).to_array();
        let mut now = entry;
        while now <= exit {
            // On each axis: the side of the box that it is on, if any, and until when.
            let mut sides = [0.0; 3];
            let mut until = f32::INFINITY;
            for axis in 0..3 {
                if now < arrivals[axis] {
                    (sides[axis], until) = (-1.0, min(until, arrivals[axis]));
                } else if now < departures[axis] {
                    until = min(until, departures[axis]);
                } else {
                    sides[axis] = 1.0;
                }
            }
            let (sides, outside) = (Vec3::from(sides), Vec3::from(sides).abs());
            if now == entry && entry > 0.0 && outside.squared() <= 1.0 {
                return Some(contact(entry, face));
            }
            let offset = (start + self.direction * now - sides * half) * outside;
            match close_in(offset, self.direction * outside, self.radius) {
                Some((later, normal)) if now + later <= until => {
                    return Some(contact(now + later, normal));
                }
                _ => now = until,
            }
        }
        None
    }
}
