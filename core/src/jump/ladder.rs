//! The heights at which the capsule's foot can cross from one end of a link to the other.

use crate::math::{clamp, floor, square_root};

/// A range of heights in 128 bands, each of which is free unless anything blocks a part of it. The
/// bands widen with height, since most links cross just over the floor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ladder {
    pub(super) bottom: f32,
    pub(super) top: f32,
    free: u128,
}

const BANDS: u32 = u128::BITS;

impl Ladder {
    pub(super) const fn new(bottom: f32, top: f32) -> Self {
        Self { bottom, top, free: u128::MAX }
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.free == 0
    }

    /// Whether any band that these heights reach is still free.
    pub(super) fn has_room_in(&self, heights: [f32; 2]) -> bool {
        self.free & self.bands_of(heights) != 0
    }

    pub(super) fn block(&mut self, heights: [f32; 2]) {
        self.free &= !self.bands_of(heights);
    }

    /// The middle of each free band that is over a height, from the lowest up.
    pub(super) fn free_heights_over(&self, height: f32) -> impl Iterator<Item = f32> {
        let mut bands = self.free & self.bands_of([height, f32::INFINITY]);
        let middles = core::iter::from_fn(move || {
            let band = (bands != 0).then(|| bands.trailing_zeros())?;
            bands &= bands - 1;
            let root = (band as f32 + 0.5) / BANDS as f32;
            Some(self.bottom + root * root * (self.top - self.bottom))
        });
        middles.filter(move |&middle| middle > height)
    }

    fn bands_of(&self, [low, high]: [f32; 2]) -> u128 {
        if high < self.bottom || low > self.top {
            return 0;
        }
        let [first, last] = [low, high].map(|height| {
            let share = clamp((height - self.bottom) / (self.top - self.bottom), 0.0, 1.0);
            (floor(square_root(share) * BANDS as f32) as u32).min(BANDS - 1)
        });
        (u128::MAX << first) & (u128::MAX >> (BANDS - 1 - last))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_heights_that_nothing_blocks_are_free() {
        let mut ladder = Ladder::new(1.0, 3.0);
        ladder.block([-5.0, 1.5]);
        ladder.block([2.0, 2.5]);
        ladder.block([3.1, 9.0]);
        let is_blocked = |height: f32| height <= 1.5 || (2.0..=2.5).contains(&height);
        assert!(!ladder.free_heights_over(0.0).any(is_blocked));
        assert!(
            ladder.free_heights_over(0.0).next() < Some(1.53) && ladder.has_room_in([3.0, 3.0])
        );
        ladder.block([1.4, 3.0]);
        assert!(ladder.is_blocked());
    }
}
