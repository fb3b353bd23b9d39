//! Seeded random points, levels and settings.

use std::f32::consts::TAU;

use fastrand::Rng;
use trailcast::{Area, BakeSettings, Triangle, Vec3};

use super::{closed_box, floor, person_settings, quad, slope, solid, transformed};

pub(crate) fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// A point whose coordinates are each within `reach` of zero.
pub(crate) fn point(rng: &mut Rng, reach: f32) -> Vec3 {
    [(); 3].map(|()| between(rng, -reach, reach)).into()
}

/// Triangles of about the given size, all over a cube.
pub(crate) fn soup(rng: &mut Rng, count: usize, reach: f32, size: f32) -> Vec<Triangle> {
    let mut triangle = |_| {
        let center = point(rng, reach);
        Triangle::new([(); 3].map(|()| center + point(rng, size)))
    };
    (0..count).map(&mut triangle).collect()
}

/// A level about 14 metres square: ground with holes, under boxes, ramps, storeys, spirals and
/// rubble.
pub(crate) fn level(rng: &mut Rng) -> Vec<Triangle> {
    let mut triangles = ground(rng);
    for _ in 0..rng.usize(3..25) {
        let part = part(rng);
        // Half of the parts are aligned with the cells, which gives the most ties and touching
        // corners.
        let mut position = point(rng, 6.0);
        let mut angle = between(rng, 0.0, TAU);
        if rng.bool() {
            position = Vec3::from(position.to_array().map(|at| (at * 5.0).round() / 5.0));
            angle = 0.0;
        }
        let (sine, cosine) = angle.sin_cos();
        let area = Area::new(rng.u8(..12).saturating_sub(9)).unwrap();
        let part = transformed(part, |at| {
            Vec3::new(
                position.x + at.x * cosine + at.z * sine,
                at.y,
                position.z - at.x * sine + at.z * cosine,
            )
        });
        triangles.extend(part.into_iter().map(|triangle| triangle.with_area(area)));
    }
    triangles
}

fn ground(rng: &mut Rng) -> Vec<Triangle> {
    let cells = rng.usize(1..14);
    let roughness = [0.0, 0.1, 0.6][rng.usize(..3)];
    let holes = 0.2 * rng.f32();
    let heights: Vec<f32> = (0..(cells + 1).pow(2)).map(|_| roughness * rng.f32()).collect();
    let corner = |x: usize, z: usize| {
        [
            14.0 * x as f32 / cells as f32 - 7.0,
            heights[z * (cells + 1) + x],
            14.0 * z as f32 / cells as f32 - 7.0,
        ]
    };
    let squares = (0..cells * cells)
        .map(|index| (index % cells, index / cells))
        .filter(|_| rng.f32() >= holes);
    squares
        .flat_map(|(x, z)| {
            quad([corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)])
        })
        .collect()
}

fn part(rng: &mut Rng) -> Vec<Triangle> {
    let [width, depth] = [(); 2].map(|()| [0.0, 0.2 * f32::from(rng.u8(1..25))]);
    let storey = 2.2 * f32::from(rng.u8(..3));
    let height = between(rng, 0.05, 3.0);
    match rng.u8(..9) {
        0 => closed_box(width, [storey, storey + height], depth),
        1 => solid(closed_box(width, [0.0, height], depth)),
        2 => slope([0.0, 2.0 + width[1]], [storey, storey + 2.2], depth),
        3 => floor(width.map(|x| 2.0 * x), storey + 2.2, depth.map(|z| 2.0 * z)),
        4 => quad([
            [0.0, 0.0, 0.0],
            [0.0, height, 0.0],
            [2.0 * width[1], height, 0.0],
            [2.0 * width[1], 0.0, 0.0],
        ]),
        5 => floor(width, 0.2 * height, depth),
        6 => (0..rng.u8(1..12)).flat_map(|_| pillar(rng)).collect(),
        7 => soup(rng, 12, 1.5, 0.4),
        _ => spiral(
            0.2 * width[1] * f32::from(rng.u8(..2)),
            2.0 + 0.5 * depth[1],
            1.9 + 0.3 * height,
        ),
    }
}

fn pillar(rng: &mut Rng) -> Vec<Triangle> {
    let [x, z] = [(); 2].map(|()| 0.2 * f32::from(rng.u8(..10)) + 0.05);
    closed_box([x, x + 0.1], [0.0, 2.5], [z, z + 0.1])
}

/// Two turns of a ramp, one over the other.
pub(crate) fn spiral(inner: f32, outer: f32, rise_per_turn: f32) -> Vec<Triangle> {
    let at = |step: u8, radius: f32| {
        let turns = f32::from(step) / 16.0;
        [radius * (turns * TAU).cos(), turns * rise_per_turn, radius * (turns * TAU).sin()]
    };
    (0..32)
        .flat_map(|step| {
            quad([at(step, inner), at(step + 1, inner), at(step + 1, outer), at(step, outer)])
        })
        .collect()
}

/// Bake settings, mostly awkward: no radius, tiny tiles, no merging, and tolerances from 0 to huge.
pub(crate) fn settings(rng: &mut Rng) -> BakeSettings {
    fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
        choices[rng.usize(..choices.len())]
    }
    let mut settings = person_settings();
    settings.agent_radius = pick(rng, &[0.0, 0.0, 0.2, 0.4]);
    settings.agent_climb = pick(rng, &[0.1, 0.4, 0.4, 0.8]);
    settings.max_slope_degrees = pick(rng, &[45.0, 45.0, 80.0]);
    settings.tile_cells = pick(rng, &[7, 16, 32, 32, 100]);
    settings.max_edge_length = pick(rng, &[None, None, Some(0.0), Some(0.7)]);
    settings.max_edge_error_cells = pick(rng, &[1.3, 1.3, 0.0, 0.6, 3.0, 9.0]);
    settings.min_region_cells = pick(rng, &[0, 64]);
    settings.merge_region_cells = pick(rng, &[0, 400, 400, 1_000_000]);
    settings.max_polygon_corners = pick(rng, &[6, 6, 3, 4]);
    settings.detail_spacing_cells = pick(rng, &[6, 6, 2, 1]);
    settings.detail_error_cells = pick(rng, &[1.0, 1.0, 0.0, 3.0]);
    settings.strict_clearance = pick(rng, &[false, false, true]);
    settings
}
