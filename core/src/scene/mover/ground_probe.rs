//! Ground probes: what a character can stand on, and what it can step up onto.
//!
//! A capsule meets a stair at its edge, where the contact's normal says nothing of the stair. So
//! rays find the ground at the foot of the obstacle, and then probe it at rising heights, to see
//! whether it levels out within the climb height.

use super::move_state::Move;
use crate::{
    math::{Vec3, max, min},
    memory::Storage,
    scene::{Filter, Hit},
};

/// How many probes span the height of the tallest step, or look for a step's foot.
const PROBES_PER_CLIMB: u32 = 8;

/// An obstacle that is low enough to step up onto.
pub(super) struct Step {
    /// The height of the highest point found on the riser. The character must rise at least this
    /// far to pass over it.
    pub(super) height: f32,
    /// The character's foothold once it is on the step. It moves only to walkable ground, so no
    /// chain of steep edges leads up a cliff.
    pub(super) foothold: Vec3,
}

impl<S: Storage, R: Storage, F: Filter> Move<'_, S, R, F> {
    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.mover.min_slope_cos
    }

    /// The character's foothold if it came to rest on this contact, or `None` if it would slide
    /// off.
    pub(super) fn foothold_on(&self, hit: &Hit) -> Option<Vec3> {
        if self.is_walkable(hit.normal) {
            return self.can_walk_onto(hit).then_some(hit.position);
        }
        let inwards = self.inwards(hit)?;
        let Some(foothold) = self.mover.foothold else { return self.ledge_at(hit, inwards) };
        let limit = self.step_limit(hit, inwards, foothold)?;
        self.ledge_at(hit, inwards)
            .or_else(|| Some(self.step_below(limit, hit, inwards, foothold)?.foothold))
    }

    /// Whether a contact with a walkable normal is within the climb. The round foot gives such a
    /// normal to the edge of a step that is low beside the radius, or that lies downhill.
    pub(super) fn can_walk_onto(&self, hit: &Hit) -> bool {
        let Some(foothold) = self.mover.foothold else { return true };
        let offset = hit.position - foothold;
        let ahead = offset.reject_from(self.up);
        let is_same_plane = offset.dot(hit.normal).abs() <= self.climb_tolerance();
        // The ground before a riser is lowest if it falls from the foothold at the slope limit.
        let tallest_riser = offset.dot(self.up) + ahead.length() / self.run_per_rise();
        is_same_plane
            || tallest_riser <= self.climb_onto(hit)
            || ahead
                .normalized()
                .is_none_or(|ahead| self.step_limit(hit, ahead, foothold).is_some())
    }

    /// The step that a steep contact belongs to, if the character is grounded and the step is low
    /// enough to climb.
    pub(super) fn step_at(&self, hit: &Hit) -> Option<Step> {
        let foothold = self.mover.foothold?;
        let inwards = self.inwards(hit)?;
        self.step_below(self.step_limit(hit, inwards, foothold)?, hit, inwards, foothold)
    }

    /// The horizontal direction into the obstacle at a contact.
    fn inwards(&self, hit: &Hit) -> Option<Vec3> {
        (-hit.normal).reject_from(self.up).normalized()
    }

    /// The cotangent of the slope limit.
    fn run_per_rise(&self) -> f32 {
        let slope_cos = self.mover.min_slope_cos;
        slope_cos / libm::sqrtf(max(1.0 - slope_cos * slope_cos, 0.01))
    }

    /// How far a step may exceed the climb, so that rounding never refuses one of just that height.
    fn climb_tolerance(&self) -> f32 {
        max(0.02 * self.mover.settings.climb, 0.05 * self.mover.settings.skin)
    }

    /// The height that the top of a step at this contact may have, unless the contact is above it.
    fn step_limit(&self, hit: &Hit, inwards: Vec3, foothold: Vec3) -> Option<f32> {
        let foot = self.foot_height(hit, inwards, foothold).unwrap_or(foothold.dot(self.up));
        let limit = foot + self.climb_onto(hit) + self.climb_tolerance();
        (hit.position.dot(self.up) <= limit).then_some(limit)
    }

    /// The height of the ground at the foot of an obstacle, if the character can reach that ground.
    /// Rays look down in front of the contact, each one nearer to the foothold.
    fn foot_height(&self, hit: &Hit, inwards: Vec3, foothold: Vec3) -> Option<f32> {
        let settings = &self.mover.settings;
        let up = self.up;
        let climb = settings.climb + self.climb_tolerance();
        let spacing =
            min(settings.climb, settings.radius) / PROBES_PER_CLIMB as f32 + settings.skin;
        let distance_to_foothold = (hit.position - foothold).dot(inwards);
        // How far above `point` the plane of `ground` is.
        let rise_to = |ground: &Hit, point: Vec3| {
            (ground.position - point).dot(ground.normal) / ground.normal.dot(up)
        };
        // The rays start inside the capsule, where nothing else can be.
        let mut origin = hit.position + up * max(hit.normal.dot(up) * settings.radius, 0.0);
        let length = (origin - foothold).dot(up) + 2.0 * settings.radius;
        let mut foot = None;
        let mut tread = None;
        for index in 0..PROBES_PER_CLIMB {
            if index > 0 && index as f32 * spacing > distance_to_foothold {
                break;
            }
            let previous = origin;
            origin -= inwards * spacing;
            let ground = self.probe(origin, -up, max(length, 0.0));
            let Some(ground) = ground.filter(|ground| self.is_top(ground)) else {
                continue;
            };
            // Lower ground counts only if it slopes up to the foothold. Otherwise it is the bottom
            // of a gap, which the character steps across.
            let rise = rise_to(&ground, foothold);
            let leads_to_foothold = rise.abs() <= settings.skin && distance_to_foothold > 0.0;
            if !leads_to_foothold && ground.position.dot(up) < foothold.dot(up) {
                continue;
            }
            // A riser that leans meets the ground somewhere between this ray and the previous one.
            let height = previous.dot(up) + rise_to(&ground, previous);
            let height = if index == 0 { height } else { max(height, ground.position.dot(up)) };
            foot = foot.or(Some(height));
            // The capsule can reach over several short treads, and each riser must be low enough.
            if tread.is_some_and(|tread| -rise_to(&ground, tread) > climb) {
                break;
            }
            if rise <= climb || rise_to(&ground, hit.position).abs() <= self.climb_tolerance() {
                return foot;
            }
            tread = Some(ground.position);
        }
        None
    }

    /// The step that a steep contact belongs to, if the obstacle levels out at or below `limit`.
    fn step_below(&self, limit: f32, hit: &Hit, inwards: Vec3, foothold: Vec3) -> Option<Step> {
        let settings = &self.mover.settings;
        let up = self.up;
        let probe_spacing = max(settings.climb / PROBES_PER_CLIMB as f32, settings.skin);
        // Between two probes, a surface steeper than the slope limit recedes by less than this
        // ratio times the rise.
        let run_per_rise = self.run_per_rise();
        let mut point = hit.position;
        for _ in 0..=PROBES_PER_CLIMB {
            let climb_left = limit - point.dot(up);
            if climb_left <= 0.25 * self.climb_tolerance() {
                break;
            }
            let rise = min(probe_spacing, climb_left);
            let origin = point + up * rise - inwards * settings.skin;
            let reach = rise * run_per_rise + 2.0 * settings.skin;
            let top = match self.probe(origin, inwards, reach) {
                Some(riser) if !self.is_top(&riser) => {
                    point = riser.position;
                    continue;
                }
                Some(rising_top) => Some(rising_top.position),
                None => self.top_below(origin + inwards * reach, rise + reach),
            };
            return Some(Step { height: point.dot(up), foothold: top.unwrap_or(foothold) });
        }
        None
    }

    /// A point of walkable ground whose edge is at a contact.
    fn ledge_at(&self, hit: &Hit, inwards: Vec3) -> Option<Vec3> {
        let skin = self.mover.settings.skin;
        self.top_below(hit.position + (inwards + self.up * 2.0) * skin, 4.0 * skin)
    }

    /// The point of walkable ground that is within `reach` below `origin`.
    fn top_below(&self, origin: Vec3, reach: f32) -> Option<Vec3> {
        self.probe(origin, -self.up, reach).filter(|top| self.is_top(top)).map(|top| top.position)
    }

    /// Whether a probe found walkable ground, and didn't start in a solid.
    fn is_top(&self, hit: &Hit) -> bool {
        hit.distance > 0.0 && self.is_walkable(hit.normal)
    }
}
