//! The mover's height and its capsule.

use trailcast::{Error, Query, Vec3};

use super::{level_with, person_at, stage::*};
use crate::support::*;

#[test]
fn the_mover_crouches_into_a_tunnel_and_stands_up_only_where_it_fits() {
    for_each_stage(100, |stage, rng| {
        let scale = stage.to_world.scale.x;
        let room = pick(rng, [1.3, 1.5, 1.65]);
        let ceiling = room + 2.0 * stage.skin();
        let wall = -stage.radius - stage.skin();
        let scene = stage.scene(&[
            floor([-9.0, 9.0], 0.0, [-9.0, 9.0]),
            closed_box([0.0, 2.0], [ceiling, ceiling + 0.01], [-9.0, 9.0]),
            closed_box([-9.0, 9.0], [0.0, 9.0], [-9.0, wall]),
        ]);
        let mut mover = stage.mover_on(&scene, [-1.0, 0.0, 0.0]);
        for (height, fits, distance) in [
            (1.25, true, 2.0),
            (stage.height, false, 0.0),
            (room + 0.005, false, 0.0),
            (room, true, 2.0),
            (stage.height, true, 0.0),
        ] {
            let before = mover;
            let has_room = mover.try_set_height(&scene, &Query::new(), height * scale).unwrap();
            let is_right = match has_room {
                true => mover.settings().height == height * scale && mover.is_grounded(),
                false => mover == before,
            };
            require!(has_room == fits && is_right, "{height} under {room}: {mover:?}");
            stage.walk(&mut mover, &scene, 0.0, distance);
        }
        let end = stage.position(&mover);
        require!((end.x - 3.0).abs() < 0.01, "under {room}: {end:?}");
        Ok(())
    });
}

#[test]
fn an_invalid_height_is_an_error_and_changes_nothing() {
    let mut mover = person_at([0.0; 3]);
    for height in [0.79, -1.0, f32::NAN, f32::INFINITY] {
        let outcome = mover.try_set_height(&level_with(&[]), &Query::new(), height);
        assert!(matches!(outcome, Err(Error::Invalid { .. })), "{height}");
    }
    assert_eq!(mover, person_at([0.0; 3]));
}

#[test]
fn the_movers_capsule_reaches_from_its_feet_to_its_height_and_clears_its_ground() {
    let scene = level_with(&[]);
    let mut mover = person_at([1.0, 0.0, 2.0]);
    mover.advance(&scene, &Query::new(), Vec3::ZERO).unwrap();
    for height in [1.8, 0.8] {
        assert!(mover.try_set_height(&scene, &Query::new(), height).unwrap());
        let bounds = mover.capsule().bounds();
        assert!(bounds.min.distance([0.6, 0.01, 1.6].into()) < 1e-4, "{bounds:?}");
        assert!(bounds.max.distance([1.4, 0.01 + height, 2.4].into()) < 1e-4, "{bounds:?}");
        assert!(!scene.overlaps(&mover.capsule(), &Query::new()));
    }
}
