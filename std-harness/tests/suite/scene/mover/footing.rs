//! Where the mover counts as grounded: in pits, and along the foot of a bank.

use std::f32::consts::TAU;

use trailcast::{Triangle, Vec3};

use super::{person_at, stage::*, walk};
use crate::support::*;

#[test]
fn the_mover_comes_to_rest_and_is_grounded_in_a_pit_of_any_number_of_steep_sides() {
    for_each_stage(300, |stage, rng| {
        let sides = pick(rng, [3, 3, 3, 4, 5, 6, 8, 16, 40_u8]);
        let width = pick(rng, [5.0, 5.0, 1.5, 3.0, 8.0]);
        let lean = random::point(rng, 0.2 * width) * pick(rng, [0.0, 1.0]);
        let rim = |side: u8| {
            let (z, x) = (TAU * f32::from(side % sides) / f32::from(sides)).sin_cos();
            Vec3::new(width * x + lean.x, 10.0, width * z + lean.z)
        };
        let pit = (0..sides).map(|side| Triangle::new([Vec3::ZERO, rim(side + 1), rim(side)]));
        let scene = stage.scene(&[pit.collect()]);
        let mut mover = stage.mover_at(Vec3 { y: 10.0, ..lean });
        let seconds = pick(rng, [1.0 / 30.0, 1.0 / 60.0, 1.0 / 240.0]);
        let mut speed = 0.0;
        for frame in 0..(6.0 / seconds) as usize {
            speed = if mover.is_grounded() { 0.0 } else { speed + 9.8 * seconds };
            stage.advance(&mut mover, &scene, [0.0, -speed * seconds, 0.0]);
            require!(
                mover.is_grounded() || frame as f32 * seconds < 4.0,
                "{sides} sides, {width} wide, frame {frame} of {seconds}: {:?}",
                stage.position(&mover)
            );
        }
        Ok(())
    });
}

#[test]
fn the_mover_stays_on_a_ramp_while_it_leans_on_a_bank() {
    for_each_stage(300, |stage, rng| {
        let ramp = pick(rng, [20.0_f32, 5.0, 35.0, 44.0, -20.0, -40.0]);
        let bank = pick(rng, [60.0_f32, 50.0, 75.0, 89.0]);
        let [ramp_grade, bank_grade] = [ramp, bank].map(|degrees| degrees.to_radians().tan());
        let tilted = |triangles, along_z: f32| {
            transformed(triangles, |at| Vec3 { y: along_z * at.z - ramp_grade * at.x, ..at })
        };
        let scene = stage.scene(&[
            tilted(floor([-9.0, 19.0], 0.0, [-9.0, 0.0]), 0.0),
            tilted(floor([-9.0, 19.0], 0.0, [0.0, 9.0 / bank_grade]), bank_grade),
        ]);
        let heading = pick(rng, [16.7, 3.0, 45.0, 75.0]);
        let mut mover = stage.mover_on(&scene, [0.0, 0.0, -0.7]);
        let airborne = stage.walk(&mut mover, &scene, heading, 6.0);
        let end = stage.position(&mover);
        let height = end.y + ramp_grade * end.x;
        let resting = (stage.radius + stage.skin()) / ramp.to_radians().cos() - stage.radius;
        require!(
            airborne == 0 && (height - resting).abs() < 2e-3,
            "{ramp} by {bank} at {heading}: {airborne} frames in the air, and {height} up"
        );
        Ok(())
    });
}

#[test]
fn the_mover_rests_where_its_foot_touches_all_three_sides_of_a_pit() {
    let rim = [[5.0, 10.0, 0.0], [-2.5, 10.0, 4.33], [-2.5, 10.0, -4.33]];
    let pit = [0, 1, 2].map(|side| Triangle::new([[0.0; 3], rim[side], rim[(side + 1) % 3]]));
    let scene = scene(&[(0, pit.into())]);
    let mut mover = person_at([0.0, 2.0, 0.0]);
    walk(&mut mover, &scene, [0.0; 2], 20);
    assert_eq!(walk(&mut mover, &scene, [0.0; 2], 50), 0);
    // Each side leans from the axis by 1 in 4.
    super::assert_at(&mover, [0.0, 0.41 * 17_f32.sqrt() - 0.4, 0.0]);
}
