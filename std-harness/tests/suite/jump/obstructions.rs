//! Whatever is in the body's way stops a link, however thin it is.

use trailcast::{Area, Obstacle, Volume};

use super::*;

const ENDS: [[f32; 3]; 2] = [[-2.0, 0.0, 0.0], [4.0, 0.0, 0.0]];

fn gap_with(obstacle: &[Triangle]) -> Vec<Triangle> {
    [&cliff([-4.0, 0.0], 0.0), &cliff([2.0, 6.0], 0.0), obstacle].concat()
}

/// An upright sheet with no thickness.
fn pane(x: f32, y: [f32; 2], z: [f32; 2]) -> Vec<Triangle> {
    quad([[x, y[0], z[0]], [x, y[0], z[1]], [x, y[1], z[1]], [x, y[1], z[0]]])
}

#[test]
fn a_pane_or_close_bars_in_a_gap_stop_the_link() {
    assert_eq!(ways(&gap_with(&[]), &ATHLETE, ENDS), [true; 2]);
    assert_eq!(ways(&gap_with(&pane(1.0, [-3.0, 5.0], [-5.0, 5.0])), &ATHLETE, ENDS), [false; 2]);
    let bars = (-7..=7_i8).map(|bar| 0.79 * f32::from(bar));
    let bars: Vec<_> = bars.flat_map(|z| pane(1.0, [-3.0, 5.0], [z, z + 0.002])).collect();
    assert_eq!(ways(&gap_with(&bars), &ATHLETE, ENDS), [false; 2]);
}

#[test]
fn a_wire_is_jumped_over_or_passed_under_if_there_is_room() {
    for (height, is_passed) in [(0.9, true), (1.3, false), (1.7, false), (1.9, true)] {
        let level = gap_with(&pane(1.0, [height, height + 0.002], [-5.0, 5.0]));
        assert_eq!(ways(&level, &ATHLETE, ENDS), [is_passed; 2], "{height}");
    }
}

#[test]
fn a_window_is_jumped_through_if_the_body_fits() {
    for (top, fits) in [(2.8, true), (2.55, false)] {
        let frame = [[-3.0, 0.8], [top, 6.0]].map(|y| pane(1.0, y, [-5.0, 5.0]));
        assert_eq!(ways(&gap_with(&frame.concat()), &ATHLETE, ENDS), [fits; 2], "{top}");
    }
}

#[test]
fn a_drop_never_passes_through_a_roof() {
    let level = [cliff([-4.0, 0.0], 0.0), cliff([0.0, 6.0], -3.5)].concat();
    let ends = [[-2.0, 0.0, 0.0], [3.0, -3.5, 0.0]];
    assert_eq!(ways(&level, &ATHLETE, ends), [true, false]);
    let roof =
        floor([-0.1, 7.0], -1.0, [-4.0, 4.0]).into_iter().map(|it| it.with_area(Area::BLOCKED));
    assert_eq!(ways(&[level, roof.collect()].concat(), &ATHLETE, ends), [false; 2]);
}

#[test]
fn an_obstacle_or_a_door_in_a_gap_stops_the_link_and_an_area_does_not() {
    let level = gap_with(&[]);
    let sheet = Aabb::new([0.99, -3.0, -5.0], [1.0, 5.0, 5.0]);
    for (volume, is_passed) in [
        (Obstacle::cuboid(sheet).into(), false),
        (Volume::cuboid(sheet).with_tag(3), false),
        (Volume::cuboid(sheet).with_area(Area::new(3).unwrap()), true),
    ] {
        let set = bake_set(&WithVolumes::new(&level[..], &[volume]), &bounds(&level), &ATHLETE);
        assert_eq!(set.links().len() > 0, is_passed, "{volume:?}");
    }
}

#[test]
fn the_body_passes_along_every_link_of_random_levels() {
    let mut links = 0;
    for seed in seeds(16) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut settings = if seed % 2 == 0 { ATHLETE } else { random::settings(rng) };
        settings.max_drop = 5.0 * rng.f32();
        settings.max_jump_length = 3.0 * rng.f32();
        settings.max_jump_height = 2.0 * rng.f32();
        let debris =
            transformed(random::soup(rng, 30, 12.0, 1.0), |it| it + Vec3::new(12.0, 0.0, 12.0));
        let level =
            if seed % 4 < 2 { [platforms(seed), debris].concat() } else { random::level(rng) };
        links += generated(&linked(&level, &settings)).len();
    }
    assert!(links > 300, "{links}");
}
