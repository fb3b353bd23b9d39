//! Clips a motion against several contact planes at once, for collide and slide.

use crate::math::Vec3;

/// A motion may point this far into a plane, as a fraction of its length, and still count as
/// parallel to it.
const PARALLEL_TOLERANCE: f32 = 1e-5;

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
    pub(super) fn clip(&self, desired: Vec3) -> Vec3 {
        let along_one = self.0.iter().map(|&normal| desired.reject_from(normal));
        let pairs = self.0.iter().enumerate().flat_map(|(index, first)| {
            self.0.iter().take(index).map(move |second| (*first, *second))
        });
        // The difference keeps the crease accurate when the two are nearly one plane.
        let creases = pairs.filter_map(|(first, second)| first.cross(second - first).normalized());
        let candidates = along_one.chain(creases.map(|crease| crease * desired.dot(crease)));
        let free = candidates.filter(|candidate| {
            self.0
                .iter()
                .all(|normal| candidate.dot(*normal) >= -PARALLEL_TOLERANCE * desired.length())
        });
        free.max_by_key(|candidate| candidate.length_squared().to_bits()).unwrap_or_default()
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
        planes.clip(DESIRED)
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
