//! The side pass, the horizontal part of a move: up slopes, over steps and along walls.

use super::{contact_planes::SLIDE_BIAS, move_state::Move};
use crate::{
    math::{Vec3, max, min, square_root},
    memory::Storage,
    scene::{Filter, Hit},
};

/// The most contacts that one side pass handles.
const MAX_CONTACTS: u32 = 12;

/// The sine of the least angle by which a surface must lean over the capsule to be worth ducking
/// under. One that leans less is a wall.
const OVERHANG_SIN: f32 = 0.3;

/// The state of a side pass between one contact and the next.
struct SidePass {
    /// What is left of the horizontal motion that was asked for.
    desired: Vec3,
    /// The remaining motion, deflected along the walls met so far.
    deflected: Vec3,
    /// The normal of the walkable slope that the character is following, or else the up axis.
    slope: Vec3,
    /// The horizontal normal of a wall that the character still touches, or zero.
    wall: Vec3,
    /// The fraction of the remaining motion for which a step up lifts the capsule. It shrinks each
    /// time that an overhang is in the way.
    roll_share: f32,
}

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    /// Collides and slides horizontally by `desired`, stepping up where it can. `ground` is the
    /// normal of the contact that the character stands on.
    pub(super) fn side_pass(&mut self, desired: Vec3, ground: Option<Vec3>) {
        let up = self.up;
        let start = self.height();
        // Level motion would leave a downhill slope, and pass over a riser at its foot.
        let downhill =
            ground.filter(|&normal| self.is_walkable(normal) && normal.dot(desired) > 0.0);
        let slope = downhill.unwrap_or(up);
        let mut pass =
            SidePass { desired, deflected: desired, slope, wall: Vec3::ZERO, roll_share: 1.0 };
        for _ in 0..MAX_CONTACTS {
            let motion =
                pass.deflected - up * (pass.slope.dot(pass.deflected) / pass.slope.dot(up));
            let Some(hit) = self.sweep_and_move(motion) else { return };
            let skin = self.mover.settings.skin;
            pass.use_up(hit.distance / motion.length());
            if hit.distance > skin {
                pass.wall = Vec3::ZERO;
            }
            // The pass may have overshot the top of a slope or a step, so from the ground it may
            // still get under an overhang.
            let lift = max(self.height() - start, 0.0);
            if hit.normal.dot(up) < -OVERHANG_SIN
                && (lift > 0.0 || pass.slope.dot(pass.deflected) < 0.0)
                && (hit.distance > 0.01 * skin || pass.roll_share == 1.0)
            {
                self.sweep_and_move(-up * lift);
                pass.slope = up;
                pass.roll_share *= 0.25;
                continue;
            }

            let is_slope = self.is_walkable(hit.normal);
            if is_slope && self.can_walk_onto(&hit) {
                pass.slope = hit.normal;
                self.mover.foothold = self.mover.foothold.map(|_| hit.position);
            } else if !is_slope && self.step_up(&hit, &mut pass) {
                pass.slope = up;
            } else {
                self.movement.wall = Some(hit);
                if !pass.deflect(hit.normal, up) {
                    return;
                }
            }
        }
    }

    /// Rolls the capsule up an obstacle if that is a step, and returns whether it got anywhere. It
    /// rises along the contact's tangent, and no more than it must, so that it passes wherever it
    /// fits.
    fn step_up(&mut self, hit: &Hit, pass: &mut SidePass) -> bool {
        let Some(step) = self.step_at(hit) else { return false };
        let up = self.up;
        let skin = self.mover.settings.skin;
        let before = self.height();
        // The height at which the round foot clears the step's edge, after its next advance.
        let radius = self.mover.settings.radius + skin;
        let outwards = hit.normal.reject_from(up);
        let approach = max(-pass.deflected.dot(outwards), 0.0);
        let advance = max(pass.roll_share * approach / outwards.length(), skin);
        let to_edge = max(radius * outwards.length() - advance, 0.0);
        let clear = step.height + skin + square_root(max(radius * radius - to_edge * to_edge, 0.0))
            - radius;
        if clear <= before {
            return false;
        }
        let tangent_rise = approach / max(hit.normal.dot(up), 0.1 * SLIDE_BIAS);
        let rise = min(tangent_rise, clear - before);
        let has_risen = |this: &Self| this.height() - before > min(0.5 * rise, 0.01 * skin);

        let share = if rise < tangent_rise { rise / tangent_rise } else { 1.0 };
        let tangent = pass.deflected * share + up * rise;
        let motion = tangent + hit.normal * (tangent.length() * SLIDE_BIAS);
        match self.sweep_and_move(motion) {
            None => pass.use_up(share),
            Some(obstacle) if has_risen(self) => {
                pass.use_up(share * obstacle.distance / motion.length());
            }
            // The roll slides along what is in its way, such as a wall beside the step.
            Some(_) => {
                let start = self.mover.position;
                self.collide_and_slide(motion, |_, _, _| false);
                let slid = (self.mover.position - start).reject_from(up).length();
                pass.use_up(min(slid / pass.deflected.length(), 1.0));
                if !has_risen(self) {
                    return false;
                }
            }
        }
        self.mover.foothold = Some(step.foothold);
        true
    }
}

impl SidePass {
    /// Takes away the fraction of the motion that has been made.
    fn use_up(&mut self, fraction: f32) {
        self.desired *= 1.0 - fraction;
        self.deflected *= 1.0 - fraction;
    }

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
