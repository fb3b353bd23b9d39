//! Measures a step that the heightfield can't judge: a kerb on a slope, stairs that are shorter
//! than a cell, or a step within rounding of the agent's climb.
//!
//! Floors are the highest points of their cells, so the difference between two includes any slope
//! between those points. But a straight riser within the upper cell must cross one of the two cell
//! sides that run in the direction of the step. So the ground is sampled along both.

use bytemuck::{Pod, Zeroable};

use super::{
    probes::Probe,
    triangle_scan::{TriangleVisitor, WindowTriangle},
};
use crate::{
    bake::{
        input::BakeConfig,
        raster::{HeightScale, OpenSpan},
    },
    geometry::Area,
    math::{Vec2, clamp, max, min, nearest_integer},
    tile::Side,
};

const SAMPLES: usize = 8;

/// The first sample is this far short of the upper cell, so that it is on the lower ground.
const LEAD_IN: f32 = 1.0 / 256.0;

const SPACING: f32 = (1.0 + LEAD_IN) / (SAMPLES - 1) as f32;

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

    /// Raises the profiles to a triangle.
    fn add_triangle(
        &mut self,
        triangle: &WindowTriangle,
        cell: [i32; 2],
        (config, scale): (&BakeConfig, &HeightScale),
    ) {
        let ground = f32::from(self.heights[0]);
        let top = f32::from(self.heights[1]) + 1.0;
        let deepest = ground - scale.max_step() as f32;
        let [x, z] = self.side().step().map(|step| step as f32);
        let forwards = Vec2 { x, z };
        let sideways = Vec2 { x: z, z: x };
        // The middle of the side between the two cells.
        let entry = Vec2 { x: cell[0] as f32 + 0.5, z: cell[1] as f32 + 0.5 } - forwards * 0.5;
        let vertices = triangle.shape.vertices;
        let outline = vertices.map(|vertex| Vec2::from_xz(vertex) - entry);
        let is_walkable = triangle.shape.is_gentle(config) && triangle.area != Area::BLOCKED;
        let units = sample_units(scale);
        for (profile, offset) in self.profiles.iter_mut().zip([-0.5, 0.5]) {
            for (index, sample) in profile.iter_mut().enumerate() {
                let along = 1.0 - (SAMPLES - 1 - index) as f32 * SPACING;
                let point = forwards * along + sideways * offset;
                let [a, b, c] = [outline[0] - point, outline[1] - point, outline[2] - point];
                // Triangles that share an edge get opposite weights for it, so no sample slips
                // between them.
                let weights = [b.cross(c), c.cross(a), a.cross(b)];
                let total = weights[0] + weights[1] + weights[2];
                if total == 0.0 || weights.iter().any(|weight| weight * total < 0.0) {
                    continue;
                }
                let height = (0..3).map(|at| weights[at] * (vertices[at].y - ground)).sum::<f32>();
                let height = max(height / total, deepest - ground);
                if height <= top - ground {
                    let found = 2 * nearest_integer(height * units) + i32::from(is_walkable);
                    *sample = (found as i16).max(*sample);
                }
            }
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

/// Samples a tile's risers.
pub(super) struct RiserSampler<'a> {
    pub(super) risers: &'a mut [Riser],
    pub(super) config: &'a BakeConfig,
    pub(super) scale: HeightScale,
}

impl TriangleVisitor for RiserSampler<'_> {
    fn band(&self, _: Area) -> [f32; 2] {
        let reach = (self.scale.max_step() + 1) as f32;
        [-reach, reach]
    }

    fn visit(&mut self, triangle: &WindowTriangle, probe: usize, cell: [i32; 2]) -> usize {
        self.risers[probe].add_triangle(triangle, cell, (self.config, &self.scale));
        6 * SAMPLES
    }
}

/// The units of a sample in one unit of span height.
fn sample_units(scale: &HeightScale) -> f32 {
    SAMPLE_RANGE / (scale.max_step() + 1) as f32
}
