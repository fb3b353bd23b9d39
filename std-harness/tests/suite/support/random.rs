//! Seeded random points, levels and settings.

use std::f32::consts::TAU;

use fastrand::Rng;
use trailcast::{Area, BakeSettings, Triangle, Vec3};

use super::{block, floor, moved, person, quad, slope, solid};

pub(crate) fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

/// A point in the cube that reaches so far from the origin.
pub(crate) fn point(random: &mut Rng, reach: f32) -> Vec3 {
    [(); 3].map(|()| between(random, -reach, reach)).into()
}

/// Triangles of about the given size, all over a cube.
pub(crate) fn soup(random: &mut Rng, count: usize, reach: f32, size: f32) -> Vec<Triangle> {
    let mut triangle = |_| {
        let center = point(random, reach);
        Triangle::new([(); 3].map(|()| center + point(random, size)))
    };
    (0..count).map(&mut triangle).collect()
}

/// About 14 metres square: ground with holes, and boxes, ramps, storeys, spirals and rubble on it.
pub(crate) fn level(random: &mut Rng) -> Vec<Triangle> {
    let mut triangles = ground(random);
    for _ in 0..random.usize(3..25) {
        let part = part(random);
        // Half are square to the grid, where most ties and touching corners are.
        let mut place = point(random, 6.0);
        let mut angle = between(random, 0.0, TAU);
        if random.bool() {
            (place, angle) = (Vec3::from(place.to_array().map(|at| (at * 5.0).round() / 5.0)), 0.0);
        }
        let (sine, cosine) = angle.sin_cos();
        let area = Area::new(random.u8(..12).saturating_sub(9)).unwrap();
        let part = moved(part, |at| {
            Vec3::new(
                place.x + at.x * cosine + at.z * sine,
                at.y,
                place.z - at.x * sine + at.z * cosine,
            )
        });
        triangles.extend(part.into_iter().map(|triangle| triangle.with_area(area)));
    }
    triangles
}

fn ground(random: &mut Rng) -> Vec<Triangle> {
    let cells = random.usize(1..14);
    let roughness = [0.0, 0.1, 0.6][random.usize(..3)];
    let holes = 0.2 * random.f32();
    let heights: Vec<f32> = (0..(cells + 1).pow(2)).map(|_| roughness * random.f32()).collect();
    let corner = |x: usize, z: usize| {
        [
            14.0 * x as f32 / cells as f32 - 7.0,
            heights[z * (cells + 1) + x],
            14.0 * z as f32 / cells as f32 - 7.0,
        ]
    };
    let squares = (0..cells * cells)
        .map(|index| (index % cells, index / cells))
        .filter(|_| random.f32() >= holes);
    squares
        .flat_map(|(x, z)| {
            quad([corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)])
        })
        .collect()
}

fn part(random: &mut Rng) -> Vec<Triangle> {
    let [width, depth] = [(); 2].map(|()| [0.0, 0.2 * f32::from(random.u8(1..25))]);
    let storey = 2.2 * f32::from(random.u8(..3));
    let height = between(random, 0.05, 3.0);
    match random.u8(..9) {
        0 => block(width, [storey, storey + height], depth),
        1 => solid(block(width, [0.0, height], depth)),
        2 => slope([0.0, 2.0 + width[1]], [storey, storey + 2.2], depth),
        3 => floor(width.map(|x| 2.0 * x), storey + 2.2, depth.map(|z| 2.0 * z)),
        4 => quad([
            [0.0, 0.0, 0.0],
            [0.0, height, 0.0],
            [2.0 * width[1], height, 0.0],
            [2.0 * width[1], 0.0, 0.0],
        ]),
        5 => floor(width, 0.2 * height, depth),
        6 => (0..random.u8(1..12)).flat_map(|_| post(random)).collect(),
        7 => soup(random, 12, 1.5, 0.4),
        _ => spiral(
            0.2 * width[1] * f32::from(random.u8(..2)),
            2.0 + 0.5 * depth[1],
            1.9 + 0.3 * height,
        ),
    }
}

fn post(random: &mut Rng) -> Vec<Triangle> {
    let [x, z] = [(); 2].map(|()| 0.2 * f32::from(random.u8(..10)) + 0.05);
    block([x, x + 0.1], [0.0, 2.5], [z, z + 0.1])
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

/// Mostly awkward: no radius, tiny tiles, no merging, and tolerances from none to reckless.
pub(crate) fn settings(random: &mut Rng) -> BakeSettings {
    fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
        choices[random.usize(..choices.len())]
    }
    let mut settings = person();
    settings.agent_radius = pick(random, &[0.0, 0.0, 0.2, 0.4]);
    settings.agent_climb = pick(random, &[0.1, 0.4, 0.4, 0.8]);
    settings.max_slope_degrees = pick(random, &[45.0, 45.0, 80.0]);
    settings.tile_cells = pick(random, &[7, 16, 32, 32, 100]);
    settings.max_edge_length = pick(random, &[None, None, Some(0.0), Some(0.7)]);
    settings.max_edge_error_cells = pick(random, &[1.3, 1.3, 0.0, 0.6, 3.0, 9.0]);
    settings.min_region_cells = pick(random, &[0, 64]);
    settings.merge_region_cells = pick(random, &[0, 400, 400, 1_000_000]);
    settings.max_polygon_corners = pick(random, &[6, 6, 3, 4]);
    settings.detail_spacing_cells = pick(random, &[6, 6, 2, 1]);
    settings.detail_error_cells = pick(random, &[1.0, 1.0, 0.0, 3.0]);
    settings.strict_clearance = pick(random, &[false, false, true]);
    settings
}
