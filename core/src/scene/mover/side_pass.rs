//! The level part of a move: up slopes, over steps and along walls.

use super::advance::{HAIR, Trip};
use crate::{
    math::{Vec3, max, min},
    memory::Storage,
    scene::{Filter, Hit},
};

/// The most surfaces that one stride meets.
const MAX_CONTACTS: u32 = 12;

struct Stride {
    /// What is left of the level way that was asked for.
    wish: Vec3,
    /// What the walls make of that.
    level: Vec3,
    /// The normal of the walkable slope that it is going up, or else straight up.
    slope: Vec3,
    /// The level normal of a wall that it still touches, or zero.
    wall: Vec3,
}

impl<S: Storage, R: Storage, F: Filter> Trip<'_, S, R, F> {
    pub(super) fn stride(&mut self, wish: Vec3) {
        let up = self.up;
        let mut stride = Stride { wish, level: wish, slope: up, wall: Vec3::ZERO };
        for _ in 0..MAX_CONTACTS {
            let motion =
                stride.level - up * (stride.slope.dot(stride.level) / stride.slope.dot(up));
            let Some(hit) = self.travel(motion) else { return };
            let share_left = 1.0 - hit.distance / motion.length();
            let has_moved_on = hit.distance > self.mover.settings.skin;
            (stride.wish, stride.level) = (stride.wish * share_left, stride.level * share_left);
            if has_moved_on {
                stride.wall = Vec3::ZERO;
            }
            // The slope may have ended on the way here, so it isn't yet known to be pinched under
            // this.
            let may_duck = has_moved_on && hit.normal.dot(up) < 0.0 && stride.slope != up;

            if self.is_walkable(hit.normal) {
                stride.slope = hit.normal;
                self.mover.footing = self.mover.footing.map(|_| hit.position.dot(up));
            } else if may_duck || self.step_up(&hit) {
                stride.slope = up;
            } else {
                self.met.wall = Some(hit);
                if !stride.turn_along(hit.normal, up) {
                    return;
                }
            }
        }
    }

    /// Rises to the top of an obstacle if it is a step, and returns whether it rose.
    fn step_up(&mut self, hit: &Hit) -> bool {
        let (Some(step), before, skin) =
            (self.step_at(hit), self.height(), self.mover.settings.skin)
        else {
            return false;
        };
        self.travel(self.up * max(step.clearance + skin - before, 0.0));
        let rose = self.height() - before > 0.1 * skin;
        if rose {
            self.mover.footing = Some(step.footing);
        }
        rose
    }
}

impl Stride {
    /// Turns along a surface that can't be walked on, and returns whether there is a way on.
    fn turn_along(&mut self, normal: Vec3, up: Vec3) -> bool {
        // A steep slope is a wall, so that it gives no lift. An overhang is one where it meets the
        // slope.
        let overhang = min(normal.dot(up), 0.0) / self.slope.dot(up);
        let Some(wall) = (normal.across(up) - self.slope.across(up) * overhang).normalized() else {
            return false;
        };
        let level = if self.wish.dot(wall) < 0.0 { self.wish } else { self.level }
            .across(wall)
            .across(wall);
        let is_same_wall = wall.dot(self.wall) > 0.999;
        let is_cornered = !is_same_wall && level.dot(self.wall) < -10.0 * HAIR * level.length();
        (self.level, self.wall) = (level + wall * (level.length() * HAIR), wall);
        // Following the slope down would lead back into a bank that leans away.
        if normal.dot(up) > 0.0 && self.slope.dot(self.level) > 0.0 {
            self.slope = up;
        }
        !is_cornered
    }
}
