//! Seeded inputs, with many of the kinds on which CPUs disagree: zeros of both signs, ties,
//! subnormals, huge values and NaN.

use core::hint::black_box;

use trailcast::{Aabb, Convex, Result, Rotation, Transform, Vec3};

/// Makes inputs in and around a box.
pub struct Dice {
    random: fastrand::Rng,
    bounds: Aabb,
    /// A metre, in the world's units. Half of all numbers are whole halves of it, so that much
    /// coincides.
    pub(crate) unit: f32,
}

impl Dice {
    /// Dice for a world within `bounds`.
    pub fn new(seed: u64, bounds: Aabb, unit: f32) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), bounds, unit }
    }

    /// Any number. The compiler can assume nothing of it.
    pub fn number(&mut self) -> u32 {
        black_box(self.random.u32(..))
    }

    /// True one time in `times`.
    pub fn one_in(&mut self, times: u32) -> bool {
        self.number().is_multiple_of(times)
    }

    /// One of some choices.
    pub fn pick<T: Copy, const COUNT: usize>(&mut self, choices: [T; COUNT]) -> T {
        black_box(choices[self.number() as usize % COUNT])
    }

    /// An ordinary number in a range.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        black_box(low + (high - low) * ((self.number() >> 8) as f32 / 16_777_216.0))
    }

    /// A length of up to so many metres, which may be zero.
    pub fn length(&mut self, most: f32) -> f32 {
        let length = self.between(0.0, most * self.unit);
        if self.one_in(2) { self.snapped(length) } else { length }
    }

    /// An ordinary point in the box.
    pub fn inside(&mut self) -> Vec3 {
        let fractions = Vec3::from([(); 3].map(|()| self.between(0.0, 1.0)));
        self.bounds.min + self.bounds.size() * fractions
    }

    /// A point in the box, often on the lattice.
    pub fn point(&mut self) -> Vec3 {
        let point = self.inside().to_array();
        if self.one_in(2) { point.map(|part| self.snapped(part)) } else { point }.into()
    }

    /// An offset of up to so many metres on each axis.
    pub fn offset(&mut self, most: f32) -> Vec3 {
        [(); 3].map(|()| self.length(most) * self.pick([1.0, -1.0])).into()
    }

    /// A direction, often along an axis or a diagonal, or next to one. It may be zero.
    pub fn direction(&mut self) -> Vec3 {
        let is_special = self.one_in(2);
        let mut part = || match is_special {
            true => self.pick([0.0, -0.0, 0.0, -0.0, 1.0, -1.0, 1.0, -1.0, 1e-7, -1e-20, 1e-42]),
            false => self.between(-1.0, 1.0),
        };
        Vec3::new(part(), part(), part())
    }

    /// How far a query reaches.
    pub fn range(&mut self) -> f32 {
        let near = self.length(20.0);
        self.pick([near, near, f32::INFINITY, f32::MAX])
    }

    /// The same vector, or now and then one with a coordinate that is extreme or no number.
    pub fn spoiled(&mut self, vector: Vec3) -> Vec3 {
        if !self.one_in(16) {
            return vector;
        }
        let odd = self.pick([f32::NAN, f32::INFINITY, -3e38, 1e9, -1e9, 3e6, 1e-45, -0.0]);
        self.pick([Vec3 { x: odd, ..vector }, Vec3 { y: odd, ..vector }, Vec3 { z: odd, ..vector }])
    }

    /// No turn, a quarter or a half turn, or any other.
    pub fn rotation(&mut self) -> Rotation {
        let any = [(); 4].map(|()| self.between(-1.0, 1.0));
        self.pick([[0., 0., 0., 1.], [0., 1., 0., 1.], [1., 0., 0., 0.], any, any]).into()
    }

    /// A sphere, a capsule, a box or a triangle, which may have no size.
    pub fn solid(&mut self, center: Vec3) -> Result<Convex<'static>> {
        match self.number() % 4 {
            0 => Convex::sphere(center, self.length(1.5)),
            1 => Convex::capsule(center, center + self.offset(1.5), self.length(1.0)),
            2 => Convex::cuboid(
                Transform::at(center).with_rotation(self.rotation()),
                self.offset(1.5).abs(),
            ),
            _ => Convex::triangle([(); 3].map(|()| center + self.offset(2.0))),
        }
    }

    fn snapped(&self, value: f32) -> f32 {
        let step = 0.5 * self.unit;
        ((value / step) as i32 as f32 * step).copysign(value)
    }
}
