//! Extraction: what values yield, through which containers, and under which transforms.

use std::f32::consts::FRAC_PI_2;

use trailcast::{
    Convex, Error, Rotation, Transform, UpAxis, Vec3,
    draw::{
        self, Agent, Camera, Color, Extract, Extractor, Frame, Id, Label, Projection, Sink, Style,
        TransformHierarchy, TransformNode, Transformed,
    },
};

use super::{Dot, DrawFn, PrimitiveLog, RED, changes, large_outputs};
use crate::support::assert_near;

/// A quarter turn about y, which takes +x to -z.
fn quarter_turn() -> Transform {
    Transform::IDENTITY.with_rotation(Rotation::about([0.0, 1.0, 0.0], FRAC_PI_2))
}

#[track_caller]
fn assert_point_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.distance(expected.into()) < 1e-5, "{found:?} is not {expected:?}");
}

/// Yields this many outputs, by delegating to `Dot`.
struct DotRow(u8);

impl Extract for DotRow {
    fn extract(&self, out: &mut Extractor<'_>) {
        (0..self.0).for_each(|index| Dot(index.into()).extract(out));
    }
}

#[test]
fn a_value_yields_any_number_of_outputs_and_can_delegate() {
    for count in [0, 1, 5] {
        let mut outputs = large_outputs();
        outputs.update(&DotRow(count)).unwrap();
        assert_eq!(outputs.len(), usize::from(count));
        assert_eq!(
            PrimitiveLog::of_outputs(&outputs).point_xs(),
            (0..count).map(f32::from).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_camera_updates_the_resource_and_yields_nothing() {
    let camera =
        |z| Camera::new([0.0, 0.0, z], Vec3::ZERO, [0.0, 1.0, 0.0], Projection::Orthographic(4.0));
    let mut outputs = large_outputs();
    assert_eq!(changes(&mut outputs, &[camera(1.0), camera(2.0)]), "");
    assert_eq!((outputs.len(), outputs.camera()), (0, Some(camera(2.0))));
    outputs.update(&Dot(0.0)).unwrap();
    assert_eq!(outputs.camera(), None);
}

#[test]
fn extraction_goes_through_every_container() {
    let vector = heapless::Vec::<_, 4>::from_array([Dot(5.0), Dot(6.0)]);
    let node =
        |parent, x| TransformNode { parent, transform: [x, 0.0, 0.0].into(), value: Dot(0.0) };
    let nodes = [node(None, 9.0), node(Some(0), 1.0), node(Some(1), 1.0), node(Some(0), 3.0)];
    let subject = (
        &[Dot(1.0), Dot(2.0)][..],
        [[Dot(3.0)], [Dot(4.0)]],
        vector,
        [None, Some(Dot(7.0))],
        Transformed::new([8.0, 0.0, 0.0], (Dot(0.0),)),
        TransformHierarchy(&nodes),
    );
    assert_eq!(
        PrimitiveLog::of(&subject).point_xs(),
        (1_u8..=12).map(f32::from).collect::<Vec<_>>()
    );
}

#[test]
fn a_transform_is_parent_times_child_and_then_the_parent_again() {
    let subject = DrawFn(|out| {
        out.with_transform(quarter_turn(), |out| {
            out.with_transform(Transform::at([2.0, 0.0, 0.0]).with_scale([3.0; 3]), |out| {
                Dot(1.0).extract(out);
            });
            Dot(1.0).extract(out);
        });
        Dot(1.0).extract(out);
    });
    let points = PrimitiveLog::of(&subject).points_of_color(RED);
    assert_point_near(points[0], [0.0, 0.0, -5.0]);
    assert_point_near(points[1], [0.0, 0.0, -1.0]);
    assert_point_near(points[2], [1.0, 0.0, 0.0]);
}

#[test]
fn a_non_uniformly_scaled_parent_stretches_a_rotated_child_along_the_parents_axis() {
    let stretch = Transform::IDENTITY.with_scale([1.0, 1.0, 7.0]);
    let subject = Transformed::new(stretch, Transformed::new(quarter_turn(), Dot(1.0)));
    assert_point_near(PrimitiveLog::of(&subject).points[0].0, [0.0, 0.0, -7.0]);
}

#[test]
fn a_mirrored_solid_still_faces_outwards() {
    let cube = Convex::cuboid([3.0, 0.0, 0.0], [1.0; 3]).unwrap();
    let mirrored = Transformed::new(Transform::IDENTITY.with_scale([-2.0, 1.0, 1.0]), cube);
    assert_near(PrimitiveLog::of(&mirrored).volume(), 16.0, 1e-4);
}

#[test]
fn a_transform_moves_cameras_too() {
    let camera =
        Camera::new([4.0, 0.0, 0.0], Vec3::ZERO, [0.0, 1.0, 0.0], Projection::Orthographic(3.0));
    let inner = Transformed::new(quarter_turn().with_scale([2.0; 3]), camera);
    let moved = PrimitiveLog::of(&Transformed::new([0.0, 5.0, 0.0], inner)).cameras[0];
    assert_point_near(moved.eye, [0.0, 5.0, -8.0]);
    assert_point_near(moved.target, [0.0, 5.0, 0.0]);
    assert!(
        matches!(moved.projection, Projection::Orthographic(height) if (height - 6.0).abs() < 1e-5)
    );
}

draw::frame! {
    // Neither `Dot` nor `DotRow` is registered by itself.
    struct NestedTypes<'a> {
        nested: [Transformed<(DotRow, Transformed<[Dot; 1]>)>; 1],
        ..views[1]
    }
}

fn nested_frame() -> Frame<NestedTypes<'static>> {
    let mut frame = Frame::<NestedTypes<'_>>::new();
    let id = Id::default();
    let members = (DotRow(2), Transformed::new([1.0, 0.0, 0.0], [Dot(1.0)]));
    frame.push(id, Transformed::new([10.0, 0.0, 0.0], members)).unwrap();
    frame.push(id, Transformed::new(Vec3::ZERO, Agent::new(0.4, 1.8, UpAxis::Y))).unwrap();
    frame.push(id, Label::new([13.0, 0.0, 0.0], "end")).unwrap();
    frame
}

#[test]
fn private_types_and_built_in_ones_register_together_and_members_need_not() {
    let drawn = PrimitiveLog::of(&nested_frame());
    assert_eq!(drawn.point_xs(), [10.0, 11.0, 12.0, 13.0]);
    assert_eq!(drawn.labels, [(Vec3::new(13.0, 0.0, 0.0), "end".into())]);
    assert!(drawn.triangles.iter().any(|&(_, color)| color == Color::AGENT));
}

#[test]
fn drawing_twice_accumulates_nothing_and_the_set_up_can_be_replayed() {
    let frame = nested_frame();
    let mut outputs = large_outputs();
    let first = PrimitiveLog::of(&frame);
    assert_eq!(PrimitiveLog::of(&frame), first);
    assert!(frame.entries().eq(nested_frame().entries()));

    outputs.update(&frame).unwrap();
    assert_eq!(changes(&mut outputs, &nested_frame()), "");
    // After a resize, new outputs in the same storage report everything as added.
    let mut again = draw::Outputs::new(&outputs.needed(), outputs.into_storage()).unwrap();
    assert_eq!(changes(&mut again, &frame), "+ + + + + + +");
    assert_eq!(PrimitiveLog::of_outputs(&again), first);
}

#[test]
fn an_invalid_part_is_an_error_and_the_rest_is_drawn() {
    let non_finite = Transformed::new([f32::NAN, 0.0, 0.0], Dot(0.0));
    let bad_index = DrawFn(|out| {
        out.points(Style::THIN, |writer| writer.add_indexed(&[Vec3::ZERO], &[[0], [1]], RED));
    });
    let cycle =
        [TransformNode { parent: Some(0), transform: Transform::IDENTITY, value: Dot(0.0) }];
    for invalid in [&non_finite as &dyn Extract, &bad_index, &TransformHierarchy(&cycle)] {
        let subject = (Dot(1.0), invalid, Dot(2.0));
        let mut drawn = PrimitiveLog::default();
        let mut outputs = large_outputs();
        assert!(matches!(draw::immediately(&subject, &mut drawn), Err(Error::Invalid { .. })));
        assert!(matches!(outputs.update(&subject), Err(Error::Invalid { .. })));
        assert_eq!(
            [drawn.point_xs(), PrimitiveLog::of_outputs(&outputs).point_xs()],
            [[1.0, 2.0]; 2]
        );
    }
}

#[test]
fn a_line_only_sink_gets_triangles_and_points_as_lines() {
    struct LineSink(Vec<f32>);

    impl Sink for LineSink {
        fn line(&mut self, [from, to]: [Vec3; 2], _: Color, _: Style) {
            self.0.push(from.distance(to));
        }
    }

    let vertices = [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 4.0, 0.0]].map(Vec3::from);
    let triangle = DrawFn(|out| out.triangles(|writer| writer.add(vertices, RED)));
    let mut sink = LineSink(Vec::new());
    draw::immediately(&(triangle, Label::new(Vec3::ZERO, "unseen")), &mut sink).unwrap();
    assert_eq!(sink.0, [3.0, 4.0, 5.0, 0.0]);
}
