//! Measures a step that the heightfield can't judge: a kerb on a slope, stairs that are shorter
//! than a cell, or a step within rounding of the agent's climb.
//!
//! Floors are the highest points of their cells, so the difference between two includes any slope
//! between those points. But a straight riser within the upper cell must cross one of the two cell
//! sides that run in the direction of the step. So the ground is sampled along both.

use bytemuck::{Pod, Zeroable};
use wide::{f32x4, i16x8, i32x4};

use super::{probes::Probe, triangle_scan::TriangleVisitor};
use crate::{
    bake::{
        input::BakeConfig,
        raster::{CellTriangle, HeightScale, OpenSpan},
    },
    geometry::Area,
    math::{
        Vec2, Vec3, clamp,
        lanes::{narrow, round},
        max, min,
    },
    tile::Side,
};

const SAMPLES: usize = 8;

/// The first sample is this far short of the upper cell, so that it is on the lower ground.
const LEAD_IN: f32 = 1.0 / 256.0;

const SPACING: f32 = (1.0 + LEAD_IN) / (SAMPLES - 1) as f32;

/// For each [`Side`] that a riser can face, the x and z of both profiles' samples, in fours. They
/// count from the middle of the side between the riser's two cells.
const SAMPLE_POINTS: [[[[f32; 4]; 2]; 4]; 4] = {
    let mut points = [[[[0.0; 4]; 2]; 4]; 4];
    let mut index = 0;
    while index < 4 * 2 * SAMPLES {
        let side = index / (2 * SAMPLES);
        let sample = index % (2 * SAMPLES);
        let [x, z] = Side::ALL[side].step();
        let along = 1.0 - (SAMPLES - 1 - sample % SAMPLES) as f32 * SPACING;
        let sideways = if sample < SAMPLES { -0.5 } else { 0.5 };
        points[side][sample / 4][0][sample % 4] = x as f32 * along + z as f32 * sideways;
        points[side][sample / 4][1][sample % 4] = z as f32 * along + x as f32 * sideways;
        index += 1;
    }
    points
};

/// The units of a sample in the greatest step that is measured.
const SAMPLE_RANGE: f32 = 4096.0;

const NO_SAMPLE: i16 = i16::MIN;

/// Two adjacent spans, and the profile of the ground from the lower to the upper.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Riser {
    pub(super) lower: u32,
    pub(super) upper: u32,
    /// The upper span's x.
    x: u16,
    /// The lower span's ground, and the upper span's floor.
    heights: [u16; 2],
    /// The lower span's side that faces the upper.
    side: u8,
    /// Not zero once the riser is found too high.
    pub(super) is_ledge: u8,
    /// Twice the height above the lower span's ground, plus one if the surface is walkable.
    profiles: [[i16; SAMPLES]; 2],
}

/// A riser is filed under whichever of its spans comes later.
impl Probe for Riser {
    fn cell(&self, row: usize) -> [i32; 2] {
        [self.x.into(), row as i32 - i32::from(self.side() == Side::South)]
    }

    fn ground(&self) -> i32 {
        self.heights[0].into()
    }
}

impl Riser {
    /// The riser between two spans, of which the later is at `x`, on that `side` of the earlier.
    #[cold]
    pub(super) fn new(
        spans: &[OpenSpan],
        [earlier, later]: [usize; 2],
        (side, x): (Side, usize),
        scale: &HeightScale,
    ) -> Self {
        let ([lower, upper], side) = if spans[earlier].floor() <= spans[later].floor() {
            ([earlier, later], side)
        } else {
            ([later, earlier], side.turned(2))
        };
        Self {
            lower: lower as u32,
            upper: upper as u32,
            x: x as u16 - u16::from(side == Side::West),
            heights: [spans[lower].ground(scale).max(0) as u16, spans[upper].floor()],
            side: side as u8,
            is_ledge: 0,
            profiles: [[NO_SAMPLE; SAMPLES]; 2],
        }
    }

    pub(super) fn side(&self) -> Side {
        Side::West.turned(self.side.into())
    }

    /// Raises the profiles to a triangle, four samples at a time.
    #[inline(always)]
    fn add_triangle(&mut self, triangle: &SampledTriangle, cell: [i32; 2], scale: &HeightScale) {
        let ground = f32::from(self.heights[0]);
        let top = f32::from(self.heights[1]) + 1.0 - ground;
        let deepest = f32x4::splat(-scale.max_step() as f32);
        let [x, z] = self.side().step().map(|step| step as f32);
        // The middle of the side between the two cells.
        let entry = Vec2 { x: cell[0] as f32 + 0.5 - x * 0.5, z: cell[1] as f32 + 0.5 - z * 0.5 };
        let vertex = |index: usize| {
            let vertex = triangle.vertices[index];
            [vertex.x - entry.x, vertex.y - ground, vertex.z - entry.z].map(f32x4::splat)
        };
        let [a, b, c] = [vertex(0), vertex(1), vertex(2)];

        let quarters = self.profiles.as_flattened_mut().as_chunks_mut::<4>().0;
        for (samples, [xs, zs]) in
            quarters.iter_mut().zip(&SAMPLE_POINTS[usize::from(self.side % 4)])
        {
            let [xs, zs] = [f32x4::from_array(*xs), f32x4::from_array(*zs)];
            let weight = |from: &[f32x4; 3], to: &[f32x4; 3]| {
                (from[2] - zs) * (to[0] - xs) - (from[0] - xs) * (to[2] - zs)
            };
            // Triangles that share an edge get opposite weights for it, so no sample slips between
            // them.
            let weights = [weight(&b, &c), weight(&c, &a), weight(&a, &b)];
            let total = weights[0] + weights[1] + weights[2];
            let least =
                (weights[0] * total).fast_min(weights[1] * total).fast_min(weights[2] * total);
            let is_inside = total.simd_ne(0.0) & least.simd_ge(0.0);
            if is_inside.none() {
                continue;
            }
            let heights = (weights[0] * a[1] + weights[1] * b[1] + weights[2] * c[1]) / total;
            let heights = (is_inside & heights).fast_max(deepest);
            let found =
                (round(heights * triangle.units) << 1_u32) + i32::from(triangle.is_walkable);
            let is_found: i32x4 = bytemuck::cast(is_inside & heights.simd_le(top));
            let found = is_found.select(found, i32::from(NO_SAMPLE).into());
            let old = bytemuck::cast::<_, i16x8>([*samples, [0; 4]]);
            *samples = bytemuck::cast::<_, [[i16; 4]; 2]>(narrow(found, found).max(old))[0];
        }
    }

    /// Whether the profiles lead to the upper floor, with no rise over the agent's climb from one
    /// walkable sample to the next.
    pub(super) fn is_climbable(
        &self,
        spans: &[OpenSpan],
        (config, scale): (&BakeConfig, &HeightScale),
    ) -> bool {
        let [lower, upper] = [self.lower, self.upper].map(|index| &spans[index as usize]);
        let units = sample_units(scale);
        let [lower_rise, upper_rise] =
            [lower, upper].map(|span| scale.rise(span.footing().slope()) as f32 * units);
        let slope_step = max(lower_rise, upper_rise) * SPACING;
        let max_trend = min(lower_rise, upper_rise) * SPACING;
        // Snapping can move each end of a riser by 1/512 of a cell height.
        let climb = config.grid.agent_climb / config.grid.cell_height + 1.0 / 128.0;
        let climb = climb * scale.cell_height() as f32 * units;
        // A slope may peak between the profiles. Any other top that they miss is a fence or a post.
        let top = (i32::from(self.heights[1]) - self.ground() - 2) as f32 * units;
        let top = if upper.footing().is_on_top() { top - upper_rise } else { top };

        let mut reaches_top = false;
        for profile in &self.profiles {
            // A slope that runs through both spans is no part of the riser.
            let rises = profile.windows(2).map(|pair| i32::from(pair[1]) - i32::from(pair[0]));
            let trend = rises.min().map_or(0.0, |rise| 0.5 * rise as f32);
            let allowed = max(climb + clamp(trend, 0.0, max_trend), slope_step);
            // With no sample of the lower ground, take the least that it can be.
            let first = f32::from(profile[0] >> 1);
            let is_lower_ground = profile[0] & 1 == 1 && first <= units;
            let least = -lower_rise - units;
            let mut foot = if is_lower_ground { max(first, least) } else { least };
            for &sample in profile.iter().filter(|&&sample| sample != NO_SAMPLE) {
                let height = f32::from(sample >> 1);
                if height - foot > allowed {
                    return false;
                }
                if sample & 1 == 1 {
                    foot = max(foot, height);
                }
                reaches_top |= height >= top;
            }
        }
        reaches_top
    }
}

/// The triangle that is being sampled.
struct SampledTriangle {
    vertices: [Vec3; 3],
    is_walkable: bool,
    /// The tile's [`sample_units`].
    units: f32,
}

/// Samples a tile's risers.
pub(super) struct RiserSampler<'a> {
    risers: &'a mut [Riser],
    config: &'a BakeConfig,
    scale: HeightScale,
    triangle: SampledTriangle,
}

impl<'a> RiserSampler<'a> {
    pub(super) fn new(risers: &'a mut [Riser], config: &'a BakeConfig, scale: HeightScale) -> Self {
        let units = sample_units(&scale);
        let triangle = SampledTriangle { vertices: [Vec3::ZERO; 3], is_walkable: false, units };
        Self { risers, config, scale, triangle }
    }
}

impl TriangleVisitor for RiserSampler<'_> {
    #[inline(always)]
    fn band(&self, _: Area) -> [f32; 2] {
        let reach = (self.scale.max_step() + 1) as f32;
        [-reach, reach]
    }

    #[inline(always)]
    fn prepare(&mut self, triangle: &CellTriangle, area: Area) {
        self.triangle.vertices = triangle.vertices;
        self.triangle.is_walkable = triangle.is_gentle(self.config) && area != Area::BLOCKED;
    }

    #[inline(never)]
    fn visit(&mut self, probe: usize, cell: [i32; 2]) -> usize {
        self.risers[probe].add_triangle(&self.triangle, cell, &self.scale);
        5
    }
}

/// The units of a sample in one unit of span height.
fn sample_units(scale: &HeightScale) -> f32 {
    SAMPLE_RANGE / (scale.max_step() + 1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{bake::BakeSettings, math::nearest_integer};

    /// The plain twin of [`Riser::add_triangle`], for one sample of a riser in cell 0, 0.
    fn sample(riser: &Riser, triangle: &SampledTriangle, index: usize, scale: &HeightScale) -> i16 {
        let [x, z] = riser.side().step().map(|step| step as f32);
        let forwards = Vec2 { x, z };
        let along = 1.0 - (SAMPLES - 1 - index % SAMPLES) as f32 * SPACING;
        let point = forwards * along + Vec2 { x: z, z: x } * [-0.5, 0.5][index / SAMPLES];
        let entry = Vec2 { x: 0.5, z: 0.5 } - forwards * 0.5;
        let [a, b, c] = triangle.vertices.map(|vertex| Vec2::from_xz(vertex) - entry - point);
        let weights = [b.cross(c), c.cross(a), a.cross(b)];
        let total: f32 = weights.iter().sum();
        let [ground, floor] = riser.heights.map(f32::from);
        let height =
            (0..3).map(|at| weights[at] * (triangle.vertices[at].y - ground)).sum::<f32>() / total;
        if total == 0.0
            || weights.iter().any(|weight| weight * total < 0.0)
            || height > floor + 1.0 - ground
        {
            return NO_SAMPLE;
        }
        let units = nearest_integer(max(height, -scale.max_step() as f32) * triangle.units);
        2 * units as i16 + i16::from(triangle.is_walkable)
    }

    #[test]
    fn four_samples_at_a_time_equal_one_at_a_time() {
        let mut rng = fastrand::Rng::with_seed(5);
        let scale = HeightScale::finest(&BakeConfig::new(&BakeSettings::default()).unwrap());
        let mut found = 0;
        for _ in 0..3000 {
            let profiles = [[NO_SAMPLE; SAMPLES]; 2];
            let mut riser =
                Riser { heights: [300, 380], side: rng.u8(..4), profiles, ..Riser::zeroed() };
            let mut between = |low: i16, high: i16| f32::from(rng.i16(4 * low..4 * high)) / 4.0;
            let vertices =
                [(); 3].map(|()| Vec3::new(between(-2, 3), between(100, 500), between(-2, 3)));
            let triangle =
                SampledTriangle { vertices, is_walkable: rng.bool(), units: sample_units(&scale) };
            riser.add_triangle(&triangle, [0, 0], &scale);
            for (index, &fast) in riser.profiles.as_flattened().iter().enumerate() {
                assert_eq!(fast, sample(&riser, &triangle, index, &scale), "{vertices:?}");
                found += usize::from(fast != NO_SAMPLE);
            }
        }
        assert!(found > 3000, "{found}");
    }
}
