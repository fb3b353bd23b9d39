//! Finds where the level's own floor ends, from a link's end towards its other end. A gap is measured
//! between those edges, since the navmesh stops short of them by an amount that varies.

use super::config::JumpConfig;
use crate::math::{Vec2, floor, max, min};

const STEPS: usize = 16;

/// The level's cut by the link's upright plane, in short steps from one end. Heights are over the
/// navmesh at that end. Triangles can be added in any order.
#[derive(Clone, Copy, Debug)]
pub(super) struct FloorProfile {
    step_length: f32,
    /// Anything above this is overhead.
    head: f32,
    /// The highest floor at the middle of each step, and the highest of anything along it.
    floors: [f32; STEPS],
    tops: [f32; STEPS],
}

impl FloorProfile {
    pub(super) fn new(config: &JumpConfig) -> Self {
        Self {
            step_length: config.edge_margin() / STEPS as f32,
            head: max(1.5 * config.climb, 0.6 * config.height),
            floors: [f32::NEG_INFINITY; _],
            tops: [f32::NEG_INFINITY; _],
        }
    }

    /// Adds a triangle's cut. In its ends, x is the distance from the link's end, and z the height.
    pub(super) fn add(&mut self, [first, second]: [Vec2; 2], is_floor: bool) {
        let [near, far] = if first.x <= second.x { [first, second] } else { [second, first] };
        let height_at = |x: f32, upright: f32| {
            if near.x < far.x {
                near.z + (far.z - near.z) * ((x - near.x) / (far.x - near.x))
            } else {
                upright
            }
        };
        let [first_step, last_step] =
            [near.x, far.x].map(|x| floor(min(max(x / self.step_length, -1.0), STEPS as f32)));
        let steps = self.floors.iter_mut().zip(&mut self.tops).zip(0..=last_step);
        for ((floor, top), step) in steps.skip(first_step.max(0) as usize) {
            let [start, middle, end] =
                [0.0, 0.5, 1.0].map(|part| (step as f32 + part) * self.step_length);
            let heights =
                [height_at(max(start, near.x), near.z), height_at(min(end, far.x), far.z)];
            if min(heights[0], heights[1]) <= self.head {
                *top = max(*top, max(heights[0], heights[1]));
                if is_floor && (near.x..=far.x).contains(&middle) {
                    *floor = max(*floor, height_at(middle, near.z));
                }
            }
        }
    }

    /// The navmesh vouches for the first radius of the floor, whatever cracks it has.
    pub(super) fn least_extent(&self, config: &JumpConfig) -> f32 {
        config.radius - self.step_length
    }

    /// How far the floor goes on before it ends, drops or meets a wall, and whether what lies beyond
    /// it rises, as a wall or a bank does.
    pub(super) fn extent(&self, config: &JumpConfig) -> (f32, bool) {
        let mut last = None::<f32>;
        let mut reached = 0.0;
        for (index, (&floor, &top)) in self.floors.iter().zip(&self.tops).enumerate() {
            let before = last.unwrap_or(0.0);
            let slack = if last.is_some() { self.step_length } else { config.surface_error() };
            let step = config.climb + slack;
            let is_wall = top > max(floor, before) + step;
            if (floor - before).abs() <= step && !is_wall {
                last = Some(floor);
            } else if reached > self.least_extent(config) {
                // A wall is anywhere in this step, while a floor has ended before its middle.
                let within = if is_wall { 0.5 * self.step_length } else { 0.0 };
                let rises = self.tops.iter().skip(index).any(|&top| top > before + step);
                return (reached + within, top > before && rises);
            }
            reached += self.step_length;
        }
        (reached, false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bake::BakeSettings;

    /// The extent among cuts that are each `[x, height, x, height]`, of which the level ones are floors.
    fn extent(cuts: &[[f32; 4]]) -> f32 {
        let config = JumpConfig::new(&BakeSettings::for_agent(0.4, 1.8, 0.4)).unwrap();
        let mut profile = FloorProfile::new(&config);
        for &[x0, z0, x1, z1] in cuts {
            profile.add([Vec2 { x: x0, z: z0 }, Vec2 { x: x1, z: z1 }], z0 == z1);
        }
        profile.extent(&config).0
    }

    #[test]
    fn a_floor_ends_at_a_ledge_a_pit_or_a_wall_but_not_at_a_step_or_a_ceiling() {
        let near = [-1.0, 0.0, 0.7, 0.0];
        let whole = [-1.0, 0.0, 9.0, 0.0];
        for (cuts, expected) in [
            (&[near][..], 0.7),
            (&[near, [0.7, -0.8, 9.0, -0.8]], 0.7),
            (&[whole, [0.7, 0.0, 0.7, 0.9]], 0.7),
            (&[near, [0.7, 0.0, 0.7, 0.3], [0.7, 0.3, 9.0, 0.3]], 1.1),
            (&[whole, [-1.0, 1.9, 9.0, 1.9]], 1.1),
        ] {
            assert!((extent(cuts) - expected).abs() < 0.07, "{cuts:?}");
        }
    }
}
