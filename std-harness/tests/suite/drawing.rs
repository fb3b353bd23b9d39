//! The core's views, and the renderer's pictures written as text.

use trailcast::{
    Vec3,
    draw::{self, Color, Sink, Style},
};
use trailcast_harness::render::{Picture, View};

use crate::support::*;

const RED: Color = Color([255, 0, 0, 255]);
const GREEN: Color = Color([0, 255, 0, 255]);
const BLUE: Color = Color([0, 0, 255, 255]);

/// Seen from above, 20 units by 10, with a letter for the colour in the middle of each 2 by 2.
fn pattern(picture: &Picture) -> Vec<String> {
    let view = View { size: [200, 100], turn_degrees: 0.0, tilt_degrees: 90.0, ..View::default() };
    let image = picture.render(&view);
    let letter = |x: usize, z: usize| {
        // The subject fills 95% of the picture.
        let [column, row] = [100.0 + 19.0 * (x as f32 - 4.5), 50.0 + 19.0 * (z as f32 - 2.0)];
        match image.pixels[row as usize * 200 + column as usize].map(|channel| channel > 127) {
            [true, false, false] => 'r',
            [false, true, false] => 'g',
            [false, false, true] => 'b',
            [true, true, true] => '.',
            _ => '?',
        }
    };
    (0..5).map(|z| (0..10).map(|x| letter(x, z)).collect()).collect()
}

fn paint(picture: &mut Picture, x: [f32; 2], y: f32, z: [f32; 2], color: Color) {
    draw::triangles(floor(x, y, z).iter().map(|triangle| triangle.corners), color, picture);
}

#[test]
fn nearer_faces_hide_farther_ones_in_any_order_and_back_faces_are_not_drawn() {
    let faces = [
        ([0.0, 12.0], 0.0, [0.0, 6.0], RED),
        ([8.0, 20.0], 1.0, [4.0, 10.0], GREEN),
        ([20.0, 0.0], 2.0, [0.0, 10.0], BLUE),
    ];
    for order in permutations(&faces) {
        let mut picture = Picture::default();
        order.into_iter().for_each(|(x, y, z, color)| paint(&mut picture, x, y, z, color));
        let expected = ["rrrrrr....", "rrrrrr....", "rrrrgggggg", "....gggggg", "....gggggg"];
        assert_eq!(pattern(&picture), expected);
    }
}

#[test]
fn a_line_is_hidden_where_it_passes_under_a_face() {
    let mut picture = Picture::default();
    paint(&mut picture, [0.0, 20.0], 0.0, [0.0, 10.0], RED);
    paint(&mut picture, [8.0, 12.0], 4.0, [0.0, 10.0], GREEN);
    picture.line([[1.0, 2.0, 3.0], [19.0, 2.0, 3.0]].map(Vec3::from), Style::new(BLUE, 4.0));
    picture.line([[5.0, 4.0, 7.0], [15.0, 4.0, 7.0]].map(Vec3::from), Style::new(BLUE, 4.0));
    let expected = ["rrrrggrrrr", "bbbbggbbbb", "rrrrggrrrr", "rrbbbbbbrr", "rrrrggrrrr"];
    assert_eq!(pattern(&picture), expected);
}

#[test]
fn nothing_is_a_blank_picture_and_a_point_is_a_dot_in_the_middle() {
    let (mut picture, view) = (Picture::default(), View { size: [9, 9], ..View::default() });
    let blank = picture.render(&view).pixels;
    assert!(blank.iter().all(|&pixel| pixel == blank[0]));

    picture.line([Vec3::splat(7.0); 2], Style::new(BLUE, 3.0));
    let dot = picture.render(&view).pixels;
    assert_eq!((dot[0], dot[4 * 9 + 4]), (blank[0], [0, 0, 255]));
}

#[derive(Default)]
struct Measure {
    wall_length: f32,
    area: f32,
}

impl Sink for Measure {
    fn line(&mut self, [from, to]: [Vec3; 2], style: Style) {
        if style.color == Color::WALL_EDGE {
            self.wall_length += from.distance(to);
        }
    }

    fn triangle(&mut self, [a, b, c]: [Vec3; 3], _: Color) {
        self.area += 0.5 * (b - a).cross(c - a).y;
    }
}

#[test]
fn a_navmesh_is_drawn_whole_with_walls_only_at_its_edge() {
    let (mut drawn, mut exact) = (Measure::default(), person());
    exact.max_edge_error_cells = 0.0;
    draw::navmesh(&navmesh(&floor([0.0, 20.0], 0.0, [0.0, 10.0]), &exact), &mut drawn);
    // Each side loses the agent's radius and the cell at the ledge.
    assert_near(drawn.wall_length, 2.0 * (18.8 + 8.8), 1e-3);
    assert_near(drawn.area, 18.8 * 8.8, 1e-2);
}
