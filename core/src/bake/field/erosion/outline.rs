//! Finds the part of a triangle that is in the agent's way, and adds it to walls.
//!
//! That part lies between the agent's climb and its head, above the ground that it stands on.

use super::wall::Wall;
use crate::{
    bake::{
        field::{
            probes::Probe,
            triangle_scan::{TriangleVisitor, WindowTriangle},
        },
        input::BakeConfig,
        raster::{CompactHeightfield, HeightScale},
    },
    geometry::Area,
    math::{Vec2, Vec3, clamp, floor, max, min},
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
    /// That height for the current triangle.
    bottom: i32,
    /// The last ground that the triangle was sliced for, and that slice. Most walls share it.
    ground: Option<i32>,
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
            bottom: 0,
            ground: None,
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

    #[inline]
    fn prepare(&mut self, triangle: &WindowTriangle) {
        let normal = triangle.shape.normal;
        let is_bank = normal.y > 0.0
            && normal.y * normal.y > UPRIGHT_COSINE * UPRIGHT_COSINE * normal.dot(normal)
            && !triangle.shape.is_gentle(self.config);
        let climb = self.scale.climb.max(1);
        self.ground = None;
        self.bottom = match triangle.area {
            // Blocked ground is in the way however low it is.
            Area::BLOCKED => -1,
            _ if is_bank => toe_height(normal, self.config, &self.scale).min(climb),
            _ => climb,
        };
    }

    #[inline(always)]
    fn visit(&mut self, triangle: &WindowTriangle, probe: usize, cell: [i32; 2]) -> usize {
        let wall = &mut self.walls[probe];
        let ground = wall.ground();
        if self.ground.replace(ground) != Some(ground) {
            let top = self.bounds_top.min(ground + self.scale.headroom - 1);
            let band = [(ground + self.bottom) as f32, top as f32];
            slice_between(triangle.shape.vertices, band, &mut self.outline);
        }
        wall.include(&self.outline, Vec2 { x: cell[0] as f32 + 0.5, z: cell[1] as f32 + 0.5 });
        8 + 8 * self.outline.len()
    }
}

/// A capsule can't stand on a steep bank, so it stops where its round foot meets the bank. That is
/// a radius short of where the bank has this height.
fn toe_height(normal: Vec3, config: &BakeConfig, scale: &HeightScale) -> i32 {
    let sine = libm::sqrtf(Vec2::from_xz(normal).length_squared());
    let radii = 2.0 * sine / (normal.length() + normal.y + sine);
    floor(radii * config.grid.agent_radius / config.grid.cell_height * scale.cell_height() as f32)
}

/// The least [`toe_height`] of any bank.
pub(super) fn lowest_toe(config: &BakeConfig, scale: &HeightScale) -> i32 {
    toe_height(Vec3::new(config.max_gradient, 1.0, 0.0), config, scale)
}

/// Finds the outline, seen from above, of a triangle's part between two heights.
#[inline]
fn slice_between([a, b, c]: [Vec3; 3], [bottom, top]: [f32; 2], outline: &mut Outline) {
    outline.clear();
    if top <= bottom || max(a.y, max(b.y, c.y)) <= bottom || min(a.y, min(b.y, c.y)) >= top {
        return;
    }
    let mut add_edge = |from: Vec3, to: Vec3| {
        if max(from.y, to.y) < bottom || min(from.y, to.y) > top {
            return;
        }
        let on_edge =
            |y: f32| Vec2::from_xz(from).lerp(Vec2::from_xz(to), (y - from.y) / (to.y - from.y));
        // An end within the band is added as the start of the next edge.
        let [start, end] = [clamp(from.y, bottom, top), clamp(to.y, bottom, top)];
        _ = outline.push(if start == from.y { Vec2::from_xz(from) } else { on_edge(start) });
        if end != to.y {
            _ = outline.push(on_edge(end));
        }
    };
    add_edge(a, b);
    add_edge(b, c);
    add_edge(c, a);

    // An upright triangle, as most walls are, is a segment: its two extreme points will do.
    let [first, second] = [Vec2::from_xz(b - a), Vec2::from_xz(c - a)];
    let longer = if first.length_squared() > second.length_squared() { first } else { second };
    if first.cross(second).abs() <= (longer.x.abs() + longer.z.abs()) * (1.0 / 128.0)
        && let Some(&start) = outline.first()
    {
        let mut ends = [start; 2];
        let mut range = [0.0; 2];
        for &point in outline.iter() {
            let along = (point - start).dot(longer);
            let end = usize::from(along > 0.0);
            if along.abs() > range[end] {
                range[end] = along.abs();
                ends[end] = point;
            }
        }
        outline.truncate(2);
        outline.iter_mut().zip(ends).for_each(|(point, end)| *point = end);
    }
}
