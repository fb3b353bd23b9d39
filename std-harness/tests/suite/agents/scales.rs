//! The same hurdles in other units, with z up, in finer cells, and for a radius under a cell.

use trailcast::{BakeSettings, UpAxis};

use super::{
    PERSON,
    course::{Course, Expected, Expected::*, check},
    doors::{between_boxes, between_cylinders, door},
    headroom::lintel,
    steps::{kerb, ramp, stairs, step},
};

/// Hurdles that depend on a person's height and climb, on both sides of each limit.
fn heights() -> [(Course, Expected); 7] {
    [
        (step(0.38), Open),
        (step(0.42), Shut),
        (stairs(0.2, 0.25), Open),
        (ramp(45.0, 2.0), Open),
        (kerb(0.38, [25.0, 0.0]), Open),
        (lintel(1.85), Open),
        (lintel(1.79), Shut),
    ]
}

/// Hurdles of every kind for a person.
fn hurdles() -> impl Iterator<Item = (Course, Expected)> {
    let gaps = [(0.92, Open), (0.82, Shut)].into_iter().flat_map(|(width, expected)| {
        [door(width, 0.2), between_boxes(width, 2.0), between_cylinders(width)]
            .map(|course| (course, expected))
    });
    gaps.chain(heights())
}

#[test]
fn millimetres_and_z_up_give_the_same_answers() {
    let worlds = [(1000.0, UpAxis::Y), (1.0, UpAxis::Z), (0.01, UpAxis::Z)];
    check(worlds.into_iter().flat_map(|(metre, up)| {
        hurdles()
            .map(move |(course, expected)| (course.in_world(metre, up).placements(8), expected))
    }));
}

#[test]
fn finer_cells_give_the_same_answers() {
    check([(0.15, 0.1), (0.1, 0.05), (0.07, 0.18)].into_iter().flat_map(|(size, height)| {
        let mut settings = PERSON;
        settings.cell_size = Some(size);
        settings.cell_height = Some(height);
        hurdles()
            .map(move |(course, expected)| (course.baked_with(settings).placements(4), expected))
    }));
}

#[test]
fn a_radius_under_one_cell_or_of_zero_still_agrees_with_the_body() {
    check([0.15, 0.05, 0.0].into_iter().flat_map(|radius| {
        let mut settings = BakeSettings::for_agent(radius, 1.8, 0.4);
        settings.cell_size = Some(0.2);
        let body = 2.0 * radius;
        // A cell that a wall touches is lost, so a door may need two cells' diagonals more.
        let gaps = [(body, Shut), (body + 0.2, Either), (body + 0.6, Open)];
        let doors = gaps.into_iter().flat_map(|(width, expected)| {
            [door(width, 0.0), between_boxes(width, 2.0)].map(|course| (course, expected))
        });
        doors
            .chain(heights())
            .map(move |(course, expected)| (course.baked_with(settings).placements(8), expected))
    }));
}
