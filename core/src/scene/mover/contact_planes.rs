//! The way on for a motion that presses against several surfaces at once.

use crate::math::Vec3;

/// A motion may point this far into a surface, as a share of its length, and still run along it.
const ALONG: f32 = 1e-5;

/// The normals of the surfaces that are being touched.
#[derive(Default)]
pub(super) struct Creases(heapless::Vec<Vec3, 4>);

impl Creases {
    /// Adds a surface. When there is no room, the oldest has most likely been left behind.
    pub(super) fn touch(&mut self, normal: Vec3) {
        if let Err(newest) = self.0.push(normal) {
            self.0.iter_mut().rfold(newest, |later, kept| core::mem::replace(kept, later));
        }
    }

    /// The most of `wish` that goes into none of them: along one, along the crease of two, or
    /// nothing.
    pub(super) fn way_on(&self, wish: Vec3) -> Vec3 {
        let along_one = self.0.iter().map(|&normal| wish.across(normal));
        let pairs = self.0.iter().enumerate().flat_map(|(index, first)| {
            self.0.iter().take(index).map(move |second| (*first, *second))
        });
        // The difference keeps the crease accurate when the two are nearly one plane.
        let creases = pairs.filter_map(|(first, second)| first.cross(second - first).normalized());
        let ways = along_one.chain(creases.map(|crease| crease * wish.dot(crease)));
        let free = ways
            .filter(|way| self.0.iter().all(|normal| way.dot(*normal) >= -ALONG * wish.length()));
        free.max_by_key(|way| way.squared().to_bits()).unwrap_or_default()
    }
}
