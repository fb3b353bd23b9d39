//! A tile whose geometry spans thousands of cell heights has coarser heights than its neighbours.
//! It must still join them, and never promise a step that the body can't take.

use fastrand::Rng;
use trailcast::Triangle;

use super::{
    PERSON,
    course::{Course, Expected::*, check},
    doors::door,
    headroom::lintel,
    placement::Placement,
    steps::{kerb, ramp, stairs, step},
};
use crate::support::*;

/// Spikes and pits, in cell heights. Between them they need each of the coarser scales.
const REACHES: [f32; 4] = [3000.0, -6000.0, 12_000.0, -30_000.0];

/// Adds a spike or a shaft beside the hurdle, with a ledge at its far end. The course's tiles are
/// small, so that only some of them hold it.
fn with_spike(mut course: Course, cell_heights: f32) -> Course {
    let y = 0.18 * cell_heights;
    course.name = format!("{}, with a spike of {cell_heights} cell heights", course.name);
    course.triangles.push(Triangle::new([[0.0, 0.0, 1.9], [0.1, 0.0, 1.9], [0.0, y, 1.9]]));
    course.triangles.extend(floor([-0.5, 0.5], y, [-1.0, 1.9]));
    course.settings.tile_cells = 16;
    course.placements(8)
}

#[test]
fn a_tall_tile_joins_its_neighbours_and_passes_nothing_that_stops_the_mover() {
    check(REACHES.into_iter().flat_map(|reach| {
        let courses = [
            (door(0.92, 0.2), Open),
            (ramp(30.0, 2.0), Open),
            (ramp(45.0, 2.0), Open),
            (stairs(0.2, 0.25), Open),
            (step(0.2), Open),
            (step(0.38), Either),
            (step(0.42), Shut),
            (step(0.5), Shut),
            (kerb(0.5, [25.0, 25.0]), Shut),
            (lintel(1.81), Shut),
            (lintel(2.2), Open),
        ];
        courses.map(|(course, expected)| (with_spike(course, reach), expected))
    }));
}

#[test]
fn a_tall_tile_does_not_depend_on_the_order_of_its_triangles() {
    // Near these heights, whether a scale fits could depend on which span came first.
    let thresholds = [2000.0, 2030.0, 2046.0, 2050.0, 4090.0, 8185.0, 16_375.0];
    let reaches = thresholds.into_iter().flat_map(|reach| [reach, -reach]).chain(REACHES);
    for (seed, reach) in (0..).zip(reaches) {
        let course = with_spike(stairs(0.2, 0.25), reach);
        let mut triangles = Placement::new(seed).triangles(&course.triangles);
        let expected = bake(&triangles, &PERSON);
        assert!(expected.polygon_count() > 2);
        let mut assert_same = |reorder: &mut dyn FnMut(&mut [Triangle])| {
            reorder(&mut triangles);
            assert!(bake(&triangles, &PERSON).as_bytes() == expected.as_bytes(), "{}", course.name);
        };
        assert_same(&mut |triangles| triangles.reverse());
        let mut rng = Rng::with_seed(seed);
        for _ in 0..3 {
            assert_same(&mut |triangles| rng.shuffle(triangles));
        }
    }
}
