//! Ground probes: what a character can stand on, and what it can step up onto.
//!
//! A capsule meets a stair at its edge, where the contact's normal is as steep as a cliff's. So
//! short rays probe the obstacle at rising heights, to see whether it levels out within the climb
//! height.

use super::move_state::Move;
use crate::{
    math::{Vec3, max, min},
    memory::Storage,
    scene::{Filter, Hit},
};

/// How many probes span the height of the tallest step.
const PROBES_PER_CLIMB: u32 = 8;

/// The top of an obstacle that is low enough to step up onto.
pub(super) struct StepTop {
    /// A height at which the capsule's feet clear the obstacle.
    pub(super) clearance: f32,
    /// The height from which the next step is measured. It rises only with walkable ground, so no
    /// chain of steep edges leads up a cliff.
    pub(super) ground_height: f32,
}

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.mover.min_slope_cos
    }

    /// The character's ground height if it came to rest on this contact, or `None` if it would
    /// slide off.
    pub(super) fn ground_height_on(&self, hit: &Hit) -> Option<f32> {
        if self.is_walkable(hit.normal) {
            return Some(hit.position.dot(self.up));
        }
        let inwards = -hit.normal.reject_from(self.up).normalized()?;
        self.ledge_at(hit.position, inwards).or_else(|| Some(self.step_at(hit)?.ground_height))
    }

    /// The step that a steep contact belongs to, if the character is grounded and the step is low
    /// enough to climb.
    pub(super) fn step_at(&self, hit: &Hit) -> Option<StepTop> {
        let settings = &self.mover.settings;
        let ground_height = self.mover.ground_height?;
        let up = self.up;
        let inwards = -hit.normal.reject_from(up).normalized()?;
        let highest = ground_height + settings.climb;
        let probe_spacing = settings.climb / PROBES_PER_CLIMB as f32;
        // Between two probes, a surface steeper than the slope limit recedes by less than this
        // ratio times the rise.
        let slope_cos = self.mover.min_slope_cos;
        let run_per_rise = slope_cos / libm::sqrtf(max(1.0 - slope_cos * slope_cos, 0.01));
        let mut point = hit.position;
        for _ in 0..=PROBES_PER_CLIMB {
            let climb_left = highest + 0.5 * settings.skin - point.dot(up);
            if climb_left <= 0.25 * settings.skin {
                break;
            }
            let rise = min(max(probe_spacing, settings.skin), climb_left);
            let origin = point + up * rise - inwards * settings.skin;
            let reach = rise * run_per_rise + 2.0 * settings.skin;
            match self
                .probe(origin, inwards, reach)
                .filter(|next| !self.is_walkable(next.normal) || next.distance == 0.0)
            {
                Some(next) => point = next.position,
                None => {
                    let top = self
                        .probe(origin + inwards * reach, -up, rise + settings.skin)
                        .filter(|top| top.distance > 0.0);
                    let ground_height = top
                        .filter(|top| self.is_walkable(top.normal))
                        .map_or(ground_height, |top| top.position.dot(up));
                    return Some(StepTop { clearance: origin.dot(up), ground_height });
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
            self.probe(point + (inwards + up * 2.0) * settings.skin, -up, 4.0 * settings.skin)?;
        let is_in_reach = self.mover.ground_height.is_none_or(|ground_height| {
            point.dot(up) <= ground_height + settings.climb + settings.skin
        });
        (is_in_reach && top.distance > 0.0 && self.is_walkable(top.normal))
            .then(|| top.position.dot(up))
    }
}
