//! What the mover climbs: kerbs on slopes, stairs, ramps, and steps under low ceilings.

use fastrand::Rng;
use trailcast::{Geometry, Shape, Triangle, Vec3};

use super::{person_at, stage::*};
use crate::support::*;

const WIDE: [f32; 2] = [-20.0, 20.0];

/// A slope that rises by `grade` along x and z, up to a riser at x = 0. Beyond that, the ground
/// rises by `top_grade` along x.
fn kerb(riser: f32, [along_x, along_z]: [f32; 2], top_grade: f32) -> [Vec<Triangle>; 2] {
    let tilted = |triangles, along_x: f32| {
        transformed(triangles, |at| Vec3 { y: at.y + along_x * at.x + along_z * at.z, ..at })
    };
    [
        tilted(floor([-9.0, 0.0], 0.0, WIDE), along_x),
        tilted(closed_box([0.0, 9.0], [-1.0, riser], WIDE), top_grade),
    ]
}

/// The rise along x and z of a slope of up to `degrees`: uphill, downhill, across, or any way.
fn random_grade(rng: &mut Rng, degrees: f32) -> [f32; 2] {
    let steepness = pick(rng, [0.0, 1.0, 1.0, 1.0, 1.0, 9.0]) * rng.f32();
    let any = random::between(rng, 0.0, 360.0);
    let (z, x) = pick(rng, [0.0, 90.0, 180.0, any, any]).to_radians().sin_cos();
    [x, z].map(|part| part * (degrees * steepness.min(1.0)).to_radians().tan())
}

#[test]
fn the_mover_climbs_a_box_at_the_top_of_a_ramp() {
    let mut scene = shapes::empty_scene(2);
    let ramp = scene.add_mesh(&mesh(&slope([-6.0, 0.0], [-2.8, 0.0], [-3.0, 3.0]))).unwrap();
    scene.add_shape(&Shape::new(0, ramp)).unwrap();
    let kerb = Shape::new(1, Geometry::cuboid([3.0, 0.65, 3.0])).at([3.0, -0.35, 0.0]);
    scene.add_shape(&kerb).unwrap();
    let mut mover = person_at([-2.0, -0.8, 0.0]);
    super::walk(&mut mover, &scene, [0.03, 0.0], 200);
    super::assert_at(&mover, [4.0, 0.31, 0.0]);
}

#[test]
fn the_mover_climbs_a_riser_of_its_climb_on_any_slope_at_any_heading() {
    for_each_stage(400, |stage, rng| {
        let riser = stage.climb * pick(rng, [0.3, 0.75, 0.95, 1.0, 1.0]);
        let grade = random_grade(rng, 45.0);
        let scene = stage.scene(&kerb(riser, grade, pick(rng, [0.0, grade[0]])));
        let heading = pick(rng, [0.0, 1.0, 1.0]) * random::between(rng, -80.0, 80.0);
        let mut mover = stage.mover_on(&scene, [-1.0, -grade[0], 0.0]);
        let airborne = stage.walk(&mut mover, &scene, heading, 2.0 / heading.to_radians().cos());
        let end = stage.position(&mover);
        require!(
            (end.x - 1.0).abs() < 0.02 && airborne == 0,
            "{riser} on {grade:?} at {heading}: {end:?}, {airborne} frames in the air"
        );
        Ok(())
    });
}

#[test]
fn a_riser_a_twentieth_above_its_climb_stops_the_mover_on_the_level_and_uphill() {
    for_each_stage(400, |stage, rng| {
        let grade = [random_grade(rng, 45.0)[0].abs(), 0.0];
        let scene = stage.scene(&kerb(1.05 * stage.climb, grade, pick(rng, [0.0, grade[0]])));
        let heading = pick(rng, [0.0, 1.0, 1.0]) * random::between(rng, -80.0, 80.0);
        let mut mover = stage.mover_on(&scene, [-1.0, -grade[0], 0.0]);
        let airborne = stage.walk(&mut mover, &scene, heading, 2.0 / heading.to_radians().cos());
        let end = stage.position(&mover);
        require!(
            end.x < 0.1 && airborne == 0,
            "{grade:?} at {heading}: {end:?}, {airborne} frames in the air"
        );
        Ok(())
    });
}

#[test]
fn downhill_the_climb_counts_from_where_the_mover_stands() {
    for_each_stage(200, |stage, rng| {
        // The round foot touches a slope less than two radii from the riser that stops it. A long
        // stride would add to that.
        stage.speed = stage.speed.min(0.05);
        let grade = [-random::between(rng, 20.0, 40.0).to_radians().tan(), 0.0];
        let drop = -grade[0] * stage.radius;
        for (riser, passes) in
            [(stage.climb + 0.5 * drop, true), (1.05 * stage.climb + 2.0 * drop, false)]
        {
            let scene = stage.scene(&kerb(riser, grade, 0.0));
            let mut mover = stage.mover_on(&scene, [-2.0, -2.0 * grade[0], 0.0]);
            stage.walk(&mut mover, &scene, 0.0, 3.0);
            let end = stage.position(&mover);
            require!((end.x > 0.5) == passes, "{riser} on {grade:?}: {end:?}");
        }
        Ok(())
    });
}

#[test]
fn brushing_along_the_side_of_a_ramp_does_not_carry_the_mover_up_it() {
    for_each_stage(100, |stage, rng| {
        let top = 8.0 * random::between(rng, 0.2, 0.6);
        let side = stage.radius * random::between(rng, 0.98, 1.02);
        let scene =
            stage.scene(&[floor(WIDE, 0.0, WIDE), slope([0.0, 8.0], [0.0, top], [side, 5.0])]);
        let mut mover = stage.mover_on(&scene, [-1.0, 0.0, 0.0]);
        stage.walk(&mut mover, &scene, 0.0, 8.5);
        let end = stage.position(&mover);
        // It may have ridden the low end of the edge, and still be falling from there.
        require!(
            end.y < stage.climb && end.x > 7.0,
            "beside a ramp {top} high, {side} away: {end:?}"
        );
        Ok(())
    });
}

#[test]
fn a_small_climb_holds_though_the_round_foot_could_roll_over_more() {
    for_each_stage(100, |stage, rng| {
        stage.climb = pick(rng, [0.02, 0.05, 0.1]);
        let heading = random::between(rng, -70.0, 70.0);
        for (climbs, passes) in [(1.0, true), (1.05, false)] {
            let scene = stage.scene(&kerb(climbs * stage.climb, [0.0; 2], 0.0));
            let mut mover = stage.mover_on(&scene, [-1.0, 0.0, 0.0]);
            stage.walk(&mut mover, &scene, heading, 2.0 / heading.to_radians().cos());
            let end = stage.position(&mover);
            require!((end.x > 0.0) == passes, "{climbs} climbs at {heading}: {end:?}");
        }
        Ok(())
    });
}

#[test]
fn the_mover_climbs_stairs_of_a_short_run_unless_one_riser_is_too_tall() {
    for_each_stage(200, |stage, rng| {
        let rise = stage.climb * pick(rng, [0.3, 0.5, 0.8, 1.0]);
        let shortest_run = stage.climb / 8.0 + 2.1 * stage.skin();
        let run = pick(rng, [shortest_run, 0.15, 0.25, 0.4]);
        let heading = pick(rng, [0.0, 1.0]) * random::between(rng, -70.0, 70.0);
        let tall_step = pick(rng, [None, None, Some(0), Some(3)]);
        let mut top = 0.0;
        let mut parts = vec![floor([-9.0, 9.0], 0.0, WIDE)];
        for step in 0..6_u8 {
            top += if tall_step == Some(step) { 1.05 * stage.climb } else { rise };
            parts.push(closed_box([run * f32::from(step), 9.0], [0.0, top], WIDE));
        }
        let scene = stage.scene(&parts);
        let mut mover = stage.mover_on(&scene, [-1.0, 0.0, 0.0]);
        let airborne = stage.walk(&mut mover, &scene, heading, 4.0 / heading.to_radians().cos());
        let end = stage.position(&mover);
        let is_right = match tall_step {
            Some(step) => end.x < run * f32::from(step),
            None => end.x > 2.5 && (end.y - top - stage.skin()).abs() < 2e-3,
        };
        require!(
            is_right && airborne == 0,
            "{rise} by {run} at {heading}, {tall_step:?}: {end:?}, {airborne} frames in the air"
        );
        Ok(())
    });
}

#[test]
fn the_mover_walks_up_and_down_a_ramp_of_exactly_its_limit_whatever_its_climb() {
    for_each_stage(200, |stage, rng| {
        stage.climb = pick(rng, [stage.climb, 0.02, 0.0]);
        stage.max_slope_degrees = pick(rng, [45.0, 45.0, 30.0, 22.0]);
        let degrees = stage.max_slope_degrees * pick(rng, [1.0, 1.0, 0.98, 0.5]);
        let top = 2.0 * degrees.to_radians().tan();
        let scene = stage.scene(&[
            floor([-9.0, 0.0], 0.0, WIDE),
            slope([0.0, 2.0], [0.0, top], WIDE),
            floor([2.0, 9.0], top, WIDE),
        ]);
        let heading = pick(rng, [0.0, 1.0]) * random::between(rng, -70.0, 70.0);
        let mut mover = stage.mover_on(&scene, [-1.0, 0.0, 0.0]);
        for (turn, x) in [(0.0, 3.0), (180.0, -1.0)] {
            let distance = 4.0 / heading.to_radians().cos();
            let airborne = stage.walk(&mut mover, &scene, heading + turn, distance);
            let end = stage.position(&mover);
            require!(
                (end.x - x).abs() < 0.02 && airborne == 0,
                "{degrees} at {heading} + {turn}: {end:?}, {airborne} frames in the air"
            );
        }
        Ok(())
    });
}

#[test]
fn the_mover_steps_up_under_a_ceiling_that_clears_the_step_by_its_height_and_two_skins() {
    for_each_stage(200, |stage, rng| {
        let riser = stage.climb * pick(rng, [0.0, 0.1, 0.4, 1.0]);
        let spare = pick(rng, [0.0, 0.0, 0.02, -0.01]);
        let ceiling = riser + stage.height + 2.0 * stage.skin() + spare;
        let from = pick(rng, [-9.0, -0.3, 0.0, 0.2]);
        let [ground, step] = kerb(riser, [0.0; 2], 0.0);
        let scene = stage.scene(&[ground, step, closed_box([from, 9.0], [ceiling, 9.0], WIDE)]);
        let heading = pick(rng, [0.0, 1.0]) * random::between(rng, -70.0, 70.0);
        let mut mover = stage.mover_at([-1.0, stage.skin(), 0.0]);
        stage.walk(&mut mover, &scene, heading, 2.0 / heading.to_radians().cos());
        let end = stage.position(&mover);
        // Under a ceiling that is too low from the start, the mover begins wedged.
        let is_right = if spare < 0.0 { end.x < 0.2 || riser == 0.0 } else { end.x > 0.95 };
        require!(is_right, "{riser} under {ceiling} from {from}, at {heading}: {end:?}");
        Ok(())
    });
}

#[test]
fn the_mover_rolls_between_a_lintel_and_a_step_exactly_when_its_capsule_fits() {
    for_each_stage(300, |stage, rng| {
        let radius = stage.radius + stage.skin();
        let riser = stage.climb * random::between(rng, 0.3, 1.0);
        // The lower sphere's centre must keep a radius from the step's edge, and from the lintel's
        // edge lowered by the capsule's axis. So it fits if those points are two radii apart.
        let gap = pick(rng, [-0.01, 0.01, 0.03, 0.1]);
        let rise = 2.0 * radius - riser.min(radius) * random::between(rng, 0.1, 0.9);
        let back = ((2.0 * radius + gap).powi(2) - rise * rise).max(0.0).sqrt();
        let lintel = riser + rise + stage.height - 2.0 * stage.radius;
        let thickness = pick(rng, [0.01, 0.2, 3.0]);
        let [ground, step] = kerb(riser, [0.0; 2], 0.0);
        let beam = closed_box([-back - thickness, -back], [lintel, 9.0], WIDE);
        let scene = stage.scene(&[ground, step, beam]);
        let mut mover = stage.mover_at([-2.0, stage.skin(), 0.0]);
        stage.walk(&mut mover, &scene, 0.0, 5.0);
        let end = stage.position(&mover);
        require!((end.x > 0.5) == (gap > 0.0), "{riser}, {lintel} at {back}, gap {gap}: {end:?}");
        Ok(())
    });
}

#[test]
fn the_mover_steps_up_while_it_presses_on_a_wall_that_leans_either_way() {
    for_each_stage(200, |stage, rng| {
        let riser = stage.climb * pick(rng, [0.3, 0.7, 1.0]);
        let lean = pick(rng, [0.0, -0.05, -0.2, -0.5, 0.1]);
        let wall = transformed(floor([-9.0, 9.0], 0.0, [0.0, 9.0]), |at| {
            Vec3::new(at.x, at.z, 2.0 + lean * at.z)
        });
        let [ground, step] = kerb(riser, [0.0; 2], 0.0);
        let scene = stage.scene(&[ground, step, wall]);
        // Headed more squarely at the overhang, the mover would have to back away from it to rise.
        let heading = random::between(rng, 20.0, 55.0);
        let mut mover = stage.mover_on(&scene, [-3.0, 0.0, 0.0]);
        let airborne = stage.walk(&mut mover, &scene, heading, 7.0 / heading.to_radians().cos());
        let end = stage.position(&mover);
        require!(
            end.x > 1.0 && airborne == 0,
            "{riser} by a wall of {lean} at {heading}: {end:?}, {airborne} frames in the air"
        );
        Ok(())
    });
}
