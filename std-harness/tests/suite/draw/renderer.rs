//! The renderer's pictures, most of them written as text.

use std::{cell::RefCell, rc::Rc};

use fastrand::Rng;
use trailcast::{
    UpAxis, Vec3,
    draw::{Camera, Color, Extract, Extractor, Label, Lens, Phase, RenderStage, Style},
};
use trailcast_harness::draw::render::{Caption, Film, Image, Renderer, View};

use super::{BLUE, GREEN, RED, Sketch};
use crate::support::{pictures::frames_of, *};

/// A level rectangle, which faces up if its ranges ascend.
#[derive(Clone, Copy)]
struct Patch([f32; 2], f32, [f32; 2], Color);

impl Extract for Patch {
    fn extract(&self, out: &mut Extractor<'_>) {
        let Self(x, y, z, color) = *self;
        out.triangles(|pen| floor(x, y, z).iter().for_each(|it| pen.add(it.corners, color)));
    }
}

struct Line([[f32; 3]; 2], Style);

impl Extract for Line {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.lines(self.1, |pen| pen.add(self.0.map(Vec3::from), BLUE));
    }
}

const GROUND: Patch = Patch([0.0, 20.0], 0.0, [0.0, 10.0], RED);

fn small() -> View {
    View { size: [200, 100], has_legend: false, ..View::default() }
}

/// It sees 20 units by 10 from above, at ten pixels a unit.
fn overhead() -> Camera {
    Camera::new([10.0, 50.0, 5.0], [10.0, 0.0, 5.0], [0.0, 0.0, -1.0], Lens::Parallel(10.0))
}

fn picture(subject: &dyn Extract, view: &View) -> Image {
    Renderer::new().unwrap().render(subject, view, &Caption::default()).unwrap().clone()
}

/// A letter for the colour in the middle of each 20 pixels by 20.
fn letters(image: &Image) -> Vec<String> {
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

fn plan(subject: impl Extract, view: &View) -> Vec<String> {
    letters(&picture(&(subject, overhead()), view))
}

#[test]
fn nearer_faces_hide_farther_ones_in_any_order_and_back_faces_are_not_drawn() {
    let faces = [
        Patch([0.0, 12.0], 0.0, [0.0, 6.0], RED),
        Patch([8.0, 20.0], 1.0, [4.0, 10.0], GREEN),
        Patch([20.0, 0.0], 2.0, [0.0, 10.0], BLUE),
    ];
    for order in permutations(&faces) {
        let expected = ["rrrrrr....", "rrrrrr....", "rrrrgggggg", "....gggggg", "....gggggg"];
        assert_eq!(plan(&order[..], &small()), expected);
    }
    assert!(!plan(faces, &View { has_back_faces: true, ..small() }).concat().contains(['.', 'g']));
}

#[test]
fn of_two_faces_in_one_plane_the_later_in_the_scene_wins() {
    let green = Patch([4.0, 8.0], 0.0, [0.0, 10.0], GREEN);
    assert_eq!(plan([GROUND, green], &small()), ["rrggrrrrrr"; 5]);
    assert_eq!(plan([green, GROUND], &small()), ["rrrrrrrrrr"; 5]);
}

#[test]
fn a_translucent_face_tints_what_is_behind_it_once_and_nothing_in_front() {
    let veil = Patch([4.0, 16.0], 1.0, [0.0, 10.0], GREEN.with_opacity(128));
    let subject = (veil, GROUND, Patch([10.0, 12.0], 2.0, [0.0, 10.0], BLUE), overhead());
    let image = picture(&subject, &small());
    assert_eq!(letters(&image), ["rryyybyyrr"; 5]);
    // The veil's two triangles meet in this part, and leave no seam.
    assert!((0..2500).all(|at| image.color_at([45 + at % 50, at / 50]) == image.color_at([45, 0])));
}

#[test]
fn a_line_is_hidden_where_it_passes_under_a_face_or_shows_faintly() {
    let under = |z, style| Line([[0.0, 2.0, z], [20.0, 2.0, z]], style);
    let subject = (
        [GROUND, Patch([8.0, 12.0], 4.0, [0.0, 10.0], GREEN)],
        [under(3.0, Style::new(4.0)), under(9.0, Style::new(4.0).showing_through())],
        Line([[4.0, 4.0, 7.0], [16.0, 4.0, 7.0]], Style::new(4.0)),
        overhead(),
    );
    let image = picture(&subject, &small());
    assert_eq!(letters(&image)[..4], ["rrrrggrrrr", "bbbbggbbbb", "rrrrggrrrr", "rrbbbbbbrr"]);
    assert!((30..150).contains(&image.color_at([100, 90])[2]));
}

#[test]
fn a_line_has_soft_edges_and_the_same_weight_at_any_angle() {
    for (degrees, is_smooth) in
        [0.0_f32, 7.0, 30.0, 45.0, 90.0].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let line = Line(
            [-4.0, 4.0].map(|it| [10.03 + it * cosine, 0.0, 5.03 + it * sine]),
            Style::new(2.0),
        );
        let image = picture(&(line, overhead()), &View { is_smooth, ..small() });
        let cover: Vec<f32> =
            image.pixels.iter().map(|pixel| 1.0 - (pixel >> 16) as f32 / 250.0).collect();
        // 80 pixels by 2, and two round ends.
        assert_near(cover.iter().sum::<f32>(), 163.0, 8.0);
        assert!(cover.iter().filter(|&part| (0.1..0.9).contains(part)).count() > 50, "{degrees}");
    }
}

#[test]
fn what_passes_behind_the_camera_or_far_outside_the_picture_is_clipped() {
    let camera =
        Camera::new([0.0, 1.0, 0.0], [0.0, 1.0, -9.0], [0.0, 1.0, 0.0], Lens::Perspective(1.0));
    let subject = (
        Patch([-1e4, 1e4], 0.0, [-1e4, 1e4], RED),
        Patch([-9.0, 9.0], 0.5, [1.0, 9.0], GREEN),
        Line([[0.0, 0.0, 50.0], [0.0, 0.0, -50.0]], Style::new(30.0)),
        camera,
    );
    let seen = letters(&picture(&subject, &small()));
    assert_eq!([&seen[..2], &seen[3..]], [[".........."; 2], ["rrrrbbrrrr"; 2]]);
}

#[test]
fn a_slice_cuts_away_all_that_is_above_and_below_it() {
    let ramp = slope([0.0, 20.0], [0.0, 10.0], [0.0, 4.0]);
    let subject = (
        Sketch(|out| out.triangles(|pen| ramp.iter().for_each(|it| pen.add(it.corners, GREEN)))),
        [Patch([0.0, 20.0], 9.0, [4.0, 10.0], BLUE), Patch([0.0, 20.0], 3.0, [4.0, 8.0], RED)],
        Line([[0.0, 0.0, 9.0], [20.0, 10.0, 9.0]], Style::new(4.0)),
    );
    let expected = ["..gggg....", "..gggg....", "rrrrrrrrrr", "rrrrrrrrrr", "..bbbb...."];
    assert_eq!(plan(subject, &small().sliced([2.0, 6.0])), expected);
}

#[test]
fn a_plan_has_x_to_the_right_and_is_not_mirrored_whichever_way_is_up() {
    for up in [UpAxis::Y, UpAxis::Z] {
        let patches = [(GROUND, 0.0), (Patch([0.0, 6.0], 0.0, [0.0, 4.0], GREEN), 1.0)];
        let subject = Sketch(|out| {
            for (Patch(x, _, z, color), y) in patches {
                out.triangles(|pen| {
                    floor(x, y, z)
                        .iter()
                        .for_each(|it| pen.add(it.corners.map(|at| up.to_world(at)), color));
                });
            }
        });
        let expected = ["gggrrrrrrr", "gggrrrrrrr", "rrrrrrrrrr", "rrrrrrrrrr", "rrrrrrrrrr"];
        assert_eq!(letters(&picture(&subject, &View { up, ..small().top_down() })), expected);
    }
}

#[test]
fn the_camera_frames_any_subject_whole_and_close() {
    for seed in seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let scale = 10.0_f32.powi(random.i32(-3..5));
        let middle = random::point(random, 99.0 * scale);
        let stretch = random::point(random, scale);
        let points: Vec<Vec3> =
            (0..9).map(|_| middle + random::point(random, 1.0) * stretch).collect();
        let subject =
            Sketch(|out| out.lines(Style::THIN, |pen| pen.add_strip(points.iter().copied(), BLUE)));
        let size @ [width, height] = [random.u32(150..250), random.u32(150..250)];
        let turn_degrees = 360.0 * random.f32();
        let tilt_degrees = random::between(random, -90.0, 90.0);
        let image = picture(
            &subject,
            &View { size, turn_degrees, tilt_degrees, is_parallel: seed % 2 == 0, ..small() },
        );

        let inked = || {
            (0..width * height)
                .map(|at| [at % width, at / width])
                .filter(|&at| image.color_at(at)[0] < 240)
        };
        let spans = [0, 1].map(|axis| {
            let along = || inked().map(|at| at[axis]);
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
    let blank = picture(&None::<Patch>, &view).pixels;
    assert!(blank.iter().all(|&pixel| pixel == blank[0]));
    let dot = picture(&Line([[7.0; 3]; 2], Style::new(3.0)), &view);
    assert_eq!((dot.pixels[0], dot.color_at([4, 4])), (blank[0], [0, 0, 255]));
}

#[test]
fn a_pixel_is_picked_back_to_its_point() {
    let mut renderer = Renderer::new().unwrap();
    let camera = Camera::new(
        [10.0, 8.0, 13.0],
        [10.0, 0.0, 5.0],
        [0.0, 1.0, 0.0],
        Lens::Perspective(2.0 * 0.5_f32.atan()),
    );
    renderer.render(&(GROUND, camera), &small(), &Caption::default()).unwrap();
    // At the target, the picture is as high as the camera is far.
    let expected = Vec3::new(10.0 + 0.5 * 128.0_f32.sqrt(), 0.0, 5.0);
    assert!(renderer.pick([150.0, 50.0]).unwrap().distance(expected) < 0.01);
    assert_eq!([renderer.pick([100.0, 1.0]), renderer.pick([-5.0, 50.0])], [None; 2]);
}

#[test]
fn a_renderer_that_is_used_again_gives_the_pictures_of_a_new_one() {
    let random = &mut Rng::with_seed(1);
    let mut renderer = Renderer::new().unwrap();
    let mut patches = [None; 12];
    for step in 0..60 {
        let [x, y, z] = random::point(random, 9.0).to_array();
        let color = Color([random.u8(..), random.u8(..), random.u8(..), [255, 99][step % 2]]);
        patches[random.usize(..12)] =
            (step % 5 > 0).then_some(Patch([x, x + 9.0], y, [z, z + 9.0], color));
        let view =
            View { size: [90 + step as u32 / 9, 70], ..small() }.sliced([-9.0, (step / 7) as f32]);
        assert!(
            *renderer.render(&patches, &view, &Caption::default()).unwrap()
                == picture(&patches, &view),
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
        let pass = move |job: &mut trailcast_harness::draw::render::Job<'_>| {
            log.borrow_mut().push((stage, job.outputs().len(), job.image().pixels.len()));
            job.image().pixels.fill(7);
            Ok(())
        };
        renderer.add_pass(stage, pass).unwrap();
    }
    assert_eq!(renderer.render(&GROUND, &small(), &Caption::default()).unwrap().pixels[0], 7);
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
        (Patch([0.0, 9.0], 0.0, [0.0, 9.0], Color::LEVEL), Label::new([4.0, 0.0, 4.0], name));
    let svg = svg(&subject, &View::default(), &Caption::new("a < b"));
    assert_eq!(pictures::words_of(&svg), ["<b a=\"1\">R&D's ]]> 扉\u{fffd}", "a < b", "level"]);
}

#[test]
#[ignore = "needs rsvg-convert"]
fn an_svg_looks_as_its_png_does_even_where_faces_cut_each_other() {
    let folder = folder::Folder::new();
    let triangles = random::soup(&mut Rng::with_seed(3), 40, 3.0, 5.0);
    let subject = Sketch(|out| {
        let colored = || (0..).map(Color::of_number).zip(&triangles);
        out.triangles(|pen| colored().for_each(|(color, it)| pen.add(it.corners, color)));
        out.lines(Style::new(3.0), |pen| {
            pen.add_strip(triangles[..9].iter().map(|it| it.corners[0]), BLUE);
        });
    });
    let view = View { size: [400, 400], ..small() };
    folder.write("it.svg", svg(&subject, &view, &Caption::default()));
    let mut convert = std::process::Command::new("rsvg-convert");
    assert!(
        convert.args(["it.svg", "-o", "it.png"]).current_dir(&folder.0).status().unwrap().success()
    );

    let theirs = &frames_of(&folder.read("it.png"))[0].0;
    let ours = picture(&subject, &view);
    // Each smooths edges in its own way, so they are compared where ours has one colour all round.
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
fn a_film_plays_back_its_pictures_and_a_repeat_only_lasts_longer() {
    let scene = |x: f32| {
        picture(&(GROUND, Patch([x, x + 2.0], 1.0, [3.0, 5.0], GREEN), overhead()), &small())
    };
    let mut film = Film::default();
    let images = [1.0, 9.0, 9.0, 18.0].map(scene);
    images.iter().for_each(|image| film.push(image, 80));
    let [first, second, _, last] = images;
    assert!(frames_of(&first.to_png().unwrap()) == [(first.clone(), 0)]);
    assert!(frames_of(&film.to_png().unwrap()) == [(first, 80), (second, 160), (last, 80)]);
}
