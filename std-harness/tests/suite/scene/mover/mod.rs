//! The character mover, on small synthetic levels.

mod blocked;
mod crouch;
mod footing;
mod moving_ground;
mod one_way;
mod stage;
mod steps;
mod touches;

use fastrand::Rng;
use trailcast::{
    Error, Geometry, IntoVec3, Mover, MoverSettings, Query, Response, Scene, Shape, Triangle,
    UpAxis, Vec3,
};
use trailcast_harness::level::sample;

use crate::support::*;

const SKIN: f64 = 0.01;

fn person_at(position: impl IntoVec3) -> Mover {
    Mover::new(&MoverSettings::for_agent(0.4, 1.8, 0.4), position).unwrap()
}

/// Repeats a horizontal displacement, with gravity. Returns how many frames were spent in the air.
fn walk(mover: &mut Mover, scene: &Scene<Vec<u8>>, [x, z]: [f32; 2], frames: usize) -> usize {
    (0..frames)
        .filter(|_| mover.advance(scene, &Query::new(), [x, -0.05, z]).unwrap().ground.is_none())
        .count()
}

/// A scene with a floor as shape 0, and all of `parts` as shape 1.
fn level_with(parts: &[Vec<Triangle>]) -> Scene<Vec<u8>> {
    scene(&[(0, floor([-9.0, 19.0], 0.0, [-9.0, 9.0])), (1, parts.concat())])
}

#[track_caller]
fn assert_at(mover: &Mover, expected: [f32; 3]) {
    assert!(
        mover.position().distance(expected.into()) < 2e-3,
        "{:?} is not {expected:?}",
        mover.position()
    );
}

#[test]
fn the_mover_keeps_its_whole_speed_over_the_seams_of_floors_slopes_and_walls() {
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let origin = random::point(rng, [0.0, 300.0][seed as usize % 2]);
        let grade = [0.0, 0.4, -0.7][seed as usize % 3];
        let ground =
            transformed(tiled_floor(16), |at| origin + Vec3::new(at.x, grade * at.x, at.z));
        let wall = transformed(tiled_floor(16), |at| {
            origin + Vec3::new(at.x, grade * at.x + at.z - 3.0, 6.0)
        });
        let scene = scene(&[(0, ground), (1, wall)]);
        let mut mover = person_at(origin + Vec3::new(1.0, grade + 0.3, 4.0));
        walk(&mut mover, &scene, [0.0; 2], 9);
        let start = mover.position();
        let speed = random::between(rng, 0.01, 0.2);
        assert_eq!(walk(&mut mover, &scene, [speed, 0.05], 60), 0, "seed {seed}");
        assert_near(mover.position().x - start.x, 60.0 * f64::from(speed), 5e-3);
        assert_near(mover.position().z - origin.z, 6.0 - 0.4 - SKIN, 4e-3);
    }
}

#[test]
fn the_mover_climbs_steps_up_to_its_limit_at_any_speed_and_no_higher() {
    for speed in [0.004, 0.05, 0.4, 4.0] {
        for (rise, climbs) in [(0.05, true), (0.2, true), (0.4, true), (0.43, false), (1.0, false)]
        {
            let mut mover = person_at([0.0; 3]);
            let scene = level_with(&[closed_box([2.0, 9.0], [0.0, rise], [-9.0, 9.0])]);
            assert_eq!(
                walk(&mut mover, &scene, [speed, 0.0], (4.0_f32 / speed).round() as usize),
                0
            );
            assert_at(&mover, if climbs { [4.0, rise + 0.01, 0.0] } else { [1.59, 0.01, 0.0] });
        }
    }
}

#[test]
fn the_mover_goes_up_and_down_stairs_without_leaving_them_even_if_they_are_steeper_than_its_slope()
{
    for (run, speed) in [(0.3, 0.03), (0.3, 0.25), (0.15, 0.05), (0.3, 1.0)] {
        let stairs: Vec<_> = (0..10_u8)
            .map(|step| {
                closed_box(
                    [2.0 + run * f32::from(step), 19.0],
                    [0.0, 0.2 * f32::from(step + 1)],
                    [-9.0, 9.0],
                )
            })
            .collect();
        let mut mover = person_at([0.0; 3]);
        let scene = level_with(&stairs);
        let frames = (6.0_f32 / speed).round() as usize;
        assert_eq!(walk(&mut mover, &scene, [speed, 0.0], frames), 0, "{run}, {speed}");
        assert_at(&mover, [6.0, 2.01, 0.0]);
        assert!(walk(&mut mover, &scene, [-speed, 0.0], frames) == 0, "{run}, {speed}");
        walk(&mut mover, &scene, [0.0; 2], 40);
        assert!(mover.position().y < 0.02);
    }
}

#[test]
fn the_mover_crosses_a_bevelled_kerb_a_thin_rail_and_a_sill_under_a_low_lintel() {
    let kerb = [slope([2.0, 2.11], [0.0, 0.3], [-9.0, 9.0]), floor([2.11, 9.0], 0.3, [-9.0, 9.0])]
        .concat();
    let rail = quad([[2.0, 0.0, -9.0], [2.0, 0.3, -9.0], [2.0, 0.3, 9.0], [2.0, 0.0, 9.0]]);
    let doorway = [
        closed_box([2.0, 2.3], [0.0, 0.15], [-9.0, 9.0]),
        closed_box([2.0, 2.3], [2.02, 3.0], [-9.0, 9.0]),
    ]
    .concat();
    for (part, height) in [(kerb, 0.31), (rail, 0.01), (doorway, 0.01)] {
        let mut mover = person_at([0.0; 3]);
        walk(&mut mover, &level_with(&[part]), [0.04, 0.0], 100);
        assert_at(&mover, [4.0, height, 0.0]);
    }
}

#[test]
fn the_mover_walks_up_slopes_to_its_limit_and_slides_down_steeper_ones() {
    for (degrees, climbs) in
        [(30.0, true), (45.0, true), (47.0, false), (60.0, false), (85.0, false)]
    {
        let grade = f32::to_radians(degrees).tan();
        let mut mover = person_at([0.0; 3]);
        let scene = level_with(&[slope([2.0, 12.0], [0.0, 10.0 * grade], [-9.0, 9.0])]);
        walk(&mut mover, &scene, [0.05, 0.01], 140);
        assert!(
            if climbs {
                (mover.position().x - 7.0).abs() < 0.01
            } else {
                mover.position().y < 0.02
            },
            "{degrees}: {mover:?}"
        );
        assert_near(mover.position().z, 1.4, 0.01);

        mover.teleport([2.0 + 3.0 / grade - 0.45, 3.0, 0.0]).unwrap();
        walk(&mut mover, &scene, [0.0; 2], 200);
        assert!(
            mover.is_grounded() && (mover.position().y > 2.0) == climbs,
            "{degrees}: {mover:?}"
        );
    }
}

#[test]
fn the_mover_snaps_down_a_step_but_falls_from_a_ledge_and_when_it_jumps() {
    for (drop, falls) in [(0.35, false), (2.0, true)] {
        let mut mover = person_at([0.0, drop, 0.0]);
        let scene = level_with(&[closed_box([-9.0, 1.0], [0.0, drop], [-9.0, 9.0])]);
        assert_eq!(walk(&mut mover, &scene, [0.1, 0.0], 80) > 0, falls);
        assert_near(mover.position().y, SKIN, 1e-4);
    }
    let mut mover = person_at([0.0; 3]);
    let scene = level_with(&[floor([-9.0, 9.0], 2.1, [-9.0, 9.0])]);
    let hop = mover.advance(&scene, &Query::new(), [0.0, 0.1, 0.0]).unwrap();
    assert!(hop.ground.is_none() && hop.ceiling.is_none() && !mover.is_grounded());
    assert_eq!(
        mover.advance(&scene, &Query::new(), [1.0, 0.5, 0.0]).unwrap().ceiling.map(|hit| hit.id),
        Some(1)
    );
    assert_at(&mover, [1.0, 0.29, 0.0]);
}

#[test]
fn the_mover_comes_to_rest_in_corners_and_under_a_ceiling_that_meets_a_ramp() {
    let wall =
        |[x, z]: [f32; 2]| quad([[4.0, 0.0, 0.0], [4.0, 3.0, 0.0], [x, 3.0, z], [x, 0.0, z]]);
    let pinch =
        [slope([1.0, 9.0], [0.0, 2.0], [-9.0, 9.0]), floor([0.0, 9.0], 2.3, [-9.0, 9.0])].concat();
    for parts in [
        [wall([0.0, 4.0]), wall([0.0, -4.0])],
        [wall([-4.0, 1.0]), wall([-4.0, -2.0])],
        [wall([3.0, 6.0]), wall([3.0, -6.0])],
        [pinch, vec![]],
    ] {
        let mut mover = person_at([-3.0, 0.0, 0.2]);
        let scene = level_with(&parts);
        walk(&mut mover, &scene, [0.1, 0.0], 200);
        let rest = mover.position();
        for _ in 0..20 {
            assert_eq!(walk(&mut mover, &scene, [0.1, 0.0], 1), 0);
            assert!(
                rest.x > 1.0 && mover.position().distance(rest) < 1e-3,
                "{rest:?}, then {mover:?}"
            );
        }
    }
}

#[test]
fn the_mover_is_pushed_by_a_moving_shape_but_never_through_a_wall_and_passes_what_only_touches() {
    let mut scene = shapes::empty_scene(3);
    let room = scene.add_mesh(&mesh(&closed_box([-9.0, 3.0], [0.0, 9.0], [-9.0, 9.0]))).unwrap();
    scene.add_shape(&Shape::new(0, room)).unwrap();
    let piston = scene.add_shape(&Shape::new(1, Geometry::cuboid([2.0, 20.0, 20.0]))).unwrap();
    let mut mover = person_at([0.0; 3]);
    for face in (-10..=35_i8).map(|step| 0.1 * f32::from(step)) {
        scene.move_shape(piston, [face - 2.0, 0.0, 0.0]).unwrap();
        let movement = mover.advance(&scene, &Query::new(), [0.0, -0.05, 0.0]).unwrap();
        assert!(
            mover.position().x < 3.0 && movement.is_wedged == (face > 2.25)
                || (face - 2.2).abs() < 0.01,
            "{face}: {mover:?}"
        );
        if face < 2.15 {
            assert_at(&mover, [(face + 0.41).max(0.0), 0.01, 0.0]);
        }
    }
    let touching_piston = Query::new()
        .filter(|shape: &Shape| if shape.id == 1 { Response::Touch } else { Response::Block });
    mover.teleport([2.0, 0.0, 0.0]).unwrap();
    mover.advance(&scene, &touching_piston, [-7.0, 0.0, 0.0]).unwrap();
    assert_at(&mover, [-5.0, 0.01, 0.0]);
}

#[test]
fn a_descending_ceiling_never_presses_the_mover_through_the_floor() {
    for speed in [0.005, 0.1, 2.0] {
        let mut scene = scene(&[(0, floor([-50.0, 50.0], 0.0, [-50.0, 50.0])), (1, vec![])]);
        let press = scene.find_shape(1).unwrap();
        let mut mover = person_at([0.3, 0.01, 0.0]);
        for gap in (0..600_u16).map(|frame| (2.0 - speed * f32::from(frame)).max(0.5)) {
            scene
                .replace_shape(
                    press,
                    &Shape::new(1, Geometry::cuboid([10.0, 2.0, 10.0])).at([0.0, gap + 2.0, 0.0]),
                )
                .unwrap();
            let movement = mover.advance(&scene, &Query::new(), [0.0, -0.05, 0.0]).unwrap();
            assert!(
                movement.is_wedged == (gap < 1.81) || (gap - 1.81).abs() < 0.002,
                "{gap}: {mover:?}"
            );
            assert_at(&mover, [0.3, 0.01, 0.0]);
        }
        walk(&mut mover, &scene, [0.1, 0.0], 120);
        assert!(mover.position().x > 12.0 && mover.is_grounded(), "{mover:?}");
    }
}

#[test]
fn a_dash_does_not_take_off_from_a_sill_or_a_ramp_nor_leave_a_slope_going_down() {
    let sill = closed_box([0.35, 0.45], [0.0, 0.1], [-9.0, 9.0]);
    let ramp = slope([0.4, 0.5], [0.0, 0.09], [-9.0, 9.0]);
    for (length, x, height) in
        [(1.0, 1.25, 0.55), (2.0, 1.75, 0.8), (3.0, 2.45, 1.2), (5.0, 3.95, 2.0)]
    {
        for bump in [sill.clone(), ramp.clone()] {
            let mut mover = person_at([-0.1, 0.01, 0.0]);
            let scene = level_with(&[bump, closed_box([x, x + 0.1], [0.0, height], [-9.0, 9.0])]);
            assert!(
                mover.advance(&scene, &Query::new(), [length, -0.01, 0.0]).unwrap().wall.is_some()
            );
            assert_at(&mover, [x - 0.41, 0.01, 0.0]);
        }
    }
    let mut mover = person_at([0.0, 9.2, 0.0]);
    let scene = level_with(&[slope([-1.0, 9.5], [10.0, 0.0], [-9.0, 9.0])]);
    walk(&mut mover, &scene, [0.0; 2], 9);
    assert_eq!(walk(&mut mover, &scene, [2.0, 0.0], 4), 0);
}

#[test]
fn the_mover_slides_down_creased_and_rough_cliffs_and_stands_only_in_a_gentle_gully() {
    let halves = |foot: [f32; 3], top: [f32; 3], [x, y, z]: [f32; 3]| {
        vec![Triangle::new([foot, top, [x, y, z]]), Triangle::new([foot, top, [x, y, -z]])]
    };
    let mut cliffs = vec![halves([0.0; 3], [20.0, 55.0, 0.0], [10.0, 27.7, 10.0])];
    let rng = &mut Rng::with_seed(73);
    for grade in [1.5, 2.75, 5.7].into_iter().cycle().take(60) {
        let heights: Vec<f32> = (0..25 * 37_u16)
            .map(|index| 0.5 * f32::from(index % 25) * grade + 0.04 * rng.f32())
            .collect();
        cliffs.push(transformed(shapes::grid_triangles(&heights, 25, [0.5; 2]), |at| {
            at - Vec3::new(0.0, 0.0, 9.0)
        }));
    }
    for cliff in cliffs {
        let mut mover = person_at([10.0, 62.0, 0.0]);
        let scene = level_with(&[cliff]);
        for _ in 0..400 {
            mover.advance(&scene, &Query::new(), [0.0, -0.3, 0.0]).unwrap();
            assert!(!mover.is_grounded() || mover.position().y < 0.5, "{mover:?}");
        }
        assert!(mover.is_grounded(), "{mover:?}");
    }
    let mut mover = person_at([5.0, 5.0, 0.1]);
    let gully = level_with(&[halves([0.0, 1.0, 0.0], [10.0, 3.0, 0.0], [5.0, 9.0, 3.0])]);
    walk(&mut mover, &gully, [0.0; 2], 100);
    let rest = mover.position();
    assert!(
        (0..9).all(|_| mover.advance(&gully, &Query::new(), Vec3::ZERO).unwrap().ground.is_some())
    );
    assert!(rest.y > 2.0 && mover.position().distance(rest) < 1e-3, "{rest:?}, then {mover:?}");
}

#[test]
fn the_mover_keeps_going_where_a_walkable_slope_meets_a_slightly_steeper_one() {
    // Each plane is given by its rise along x and z. They slope at 44.4 and 47.4 degrees.
    let plane = |[along_x, along_z]: [f32; 2]| {
        transformed(floor([-9.0, 9.0], 0.0, [-9.0, 9.0]), |at| Vec3 {
            y: along_x * at.x + along_z * at.z,
            ..at
        })
    };
    let scene = scene(&[(0, [plane([-0.85, -0.487]), plane([-0.885, -0.634])].concat())]);
    let mut mover = person_at([0.0, -0.2, 1.0]);
    walk(&mut mover, &scene, [0.014, -0.099], 60);
    assert!(mover.position().x > 1.5, "{mover:?}");
}

#[test]
fn millimetres_with_z_up_go_as_metres_with_y_up() {
    let turn = |at: Vec3| UpAxis::Z.to_world(at) * 1000.0;
    let scene = scene(&[(
        0,
        transformed(
            [floor([-9.0, 9.0], 0.0, [-9.0, 9.0]), closed_box([2.0, 9.0], [0.0, 0.3], [-9.0, 9.0])]
                .concat(),
            turn,
        ),
    )]);
    let mut settings = MoverSettings::for_agent(400.0, 1800.0, 400.0);
    settings.up = UpAxis::Z;
    let mut mover = Mover::new(&settings, Vec3::ZERO).unwrap();
    (0..80).for_each(|_| {
        _ = mover.advance(&scene, &Query::new(), turn([0.05, -0.05, 0.01].into())).unwrap();
    });
    assert!(mover.position().distance(turn([4.0, 0.31, 0.8].into())) < 2.0, "{mover:?}");
}

#[test]
fn invalid_settings_and_moves_are_errors_and_move_nothing() {
    let mut upright = MoverSettings::for_agent(0.4, 1.8, 0.4);
    upright.max_slope_degrees = 90.0;
    for settings in [
        MoverSettings::for_agent(0.0, 1.8, 0.4),
        MoverSettings::for_agent(0.4, 0.7, 0.4),
        MoverSettings::for_agent(0.4, 1.8, f32::NAN),
        upright,
    ] {
        assert!(matches!(Mover::new(&settings, Vec3::ZERO), Err(Error::Invalid { .. })));
    }
    let mut mover = person_at([1.0; 3]);
    assert!(
        mover.advance(&level_with(&[]), &Query::new(), [f32::NAN; 3]).is_err()
            && mover.teleport([f32::INFINITY; 3]).is_err()
    );
    assert_eq!(mover, person_at([1.0; 3]));
}

#[test]
fn the_mover_passes_through_nothing_on_random_levels() {
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let triangles = random::level(rng);
        let starts: Vec<Vec3> = (0..9)
            .map(|_| random::point(rng, 5.0) * Vec3::new(1.0, 0.0, 1.0) + Vec3::new(0.0, 9.0, 0.0))
            .collect();
        mover_driver::random_walk(&triangles, &person_at([0.0; 3]), &starts, 2000, rng);
    }
}

#[test]
fn no_speed_takes_the_mover_out_of_a_closed_room_full_of_rubble() {
    let rng = &mut Rng::with_seed(72);
    let room =
        [closed_box([-6.0, 6.0], [-6.0, 6.0], [-6.0, 6.0]), random::soup(rng, 150, 7.0, 1.2)]
            .concat();
    let scene = scene(&[(0, room)]);
    let mut mover = person_at([0.0; 3]);
    mover.advance(&scene, &Query::new(), Vec3::ZERO).unwrap();
    for _ in 0..3000 {
        let reach = [0.5, 5.0, 500.0][rng.usize(..3)];
        let movement = mover.advance(&scene, &Query::new(), random::point(rng, reach)).unwrap();
        assert!(
            !movement.is_wedged
                && (mover.position() + Vec3::new(0.0, 0.9, 0.0)).abs().max_element() < 5.61,
            "{mover:?}"
        );
    }
}

#[test]
fn the_mover_follows_the_sample_levels_path_upstairs() {
    let level = sample::level();
    let triangles: Vec<Triangle> = level.triangles().map(Triangle::new).collect();
    let route =
        find_path(&navmesh(&triangles, &person_settings()), sample::PATH[0], sample::PATH[1]);
    let settings = MoverSettings::for_agent(0.3, 1.8, 0.4);
    assert_eq!(
        mover_driver::follow_path(&level.scene().unwrap(), &settings, &route.points),
        Ok(())
    );
}

#[test]
fn a_wall_stops_a_mover_whose_slope_limit_is_almost_vertical() {
    let scene = level_with(&[closed_box([2.0, 4.0], [0.0, 5.0], [-9.0, 9.0])]);
    for degrees in [89.99, 89.995, 89.999, 90.0_f32.next_down()] {
        let mut settings = MoverSettings::for_agent(0.4, 1.8, 0.4);
        settings.max_slope_degrees = degrees;
        let mut mover = Mover::new(&settings, [0.0, 0.02, 0.0]).unwrap();
        walk(&mut mover, &scene, [1.0, 0.0], 4);
        assert_at(&mover, [2.0 - 0.4 - SKIN as f32, SKIN as f32, 0.0]);
    }
}
