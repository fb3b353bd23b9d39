//! Decodes the fuzzer's bytes into choices. Any bytes are valid, and reads past the end give zero.
//!
//! The seeds depend on how many bytes each method reads, and on the order of the calls.

use trailcast::{Aabb, Rotation, Vec3};

/// Numbers that break careless code.
const EDGE_CASES: [f32; 12] = [
    0.0,
    -0.0,
    1e-40,
    1e-9,
    1e-4,
    1e4,
    1e9,
    -1e9,
    1e30,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

/// The bytes that have not been read yet.
pub struct FuzzInput<'a>(pub &'a [u8]);

impl FuzzInput<'_> {
    pub fn is_exhausted(&self) -> bool {
        self.0.is_empty()
    }

    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn boolean(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    /// An integer below `count`, or zero if `count` is zero.
    pub fn below(&mut self, count: usize) -> usize {
        let wide = if count > 256 { usize::from(self.byte()) << 8 } else { 0 };
        (wide | usize::from(self.byte())) % count.max(1)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A number from 0 to `max`. Half are on a lattice, so that exact contacts and ties are common.
    pub fn up_to(&mut self, max: f32) -> f32 {
        let coarse = self.byte();
        let fine = if coarse % 2 == 1 { f32::from(self.byte()) / 256.0 } else { 0.0 };
        (f32::from(coarse / 2) + fine) * (max / 128.0)
    }

    pub fn within(&mut self, half_extent: f32) -> f32 {
        self.up_to(2.0 * half_extent) - half_extent
    }

    pub fn point(&mut self, half_extent: f32) -> Vec3 {
        [(); 3].map(|()| self.within(half_extent)).into()
    }

    pub fn bounds(&mut self, half_extent: f32) -> Aabb {
        Aabb::around([self.point(half_extent), self.point(half_extent)])
    }

    pub fn rotation(&mut self) -> Rotation {
        let axis = self.point(1.0).normalized().unwrap_or(Vec3::new(0.0, 1.0, 0.0));
        Rotation::about(axis, self.up_to(std::f32::consts::TAU))
    }

    /// Usually `usual`, but sometimes an edge case or any bit pattern at all.
    pub fn or_extreme(&mut self, usual: f32) -> f32 {
        match self.byte() {
            254 => self.pick(&EDGE_CASES),
            255 => f32::from_le_bytes([(); 4].map(|()| self.byte())),
            _ => usual,
        }
    }

    /// Usually `usual`, but sometimes with one coordinate replaced as by [`Self::or_extreme`].
    pub fn or_extreme_point(&mut self, usual: Vec3) -> Vec3 {
        let mut parts = usual.to_array();
        let extreme = self.or_extreme(usual.x);
        if extreme.to_bits() != usual.x.to_bits() {
            parts[self.below(3)] = extreme;
        }
        parts.into()
    }

    /// A buffer size of at most `enough`, and often only just below it.
    pub fn size_up_to(&mut self, enough: usize) -> usize {
        match self.below(4) {
            0 => enough,
            1 => enough.saturating_sub(self.below(64)),
            _ => enough * self.below(1024) / 1024,
        }
    }
}
