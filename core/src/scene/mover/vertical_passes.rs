//! The up pass and the down pass: jumps, falls, and snapping to the ground.

use super::move_state::Move;
use crate::{
    math::{Vec3, max, min},
    memory::Storage,
    scene::{Filter, Hit},
};

/// How many slides a snap may take to get past a bank. A slide is straight, so a single one would
/// leave a convex edge and miss the ground beside it.
const SNAP_SLIDES: u32 = 8;

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    /// Moves up by `height`, sliding along ceilings and recording the last.
    pub(super) fn up_pass(&mut self, height: f32) {
        self.collide_and_slide(self.up * height, |this, hit, _| {
            this.movement.ceiling =
                Some(*hit).filter(|hit| hit.normal.dot(this.up) < 0.0).or(this.movement.ceiling);
            false
        });
    }

    /// Moves down by `fall`, and by as much as `snap` more if that reaches ground.
    pub(super) fn down_pass(&mut self, fall: f32, snap: f32) {
        let down = -self.up;
        let foothold = self.mover.foothold;
        match self.sweep(down * (fall + snap)) {
            None => self.move_by(down * fall, None),
            Some(hit) if self.land_on(&hit) => self.move_by(down * hit.distance, Some(&hit)),
            Some(hit) if self.mover.is_grounded() && self.snap_past(&hit, fall + snap) => {}
            Some(_) => self.slide_down(fall),
        }
        if self.movement.ground.is_none() {
            self.mover.foothold = None;
        }
        self.slide_off_blocked_ground(foothold, fall);
        self.note_ground_pose();
        debug_assert_eq!(self.movement.ground.is_some(), self.mover.is_grounded());
    }

    /// Snaps to ground that is up to `reach` below, down a bank that stands in the way. Returns
    /// false, with nothing changed, if there is no such ground within a radius to the side.
    fn snap_past(&mut self, bank: &Hit, reach: f32) -> bool {
        let start = self.mover.position;
        let foothold = self.mover.foothold;
        // A slide keeps this part of a fall's height: the squared sine of the slope.
        let height_kept = max(bank.normal.reject_from(self.up).length_squared(), 1.0 / 64.0);
        // The slides may be undone, so the observer is told only of their outcome.
        let observer = self.observer.take();
        let mut has_snapped = false;
        for _ in 0..SNAP_SLIDES {
            self.slide_down(min(0.25 * reach / height_kept, reach));
            let offset = self.mover.position - start;
            // The ground may fall away farther where the slide leads.
            let shift = offset.reject_from(self.up).length();
            let is_in_reach =
                shift <= self.mover.settings.radius && -offset.dot(self.up) <= reach + shift;
            has_snapped = is_in_reach && self.movement.ground.is_some();
            if has_snapped || !is_in_reach {
                break;
            }
        }
        let offset = core::mem::replace(&mut self.mover.position, start) - start;
        self.observer = observer;
        if has_snapped {
            let ground = self.movement.ground;
            self.move_by(Vec3::ZERO, Some(bank));
            self.move_by(offset, ground.as_ref());
        } else {
            self.mover.foothold = foothold;
            self.movement.ground = None;
        }
        has_snapped
    }

    fn slide_down(&mut self, fall: f32) {
        let before = self.height();
        // A crease with a blocked side is blocked ground, whichever side was hit last.
        let mut blocked = None;
        let last_contact = self.collide_and_slide(-self.up * fall, |this, hit, crease| {
            blocked = this.blocked_shape(hit).map(|_| *hit).or(blocked);
            let side = blocked.as_ref().unwrap_or(hit);
            this.land_on(hit) || crease.is_some_and(|crease| this.land_in_crease(side, crease))
        });
        // A pit can have more sides than a slide has contacts.
        if let Some(hit) = last_contact
            && before - self.height() < 0.01 * min(fall, self.mover.settings.skin)
        {
            self.land_in_crease(&blocked.unwrap_or(hit), Vec3::ZERO);
        }
    }

    /// Makes a contact the ground if the character can stand on it, and returns whether it can.
    fn land_on(&mut self, hit: &Hit) -> bool {
        let foothold = self.foothold_on(hit);
        if foothold.is_some() {
            self.movement.ground = Some(*hit);
            self.mover.foothold = foothold;
        }
        foothold.is_some()
    }

    /// Makes the crease between steep slopes the ground, if the crease is no steeper than the slope
    /// limit. `crease` is what they leave of a fall of unit length, which is as long as the sine of
    /// the crease's slope.
    fn land_in_crease(&mut self, hit: &Hit, crease: Vec3) -> bool {
        let slope_cos = self.mover.min_slope_cos;
        let is_gentle = 1.0 - crease.length_squared() >= slope_cos * slope_cos;
        if is_gentle {
            self.movement.ground = Some(*hit);
            self.mover.foothold = Some(self.mover.position);
        }
        is_gentle
    }
}
