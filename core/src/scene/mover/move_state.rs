//! The state of one move, and the capsule sweeps and probe rays that its passes are made of.

use super::{Movement, Mover};
use crate::{
    geometry::{Convex, ConvexCore, Ray, Sweep},
    math::Vec3,
    memory::Storage,
    scene::{Filter, Hit, Query, Scene},
};

/// A slide is biased away from its surface by this fraction of its length, or rounding would make
/// the next sweep hit that surface again.
pub(super) const SLIDE_BIAS: f32 = 1e-4;

/// A move in progress: a working copy of the character, the scene, and what has been hit so far.
pub(super) struct Move<'a, S, R, F> {
    pub(super) mover: Mover,
    pub(super) up: Vec3,
    pub(super) movement: Movement,
    pub(super) scene: &'a Scene<S, R>,
    pub(super) query: Query<F>,
}

impl<'a, S: Storage, R: Storage, F: Filter> Move<'a, S, R, F> {
    pub(super) fn new(mover: Mover, scene: &'a Scene<S, R>, query: Query<F>) -> Self {
        let movement = Movement {
            offset: Vec3::ZERO,
            ground: None,
            wall: None,
            ceiling: None,
            is_wedged: false,
        };
        Self { mover, up: mover.settings.up.vector(), movement, scene, query }
    }

    /// Moves the capsule along `motion` up to the first blocking hit, and returns that hit.
    pub(super) fn sweep_and_move(&mut self, motion: Vec3) -> Option<Hit> {
        let hit = self.sweep(motion);
        self.mover.position += hit.map_or(motion, |hit| motion * (hit.distance / motion.length()));
        hit
    }

    pub(super) fn sweep(&self, motion: Vec3) -> Option<Hit> {
        let capsule = self.capsule();
        let length = Some(motion.length()).filter(|&length| length > 0.0)?;
        self.scene.sweep_block(
            &Sweep {
                solid: capsule,
                path: Ray::unchecked(capsule.center, motion.normalized()?, length),
            },
            &self.query,
        )
    }

    /// Casts a short probe ray along a unit direction.
    pub(super) fn probe(&self, origin: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        self.scene.raycast_block(&Ray::unchecked(origin, direction, length), &self.query)
    }

    /// The character's capsule, inflated by its skin.
    pub(super) fn capsule(&self) -> Convex<'static> {
        let Mover { settings, position, .. } = &self.mover;
        let middle = 0.5 * settings.height;
        let radius = settings.radius;
        Convex {
            center: *position + self.up * middle,
            core: ConvexCore::Segment(self.up * (middle - radius)),
            radius: radius + settings.skin,
        }
    }

    /// The height of the character's feet along the up axis.
    pub(super) fn height(&self) -> f32 {
        self.mover.position.dot(self.up)
    }
}
