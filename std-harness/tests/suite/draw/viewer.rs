//! The viewer, without its window.

use trailcast::{Vec3, draw::Color};
use trailcast_harness::draw::{
    render::{Image, View},
    viewer::{Viewer, ViewerInput},
};
use trailcast_std::{annotations::Annotations, bake::source::LevelSource};

use crate::support::{pictures::pixels_in, *};

/// A floor of 24 by 24 from above, at 20 pixels a unit, with a wall down most of its middle.
fn with_viewer(test: impl FnOnce(&mut Viewer<'_>)) {
    let wall = closed_box([11.8, 12.2], [0.0, 3.0], [0.0, 18.0]);
    let level = level(&[tiled_floor(24), wall].concat());
    let annotations = Annotations::default();
    let source = LevelSource::new(&level, &annotations).unwrap();
    let view = View { size: [500, 500], has_legend: false, ..View::default().top_down() };
    let mut viewer = Viewer::new(&source, &person_settings(), view).unwrap();
    viewer.draw().unwrap();
    render_after(&mut viewer, &[ViewerInput::SecondaryClick(pixel(4.0, 4.0))]);
    test(&mut viewer);
}

fn pixel(x: f32, z: f32) -> [f32; 2] {
    [x, z].map(|at| 10.0 + 20.0 * at)
}

fn render_after(viewer: &mut Viewer<'_>, inputs: &[ViewerInput]) -> Image {
    inputs.iter().for_each(|&input| viewer.handle(input));
    viewer.draw().unwrap().clone()
}

fn press_keys(viewer: &mut Viewer<'_>, press_keys: &str) -> Image {
    render_after(viewer, &press_keys.chars().map(ViewerInput::Key).collect::<Vec<_>>())
}

#[track_caller]
fn assert_status_has(viewer: &Viewer<'_>, words: &str) {
    assert!(viewer.status().contains(words), "{}", viewer.status());
}

fn centroid_of(image: &Image, color: Color) -> Vec3 {
    let pixels = pixels_in(image, color);
    let sum =
        pixels.iter().fold(Vec3::ZERO, |sum, &[x, y]| sum + Vec3::new(x as f32, y as f32, 0.0));
    sum / pixels.len() as f32
}

#[test]
fn a_click_gives_a_path_round_the_wall_or_a_ray_that_it_stops() {
    with_viewer(|viewer| {
        let image = render_after(viewer, &[ViewerInput::Click(pixel(20.0, 4.0))]);
        assert_status_has(viewer, "path: complete");
        let lowest = pixels_in(&image, Color::PATH).into_iter().max_by_key(|at| at[1]).unwrap();
        assert_near(lowest[1], pixel(0.0, 18.6)[1].into(), 10.0);

        let image = render_after(
            viewer,
            &[ViewerInput::Key('c'), ViewerInput::Key('r'), ViewerInput::Click(pixel(20.0, 4.0))],
        );
        assert_status_has(viewer, "blocked by level after 7.8");
        assert_near(centroid_of(&image, Color::BLOCK).x, pixel(11.8, 0.0)[0].into(), 12.0);
        assert!(pixels_in(&image, Color::PATH).is_empty());

        render_after(viewer, &[ViewerInput::Click([2.0, 2.0])]);
        assert_status_has(viewer, "nothing there");
    });
}

#[test]
fn an_obstacles_tiles_are_rebaked_one_a_frame_and_the_path_goes_round() {
    with_viewer(|viewer| {
        let straight = render_after(viewer, &[ViewerInput::Click(pixel(9.0, 9.0))]);
        // Four tiles meet there.
        render_after(viewer, &[ViewerInput::Key('o'), ViewerInput::Click(pixel(6.4, 6.4))]);
        for rebaked in 1..=4 {
            assert_status_has(viewer, &format!("tiles rebaked: {rebaked}"));
            viewer.draw().unwrap();
        }
        let settled = |viewer: &mut Viewer<'_>| {
            (0..9).map(|_| render_after(viewer, &[])).last().filter(|_| !viewer.is_busy()).unwrap()
        };
        let [before, bent] =
            [&straight, &settled(viewer)].map(|image| centroid_of(image, Color::PATH));
        assert!(before.distance(bent) > 8.0);

        render_after(
            viewer,
            &[ViewerInput::Key('c'), ViewerInput::Key('p'), ViewerInput::Click(pixel(9.0, 9.0))],
        );
        assert!(settled(viewer) == straight && !viewer.status().contains("rebaked"));
    });
}

#[test]
fn keys_step_through_stages_and_depths_and_change_the_agent() {
    with_viewer(|viewer| {
        let start = press_keys(viewer, "");
        for (pressed, words, undo) in [
            ("]]]]", "stage 4 of 13, erode", "[[[["),
            ("[", "stage 13 of 13", "]"),
            ("..", "boxes at depth 2", ",,,"),
            ("+", "radius 0.50, height 2.25", "-"),
            ("g", "", "g"),
            ("d", "", "u"),
        ] {
            assert!(press_keys(viewer, pressed) != start, "{pressed}");
            assert_status_has(viewer, words);
            assert!(press_keys(viewer, undo) == start, "{undo}");
        }
    });
}

#[test]
fn the_camera_pans_zooms_and_orbits() {
    with_viewer(|viewer| {
        let start =
            render_after(viewer, &[ViewerInput::Key('r'), ViewerInput::Click(pixel(8.0, 4.0))]);
        let dot = centroid_of(&start, Color::BLOCK);
        let mut dot_after = |input| centroid_of(&render_after(viewer, &[input]), Color::BLOCK);
        let panned = dot + Vec3::new(30.0, 50.0, 0.0);
        assert!(dot_after(ViewerInput::Pan([30.0, 50.0])).distance(panned) < 1.0);
        // What is under the pointer stays, and the rest moves away from it.
        let pointer = panned + Vec3::new(85.0, 0.0, 0.0);
        let zoomed = dot_after(ViewerInput::Zoom(1.0, [pointer.x, pointer.y]));
        assert!(zoomed.distance(pointer - Vec3::new(100.0, 0.0, 0.0)) < 1.0);
        // Half a turn about the centre of the image.
        assert!(
            dot_after(ViewerInput::Orbit([600.0, 0.0]))
                .distance(Vec3::new(499.0, 499.0, 0.0) - zoomed)
                < 1.5
        );
        assert!(
            render_after(viewer, &[ViewerInput::Orbit([-600.0, 0.0]), ViewerInput::Key('f')])
                == start
        );
        assert_eq!(render_after(viewer, &[ViewerInput::Resize([0, 30])]).size, [1, 30]);
    });
}
