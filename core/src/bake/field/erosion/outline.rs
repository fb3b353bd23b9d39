//! Finds the part of a triangle that is in the agent's way, and adds it to walls.
//!
//! That part lies between the agent's climb and its head, above the ground that it stands on.

use super::wall::Wall;
use crate::{
    bake::{
        field::{probes::Probe, triangle_scan::TriangleVisitor},
        input::BakeConfig,
        raster::{CellTriangle, CompactHeightfield, HeightScale},
    },
    geometry::Area,
    math::{Vec2, Vec3, clamp, floor, max, min, nearest_integer, square_root},
};

/// The cosine of the steepest bank. A steeper face is a riser or a wall.
const UPRIGHT_COSINE: f32 = 0.1;

type Outline = heapless::Vec<Vec2, 6>;

pub(super) struct WallMeasurer<'a> {
    walls: &'a mut [Wall],
    config: &'a BakeConfig,
    scale: HeightScale,
    /// The height above which the settings' bounds cut geometry off.
    bounds_top: i32,
    /// The least height above the ground at which any triangle that isn't blocked is in the way.
    least_bottom: i32,
    /// The current triangle, and that height for it.
    triangle: Slicer,
    bottom: i32,
    /// The last heights that the triangle was sliced between, and that slice. Most walls share it.
    band: Option<[i32; 2]>,
    outline: Outline,
}

impl<'a> WallMeasurer<'a> {
    pub(super) fn new(
        walls: &'a mut [Wall],
        config: &'a BakeConfig,
        field: &CompactHeightfield,
    ) -> Self {
        let scale = field.scale;
        let least_bottom = lowest_toe(config, &scale).min(scale.climb);
        Self {
            walls,
            config,
            scale,
            least_bottom,
            bounds_top: (config.clip_cells[1][1] - field.base) << scale.bits,
            triangle: Slicer::new([Vec3::ZERO; 3]),
            bottom: 0,
            band: None,
            outline: Outline::new(),
        }
    }
}

impl TriangleVisitor for WallMeasurer<'_> {
    #[inline(always)]
    fn band(&self, area: Area) -> [f32; 2] {
        let bottom = if area == Area::BLOCKED { -1 } else { self.least_bottom };
        [bottom as f32, (self.scale.headroom - 1) as f32]
    }

    #[inline(always)]
    fn prepare(&mut self, triangle: &CellTriangle, area: Area) {
        let normal = triangle.normal;
        let is_bank = normal.y > 0.0
            && normal.y * normal.y > UPRIGHT_COSINE * UPRIGHT_COSINE * normal.dot(normal)
            && !triangle.is_gentle(self.config);
        let climb = self.scale.climb.max(1);
        self.triangle = Slicer::new(triangle.vertices);
        self.band = None;
        self.bottom = match area {
            // Blocked ground is in the way however low it is.
            Area::BLOCKED => -1,
            _ if is_bank => toe_height(normal, self.config, &self.scale).min(climb),
            _ => climb,
        };
    }

    #[inline(always)]
    fn visit(&mut self, probe: usize, [x, z]: [i32; 2]) -> usize {
        let wall = &mut self.walls[probe];
        let ground = wall.ground();
        let top = self.bounds_top.min(ground + self.scale.headroom - 1);
        // Beyond the triangle's own heights, all bands give the same slice.
        let [below, above] = self.triangle.beyond;
        let band = [below.max(ground + self.bottom), above.min(top)];
        if self.band.replace(band) != Some(band) {
            self.triangle.slice_between([band[0] as f32, band[1] as f32], &mut self.outline);
        }
        wall.include(&self.outline, Vec2 { x: x as f32 + 0.5, z: z as f32 + 0.5 });
        2 + self.outline.len()
    }
}

/// A capsule can't stand on a steep bank, so it stops where its round foot meets the bank. That is
/// a radius short of where the bank has this height.
fn toe_height(normal: Vec3, config: &BakeConfig, scale: &HeightScale) -> i32 {
    let sine = square_root(Vec2::from_xz(normal).length_squared());
    let radii = 2.0 * sine / (normal.length() + normal.y + sine);
    floor(radii * config.grid.agent_radius / config.grid.cell_height * scale.cell_height() as f32)
}

/// The least [`toe_height`] of any bank.
pub(super) fn lowest_toe(config: &BakeConfig, scale: &HeightScale) -> i32 {
    toe_height(Vec3::new(config.max_gradient, 1.0, 0.0), config, scale)
}

/// A triangle that is ready to be sliced.
struct Slicer {
    vertices: [Vec3; 3],
    /// The lowest and highest y, and whole heights that are beyond them.
    heights: [f32; 2],
    beyond: [i32; 2],
    /// The direction of an upright triangle, as most walls are. Its outline is a segment.
    upright: Option<Vec2>,
}

impl Slicer {
    #[inline(always)]
    fn new(vertices @ [a, b, c]: [Vec3; 3]) -> Self {
        let [first, second] = [Vec2::from_xz(b - a), Vec2::from_xz(c - a)];
        let longer = if first.length_squared() > second.length_squared() { first } else { second };
        let is_upright =
            first.cross(second).abs() <= (longer.x.abs() + longer.z.abs()) * (1.0 / 128.0);
        let heights = [min(a.y, min(b.y, c.y)), max(a.y, max(b.y, c.y))];
        // No band is farther out than this.
        let near = |height: f32| nearest_integer(clamp(height, -2e6, 2e6));
        let beyond = [near(heights[0]) - 1, near(heights[1]) + 1];
        Self { vertices, heights, beyond, upright: is_upright.then_some(longer) }
    }

    /// Finds the outline, seen from above, of the triangle's part between two heights.
    #[inline(never)]
    fn slice_between(&self, [bottom, top]: [f32; 2], outline: &mut Outline) {
        outline.clear();
        if top <= bottom || self.heights[1] <= bottom || self.heights[0] >= top {
            return;
        }
        let mut add_edge = |from: Vec3, to: Vec3| {
            if max(from.y, to.y) < bottom || min(from.y, to.y) > top {
                return;
            }
            let on_edge = |y: f32| {
                Vec2::from_xz(from).lerp(Vec2::from_xz(to), (y - from.y) / (to.y - from.y))
            };
            // An end within the band is added as the start of the next edge.
            let [start, end] = [clamp(from.y, bottom, top), clamp(to.y, bottom, top)];
            _ = outline.push(if start == from.y { Vec2::from_xz(from) } else { on_edge(start) });
            if end != to.y {
                _ = outline.push(on_edge(end));
            }
        };
        let [a, b, c] = self.vertices;
        add_edge(a, b);
        add_edge(b, c);
        add_edge(c, a);

        // The two extreme points will do for a segment.
        if let (Some(direction), [start, _, ..]) = (self.upright, outline.as_slice()) {
            let mut ends = [*start; 2];
            let mut range = [0.0; 2];
            for &point in &outline[1..] {
                let along = (point - *start).dot(direction);
                if along < range[0] {
                    (range[0], ends[0]) = (along, point);
                } else if along > range[1] {
                    (range[1], ends[1]) = (along, point);
                }
            }
            outline.truncate(2);
            outline.copy_from_slice(&ends);
        }
    }
}
