//! The mover under back-face culling, where a surface blocks from its front only.

use trailcast::{Query, Vec3};

use super::stage::*;
use crate::support::*;

#[test]
fn a_jump_ends_on_a_one_way_platform_only_if_the_feet_clear_it() {
    for_each_stage(200, |stage, rng| {
        let level = pick(rng, [2.0, 2.0, 1.2, 2.6]);
        let apex = level * pick(rng, [0.2, 0.5, 0.65, 0.8, 0.95, 1.05, 1.4]);
        let platform = transformed(tiled_floor(12), |at| at + Vec3::new(-6.0, level, -6.0));
        let scene = stage.scene(&[floor([-9.0, 9.0], 0.0, [-9.0, 9.0]), platform]);
        let frames = pick(rng, [3, 15, 60_u8]);
        let drift = Vec3 { y: 0.0, ..random::point(rng, 1.0) } * pick(rng, [0.0, 1.0]);
        let stride = drift / f32::from(frames);
        let start = Vec3::new(rng.f32(), stage.skin(), rng.f32());
        let mut mover = stage.mover_at(start);
        let arc = |frame: u8| apex * (1.0 - (f32::from(frame) / f32::from(frames) - 1.0).powi(2));
        let ground = if apex > level { level } else { 0.0 };
        for frame in 1..=2 * frames + 2 {
            let displacement = stage.vector(Vec3 { y: arc(frame) - arc(frame - 1), ..stride });
            mover.advance(&scene, &Query::new().cull_back_faces(true), displacement).unwrap();
            let height = if frame > frames { arc(frame).max(ground) } else { arc(frame) };
            let expected = start + Vec3 { y: height, ..stride * f32::from(frame) };
            let found = stage.position(&mover);
            // A surface within the mover's skin pushes it out, or is snapped to.
            require!(
                found.distance(expected) < 3.0 * stage.skin(),
                "{apex} at {level}, frame {frame} of {frames}: {found:?} is not {expected:?}"
            );
        }
        require!(mover.is_grounded(), "{apex} at {level}: not grounded");
        Ok(())
    });
}

#[test]
fn the_mover_passes_a_one_way_wall_at_its_own_pace_and_cannot_return() {
    for_each_stage(50, |stage, rng| {
        let wall = transformed(tiled_floor(8), |at| Vec3::new(0.0, 7.0 - at.x, at.z - 4.0));
        let scene = stage.scene(&[floor([-9.0, 9.0], 0.0, [-9.0, 9.0]), wall]);
        let mut mover = stage.mover_at([-1.0, stage.skin(), 0.0]);
        let frames = pick(rng, [4, 20, 100_u8]);
        let sideways = random::between(rng, -1.0, 1.0);
        let stop = stage.radius + stage.skin();
        for (along, x) in [(2.0, 1.0), (-2.0, stop)] {
            let stride = stage.vector(Vec3::new(along, -1.0, sideways) / f32::from(frames));
            for _ in 0..frames {
                mover.advance(&scene, &Query::new().cull_back_faces(true), stride).unwrap();
            }
            let end = stage.position(&mover);
            // Once its body is through, the mover is pushed on by up to its skin.
            let is_there = (-2e-3..stage.skin() + 2e-3).contains(&(end.x - x));
            require!(is_there && mover.is_grounded(), "{frames} frames: {end:?}");
        }
        Ok(())
    });
}
