//! Seeded inputs, with many of the kinds on which CPUs disagree: zeros of both signs, ties,
//! subnormals, huge values and NaN.

use core::hint::black_box;

use trailcast::{Aabb, Convex, Result, Rotation, Transform, Vec3};

/// Generates query inputs in and around a box.
pub struct InputRng {
    source: fastrand::Rng,
    bounds: Aabb,
    /// A metre, in world units. Half of all lengths and points snap to a lattice of half metres, so
    /// that ties and exact contacts are common.
    pub(crate) metre: f32,
}

impl InputRng {
    /// A generator for a scene within `bounds`, in which a metre is `metre` long.
    pub fn new(seed: u64, bounds: Aabb, metre: f32) -> Self {
        Self { source: fastrand::Rng::with_seed(seed), bounds, metre }
    }

    /// A random integer, of which the optimiser can assume nothing.
    pub fn next_u32(&mut self) -> u32 {
        black_box(self.source.u32(..))
    }

    /// True one time in `times`.
    pub fn one_in(&mut self, times: u32) -> bool {
        self.next_u32().is_multiple_of(times)
    }

    /// One of `choices`.
    pub fn pick<T: Copy, const COUNT: usize>(&mut self, choices: [T; COUNT]) -> T {
        black_box(choices[self.next_u32() as usize % COUNT])
    }

    /// A uniform number from `low` to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        black_box(low + (high - low) * ((self.next_u32() >> 8) as f32 / 16_777_216.0))
    }

    /// A length of up to `max` metres, which may be zero.
    pub fn length(&mut self, max: f32) -> f32 {
        let length = self.between(0.0, max * self.metre);
        if self.one_in(2) { self.snapped(length) } else { length }
    }

    /// A uniform point in the box.
    pub fn uniform_point(&mut self) -> Vec3 {
        let fractions = Vec3::from([(); 3].map(|()| self.between(0.0, 1.0)));
        self.bounds.min + self.bounds.size() * fractions
    }

    /// A point in the box, often on the lattice.
    pub fn point(&mut self) -> Vec3 {
        let point = self.uniform_point().to_array();
        if self.one_in(2) { point.map(|component| self.snapped(component)) } else { point }.into()
    }

    /// An offset of up to `max` metres along each axis.
    pub fn offset(&mut self, max: f32) -> Vec3 {
        [(); 3].map(|()| self.length(max) * self.pick([1.0, -1.0])).into()
    }

    /// A direction, often along an axis or a diagonal, or next to one. It may be zero.
    pub fn direction(&mut self) -> Vec3 {
        let is_special = self.one_in(2);
        let mut component = || match is_special {
            true => self.pick([0.0, -0.0, 0.0, -0.0, 1.0, -1.0, 1.0, -1.0, 1e-7, -1e-20, 1e-42]),
            false => self.between(-1.0, 1.0),
        };
        Vec3::new(component(), component(), component())
    }

    /// A query's maximum distance: up to 20 metres, or unlimited.
    pub fn max_distance(&mut self) -> f32 {
        let near = self.length(20.0);
        self.pick([near, near, f32::INFINITY, f32::MAX])
    }

    /// Returns `vector`, one time in 16 with a coordinate made extreme or NaN.
    pub fn sometimes_extreme(&mut self, vector: Vec3) -> Vec3 {
        if !self.one_in(16) {
            return vector;
        }
        let extreme = self.pick([f32::NAN, f32::INFINITY, -3e38, 1e9, -1e9, 3e6, 1e-45, -0.0]);
        self.pick([
            Vec3 { x: extreme, ..vector },
            Vec3 { y: extreme, ..vector },
            Vec3 { z: extreme, ..vector },
        ])
    }

    /// The identity, a quarter turn, a half turn, or a random rotation.
    pub fn rotation(&mut self) -> Rotation {
        let any = [(); 4].map(|()| self.between(-1.0, 1.0));
        self.pick([[0., 0., 0., 1.], [0., 1., 0., 1.], [1., 0., 0., 0.], any, any]).into()
    }

    /// A sphere, a capsule, a box or a triangle, which may have no size.
    pub fn solid(&mut self, center: Vec3) -> Result<Convex<'static>> {
        match self.next_u32() % 5 {
            0 => Convex::sphere(center, self.length(1.5)),
            1 => Convex::capsule(center, center + self.offset(1.5), self.length(1.0)),
            2 => Convex::cuboid(
                Transform::at(center).with_rotation(self.rotation()),
                self.offset(1.5).abs(),
            ),
            3 => Convex::cylinder(
                Transform::at(center).with_rotation(self.rotation()),
                self.length(1.0),
                self.length(1.0),
            ),
            _ => Convex::triangle([(); 3].map(|()| center + self.offset(2.0))),
        }
    }

    fn snapped(&self, value: f32) -> f32 {
        let step = 0.5 * self.metre;
        ((value / step) as i32 as f32 * step).copysign(value)
    }
}
