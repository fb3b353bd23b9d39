//! Steps, stairs, ramps and kerbs are open if the body climbs them.

use trailcast::{BakeSettings, Vec3};

use super::{
    LARGE, PERSON, SMALL,
    course::{Course, Expected::*, WIDTH, check},
    gradient,
};
use crate::support::*;

/// An agent that climbs less than a cell's rise on a steep slope.
const LOW_CLIMBER: BakeSettings = BakeSettings::for_agent(0.5, 2.0, 0.25);

pub(super) fn step(height: f32) -> Course {
    kerb(height, [0.0; 2])
}

/// A riser between two slopes. Their angles are positive if they rise in the riser's direction.
pub(super) fn kerb(height: f32, degrees: [f32; 2]) -> Course {
    let [before, after] = degrees.map(gradient);
    let [left, right] = WIDTH;
    let parts = [
        slope([-4.0, 0.0], [-4.0 * before, 0.0], WIDTH),
        quad([[0.0, 0.0, left], [0.0, 0.0, right], [0.0, height, right], [0.0, height, left]]),
        slope([0.0, 4.0], [height, height + 4.0 * after], WIDTH),
    ];
    let name = format!("a step of {height:.3} between slopes of {degrees:?}°");
    Course::new(name, &parts, 2.0, [-2.0 * before, height + 2.0 * after])
}

/// A riser that runs straight up a slope.
fn kerb_across(height: f32, degrees: f32) -> Course {
    let mut course = step(height);
    course.name = format!("a step of {height:.3} across a slope of {degrees}°");
    course.triangles =
        transformed(course.triangles, |at| Vec3 { y: at.y + gradient(degrees) * at.z, ..at });
    course
}

/// Fourteen stairs, 3 wide, between two floors.
pub(super) fn stairs(rise: f32, run: f32) -> Course {
    let stair = |index: u8| {
        let index = f32::from(index);
        closed_box([index * run, (index + 1.0) * run], [0.0, (index + 1.0) * rise], [-1.5, 1.5])
    };
    let length = 14.0 * run;
    let height = 14.0 * rise;
    let parts = [
        floor([-4.0, 0.0], 0.0, WIDTH),
        (0..14).flat_map(stair).collect(),
        floor([length, length + 4.0], height, WIDTH),
    ];
    Course::new(format!("stairs of {rise} by {run}"), &parts, length + 2.0, [0.0, height])
}

pub(super) fn ramp(degrees: f32, height: f32) -> Course {
    let length = height / gradient(degrees);
    let parts = [
        floor([-4.0, 0.0], 0.0, WIDTH),
        slope([0.0, length], [0.0, height], WIDTH),
        floor([length, length + 4.0], height, WIDTH),
    ];
    Course::new(format!("a ramp of {degrees}°, {height} high"), &parts, length + 2.0, [0.0, height])
}

#[test]
fn a_step_up_to_the_climb_is_open_and_a_higher_one_is_shut() {
    check([PERSON, LARGE, SMALL, LOW_CLIMBER].into_iter().flat_map(|settings| {
        [(0.95, Open), (1.0, Open), (1.05, Shut)].map(|(climbs, expected)| {
            (step(climbs * settings.agent_climb).baked_with(settings), expected)
        })
    }));
}

#[test]
fn a_step_is_judged_by_its_height_and_not_by_the_cell_heights_that_it_spans() {
    let settings = BakeSettings::for_agent(0.3, 1.8, 0.4);
    let heights = [(0.1, Open), (0.38, Open), (0.41, Either), (0.44, Shut), (0.5, Shut)];
    check(heights.map(|(height, expected)| (step(height).baked_with(settings), expected)));
}

#[test]
fn ordinary_stairs_are_open_and_those_with_risers_over_the_climb_are_shut() {
    check([
        (stairs(0.2, 0.25), Open),
        (stairs(0.17, 0.29).placements(16), Open),
        (stairs(0.2, 0.25).baked_with(SMALL).placements(16), Open),
        (stairs(0.38, 0.45).placements(16), Open),
        (stairs(0.38, 0.25).placements(16), Either),
        (stairs(0.43, 0.45).placements(16), Shut),
    ]);
}

#[test]
fn stairs_with_a_run_under_a_cell_are_open() {
    check([
        (stairs(0.15, 0.15), Open),
        (stairs(0.18, 0.19).placements(16), Open),
        (stairs(0.2, 0.15).placements(16), Open),
        (stairs(0.18, 0.22).baked_with(LOW_CLIMBER), Open),
        (stairs(0.2, 0.25).baked_with(LARGE).placements(16), Open),
    ]);
}

#[test]
fn a_ramp_of_exactly_the_slope_limit_is_open_and_a_steeper_one_is_shut() {
    let with_limit = |degrees: f32| {
        let mut settings = PERSON;
        settings.max_slope_degrees = degrees;
        [(degrees, Open), (degrees + 1.0, Shut)]
            .map(|(degrees, expected)| (ramp(degrees, 3.0).baked_with(settings), expected))
    };
    check([45.0, 30.0, 60.0].into_iter().flat_map(with_limit));
}

#[test]
fn a_slope_is_not_a_step_however_low_the_climb() {
    check([0.25, 0.02, 0.0].into_iter().flat_map(|climb| {
        let settings = BakeSettings::for_agent(0.5, 2.0, climb);
        [22.0, 33.0, 44.0]
            .map(|degrees| (ramp(degrees, 3.0).baked_with(settings).placements(16), Open))
    }));
    check([(ramp(22.0, 2.0).baked_with(BakeSettings::for_agent(0.4, 1.8, 0.02)), Open)]);
}

#[test]
fn a_crease_between_two_slopes_is_not_a_step_however_low_the_climb() {
    let creases = [[20.0, 40.0], [40.0, 10.0], [30.0, -30.0], [-10.0, 35.0]];
    check([45.0, 89.0].into_iter().flat_map(|limit| {
        let mut settings = BakeSettings::for_agent(0.4, 1.8, 0.02);
        settings.max_slope_degrees = limit;
        creases.map(|degrees| (kerb(0.0, degrees).baked_with(settings).placements(12), Open))
    }));
}

#[test]
fn a_high_slope_limit_does_not_pass_a_kerb_between_tilted_floors() {
    let mut settings = BakeSettings::for_agent(0.4, 1.8, 0.2);
    settings.max_slope_degrees = 85.0;
    check([(kerb(0.3, [1.0, 1.0]).baked_with(settings).placements(12), Shut)]);
}

#[test]
fn a_steep_bank_is_a_step_of_its_whole_height() {
    check([50.0, 60.0, 75.0].into_iter().flat_map(|degrees| {
        // A bank that is wider than a cell can hold a cell with no walkable ground, which cuts it.
        let low_bank = if degrees > 57.0 { Open } else { Either };
        [(0.3, low_bank), (0.5, Either), (0.7, Shut)]
            .map(|(height, expected)| (ramp(degrees, height).placements(16), expected))
    }));
}

#[test]
fn a_kerb_on_the_way_up_a_slope_is_judged_by_its_riser() {
    let slopes = [[25.0, 0.0], [25.0, 25.0], [0.0, 25.0], [40.0, 0.0], [40.0, 40.0]];
    check(slopes.into_iter().flat_map(|degrees| {
        [(0.75, Open), (0.95, Open), (1.05, Shut), (1.25, Shut)]
            .map(|(climbs, expected)| (kerb(0.4 * climbs, degrees).placements(16), expected))
    }));
}

#[test]
fn a_kerb_across_a_slope_is_judged_by_its_riser() {
    check([10.0, 25.0].into_iter().flat_map(|degrees| {
        [(0.75, Open), (0.95, Open), (1.05, Either), (1.25, Shut)]
            .map(|(climbs, expected)| (kerb_across(0.4 * climbs, degrees).placements(16), expected))
    }));
}

#[test]
fn a_kerb_on_the_way_down_a_slope_is_open_only_if_the_mover_climbs_it() {
    check([[-25.0, 0.0], [-25.0, -25.0], [0.0, -25.0]].into_iter().flat_map(|degrees| {
        [0.75, 0.95, 1.05, 1.25].map(|climbs| (kerb(0.4 * climbs, degrees).placements(16), Either))
    }));
}
