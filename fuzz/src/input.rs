//! Choices from the fuzzer's bytes. Any bytes will do, and after the last each is the first.

use trailcast::{Aabb, Rotation, Vec3};

/// Numbers that break careless code.
const AWKWARD: [f32; 12] = [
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

pub struct Dice<'a>(pub &'a [u8]);

impl Dice<'_> {
    pub fn is_spent(&self) -> bool {
        self.0.is_empty()
    }

    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn flip(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    pub fn below(&mut self, count: usize) -> usize {
        let wide = if count > 256 { usize::from(self.byte()) << 8 } else { 0 };
        (wide | usize::from(self.byte())) % count.max(1)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// From 0 to `most`. Half are on a lattice, where things touch and tie.
    pub fn up_to(&mut self, most: f32) -> f32 {
        let coarse = self.byte();
        let fine = if coarse % 2 == 1 { f32::from(self.byte()) / 256.0 } else { 0.0 };
        (f32::from(coarse / 2) + fine) * (most / 128.0)
    }

    pub fn within(&mut self, reach: f32) -> f32 {
        self.up_to(2.0 * reach) - reach
    }

    pub fn point(&mut self, reach: f32) -> Vec3 {
        [(); 3].map(|()| self.within(reach)).into()
    }

    pub fn bounds(&mut self, reach: f32) -> Aabb {
        Aabb::around([self.point(reach), self.point(reach)])
    }

    pub fn rotation(&mut self) -> Rotation {
        let axis = self.point(1.0).normalized().unwrap_or(Vec3::new(0.0, 1.0, 0.0));
        Rotation::about(axis, self.up_to(std::f32::consts::TAU))
    }

    /// Mostly `usual`, but sometimes any float at all.
    pub fn or_wild(&mut self, usual: f32) -> f32 {
        match self.byte() {
            254 => self.pick(&AWKWARD),
            255 => f32::from_le_bytes([(); 4].map(|()| self.byte())),
            _ => usual,
        }
    }

    /// The same for one coordinate of a point.
    pub fn or_wild_point(&mut self, usual: Vec3) -> Vec3 {
        let mut parts = usual.to_array();
        let wild = self.or_wild(usual.x);
        if wild.to_bits() != usual.x.to_bits() {
            parts[self.below(3)] = wild;
        }
        parts.into()
    }

    /// Mostly less than `enough`, and often only just.
    pub fn size(&mut self, enough: usize) -> usize {
        match self.below(4) {
            0 => enough,
            1 => enough.saturating_sub(self.below(64)),
            _ => enough * self.below(1024) / 1024,
        }
    }
}
