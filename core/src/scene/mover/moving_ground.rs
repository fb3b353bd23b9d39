//! Ground that moves between one move and the next.

use super::{controller::GroundPose, move_state::Move};
use crate::{
    math::{MAX_COORDINATE, Rotation, Vec3, max, min},
    memory::Storage,
    scene::{Filter, Hit},
};

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    /// Follows the ground's motion since the last move, and returns what is left of `displacement`.
    pub(super) fn follow_ground(&mut self, displacement: Vec3) -> Vec3 {
        let Some((motion, turn)) = self.ground_motion() else { return displacement };
        if self.mover.settings.rides_ground {
            self.movement.carried = self.carry(motion);
            self.movement.turned = turn;
            return displacement;
        }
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

    /// If the ground's shape has moved: how far that takes the character, and how the shape turned.
    fn ground_motion(&mut self) -> Option<(Vec3, Rotation)> {
        let GroundPose { shape, transform, contact, .. } = self.mover.ground_pose.as_ref()?;
        let moved = self.scene.shape(*shape).ok()?.transform;
        if moved == *transform {
            return None;
        }
        self.query.filter.moved_ground = Some(*shape);
        let [x, y, z, w] = transform.rotation.into();
        let turn = moved.rotation * Rotation::from([-x, -y, -z, w]);
        // The capsule stays upright, so it is the centre of its round foot that keeps its place.
        let to_center = self.mover.position + self.up * self.mover.settings.radius - *contact;
        let contact_motion = moved.apply(transform.prepared().to_local(*contact)) - *contact;
        let motion = contact_motion + (turn * to_center - to_center);
        let is_in_range = (self.mover.position + motion).max_abs() <= MAX_COORDINATE;
        is_in_range.then_some((motion, turn))
    }

    /// Moves with the ground as far as other shapes allow, and returns how far that is.
    fn carry(&mut self, motion: Vec3) -> Vec3 {
        let start = self.mover.position;
        let foothold = self.mover.foothold;
        let rise = motion.dot(self.up);
        self.query.filter.is_carried = true;
        self.sweep_and_move(self.up * max(rise, 0.0));
        self.side_pass(motion.reject_from(self.up), None);
        self.sweep_and_move(self.up * min(rise, 0.0));
        self.query.filter.is_carried = false;
        let offset = self.mover.position - start;
        self.mover.foothold = foothold.map(|foothold| foothold + offset);
        offset
    }
}
