//! The side pass, the horizontal part of a move: up slopes, over steps and along walls.

use super::move_state::{Move, SLIDE_BIAS};
use crate::{
    math::{Vec3, max, min},
    memory::Storage,
    scene::{Filter, Hit},
};

/// The most contacts that one side pass handles.
const MAX_CONTACTS: u32 = 12;

/// The state of a side pass between one contact and the next.
struct SidePass {
    /// What is left of the horizontal motion that was asked for.
    desired: Vec3,
    /// The remaining motion, deflected along the walls met so far.
    deflected: Vec3,
    /// The normal of the walkable slope that the character is climbing, or else the up axis.
    slope: Vec3,
    /// The horizontal normal of a wall that the character still touches, or zero.
    wall: Vec3,
}

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    /// Collides and slides horizontally by `desired`, stepping up where it can.
    pub(super) fn side_pass(&mut self, desired: Vec3) {
        let up = self.up;
        let mut pass = SidePass { desired, deflected: desired, slope: up, wall: Vec3::ZERO };
        for _ in 0..MAX_CONTACTS {
            let motion =
                pass.deflected - up * (pass.slope.dot(pass.deflected) / pass.slope.dot(up));
            let Some(hit) = self.sweep_and_move(motion) else { return };
            let fraction_left = 1.0 - hit.distance / motion.length();
            let has_moved_on = hit.distance > self.mover.settings.skin;
            pass.desired *= fraction_left;
            pass.deflected *= fraction_left;
            if has_moved_on {
                pass.wall = Vec3::ZERO;
            }
            // The slope may have ended before this contact, so horizontal motion may still pass
            // under the overhang.
            let may_pass_under = has_moved_on && hit.normal.dot(up) < 0.0 && pass.slope != up;

            if self.is_walkable(hit.normal) {
                pass.slope = hit.normal;
                self.mover.ground_height = self.mover.ground_height.map(|_| hit.position.dot(up));
            } else if may_pass_under || self.step_up(&hit) {
                pass.slope = up;
            } else {
                self.movement.wall = Some(hit);
                if !pass.deflect(hit.normal, up) {
                    return;
                }
            }
        }
    }

    /// Lifts the character to the top of an obstacle if that is a step, and returns whether it
    /// rose.
    fn step_up(&mut self, hit: &Hit) -> bool {
        let Some(step) = self.step_at(hit) else { return false };
        let before = self.height();
        let skin = self.mover.settings.skin;
        self.sweep_and_move(self.up * max(step.clearance + skin - before, 0.0));
        let rose = self.height() - before > 0.1 * skin;
        if rose {
            self.mover.ground_height = Some(step.ground_height);
        }
        rose
    }
}

impl SidePass {
    /// Deflects the motion along a surface that can't be walked on. Returns false if the character
    /// can go no farther.
    fn deflect(&mut self, normal: Vec3, up: Vec3) -> bool {
        // A steep slope counts as a vertical wall, so that it gives no lift. An overhang counts as
        // a wall along the line where it meets the ground's slope.
        let overhang = min(normal.dot(up), 0.0) / self.slope.dot(up);
        let Some(wall) =
            (normal.reject_from(up) - self.slope.reject_from(up) * overhang).normalized()
        else {
            return false;
        };
        let deflected = if self.desired.dot(wall) < 0.0 { self.desired } else { self.deflected }
            .reject_from(wall)
            .reject_from(wall);
        let is_same_wall = wall.dot(self.wall) > 0.999;
        let is_cornered =
            !is_same_wall && deflected.dot(self.wall) < -10.0 * SLIDE_BIAS * deflected.length();
        self.deflected = deflected + wall * (deflected.length() * SLIDE_BIAS);
        self.wall = wall;
        // Following the slope down would lead back into a bank that leans away.
        if normal.dot(up) > 0.0 && self.slope.dot(self.deflected) > 0.0 {
            self.slope = up;
        }
        !is_cornered
    }
}
