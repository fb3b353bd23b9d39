//! What values yield, under which transforms, and the order in which passes run.

use std::f32::consts::FRAC_PI_2;

use trailcast::{
    Buffer, Convex, Error, Rotation, Transform, UpAxis, Vec3,
    draw::{
        Agent, Camera, Color, Extract, Extractor, Frame, Id, Label, Lens, Node, NodeTree, Phase,
        RenderStage, Schedule, Sink, Style, Transformed, {self},
    },
};

use super::{Dot, Drawn, RED, Sketch, ample_outputs, changes};
use crate::support::assert_near;

/// A quarter turn about y, which takes +x to -z.
fn quarter_turn() -> Transform {
    Transform::IDENTITY.with_rotation(Rotation::about([0.0, 1.0, 0.0], FRAC_PI_2))
}

#[track_caller]
fn assert_at(found: Vec3, expected: [f32; 3]) {
    assert!(found.distance(expected.into()) < 1e-5, "{found:?} is not {expected:?}");
}

/// So many dots, by way of `Dot`.
struct Row(u8);

impl Extract for Row {
    fn extract(&self, out: &mut Extractor<'_>) {
        (0..self.0).for_each(|place| Dot(place.into()).extract(out));
    }
}

#[test]
fn a_value_yields_any_number_of_outputs_and_can_delegate() {
    for count in [0, 1, 5] {
        let mut outputs = ample_outputs();
        outputs.update(&Row(count)).unwrap();
        assert_eq!(outputs.len(), usize::from(count));
        assert_eq!(Drawn::kept_in(&outputs).xs(), (0..count).map(f32::from).collect::<Vec<_>>());
    }
}

#[test]
fn a_camera_updates_the_resource_and_yields_nothing() {
    let camera = |z| Camera::new([0.0, 0.0, z], Vec3::ZERO, [0.0, 1.0, 0.0], Lens::Parallel(4.0));
    let mut outputs = ample_outputs();
    assert_eq!(changes(&mut outputs, &[camera(1.0), camera(2.0)]), "");
    assert_eq!((outputs.len(), outputs.camera()), (0, Some(camera(2.0))));
    outputs.update(&Dot(0.0)).unwrap();
    assert_eq!(outputs.camera(), None);
}

#[test]
fn extraction_goes_through_every_container() {
    let vector = heapless::Vec::<_, 4>::from_array([Dot(5.0), Dot(6.0)]);
    let node = |parent, x| Node { parent, transform: [x, 0.0, 0.0].into(), value: Dot(0.0) };
    let nodes = [node(None, 9.0), node(Some(0), 1.0), node(Some(1), 1.0), node(Some(0), 3.0)];
    let subject = (
        &[Dot(1.0), Dot(2.0)][..],
        [[Dot(3.0)], [Dot(4.0)]],
        vector,
        [None, Some(Dot(7.0))],
        Transformed::new([8.0, 0.0, 0.0], (Dot(0.0),)),
        NodeTree(&nodes),
    );
    assert_eq!(Drawn::of(&subject).xs(), (1_u8..=12).map(f32::from).collect::<Vec<_>>());
}

#[test]
fn a_transform_is_parent_times_child_and_then_the_parent_again() {
    let sketch = Sketch(|out| {
        out.with_transform(quarter_turn(), |out| {
            out.with_transform(Transform::at([2.0, 0.0, 0.0]).with_scale([3.0; 3]), |out| {
                Dot(1.0).extract(out);
            });
            Dot(1.0).extract(out);
        });
        Dot(1.0).extract(out);
    });
    let points = Drawn::of(&sketch).points_in(RED);
    assert_at(points[0], [0.0, 0.0, -5.0]);
    assert_at(points[1], [0.0, 0.0, -1.0]);
    assert_at(points[2], [1.0, 0.0, 0.0]);
}

#[test]
fn an_unevenly_scaled_parent_stretches_a_turned_child_along_its_own_axis() {
    let stretch = Transform::IDENTITY.with_scale([1.0, 1.0, 7.0]);
    let subject = Transformed::new(stretch, Transformed::new(quarter_turn(), Dot(1.0)));
    assert_at(Drawn::of(&subject).points[0].0, [0.0, 0.0, -7.0]);
}

#[test]
fn a_mirrored_solid_still_faces_outwards() {
    let cube = Convex::cuboid([3.0, 0.0, 0.0], [1.0; 3]).unwrap();
    let mirrored = Transformed::new(Transform::IDENTITY.with_scale([-2.0, 1.0, 1.0]), cube);
    assert_near(Drawn::of(&mirrored).volume(), 16.0, 1e-4);
}

#[test]
fn a_transform_moves_cameras_too() {
    let camera = Camera::new([4.0, 0.0, 0.0], Vec3::ZERO, [0.0, 1.0, 0.0], Lens::Parallel(3.0));
    let inner = Transformed::new(quarter_turn().with_scale([2.0; 3]), camera);
    let moved = Drawn::of(&Transformed::new([0.0, 5.0, 0.0], inner)).cameras[0];
    assert_at(moved.eye, [0.0, 5.0, -8.0]);
    assert_at(moved.target, [0.0, 5.0, 0.0]);
    assert!(matches!(moved.lens, Lens::Parallel(height) if (height - 6.0).abs() < 1e-5));
}

draw::frame! {
    // Neither `Dot` nor `Row` is registered by itself.
    struct Shown<'a> {
        nested: [Transformed<(Row, Transformed<[Dot; 1]>)>; 1],
        ..views[1]
    }
}

fn set_up() -> Frame<Shown<'static>> {
    let mut frame = Frame::<Shown<'_>>::new();
    let id = Id::default();
    let members = (Row(2), Transformed::new([1.0, 0.0, 0.0], [Dot(1.0)]));
    frame.push(id, Transformed::new([10.0, 0.0, 0.0], members)).unwrap();
    frame.push(id, Transformed::new(Vec3::ZERO, Agent::new(0.4, 1.8, UpAxis::Y))).unwrap();
    frame.push(id, Label::new([13.0, 0.0, 0.0], "end")).unwrap();
    frame
}

#[test]
fn private_types_and_built_in_ones_register_together_and_members_need_not() {
    let drawn = Drawn::of(&set_up());
    assert_eq!(drawn.xs(), [10.0, 11.0, 12.0, 13.0]);
    assert_eq!(drawn.labels, [(Vec3::new(13.0, 0.0, 0.0), "end".into())]);
    assert!(drawn.triangles.iter().any(|&(_, color)| color == Color::AGENT));
}

#[test]
fn drawing_twice_accumulates_nothing_and_the_set_up_can_be_replayed() {
    let frame = set_up();
    let mut outputs = ample_outputs();
    let first = Drawn::of(&frame);
    assert_eq!(Drawn::of(&frame), first);
    assert!(frame.entries().eq(set_up().entries()));

    outputs.update(&frame).unwrap();
    assert_eq!(changes(&mut outputs, &set_up()), "");
    // As after a resize: the same storage, set up anew, reports everything again.
    let mut again = draw::Outputs::new(&outputs.needed(), outputs.into_storage()).unwrap();
    assert_eq!(changes(&mut again, &frame), "+ + + + + + +");
    assert_eq!(Drawn::kept_in(&again), first);
}

#[test]
fn what_is_unsound_is_an_error_and_the_rest_is_drawn() {
    let endless = Transformed::new([f32::NAN, 0.0, 0.0], Dot(0.0));
    let stray = Sketch(|out| {
        out.points(Style::THIN, |pen| pen.add_indexed(&[Vec3::ZERO], &[[0], [1]], RED));
    });
    let cycle = [Node { parent: Some(0), transform: Transform::IDENTITY, value: Dot(0.0) }];
    for unsound in [&endless as &dyn Extract, &stray, &NodeTree(&cycle)] {
        let subject = (Dot(1.0), unsound, Dot(2.0));
        let mut drawn = Drawn::default();
        let mut outputs = ample_outputs();
        assert!(matches!(draw::immediately(&subject, &mut drawn), Err(Error::Invalid { .. })));
        assert!(matches!(outputs.update(&subject), Err(Error::Invalid { .. })));
        assert_eq!([drawn.xs(), Drawn::kept_in(&outputs).xs()], [[1.0, 2.0]; 2]);
    }
}

#[test]
fn a_sink_that_has_only_lines_gets_faces_and_dots_as_lines() {
    struct Plotter(Vec<f32>);

    impl Sink for Plotter {
        fn line(&mut self, [from, to]: [Vec3; 2], _: Color, _: Style) {
            self.0.push(from.distance(to));
        }
    }

    let corners = [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 4.0, 0.0]].map(Vec3::from);
    let face = Sketch(|out| out.triangles(|pen| pen.add(corners, RED)));
    let mut plotter = Plotter(Vec::new());
    draw::immediately(&(face, Label::new(Vec3::ZERO, "unseen")), &mut plotter).unwrap();
    assert_eq!(plotter.0, [3.0, 4.0, 5.0, 0.0]);
}

#[test]
fn passes_run_by_stage_and_phase_and_then_as_they_were_added() {
    let pass = |letter| {
        move |log: &mut String| {
            log.push(letter);
            if log.starts_with('!') && letter == 'c' { Err(letter) } else { Ok(()) }
        }
    };
    let mut schedule = Schedule::<_, 8>::new();
    schedule.add(Phase::Color, pass('f')).unwrap();
    schedule.add(Phase::Resolve, pass('h')).unwrap();
    schedule.add(RenderStage::Prepare, pass('b')).unwrap();
    schedule.add(Phase::Compute, pass('d')).unwrap();
    schedule.add(Phase::Color, pass('g')).unwrap();
    schedule.add(RenderStage::Extract, pass('a')).unwrap();
    schedule.add(Phase::Depth, pass('e')).unwrap();
    schedule.add(Phase::Clear, pass('c')).unwrap();
    let full = Error::Full { buffer: Buffer::Passes, had: 8, needed: 9 };
    assert_eq!(schedule.add(Phase::Clear, pass('x')), Err(full));

    let [mut whole, mut failed] = ["", "!"].map(String::from);
    assert_eq!([schedule.run(&mut whole), schedule.run(&mut failed)], [Ok(()), Err('c')]);
    assert_eq!([whole, failed], ["abcdefgh", "!abc"]);
}
