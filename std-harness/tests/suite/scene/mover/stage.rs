//! Poses a test, which is written in metres with y up, at a random scale, place and orientation.

use fastrand::Rng;
use trailcast::{
    IntoVec3, Movement, Mover, MoverSettings, Query, Rotation, Scene, Transform, Triangle, UpAxis,
    Vec3,
};

use crate::support::*;

/// The radius, height and climb of each size of character.
const SIZES: [[f32; 3]; 5] =
    [[0.4, 1.8, 0.4], [0.6, 2.0, 0.9], [0.3, 1.7, 0.3], [0.5, 2.0, 0.25], [0.4, 1.8, 0.55]];

#[derive(Debug)]
pub(super) struct Stage {
    pub(super) radius: f32,
    pub(super) height: f32,
    pub(super) climb: f32,
    pub(super) max_slope_degrees: f32,
    pub(super) rides_ground: bool,
    /// The distance walked in a frame.
    pub(super) speed: f32,
    /// How far a frame's displacement points down while the character is grounded.
    pub(super) gravity: f32,
    up: UpAxis,
    pub(super) to_world: Transform,
}

impl Stage {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let [radius, height, climb] = pick(rng, SIZES);
        let scale = pick(rng, [1.0, 1.0, 1000.0, 0.01]);
        let up = pick(rng, [UpAxis::Y, UpAxis::Z]);
        let yaw = pick(rng, [0.0, 1.0, 1.0]) * random::between(rng, 0.0, 6.3);
        let origin = random::point(rng, 50.0 * scale) * pick(rng, [0.0, 1.0]);
        let rotation =
            Rotation::between([0.0, 1.0, 0.0], up.vector()) * Rotation::about([0.0, 1.0, 0.0], yaw);
        Self {
            radius,
            height,
            climb,
            max_slope_degrees: 45.0,
            rides_ground: false,
            speed: pick(rng, [0.01, 0.03, 0.07, 0.15, 0.5]) * random::between(rng, 0.8, 1.2),
            gravity: pick(rng, [0.0, 0.003, 0.05, 0.15]),
            up,
            to_world: Transform::at(origin).with_rotation(rotation).with_scale([scale; 3]),
        }
    }

    pub(super) fn skin(&self) -> f32 {
        0.025 * self.radius
    }

    pub(super) fn scene(&self, parts: &[Vec<Triangle>]) -> Scene<Vec<u8>> {
        scene(&[(0, transformed(parts.concat(), |at| self.to_world.apply(at)))])
    }

    pub(super) fn settings(&self) -> MoverSettings {
        let scale = self.to_world.scale.x;
        let mut settings =
            MoverSettings::for_agent(self.radius * scale, self.height * scale, self.climb * scale);
        settings.max_slope_degrees = self.max_slope_degrees;
        settings.up = self.up;
        settings.rides_ground = self.rides_ground;
        settings
    }

    pub(super) fn mover_at(&self, position: impl IntoVec3) -> Mover {
        Mover::new(&self.settings(), self.to_world.apply(position)).unwrap()
    }

    /// A character that has been dropped from above `position`, and has landed.
    #[track_caller]
    pub(super) fn mover_on(&self, scene: &Scene<Vec<u8>>, [x, y, z]: [f32; 3]) -> Mover {
        let mut mover = self.mover_at([x, y + self.radius, z]);
        self.advance(&mut mover, scene, [0.0, -2.0 * self.radius, 0.0]);
        assert!(mover.is_grounded(), "{self:?}");
        mover
    }

    pub(super) fn vector(&self, vector: impl IntoVec3) -> Vec3 {
        Transform { position: Vec3::ZERO, ..self.to_world }.apply(vector)
    }

    pub(super) fn position(&self, mover: &Mover) -> Vec3 {
        let Transform { position, rotation, scale } = self.to_world;
        let [x, y, z, w] = rotation.into();
        Rotation::from([-x, -y, -z, w]) * (mover.position() - position) / scale
    }

    pub(super) fn advance(
        &self,
        mover: &mut Mover,
        scene: &Scene<Vec<u8>>,
        displacement: impl IntoVec3,
    ) -> Movement {
        mover.advance(scene, &Query::new(), self.vector(displacement)).unwrap()
    }

    /// Walks for `distance` at `heading` degrees from x towards z. Returns how many frames were
    /// spent in the air.
    pub(super) fn walk(
        &self,
        mover: &mut Mover,
        scene: &Scene<Vec<u8>>,
        heading: f32,
        distance: f32,
    ) -> usize {
        let frames = (distance / self.speed).ceil();
        let (z, x) = heading.to_radians().sin_cos();
        let stride = Vec3::new(x, 0.0, z) * (distance / frames);
        let mut is_airborne = || {
            let fall = if mover.is_grounded() { self.gravity } else { 0.1 };
            self.advance(mover, scene, Vec3 { y: -fall, ..stride }).ground.is_none()
        };
        (0..frames as usize).filter(|_| is_airborne()).count()
    }
}

pub(super) fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}

/// Runs `case` on a random stage for each seed, and fails with the faults that it returns.
#[track_caller]
pub(super) fn for_each_stage(
    count: u64,
    case: impl Fn(&mut Stage, &mut Rng) -> Result<(), String>,
) {
    let fault = |seed| {
        let rng = &mut Rng::with_seed(seed);
        let stage = &mut Stage::random(rng);
        case(stage, rng).err().map(|fault| format!("seed {seed}: {fault}\n    {stage:?}"))
    };
    let faults: Vec<String> = seeds(count).filter_map(fault).collect();
    let first = &faults[..faults.len().min(8)];
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), first.join("\n"));
}

/// Ends a case with a fault unless a condition holds.
macro_rules! require {
    ($condition:expr, $($fault:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($fault)+));
        }
    };
}

pub(super) use require;
