//! Ground probes: what a character can stand on, and what it can step up onto.
//!
//! A capsule meets a stair at its edge, where the contact's normal says nothing of the stair. So
//! rays find the ground at the foot of the obstacle, and then probe it at rising heights, to see
//! whether it levels out within the climb height.

use super::move_state::Move;
use crate::{
    math::{Vec3, max, min, square_root},
    memory::Storage,
    scene::{Filter, Hit},
};

/// How many probes span the height of the tallest step, or look for a step's foot.
const PROBES_PER_CLIMB: u32 = 8;

/// A contact whose normal rises less than this is on the outer sixteenth of the capsule's radius.
const RIM_SIN: f32 = 0.35;

/// The sine of the greatest angle to an edge at which a character only brushes along it.
const BRUSHING_SIN: f32 = 0.25;

/// An obstacle that is low enough to step up onto.
pub(super) struct StepTop {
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
        let top = self
            .ledge_at(hit, inwards)
            .or_else(|| Some(self.step_below(limit, hit, inwards, foothold)?.foothold))?;
        Some(self.next_foothold(hit, inwards, [foothold, top]))
    }

    /// The foothold after a contact with the edge of some walkable `top`. A character that only
    /// brushes along a rising edge gains none, or walking beside a ramp would carry it up the ramp.
    fn next_foothold(&self, hit: &Hit, inwards: Vec3, [foothold, top]: [Vec3; 2]) -> Vec3 {
        let offset = hit.position - foothold;
        let is_brushing = hit.normal.dot(self.up) < RIM_SIN
            && (top - foothold).dot(self.up) > 0.0
            && offset.dot(inwards) < BRUSHING_SIN * offset.reject_from(self.up).length();
        if is_brushing { foothold } else { top }
    }

    /// Whether a contact with a walkable normal is within the climb. The round foot gives such a
    /// normal to the edge of a step that is low beside the radius.
    pub(super) fn can_walk_onto(&self, hit: &Hit) -> bool {
        let Some(foothold) = self.mover.foothold else { return true };
        let offset = hit.position - foothold;
        let ahead = offset.reject_from(self.up);
        let is_same_plane = offset.dot(hit.normal).abs() <= self.climb_tolerance();
        is_same_plane
            || offset.dot(self.up) <= self.climb_onto(hit)
            || ahead
                .normalized()
                .is_none_or(|ahead| self.step_limit(hit, ahead, foothold).is_some())
    }

    /// The step that a steep contact belongs to, if the character is grounded and the step is low
    /// enough to climb.
    pub(super) fn step_at(&self, hit: &Hit) -> Option<StepTop> {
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
        slope_cos / square_root(max(1.0 - slope_cos * slope_cos, 0.01))
    }

    /// How far a step may exceed the climb, so that every step which a bake joins is climbed.
    fn climb_tolerance(&self) -> f32 {
        max(0.04 * self.mover.settings.climb, 0.05 * self.mover.settings.skin)
    }

    /// The height that the top of a step at this contact may have, unless the contact is above it.
    /// The climb counts from the step's foot, or from the foothold if that is higher: going
    /// downhill, the feet are already part of the way up.
    fn step_limit(&self, hit: &Hit, inwards: Vec3, foothold: Vec3) -> Option<f32> {
        let standing = foothold.dot(self.up);
        let foot =
            self.foot_height(hit, inwards, foothold).map_or(standing, |foot| max(foot, standing));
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
    fn step_below(&self, limit: f32, hit: &Hit, inwards: Vec3, foothold: Vec3) -> Option<StepTop> {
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
            let foothold = self.next_foothold(hit, inwards, [foothold, top.unwrap_or(foothold)]);
            return Some(StepTop { height: point.dot(up), foothold });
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
