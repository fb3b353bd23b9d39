//! What bears a character, and what it can step onto.
//!
//! A capsule meets a stair at its edge, where the contact's normal is as steep as a cliff's. So
//! short rays feel their way up the obstacle, rung by rung, to see whether it levels out in time.

use super::advance::Trip;
use crate::{
    math::{Vec3, max, min},
    memory::Storage,
    scene::{Filter, Hit},
};

/// The rungs in the height of the tallest step.
const RUNGS: u32 = 8;

pub(super) struct Step {
    /// A height at which the obstacle is out of the way.
    pub(super) clearance: f32,
    /// The height from which the next step is measured. It rises only with walkable ground, so no
    /// chain of steep edges leads up a cliff.
    pub(super) footing: f32,
}

impl<S: Storage, R: Storage, F: Filter> Trip<'_, S, R, F> {
    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.mover.min_upness
    }

    /// The character's footing if it came to rest on this contact, unless it would slide off.
    pub(super) fn footing_on(&self, hit: &Hit) -> Option<f32> {
        if self.is_walkable(hit.normal) {
            return Some(hit.position.dot(self.up));
        }
        let inwards = -hit.normal.across(self.up).normalized()?;
        self.ledge_at(hit.position, inwards).or_else(|| Some(self.step_at(hit)?.footing))
    }

    /// The step that a steep contact belongs to, if the character stands and it is low enough.
    pub(super) fn step_at(&self, hit: &Hit) -> Option<Step> {
        let settings = &self.mover.settings;
        let footing = self.mover.footing?;
        let up = self.up;
        let inwards = -hit.normal.across(up).normalized()?;
        let highest = footing + settings.climb;
        let rung = settings.climb / RUNGS as f32;
        // Over one rung, anything steeper than the limit recedes by less than this.
        let upness = self.mover.min_upness;
        let run_per_rise = upness / libm::sqrtf(max(1.0 - upness * upness, 0.01));
        let mut point = hit.position;
        for _ in 0..=RUNGS {
            let room = highest + 0.5 * settings.skin - point.dot(up);
            if room <= 0.25 * settings.skin {
                break;
            }
            let rise = min(max(rung, settings.skin), room);
            let origin = point + up * rise - inwards * settings.skin;
            let reach = rise * run_per_rise + 2.0 * settings.skin;
            match self
                .feel(origin, inwards, reach)
                .filter(|next| !self.is_walkable(next.normal) || next.distance == 0.0)
            {
                Some(next) => point = next.position,
                None => {
                    let top = self
                        .feel(origin + inwards * reach, -up, rise + settings.skin)
                        .filter(|top| top.distance > 0.0);
                    let footing = top
                        .filter(|top| self.is_walkable(top.normal))
                        .map_or(footing, |top| top.position.dot(up));
                    return Some(Step { clearance: origin.dot(up), footing });
                }
            }
        }
        None
    }

    /// The height of walkable ground whose edge is at `point`, if the character can stand on it.
    fn ledge_at(&self, point: Vec3, inwards: Vec3) -> Option<f32> {
        let settings = &self.mover.settings;
        let up = self.up;
        let top =
            self.feel(point + (inwards + up * 2.0) * settings.skin, -up, 4.0 * settings.skin)?;
        let is_in_reach = self
            .mover
            .footing
            .is_none_or(|footing| point.dot(up) <= footing + settings.climb + settings.skin);
        (is_in_reach && top.distance > 0.0 && self.is_walkable(top.normal))
            .then(|| top.position.dot(up))
    }
}
