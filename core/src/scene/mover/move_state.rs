//! The state of one move, and the capsule sweeps and probe rays that its passes are made of.

use super::{Movement, Mover, move_filter::MoveFilter};
use crate::{
    geometry::{Ray, Sweep},
    math::Vec3,
    memory::Storage,
    scene::{Filter, Hit, Query, Scene},
};

/// A move in progress: the character, the scene, and what has been hit so far.
pub(super) struct Move<'a, S, R, F> {
    pub(super) mover: &'a mut Mover,
    pub(super) up: Vec3,
    pub(super) movement: Movement,
    pub(super) scene: &'a Scene<S, R>,
    pub(super) query: Query<MoveFilter<'a, S, R, F>>,
}

impl<'a, S: Storage, R: Storage, F: Filter> Move<'a, S, R, F> {
    pub(super) fn new(mover: &'a mut Mover, scene: &'a Scene<S, R>, query: &'a Query<F>) -> Self {
        let query = query.blocks_only().sliding(true);
        let up = mover.settings.up.vector();
        let filter = MoveFilter {
            caller: query.filter,
            scene,
            one_way_up: query.flags.cull_back_faces.then_some(up),
            radius: mover.settings.radius,
            skin: mover.settings.skin,
            passing: mover.passing.filter(|_| query.flags.cull_back_faces),
            moved_ground: None,
            is_carried: false,
        };
        let movement = Movement {
            offset: Vec3::ZERO,
            ground: None,
            wall: None,
            ceiling: None,
            is_wedged: false,
        };
        Self { mover, up, movement, scene, query: query.filter(filter) }
    }

    /// Moves the capsule along `motion` up to the first blocking hit, and returns that hit.
    pub(super) fn sweep_and_move(&mut self, motion: Vec3) -> Option<Hit> {
        let hit = self.sweep(motion);
        self.mover.position += hit.map_or(motion, |hit| motion * (hit.distance / motion.length()));
        hit
    }

    pub(super) fn sweep(&self, motion: Vec3) -> Option<Hit> {
        let capsule = self.mover.capsule_with_skin();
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

    /// The height of the character's feet along the up axis.
    pub(super) fn height(&self) -> f32 {
        self.mover.position.dot(self.up)
    }
}
