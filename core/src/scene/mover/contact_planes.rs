//! Clips a motion against several contact planes at once, for collide and slide.

use crate::math::{Vec3, max};

/// A slide is biased away from its surface by this fraction of its length, or rounding would make
/// the next sweep hit that surface again.
pub(super) const SLIDE_BIAS: f32 = 1e-4;

/// A motion may point this far into a plane, as a fraction of its length, and still count as
/// parallel to it.
const PARALLEL_TOLERANCE: f32 = 1e-5;

/// What contact planes leave of a motion.
pub(super) struct Slide {
    pub(super) motion: Vec3,
    /// Whether more than one plane holds the motion back.
    pub(super) is_in_crease: bool,
    /// A direction that leaves each of those planes at unit speed.
    away: Vec3,
}

impl Slide {
    const STOPPED: Self = Self { motion: Vec3::ZERO, is_in_crease: true, away: Vec3::ZERO };

    fn along_plane(desired: Vec3, normal: Vec3) -> Self {
        Self { motion: desired.reject_from(normal), is_in_crease: false, away: normal }
    }

    fn along_crease(desired: Vec3, first: Vec3, second: Vec3) -> Option<Self> {
        // The difference keeps the crease accurate when the two are nearly one plane.
        let crease = first.cross(second - first).normalized()?;
        // In a sharp crease, a bias along one normal would lead into the other plane.
        let away = (first + second) / max(1.0 + first.dot(second), 0.01);
        Some(Self { motion: crease * desired.dot(crease), is_in_crease: true, away })
    }

    /// The motion to sweep along.
    pub(super) fn biased(&self) -> Vec3 {
        self.motion + self.away * (self.motion.length() * SLIDE_BIAS)
    }
}

/// The normals of the surfaces that the capsule is touching, oldest first.
#[derive(Default)]
pub(super) struct ContactPlanes(heapless::Vec<Vec3, 4>);

impl ContactPlanes {
    /// Adds a plane. When there is no room the oldest is dropped, as the likeliest to have been
    /// left behind.
    pub(super) fn add(&mut self, normal: Vec3) {
        if let Err(newest) = self.0.push(normal) {
            self.0.iter_mut().rfold(newest, |later, kept| core::mem::replace(kept, later));
        }
    }

    /// The longest projection of `desired` that goes into no plane: along one plane, along the
    /// crease of two, or else zero.
    pub(super) fn clip(&self, desired: Vec3) -> Slide {
        let along_one = self.0.iter().map(|&normal| Slide::along_plane(desired, normal));
        let along_two = self.0.iter().enumerate().flat_map(|(index, &first)| {
            let earlier = self.0.iter().take(index);
            earlier.filter_map(move |&second| Slide::along_crease(desired, first, second))
        });
        let tolerance = PARALLEL_TOLERANCE * desired.length();
        along_one
            .chain(along_two)
            .filter(|slide| self.0.iter().all(|normal| slide.motion.dot(*normal) >= -tolerance))
            .max_by_key(|slide| slide.motion.length_squared().to_bits())
            .unwrap_or(Slide::STOPPED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLOOR: Vec3 = Vec3::new(0., 1., 0.);
    const WEST_WALL: Vec3 = Vec3::new(1., 0., 0.);
    const SOUTH_WALL: Vec3 = Vec3::new(0., 0., 1.);
    const DESIRED: Vec3 = Vec3::new(-1., -2., -3.);

    fn clip(normals: &[Vec3]) -> Vec3 {
        let mut planes = ContactPlanes::default();
        normals.iter().for_each(|&normal| planes.add(normal));
        planes.clip(DESIRED).motion
    }

    #[test]
    fn motion_slides_along_one_plane_or_the_crease_of_two_and_stops_at_three() {
        assert_eq!(clip(&[FLOOR]), Vec3::new(-1., 0., -3.));
        assert_eq!(clip(&[FLOOR, WEST_WALL]), Vec3::new(0., 0., -3.));
        assert_eq!(clip(&[FLOOR, WEST_WALL, SOUTH_WALL]), Vec3::ZERO);
    }

    #[test]
    fn a_plane_that_the_motion_leaves_does_not_hold_it_back() {
        assert_eq!(clip(&[FLOOR, -WEST_WALL]), Vec3::new(-1., 0., -3.));
    }

    #[test]
    fn a_fifth_plane_replaces_the_oldest() {
        assert_eq!(clip(&[WEST_WALL, FLOOR, FLOOR, FLOOR]), Vec3::new(0., 0., -3.));
        assert_eq!(clip(&[WEST_WALL, FLOOR, FLOOR, FLOOR, FLOOR]), Vec3::new(-1., 0., -3.));
    }
}
