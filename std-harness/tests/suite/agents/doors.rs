//! Doors, passages and planks are open if the body fits, wherever they lie on the grid.

use trailcast::{BakeSettings, Vec3};

use super::{
    LARGE, PERSON, SMALL,
    course::{Course, Expected, Expected::*, WIDTH, check},
    placement::Footprint,
};
use crate::support::*;

/// Gaps in body widths. The narrower is exactly the body and its two skins.
const GAPS: [(f32, Expected); 2] = [(1.15, Open), (1.025, Shut)];

/// A doorway with a lintel, in a wall of some depth.
pub(super) fn door(width: f32, depth: f32) -> Course {
    let x = [0.0, depth];
    let half = 0.5 * width;
    let parts = [
        floor([-4.5, depth + 4.5], 0.0, WIDTH),
        closed_box(x, [0.0, 3.0], [-2.2, -half]),
        closed_box(x, [0.0, 3.0], [half, 2.2]),
        closed_box(x, [2.3, 3.0], [-half, half]),
    ];
    let name = format!("a door {width:.3} wide and {depth} deep");
    between_corners(Course::new(name, &parts, depth + 2.0, [0.0; 2]))
}

/// Moves the ends to opposite sides, so that paths turn at both jambs.
fn between_corners(mut course: Course) -> Course {
    course.ends[0].z = 1.2;
    course.ends[1].z = -1.2;
    course
}

fn between_obstacles(name: String, obstacles: [Footprint; 2]) -> Course {
    let mut course = Course::new(name, &[floor([-4.0, 5.5], 0.0, WIDTH)], 4.0, [0.0; 2]);
    course.obstacles = obstacles.into();
    between_corners(course)
}

pub(super) fn between_boxes(width: f32, depth: f32) -> Course {
    let sides = [[-2.2, -0.5 * width], [0.5 * width, 2.2]];
    between_obstacles(
        format!("a gap of {width:.3} between obstacles {depth} deep"),
        sides.map(|z| Footprint::Rectangle { x: [0.0, depth], z }),
    )
}

pub(super) fn between_cylinders(width: f32) -> Course {
    let centers = [-1.0, 1.0].map(|side| Vec3::new(1.0, 0.0, side * (0.5 * width + 0.9)));
    between_obstacles(
        format!("a gap of {width:.3} between cylinders"),
        centers.map(|center| Footprint::Circle { center, radius: 0.9 }),
    )
}

/// A plank between two platforms, at some height over a floor.
fn plank(width: f32, height: f32) -> Course {
    let y = [height - 0.05, height];
    let parts = [
        floor([0.0, 3.0], 0.0, WIDTH),
        closed_box([-4.0, 0.0], [0.0, height], WIDTH),
        closed_box([0.0, 3.0], y, [-0.5 * width, 0.5 * width]),
        closed_box([3.0, 7.0], [0.0, height], WIDTH),
    ];
    Course::new(format!("a plank {width} wide and {height:.2} high"), &parts, 5.0, [height; 2])
}

#[test]
fn a_door_a_little_wider_than_the_body_is_always_open_and_a_tight_one_never() {
    check(GAPS.map(|(gap, expected)| (door(0.8 * gap, 0.2).placements(400), expected)));
}

#[test]
fn a_passage_a_little_wider_than_the_body_is_always_open_and_a_tight_one_never() {
    check(GAPS.map(|(gap, expected)| (door(0.8 * gap, 2.0).placements(400), expected)));
}

#[test]
fn a_gap_between_obstacles_is_judged_as_a_door_is() {
    check(GAPS.into_iter().flat_map(|(gap, expected)| {
        let width = 0.8 * gap;
        [between_boxes(width, 0.2), between_boxes(width, 2.0), between_cylinders(width)]
            .map(|course| (course.placements(400), expected))
    }));
}

#[test]
fn doors_follow_the_bodys_width_in_walls_of_any_depth() {
    let courses = |settings: BakeSettings| {
        let body = 2.0 * settings.agent_radius;
        [(1.15, 0.0, Open), (1.025, 0.3, Shut), (1.09, 0.5, Either), (1.25, 1.0, Open)].map(
            |(gap, depth, expected)| {
                (door(body * gap, depth).baked_with(settings).placements(16), expected)
            },
        )
    };
    check([PERSON, LARGE, SMALL].into_iter().flat_map(courses));
}

#[test]
fn a_door_in_a_wall_thinner_than_a_cell_is_shut_if_the_body_does_not_fit() {
    let doors = [(1.0, 0.0, Shut), (1.015, 0.0, Either), (1.025, 0.0, Either), (1.025, 0.1, Shut)];
    check(doors.map(|(gap, depth, expected)| (door(0.8 * gap, depth).placements(60), expected)));
}

#[test]
fn a_plank_narrower_than_the_body_is_left_out_even_just_over_a_climb_high() {
    check([0.42, 0.5, 0.6, 2.5].into_iter().flat_map(|height| {
        [(0.3, Shut), (0.75, Shut), (1.5, Open)]
            .map(|(width, expected)| (plank(width, height).placements(16), expected))
    }));
}
