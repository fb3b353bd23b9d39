//! The software renderer. Most expected images are written as ASCII art.

use std::{cell::RefCell, rc::Rc};

use fastrand::Rng;
use trailcast::{
    UpAxis, Vec3,
    draw::{Camera, Color, Extract, Extractor, Label, Phase, Projection, RenderStage, Style},
};
use trailcast_harness::draw::render::{AnimatedPng, Caption, Image, Renderer, View};

use super::{BLUE, DrawFn, GREEN, RED};
use crate::support::{pictures::png_frames, *};

/// A horizontal rectangle: its x range, height, z range and colour. It faces up if both ranges
/// ascend.
#[derive(Clone, Copy)]
struct Quad([f32; 2], f32, [f32; 2], Color);

impl Extract for Quad {
    fn extract(&self, out: &mut Extractor<'_>) {
        let Self(x, y, z, color) = *self;
        out.triangles(|writer| floor(x, y, z).iter().for_each(|it| writer.add(it.corners, color)));
    }
}

struct Line([[f32; 3]; 2], Style);

impl Extract for Line {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.lines(self.1, |writer| writer.add(self.0.map(Vec3::from), BLUE));
    }
}

const GROUND: Quad = Quad([0.0, 20.0], 0.0, [0.0, 10.0], RED);

fn small_view() -> View {
    View { size: [200, 100], has_legend: false, ..View::default() }
}

/// Sees 20 units by 10 from above, which is ten pixels a unit in `small_view`.
fn overhead_camera() -> Camera {
    Camera::new(
        [10.0, 50.0, 5.0],
        [10.0, 0.0, 5.0],
        [0.0, 0.0, -1.0],
        Projection::Orthographic(10.0),
    )
}

fn render(subject: &dyn Extract, view: &View) -> Image {
    Renderer::new().unwrap().render(subject, view, &Caption::default()).unwrap().clone()
}

/// A letter for the colour at the centre of each block of 20 by 20 pixels.
fn ascii_art(image: &Image) -> Vec<String> {
    let letter = |x: u32, y: u32| match image
        .color_at([20 * x + 10, 20 * y + 10])
        .map(|channel| channel > 90)
    {
        [true, false, false] => 'r',
        [false, true, false] => 'g',
        [false, false, true] => 'b',
        [true, true, false] => 'y',
        [true, true, true] => '.',
        _ => '?',
    };
    (0..5).map(|y| (0..10).map(|x| letter(x, y)).collect()).collect()
}

fn top_down_ascii(subject: impl Extract, view: &View) -> Vec<String> {
    ascii_art(&render(&(subject, overhead_camera()), view))
}

#[test]
fn nearer_faces_hide_farther_ones_in_any_order_and_back_faces_are_not_drawn() {
    let quads = [
        Quad([0.0, 12.0], 0.0, [0.0, 6.0], RED),
        Quad([8.0, 20.0], 1.0, [4.0, 10.0], GREEN),
        Quad([20.0, 0.0], 2.0, [0.0, 10.0], BLUE),
    ];
    for order in permutations(&quads) {
        let expected = ["rrrrrr....", "rrrrrr....", "rrrrgggggg", "....gggggg", "....gggggg"];
        assert_eq!(top_down_ascii(&order[..], &small_view()), expected);
    }
    assert!(
        !top_down_ascii(quads, &View { has_back_faces: true, ..small_view() })
            .concat()
            .contains(['.', 'g'])
    );
}

#[test]
fn of_two_faces_in_one_plane_the_later_in_the_scene_wins() {
    let green = Quad([4.0, 8.0], 0.0, [0.0, 10.0], GREEN);
    assert_eq!(top_down_ascii([GROUND, green], &small_view()), ["rrggrrrrrr"; 5]);
    assert_eq!(top_down_ascii([green, GROUND], &small_view()), ["rrrrrrrrrr"; 5]);
}

#[test]
fn a_translucent_face_tints_what_is_behind_it_once_and_nothing_in_front() {
    let translucent = Quad([4.0, 16.0], 1.0, [0.0, 10.0], GREEN.with_opacity(128));
    let subject =
        (translucent, GROUND, Quad([10.0, 12.0], 2.0, [0.0, 10.0], BLUE), overhead_camera());
    let image = render(&subject, &small_view());
    assert_eq!(ascii_art(&image), ["rryyybyyrr"; 5]);
    // The translucent quad's two triangles meet in this region, and must leave no seam.
    assert!((0..2500).all(|at| image.color_at([45 + at % 50, at / 50]) == image.color_at([45, 0])));
}

#[test]
fn a_line_is_hidden_where_it_passes_under_a_face_or_shows_faintly() {
    let under = |z, style| Line([[0.0, 2.0, z], [20.0, 2.0, z]], style);
    let subject = (
        [GROUND, Quad([8.0, 12.0], 4.0, [0.0, 10.0], GREEN)],
        [under(3.0, Style::new(4.0)), under(9.0, Style::new(4.0).showing_through())],
        Line([[4.0, 4.0, 7.0], [16.0, 4.0, 7.0]], Style::new(4.0)),
        overhead_camera(),
    );
    let image = render(&subject, &small_view());
    assert_eq!(ascii_art(&image)[..4], ["rrrrggrrrr", "bbbbggbbbb", "rrrrggrrrr", "rrbbbbbbrr"]);
    assert!((30..150).contains(&image.color_at([100, 90])[2]));
}

#[test]
fn a_line_has_soft_edges_and_the_same_weight_at_any_angle() {
    for (degrees, is_supersampled) in
        [0.0_f32, 7.0, 30.0, 45.0, 90.0].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let line = Line(
            [-4.0, 4.0].map(|it| [10.03 + it * cosine, 0.0, 5.03 + it * sine]),
            Style::new(2.0),
        );
        let image = render(&(line, overhead_camera()), &View { is_supersampled, ..small_view() });
        let coverage: Vec<f32> =
            image.pixels.iter().map(|pixel| 1.0 - (pixel >> 16) as f32 / 250.0).collect();
        // 80 pixels by 2, and two round ends.
        assert_near(coverage.iter().sum::<f32>(), 163.0, 8.0);
        assert!(
            coverage.iter().filter(|&part| (0.1..0.9).contains(part)).count() > 50,
            "{degrees}"
        );
    }
}

#[test]
fn what_passes_behind_the_camera_or_far_outside_the_picture_is_clipped() {
    let camera = Camera::new(
        [0.0, 1.0, 0.0],
        [0.0, 1.0, -9.0],
        [0.0, 1.0, 0.0],
        Projection::Perspective(1.0),
    );
    let subject = (
        Quad([-1e4, 1e4], 0.0, [-1e4, 1e4], RED),
        Quad([-9.0, 9.0], 0.5, [1.0, 9.0], GREEN),
        Line([[0.0, 0.0, 50.0], [0.0, 0.0, -50.0]], Style::new(30.0)),
        camera,
    );
    let seen = ascii_art(&render(&subject, &small_view()));
    assert_eq!([&seen[..2], &seen[3..]], [[".........."; 2], ["rrrrbbrrrr"; 2]]);
}

#[test]
fn a_slice_cuts_away_all_that_is_above_and_below_it() {
    let ramp = slope([0.0, 20.0], [0.0, 10.0], [0.0, 4.0]);
    let subject = (
        DrawFn(|out| {
            out.triangles(|writer| ramp.iter().for_each(|it| writer.add(it.corners, GREEN)));
        }),
        [Quad([0.0, 20.0], 9.0, [4.0, 10.0], BLUE), Quad([0.0, 20.0], 3.0, [4.0, 8.0], RED)],
        Line([[0.0, 0.0, 9.0], [20.0, 10.0, 9.0]], Style::new(4.0)),
    );
    let expected = ["..gggg....", "..gggg....", "rrrrrrrrrr", "rrrrrrrrrr", "..bbbb...."];
    assert_eq!(top_down_ascii(subject, &small_view().sliced([2.0, 6.0])), expected);
}

#[test]
fn a_top_down_view_has_x_to_the_right_and_is_not_mirrored_whichever_way_is_up() {
    for up in [UpAxis::Y, UpAxis::Z] {
        let quads = [(GROUND, 0.0), (Quad([0.0, 6.0], 0.0, [0.0, 4.0], GREEN), 1.0)];
        let subject = DrawFn(|out| {
            for (Quad(x, _, z, color), y) in quads {
                out.triangles(|writer| {
                    floor(x, y, z)
                        .iter()
                        .for_each(|it| writer.add(it.corners.map(|at| up.to_world(at)), color));
                });
            }
        });
        let expected = ["gggrrrrrrr", "gggrrrrrrr", "rrrrrrrrrr", "rrrrrrrrrr", "rrrrrrrrrr"];
        assert_eq!(ascii_art(&render(&subject, &View { up, ..small_view().top_down() })), expected);
    }
}

#[test]
fn the_camera_frames_any_subject_whole_and_close() {
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let scale = 10.0_f32.powi(rng.i32(-3..5));
        let middle = random::point(rng, 99.0 * scale);
        let stretch = random::point(rng, scale);
        let points: Vec<Vec3> =
            (0..9).map(|_| middle + random::point(rng, 1.0) * stretch).collect();
        let subject = DrawFn(|out| {
            out.lines(Style::THIN, |writer| writer.add_strip(points.iter().copied(), BLUE));
        });
        let size @ [width, height] = [rng.u32(150..250), rng.u32(150..250)];
        let turn_degrees = 360.0 * rng.f32();
        let tilt_degrees = random::between(rng, -90.0, 90.0);
        let image = render(
            &subject,
            &View {
                size,
                turn_degrees,
                tilt_degrees,
                is_orthographic: seed % 2 == 0,
                ..small_view()
            },
        );

        let drawn_pixels = || {
            (0..width * height)
                .map(|at| [at % width, at / width])
                .filter(|&at| image.color_at(at)[0] < 240)
        };
        let spans = [0, 1].map(|axis| {
            let along = || drawn_pixels().map(|at| at[axis]);
            let first = along().min().unwrap();
            let last = along().max().unwrap();
            assert!(first > 0 && last + 1 < size[axis], "seed {seed}");
            (last - first) as f32 / size[axis] as f32
        });
        assert!(spans[0].max(spans[1]) > 0.9, "seed {seed}: {spans:?}");
    }
}

#[test]
fn nothing_is_a_blank_picture_and_a_point_is_a_dot_in_the_middle() {
    let view = View { size: [9, 9], ..View::default() };
    let blank = render(&None::<Quad>, &view).pixels;
    assert!(blank.iter().all(|&pixel| pixel == blank[0]));
    let dot = render(&Line([[7.0; 3]; 2], Style::new(3.0)), &view);
    assert_eq!((dot.pixels[0], dot.color_at([4, 4])), (blank[0], [0, 0, 255]));
}

#[test]
fn a_pixel_is_picked_back_to_its_point() {
    let mut renderer = Renderer::new().unwrap();
    let camera = Camera::new(
        [10.0, 8.0, 13.0],
        [10.0, 0.0, 5.0],
        [0.0, 1.0, 0.0],
        Projection::Perspective(2.0 * 0.5_f32.atan()),
    );
    renderer.render(&(GROUND, camera), &small_view(), &Caption::default()).unwrap();
    // At the target, the view's height equals the camera's distance.
    let expected = Vec3::new(10.0 + 0.5 * 128.0_f32.sqrt(), 0.0, 5.0);
    assert!(renderer.pick([150.0, 50.0]).unwrap().distance(expected) < 0.01);
    assert_eq!([renderer.pick([100.0, 1.0]), renderer.pick([-5.0, 50.0])], [None; 2]);
}

#[test]
fn a_renderer_that_is_used_again_gives_the_pictures_of_a_new_one() {
    let rng = &mut Rng::with_seed(1);
    let mut renderer = Renderer::new().unwrap();
    let mut quads = [None; 12];
    for step in 0..60 {
        let [x, y, z] = random::point(rng, 9.0).to_array();
        let color = Color([rng.u8(..), rng.u8(..), rng.u8(..), [255, 99][step % 2]]);
        quads[rng.usize(..12)] =
            (step % 5 > 0).then_some(Quad([x, x + 9.0], y, [z, z + 9.0], color));
        let view = View { size: [90 + step as u32 / 9, 70], ..small_view() }
            .sliced([-9.0, (step / 7) as f32]);
        assert!(
            *renderer.render(&quads, &view, &Caption::default()).unwrap() == render(&quads, &view),
            "{step}"
        );
    }
}

#[test]
fn a_users_passes_run_among_the_built_in_ones() {
    let mut renderer = Renderer::new().unwrap();
    let log = Rc::new(RefCell::new(Vec::new()));
    for stage in [Phase::Resolve.into(), Phase::Depth.into(), RenderStage::Extract] {
        let log = log.clone();
        let pass = move |context: &mut trailcast_harness::draw::render::PassContext<'_>| {
            log.borrow_mut().push((stage, context.outputs().len(), context.image().pixels.len()));
            context.image().pixels.fill(7);
            Ok(())
        };
        renderer.add_pass(stage, pass).unwrap();
    }
    assert_eq!(renderer.render(&GROUND, &small_view(), &Caption::default()).unwrap().pixels[0], 7);
    let expected = [
        (RenderStage::Extract, 1, 0),
        (Phase::Depth.into(), 1, 0),
        (Phase::Resolve.into(), 1, 20_000),
    ];
    assert_eq!(*log.borrow(), expected);
}

fn svg(subject: &dyn Extract, view: &View, caption: &Caption) -> String {
    let mut renderer = Renderer::new().unwrap();
    renderer.render(subject, view, caption).unwrap();
    renderer.to_svg().unwrap()
}

#[test]
fn in_svg_names_stay_text_and_the_legend_lists_only_what_is_there() {
    let name = "<b a=\"1\">R&D's ]]> 扉\u{7}";
    let subject =
        (Quad([0.0, 9.0], 0.0, [0.0, 9.0], Color::LEVEL), Label::new([4.0, 0.0, 4.0], name));
    let svg = svg(&subject, &View::default(), &Caption::new("a < b"));
    assert_eq!(pictures::svg_texts(&svg), ["<b a=\"1\">R&D's ]]> 扉\u{fffd}", "a < b", "level"]);
}

#[test]
#[ignore = "needs rsvg-convert"]
fn an_svg_looks_as_its_png_does_even_where_faces_cut_each_other() {
    let folder = folder::Folder::new();
    let triangles = random::soup(&mut Rng::with_seed(3), 40, 3.0, 5.0);
    let subject = DrawFn(|out| {
        let color_of = |index: u8| {
            Color([index.wrapping_mul(97), index.wrapping_mul(57), index.wrapping_mul(151), 255])
        };
        let colored = || (0..).map(color_of).zip(&triangles);
        out.triangles(|writer| colored().for_each(|(color, it)| writer.add(it.corners, color)));
        out.lines(Style::new(3.0), |writer| {
            writer.add_strip(triangles[..9].iter().map(|it| it.corners[0]), BLUE);
        });
    });
    let view = View { size: [400, 400], ..small_view() };
    folder.write("it.svg", svg(&subject, &view, &Caption::default()));
    let mut convert = std::process::Command::new("rsvg-convert");
    assert!(
        convert.args(["it.svg", "-o", "it.png"]).current_dir(&folder.0).status().unwrap().success()
    );

    let theirs = &png_frames(&folder.read("it.png"))[0].0;
    let ours = render(&subject, &view);
    // The two renderers anti-alias differently, so compare only where ours is one colour for 3×3
    // pixels.
    let is_flat = |&at: &usize| {
        [at - 400, at, at + 400]
            .iter()
            .all(|&row| ours.pixels[row - 1..=row + 1] == [ours.pixels[at]; 3])
    };
    let differs = |&at: &usize| {
        let [left, right] = [&ours, theirs].map(|image| image.pixels[at].to_be_bytes());
        left.iter().zip(right).any(|(left, right)| left.abs_diff(right) > 16)
    };
    let flat = || (401..400 * 399 - 1).filter(is_flat);
    let wrong = flat().filter(differs).count();
    let compared = flat().count();
    assert!(wrong < 100 && compared > 130_000, "{wrong} of {compared} pixels differ");
}

#[test]
fn an_animation_plays_back_its_frames_and_a_repeat_only_lasts_longer() {
    let scene = |x: f32| {
        render(
            &(GROUND, Quad([x, x + 2.0], 1.0, [3.0, 5.0], GREEN), overhead_camera()),
            &small_view(),
        )
    };
    let mut animation = AnimatedPng::new(small_view().size).unwrap();
    let images = [1.0, 9.0, 9.0, 18.0].map(scene);
    images.iter().for_each(|image| animation.push(image, 80).unwrap());
    let [first, second, _, last] = images;
    assert!(png_frames(&first.to_png().unwrap()) == [(first.clone(), 0)]);
    assert!(png_frames(&animation.to_png().unwrap()) == [(first, 80), (second, 160), (last, 80)]);
}

#[test]
#[ignore = "needs rsvg-convert"]
fn an_svg_of_most_of_a_million_triangles_opens_in_librsvg() {
    let folder = folder::Folder::new();
    let subject = DrawFn(|out| {
        out.triangles(|writer| {
            for [x, z] in (0..637 * 637_u32).map(|at| [at / 637, at % 637].map(|it| it as f32)) {
                let square = crate::support::floor([x, x + 1.0], 0.0, [z, z + 1.0]);
                square.iter().for_each(|triangle| writer.add(triangle.corners, BLUE));
            }
        });
    });
    let svg = svg(&subject, &View::default().top_down(), &Caption::default());
    assert!(svg.len() > 20_000_000);
    folder.write("it.svg", svg);
    let mut convert = std::process::Command::new("rsvg-convert");
    assert!(
        convert.args(["it.svg", "-o", "it.png"]).current_dir(&folder.0).status().unwrap().success()
    );
    assert!(png_frames(&folder.read("it.png"))[0].0.color_at([640, 400]) != [250, 250, 248]);
}
