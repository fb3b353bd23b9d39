//! The way under a lintel is open if the body fits beneath it.

use super::{
    LARGE, SMALL,
    course::{Course, Expected::*, WIDTH, check},
    steps::step,
};
use crate::support::*;

pub(super) fn lintel(height: f32) -> Course {
    let parts =
        [floor([-4.0, 4.0], 0.0, WIDTH), closed_box([0.0, 0.2], [height, 3.0], [-2.2, 2.2])];
    Course::new(format!("a lintel at {height}"), &parts, 2.0, [0.0; 2])
}

/// A step, with a lintel that ends some distance before it.
fn lintel_before_step(height: f32, distance: f32, step_height: f32) -> Course {
    let mut course = step(step_height).placements(16);
    course.name = format!("a lintel at {height}, {distance} before a step of {step_height}");
    course.triangles.extend(closed_box([-distance - 0.2, -distance], [height, 3.0], [-2.2, 2.2]));
    course.triangles.extend(floor([-5.5, -4.0], 0.0, WIDTH));
    course.ends[0].x = -3.5;
    course
}

#[test]
fn a_lintel_must_clear_the_body_and_its_skins() {
    check([
        (lintel(1.81), Shut),
        (lintel(1.85), Open),
        (lintel(1.83), Either),
        (lintel(2.01).baked_with(LARGE), Shut),
        (lintel(2.06).baked_with(LARGE), Open),
        (lintel(1.71).baked_with(SMALL), Shut),
        (lintel(1.75).baked_with(SMALL), Open),
    ]);
}

#[test]
fn a_lintel_before_a_step_is_shut_if_the_body_does_not_fit_between_their_edges() {
    let courses = |(height, step_height): (f32, f32)| {
        // The capsule's straight part is 1 long, and its ends are 0.82 across with their skins.
        let least_distance = (0.82_f32.powi(2) - (height - step_height - 1.0).powi(2)).sqrt();
        [0.1, 0.3, 0.45, 0.6, 0.75, 0.9, 1.3].map(|distance| {
            let expected = match distance - least_distance {
                ..0.0 => Shut,
                0.4.. => Open,
                _ => Either,
            };
            (lintel_before_step(height, distance, step_height), expected)
        })
    };
    check([(1.9, 0.35), (1.86, 0.2), (2.05, 0.38)].into_iter().flat_map(courses));
}

#[test]
fn a_lintel_that_clears_the_body_on_the_step_is_open_at_any_distance() {
    check([0.0, 0.3, 0.6].map(|distance| (lintel_before_step(2.2, distance, 0.35), Open)));
}
