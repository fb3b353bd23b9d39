//! Persistent outputs: reuse, change reports and overflow, from one frame to the next.

use std::{cell::Cell, collections::BTreeMap};

use crate::support::SLACK;
use fastrand::Rng;
use trailcast::{
    Aabb, Buffer, Error, Focus, Geometry, Shape, UpAxis, Vec3,
    draw::{
        self, Agent, Boxes, Change, Clip, Extract, Extractor, Frame, Id, Kind, Matrix, NavMeshView,
        Output, OutputId, Outputs, OutputsSize, SceneView, Style, Transformed, Vertex, VolumeView,
    },
};

use super::{Dot, DrawFn, PrimitiveLog, RED, changes, large_outputs, outputs_of_size};
use crate::support::{
    streaming::{StreamedNavMesh, cylinder_obstacle, floor_scene},
    *,
};

/// An output of any kind, size, style and position.
#[derive(Clone, Copy, Debug, Default)]
struct TestOutput {
    kind: u8,
    primitives: u8,
    height: f32,
    width: f32,
    offset: f32,
    has_revision: bool,
}

impl Extract for TestOutput {
    fn extract(&self, out: &mut Extractor<'_>) {
        let vertices = || (0..self.primitives).map(|it| Vec3::new(it.into(), self.height, 0.0));
        let draw = |out: &mut Extractor<'_>| match self.kind {
            0 => out.points(Style::new(self.width), |writer| {
                vertices().for_each(|it| writer.add([it], RED));
            }),
            1 => out.lines(Style::new(self.width), |writer| {
                vertices().for_each(|it| writer.add([it; 2], RED));
            }),
            2 => out.triangles(|writer| vertices().for_each(|it| writer.add([it; 3], RED))),
            _ => out.label(Vec3::splat(self.height), &"é".repeat(self.primitives.into()), RED),
        };
        let revision = u64::from(self.height.to_bits()) << 8 | u64::from(self.primitives);
        out.with_transform([self.offset, 0.0, 0.0], |out| match self.has_revision {
            true => out.with_revision(revision, draw),
            false => draw(out),
        });
    }
}

fn points(primitives: u8) -> TestOutput {
    TestOutput { primitives, ..TestOutput::default() }
}

draw::frame! {
    struct TestOutputTypes<'a> {
        points: [TestOutput; 32],
        lists: [&'a [TestOutput]; 32],
        ..views[1]
    }
}

fn ids(outputs: &Outputs<Vec<u8>>) -> Vec<OutputId> {
    outputs.iter().map(|output| output.id).collect()
}

#[test]
fn the_same_input_position_and_kind_reuse_an_output() {
    let mut outputs = large_outputs();
    let first = points(2);
    assert_eq!(changes(&mut outputs, &[first, first]), "+ +");
    let before = ids(&outputs);
    let edits = [
        (TestOutput { height: 1.0, ..first }, "g"),
        (TestOutput { primitives: 9, ..first }, "g"),
        (TestOutput { offset: 1.0, ..first }, "t"),
        (TestOutput { width: 1.0, ..first }, "s"),
        (TestOutput { primitives: 1, offset: 1.0, width: 1.0, ..first }, "gts"),
    ];
    for (edited, letters) in edits {
        for second in [edited, first] {
            assert_eq!(changes(&mut outputs, &[first, second]), letters);
            assert_eq!((ids(&outputs), outputs.is_reordered()), (before.clone(), false));
        }
    }
}

#[test]
fn another_kind_recreates_an_output_and_what_is_not_claimed_is_removed() {
    let mut outputs = large_outputs();
    let dots = points(1);
    outputs.update(&[Some(dots); 3]).unwrap();
    let before = ids(&outputs);
    assert_eq!(
        changes(&mut outputs, &[Some(dots), Some(TestOutput { kind: 1, ..dots }), Some(dots)]),
        "- +"
    );
    assert_eq!(outputs.changes().next(), Some(Change::Removed(before[1])));
    assert_eq!(changes(&mut outputs, &[None, Some(points(0)), Some(dots)]), "- -");
    assert_eq!(ids(&outputs), [before[2]]);
}

#[test]
fn outputs_follow_their_ids_and_are_in_a_dense_order_of_input_and_part() {
    let mut outputs = large_outputs();
    let list = [points(1), points(0), points(3)];
    let mut frame = Frame::<TestOutputTypes<'_>>::new();
    let mut swapped = Frame::<TestOutputTypes<'_>>::new();
    frame.push(Id::new(8, 0), &list[..]).unwrap();
    frame.push(Id::new(5, 0), points(0)).unwrap();
    frame.push(Id::new(2, 0), points(2)).unwrap();
    swapped.push(Id::new(2, 0), points(2)).unwrap();
    swapped.push(Id::new(8, 0), &list[..]).unwrap();
    let orders = |outputs: &Outputs<_>| {
        let order = |it: Output<'_>| (it.scene_order, it.source.animation, it.source_order);
        outputs.iter().map(order).collect::<Vec<_>>()
    };

    outputs.update(&frame).unwrap();
    assert_eq!(orders(&outputs), [(0, 8, [0, 0]), (1, 8, [0, 2]), (2, 2, [2, 0])]);
    assert_eq!((changes(&mut outputs, &swapped), outputs.is_reordered()), (String::new(), true));
    assert_eq!(orders(&outputs), [(0, 2, [0, 0]), (1, 8, [1, 0]), (2, 8, [1, 2])]);
}

#[test]
fn a_revision_lets_an_output_skip_its_filling() {
    let fills = &Cell::new(0);
    let with_revision = |revision, x| {
        let fill = |out: &mut Extractor<'_>| {
            out.points(Style::THIN, |writer| {
                fills.set(fills.get() + 1);
                writer.add([Vec3::ZERO], RED);
            });
        };
        Transformed::new([x, 0.0, 0.0], DrawFn(move |out| out.with_revision(revision, fill)))
    };
    let mut outputs = large_outputs();
    outputs.update(&with_revision(1, 0.0)).unwrap();
    fills.set(0);
    assert_eq!((changes(&mut outputs, &with_revision(1, 0.0)), fills.get()), ("".into(), 0));
    assert_eq!((changes(&mut outputs, &with_revision(1, 2.0)), fills.get()), ("t".into(), 0));
    // A new revision is compared once, and reports no change if the geometry is equal.
    assert_eq!((changes(&mut outputs, &with_revision(2, 2.0)), fills.get()), ("".into(), 1));
}

#[test]
fn overflow_drops_whole_outputs_and_reports_the_room_needed() {
    // A dot is a vertex of 16 bytes and an index of 4.
    let subject = [points(2), points(9), points(3)];
    let sizes =
        |outputs: &Outputs<_>| outputs.iter().map(|it| it.vertices.len()).collect::<Vec<_>>();
    let mut few_bytes = outputs_of_size(OutputsSize::new(3, 100));
    let full = Error::Full { buffer: Buffer::OutputGeometry, had: 100, needed: 280 };
    assert_eq!((few_bytes.update(&subject), sizes(&few_bytes)), (Err(full), vec![2, 3]));
    let mut few_slots = outputs_of_size(OutputsSize::new(2, 999));
    let full = Error::Full { buffer: Buffer::Outputs, had: 2, needed: 3 };
    assert_eq!((few_slots.update(&subject), sizes(&few_slots)), (Err(full), vec![2, 9]));

    let exact = OutputsSize::new(3, 280);
    assert_eq!([few_bytes.needed(), few_slots.needed(), OutputsSize::of(&subject)], [exact; 3]);
    let mut outputs = outputs_of_size(exact);
    assert_eq!(changes(&mut outputs, &subject), "+ + +");
    // Storage that one output frees serves another in the same update.
    outputs.update(&[points(9), points(2), points(3)]).unwrap();
    assert_eq!(sizes(&outputs), [9, 2, 3]);
    assert!(Outputs::new(&exact, vec![0; exact.storage_bytes() - SLACK - 1]).is_err());
}

/// An engine's copy of the outputs, kept current only by applying their changes.
#[derive(Debug, Default, PartialEq)]
struct EngineMirror(BTreeMap<OutputId, OutputCopy>);

#[derive(Debug, PartialEq)]
struct OutputCopy {
    kind: Kind,
    geometry: (Vec<Vertex>, Vec<u32>, String),
    transform: Matrix,
    style: Style,
}

impl OutputCopy {
    fn new(output: &Output<'_>) -> Self {
        let geometry = (output.vertices.into(), output.indices.into(), output.text.into());
        Self { kind: output.kind, geometry, transform: output.transform, style: output.style }
    }
}

impl EngineMirror {
    #[track_caller]
    fn apply_changes(&mut self, outputs: &Outputs<Vec<u8>>) {
        for change in outputs.changes() {
            match change {
                Change::Removed(id) => assert!(self.0.remove(&id).is_some()),
                Change::Added(it) => assert!(self.0.insert(it.id, OutputCopy::new(&it)).is_none()),
                Change::Changed(it, parts) => {
                    let old = self.0.get_mut(&it.id).unwrap();
                    let new = OutputCopy::new(&it);
                    let differs = [
                        old.geometry != new.geometry,
                        old.transform != new.transform,
                        old.style != new.style,
                    ];
                    assert_eq!([parts.geometry, parts.transform, parts.style], differs);
                    assert_eq!(old.kind, new.kind);
                    *old = new;
                }
            }
        }
        assert_eq!(*self, Self(outputs.iter().map(|it| (it.id, OutputCopy::new(&it))).collect()));
    }
}

fn in_order(outputs: &Outputs<Vec<u8>>) -> Vec<(Id, [u32; 2], OutputCopy)> {
    outputs.iter().map(|it| (it.source, it.source_order, OutputCopy::new(&it))).collect()
}

fn fresh_outputs(subject: &impl Extract) -> Outputs<Vec<u8>> {
    let mut outputs = outputs_of_size(OutputsSize::of(subject));
    outputs.update(subject).unwrap();
    outputs
}

fn random_edit(rng: &mut Rng, inputs: &mut Vec<(Id, Vec<TestOutput>)>) {
    let id = Id::new(rng.u32(..3), rng.u64(..6));
    let Some(index) = inputs.iter().position(|input| input.0 == id) else {
        return inputs.insert(rng.usize(..=inputs.len()), (id, vec![points(rng.u8(..9))]));
    };
    let list = &mut inputs[index].1;
    let member = rng.usize(..list.len());
    match rng.u8(..10) {
        0 => drop(inputs.remove(index)),
        1 => inputs.swap(0, index),
        2 if list.len() > 1 => drop(list.remove(member)),
        3 => list.insert(member, points(rng.u8(..9))),
        4 => list[member].kind = rng.u8(..4),
        5 => list[member].height = rng.u8(..3).into(),
        6 => list[member].width = rng.u8(..3).into(),
        7 => list[member].offset = rng.u8(..3).into(),
        8 => list[member].has_revision ^= true,
        _ => list[member].primitives = rng.u8(..20),
    }
}

#[test]
fn after_random_edits_outputs_equal_a_fresh_extraction_even_when_room_runs_short() {
    let mut outcomes = [0, 0];
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let mut inputs = Vec::new();
        let size = OutputsSize::new(rng.usize(12..40), 4 * rng.usize(400..1500));
        let mut outputs = outputs_of_size(size);
        let mut mirror = EngineMirror::default();
        for _ in 0..150 {
            (0..rng.u8(..4)).for_each(|_| random_edit(rng, &mut inputs));
            let mut frame = Frame::<TestOutputTypes<'_>>::new();
            for (id, list) in &inputs {
                match list[..] {
                    [only] => frame.push(*id, only).unwrap(),
                    _ => frame.push(*id, &list[..]).unwrap(),
                }
            }
            let before = ids(&outputs);
            let result = outputs.update(&frame);
            mirror.apply_changes(&outputs);
            assert!(outputs.is_reordered() || ids(&outputs) == before, "seed {seed}");

            let kept = in_order(&outputs);
            let whole = fresh_outputs(&frame);
            let needed = whole.needed();
            let all = in_order(&whole);
            let fits = needed.outputs() <= size.outputs()
                && needed.geometry_bytes() <= size.geometry_bytes();
            assert_eq!((result.is_ok(), outputs.needed()), (fits, needed), "seed {seed}");
            assert!(
                if fits { kept == all } else { kept.iter().all(|it| all.contains(it)) },
                "seed {seed}"
            );
            assert_eq!(PrimitiveLog::of_outputs(&whole), PrimitiveLog::of(&frame));
            outcomes[usize::from(fits)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}

/// A streamer whose focus covers four tiles by four.
fn streamed_world() -> StreamedNavMesh {
    StreamedNavMesh::new(
        &person_settings(),
        25,
        8,
        Focus::over(Aabb::new([1.0, -1.0, 1.0], [25.0, 1.0, 25.0])),
    )
}

#[test]
fn an_unchanged_frame_writes_nothing() {
    let scene = floor_scene();
    let mut world = streamed_world();
    let mut outputs = large_outputs();
    world.streamer.add_obstacle(cylinder_obstacle(9.0, 9.0, 0.5)).unwrap();
    world.settle(&scene);
    let subject =
        (&scene, &world.navmesh, &world.streamer, Boxes::at_depth(2).of_scene(&scene), Dot(1.0));
    outputs.update(&subject).unwrap();
    assert_eq!(outputs.written_bytes(), outputs.needed().geometry_bytes());
    assert_eq!(changes(&mut outputs, &subject), "");
    assert_eq!((outputs.written_bytes(), outputs.is_reordered()), (0, false));
}

#[test]
fn rebaking_one_tile_changes_only_its_outputs() {
    let scene = floor_scene();
    let mut world = streamed_world();
    let mut outputs = large_outputs();
    assert!(world.settle(&scene) >= 16);
    outputs.update(&world.navmesh).unwrap();
    world.streamer.add_obstacle(cylinder_obstacle(9.6, 9.6, 0.5)).unwrap();
    assert_eq!(world.settle(&scene), 1);

    // The tile's surface and inner edges change, and it gains an output for its walls.
    assert_eq!(changes(&mut outputs, &world.navmesh), "g g +");
    let tile = world.navmesh.tile(world.navmesh.grid().tile_at([9.6, 0.0, 9.6])).unwrap();
    let touched = outputs.changes().map(|change| match change {
        Change::Added(output) | Change::Changed(output, _) => OutputCopy::new(&output),
        Change::Removed(_) => unreachable!(),
    });
    assert!(touched.eq(fresh_outputs(&tile).iter().map(|output| OutputCopy::new(&output))));
    assert_eq!(outputs.written_bytes(), OutputsSize::of(&tile).geometry_bytes());

    let first = world.navmesh.coords().next().unwrap();
    world.navmesh.remove_tile(first);
    assert_eq!(changes(&mut outputs, &world.navmesh), "- - -");
}

#[test]
fn a_moving_agent_or_shape_changes_only_a_transform() {
    let mut scene = floor_scene();
    let agent = Agent::new(0.4, 1.8, UpAxis::Y);
    let ball = scene.add_shape(&Shape::new(1, Geometry::sphere(1.0))).unwrap();
    let walk = Clip::new(4.0, |progress| [Transformed::new([8.0 * progress, 0.0, 0.0], agent)]);
    let mut outputs = large_outputs();
    let mut frame = Frame::<TestOutputTypes<'_>>::new();
    frame.evaluate(&walk, 0.0).unwrap();
    outputs.update(&(&scene, &frame)).unwrap();

    frame.evaluate(&walk, 1.0).unwrap();
    assert_eq!(
        (changes(&mut outputs, &(&scene, &frame)), outputs.written_bytes()),
        ("t t".into(), 0)
    );
    assert_eq!(outputs.iter().last().unwrap().transform.origin, Vec3::new(2.0, 0.0, 0.0));
    scene.move_shape(ball, [1.0, 2.0, 3.0]).unwrap();
    assert_eq!(
        (changes(&mut outputs, &(&scene, &frame)), outputs.written_bytes()),
        ("t".into(), 0)
    );
}

#[test]
fn after_random_edits_of_a_world_outputs_equal_a_fresh_extraction() {
    for seed in seeds(3) {
        let mut scene = floor_scene();
        let mut world = streamed_world();
        let rng = &mut Rng::with_seed(seed);
        let mut outputs = large_outputs();
        let mut mirror = EngineMirror::default();
        for step in 1..=40 {
            let [x, z] = [(); 2].map(|()| random::between(rng, 0.0, 25.0));
            let shape = scene.shapes().skip(1).nth(rng.usize(..3)).map(|it| it.0);
            let obstacle = world.streamer.obstacles().nth(rng.usize(..3)).map(|it| it.0);
            match (rng.u8(..6), shape, obstacle) {
                (0, Some(shape), _) => drop(scene.remove_shape(shape).unwrap()),
                (1, Some(shape), _) => scene.move_shape(shape, [x, 0.0, z]).unwrap(),
                (0..3, ..) => {
                    _ = scene.add_shape(&Shape::new(step, Geometry::sphere(x + 0.1))).unwrap();
                }
                (3, _, Some(obstacle)) => world.streamer.remove_obstacle(obstacle).unwrap(),
                (3, ..) => drop(world.streamer.add_obstacle(cylinder_obstacle(x, z, 1.0)).unwrap()),
                (4, ..) => world.foci = vec![Focus::new([x, 0.0, z], 6.0)],
                _ => world.navmesh.set_flags(0, rng.u32(..2)).unwrap(),
            }
            world.settle(&floor_scene());
            let mut frame = Frame::<TestOutputTypes<'_>>::new();
            frame.push(Id::default(), SceneView::new(&scene)).unwrap();
            frame
                .push(
                    Id::default(),
                    NavMeshView::new(&world.navmesh).with_tile_borders(step % 8 < 4),
                )
                .unwrap();
            frame.push(Id::default(), VolumeView::of(&world.streamer)).unwrap();
            frame.push(Id::default(), Boxes::at_depth(step / 4 % 3).of_scene(&scene)).unwrap();
            outputs.update(&frame).unwrap();
            mirror.apply_changes(&outputs);
            assert!(
                in_order(&outputs) == in_order(&fresh_outputs(&frame)),
                "seed {seed}, step {step}"
            );
        }
    }
}
