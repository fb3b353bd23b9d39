//! Ground that moves between one move and the next.

use super::{controller::GroundPose, move_state::Move};
use crate::{
    math::{Vec3, max, min},
    memory::Storage,
    scene::{Filter, Hit},
};

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    /// Follows the ground's motion since the last move, and returns what is left of `displacement`.
    pub(super) fn follow_ground(&mut self, displacement: Vec3) -> Vec3 {
        let Some(motion) = self.ground_motion() else { return displacement };
        // Rising no faster than the ground is no jump.
        let rise = displacement.dot(self.up);
        let ground_rise = max(motion.dot(self.up), 0.0);
        if rise <= 0.0 {
            return displacement;
        }
        // The caller's figure for the ground's motion is rounded otherwise than ours.
        let is_jump = rise > ground_rise + 0.1 * self.mover.settings.skin;
        self.carry(self.up * min(rise, ground_rise));
        displacement - self.up * if is_jump { ground_rise } else { rise }
    }

    /// Remembers where the ground is, for the next move.
    pub(super) fn note_ground_pose(&mut self) {
        self.mover.ground_pose = self.movement.ground.and_then(|ground| {
            let transform = self.scene.shape(ground.shape).ok()?.transform;
            let Hit { shape, position, normal, .. } = ground;
            Some(GroundPose { shape, transform, contact: position, normal })
        });
    }

    /// How far the ground has taken the character's place on it, if its shape has moved.
    fn ground_motion(&mut self) -> Option<Vec3> {
        let GroundPose { shape, transform, contact, .. } = self.mover.ground_pose.as_ref()?;
        let moved = self.scene.shape(*shape).ok()?.transform;
        if moved == *transform {
            return None;
        }
        self.query.filter.moved_ground = Some(*shape);
        Some(moved.apply(transform.prepared().to_local(*contact)) - *contact)
    }

    /// Moves with the ground, as far as other shapes allow.
    fn carry(&mut self, motion: Vec3) {
        self.query.filter.is_carried = true;
        self.mover.foothold = self.mover.foothold.map(|foothold| foothold + motion);
        self.sweep_and_move(motion);
        self.query.filter.is_carried = false;
    }
}
