//! The kernel that scores velocities by how soon each would collide, eight at a time.
//!
//! A velocity's *urgency* towards a disc is one over its time to collision. Of the quadratic's two forms for
//! that time, the reciprocal of one divides only by a term that doesn't depend on the velocity, so the lanes
//! need no division.

use crate::math::{
    Vec2,
    batch::{FloatBatch, batches, sqrt},
};

/// The velocities that an agent chooses from, and what each costs before any collision.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Candidates {
    pub(super) x: [f32; 8],
    pub(super) z: [f32; 8],
    pub(super) cost: [f32; 8],
}

/// A neighbour, as seen from the agent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Disc {
    pub(super) offset: Vec2,
    /// The velocity at which the agent would stay as far from it.
    pub(super) velocity: Vec2,
    /// The squared distance less the squared sum of the radii, or some small number if that is less.
    pub(super) clearance: f32,
    /// The cost for each unit of urgency.
    pub(super) weight: f32,
}

/// A wall's ends, as seen from the agent, who is on its left.
pub(super) type WallEnds = [Vec2; 2];

/// Urgencies count only between these, in collisions a second.
const DISC_URGENCIES: [f32; 2] = [1.0 / 3.0, 3.0];
const WALL_URGENCIES: [f32; 2] = [1.0, 4.0];

/// The cost for each unit of urgency towards a wall.
const WALL_WEIGHT: f32 = 0.25;

/// Each candidate's cost, plus that of its most pressing collision.
#[inline]
pub(super) fn score(candidates: &Candidates, discs: &[Disc], walls: &[WallEnds]) -> [f32; 8] {
    let splat = FloatBatch::splat;
    let counted =
        |urgency: FloatBatch, [least, most]: [f32; 2]| urgency.fast_min(splat(most)) - splat(least);
    let mut scores = [0.0; 8];
    for part in batches(0xff) {
        let [x, z] = [&candidates.x, &candidates.z].map(|values| part.load(values));
        let mut worst = FloatBatch::ZERO;
        for disc in discs {
            let [x, z] = [x - splat(disc.velocity.x), z - splat(disc.velocity.z)];
            let closing = x * splat(disc.offset.x) + z * splat(disc.offset.z);
            let discriminant = closing * closing - (x * x + z * z) * splat(disc.clearance);
            // A velocity that leads away has a negative urgency, and one that misses is left out.
            let urgency = (closing + sqrt(discriminant.abs())) * splat(1.0 / disc.clearance);
            let cost = counted(urgency, DISC_URGENCIES) * splat(disc.weight);
            worst = discriminant.simd_gt(FloatBatch::ZERO).select(worst.fast_max(cost), worst);
        }
        for &[start, end] in walls {
            let [past_start, past_end] = [start, end].map(|it| z * splat(it.x) - x * splat(it.z));
            let urgency = (past_start - past_end) * splat(-1.0 / start.cross(end));
            let cost = counted(urgency, WALL_URGENCIES) * splat(WALL_WEIGHT);
            worst = (past_start * past_end)
                .simd_le(FloatBatch::ZERO)
                .select(worst.fast_max(cost), worst);
        }
        part.store(part.load(&candidates.cost) + worst, &mut scores);
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kernel's plain twin, by the textbook times to collision in `f64`.
    fn plain_score(velocity: Vec2, discs: &[Disc], walls: &[WallEnds]) -> f64 {
        let wide = |it: Vec2| [it.x, it.z].map(f64::from);
        let cost = |seconds: f64, [least, most]: [f32; 2], weight: f32| {
            ((1.0 / seconds).min(most.into()) - f64::from(least)) * f64::from(weight)
        };
        let of_disc = |disc: &Disc| {
            let [[x, z], [to_x, to_z]] = [velocity - disc.velocity, disc.offset].map(wide);
            let [a, b] = [x * x + z * z, x * to_x + z * to_z];
            let seconds = (b - (b * b - a * f64::from(disc.clearance)).sqrt()) / a;
            (seconds > 0.0).then(|| cost(seconds, DISC_URGENCIES, disc.weight))
        };
        let of_wall = |&[start, end]: &WallEnds| {
            let cross = |a: Vec2, b: Vec2| f64::from(a.cross(b));
            let along = end - start;
            let [seconds, fraction] =
                [along, velocity].map(|it| cross(start, it) / cross(velocity, along));
            let hits = seconds > 0.0 && (0.0..=1.0).contains(&fraction);
            hits.then(|| cost(seconds, WALL_URGENCIES, WALL_WEIGHT))
        };
        discs.iter().filter_map(of_disc).chain(walls.iter().filter_map(of_wall)).fold(0.0, f64::max)
    }

    #[test]
    fn the_kernel_agrees_with_its_plain_twin() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut point =
            |reach: f32| Vec2 { x: rng.f32() - 0.5, z: rng.f32() - 0.5 } * (2.0 * reach);
        let mut collisions = 0;
        for _ in 0..500 {
            let discs = [(); 3].map(|()| {
                let offset = point(2.0);
                Disc {
                    offset,
                    velocity: point(1.0),
                    clearance: 0.8 * offset.length_squared(),
                    weight: 0.7,
                }
            });
            let [start, end] = [point(1.0), point(1.0)];
            let walls = [if start.cross(end) > 0.0 { [start, end] } else { [end, start] }];
            let velocities = [(); 8].map(|()| point(1.0));
            let [x, z] = [velocities.map(|it| it.x), velocities.map(|it| it.z)];
            let scores = score(&Candidates { x, z, cost: [0.5; 8] }, &discs, &walls);
            for (score, velocity) in scores.into_iter().zip(velocities) {
                let plain = plain_score(velocity, &discs, &walls);
                assert!((f64::from(score) - 0.5 - plain).abs() < 1e-3, "{score} against {plain}");
                collisions += usize::from(plain > 0.0);
            }
        }
        assert!(collisions > 1000);
    }
}
