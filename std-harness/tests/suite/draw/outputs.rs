//! Outputs from one frame to the next.

use std::{cell::Cell, collections::BTreeMap};

use fastrand::Rng;
use trailcast::{
    Aabb, Buffer, Error, Focus, Geometry, Shape, UpAxis, Vec3,
    draw::{
        Agent, Boxes, Change, Clip, Extract, Extractor, Frame, Id, Kind, Matrix, NavMeshView,
        Output, OutputId, Outputs, OutputsSize, SceneView, Style, Transformed, Vertex, VolumeView,
        {self},
    },
};

use super::{Dot, Drawn, RED, Sketch, ample_outputs, changes, outputs_of_size};
use crate::support::{
    living::{Living, plaza, post},
    *,
};

/// An output of any kind, size, style and place.
#[derive(Clone, Copy, Debug, Default)]
struct Thing {
    kind: u8,
    pieces: u8,
    height: f32,
    width: f32,
    place: f32,
    has_revision: bool,
}

impl Extract for Thing {
    fn extract(&self, out: &mut Extractor<'_>) {
        let corners = || (0..self.pieces).map(|it| Vec3::new(it.into(), self.height, 0.0));
        let draw = |out: &mut Extractor<'_>| match self.kind {
            0 => out
                .points(Style::new(self.width), |pen| corners().for_each(|it| pen.add([it], RED))),
            1 => out.lines(Style::new(self.width), |pen| {
                corners().for_each(|it| pen.add([it; 2], RED));
            }),
            2 => out.triangles(|pen| corners().for_each(|it| pen.add([it; 3], RED))),
            _ => out.label(Vec3::splat(self.height), &"é".repeat(self.pieces.into()), RED),
        };
        let revision = u64::from(self.height.to_bits()) << 8 | u64::from(self.pieces);
        out.with_transform([self.place, 0.0, 0.0], |out| match self.has_revision {
            true => out.with_revision(revision, draw),
            false => draw(out),
        });
    }
}

fn things(pieces: u8) -> Thing {
    Thing { pieces, ..Thing::default() }
}

draw::frame! {
    struct Shown<'a> {
        things: [Thing; 32],
        lists: [&'a [Thing]; 32],
        ..views[1]
    }
}

fn ids(outputs: &Outputs<Vec<u8>>) -> Vec<OutputId> {
    outputs.iter().map(|output| output.id).collect()
}

#[test]
fn the_same_input_position_and_kind_reuse_an_output() {
    let mut outputs = ample_outputs();
    let first = things(2);
    assert_eq!(changes(&mut outputs, &[first, first]), "+ +");
    let before = ids(&outputs);
    let edits = [
        (Thing { height: 1.0, ..first }, "g"),
        (Thing { pieces: 9, ..first }, "g"),
        (Thing { place: 1.0, ..first }, "t"),
        (Thing { width: 1.0, ..first }, "s"),
        (Thing { pieces: 1, place: 1.0, width: 1.0, ..first }, "gts"),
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
    let mut outputs = ample_outputs();
    let dots = things(1);
    outputs.update(&[Some(dots); 3]).unwrap();
    let before = ids(&outputs);
    assert_eq!(
        changes(&mut outputs, &[Some(dots), Some(Thing { kind: 1, ..dots }), Some(dots)]),
        "- +"
    );
    assert_eq!(outputs.changes().next(), Some(Change::Removed(before[1])));
    assert_eq!(changes(&mut outputs, &[None, Some(things(0)), Some(dots)]), "- -");
    assert_eq!(ids(&outputs), [before[2]]);
}

#[test]
fn outputs_follow_their_ids_and_are_in_a_dense_order_of_input_and_part() {
    let mut outputs = ample_outputs();
    let list = [things(1), things(0), things(3)];
    let mut frame = Frame::<Shown<'_>>::new();
    let mut swapped = Frame::<Shown<'_>>::new();
    frame.push(Id::new(8, 0), &list[..]).unwrap();
    frame.push(Id::new(5, 0), things(0)).unwrap();
    frame.push(Id::new(2, 0), things(2)).unwrap();
    swapped.push(Id::new(2, 0), things(2)).unwrap();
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
    let stamped = |revision, x| {
        let fill = |out: &mut Extractor<'_>| {
            out.points(Style::THIN, |pen| {
                fills.set(fills.get() + 1);
                pen.add([Vec3::ZERO], RED);
            });
        };
        Transformed::new([x, 0.0, 0.0], Sketch(move |out| out.with_revision(revision, fill)))
    };
    let mut outputs = ample_outputs();
    outputs.update(&stamped(1, 0.0)).unwrap();
    fills.set(0);
    assert_eq!((changes(&mut outputs, &stamped(1, 0.0)), fills.get()), ("".into(), 0));
    assert_eq!((changes(&mut outputs, &stamped(1, 2.0)), fills.get()), ("t".into(), 0));
    // It is looked at again, and found to be the same.
    assert_eq!((changes(&mut outputs, &stamped(2, 2.0)), fills.get()), ("".into(), 1));
}

#[test]
fn overflow_drops_whole_outputs_and_reports_the_room_needed() {
    // A dot is a vertex of 16 bytes and an index of 4.
    let subject = [things(2), things(9), things(3)];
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
    // The room that one gives up serves another in the same update.
    outputs.update(&[things(9), things(2), things(3)]).unwrap();
    assert_eq!(sizes(&outputs), [9, 2, 3]);
    assert!(Outputs::new(&exact, vec![0; exact.storage_bytes() - 4]).is_err());
}

/// An engine that is told nothing but the changes.
#[derive(Debug, Default, PartialEq)]
struct Mirror(BTreeMap<OutputId, Copied>);

#[derive(Debug, PartialEq)]
struct Copied {
    kind: Kind,
    geometry: (Vec<Vertex>, Vec<u32>, String),
    transform: Matrix,
    style: Style,
}

impl Copied {
    fn new(output: &Output<'_>) -> Self {
        let geometry = (output.vertices.into(), output.indices.into(), output.text.into());
        Self { kind: output.kind, geometry, transform: output.transform, style: output.style }
    }
}

impl Mirror {
    #[track_caller]
    fn follow(&mut self, outputs: &Outputs<Vec<u8>>) {
        for change in outputs.changes() {
            match change {
                Change::Removed(id) => assert!(self.0.remove(&id).is_some()),
                Change::Added(it) => assert!(self.0.insert(it.id, Copied::new(&it)).is_none()),
                Change::Changed(it, parts) => {
                    let old = self.0.get_mut(&it.id).unwrap();
                    let new = Copied::new(&it);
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
        assert_eq!(*self, Self(outputs.iter().map(|it| (it.id, Copied::new(&it))).collect()));
    }
}

fn in_order(outputs: &Outputs<Vec<u8>>) -> Vec<(Id, [u32; 2], Copied)> {
    outputs.iter().map(|it| (it.source, it.source_order, Copied::new(&it))).collect()
}

fn fresh(subject: &impl Extract) -> Outputs<Vec<u8>> {
    let mut outputs = outputs_of_size(OutputsSize::of(subject));
    outputs.update(subject).unwrap();
    outputs
}

fn edit(random: &mut Rng, inputs: &mut Vec<(Id, Vec<Thing>)>) {
    let id = Id::new(random.u32(..3), random.u64(..6));
    let Some(place) = inputs.iter().position(|input| input.0 == id) else {
        return inputs.insert(random.usize(..=inputs.len()), (id, vec![things(random.u8(..9))]));
    };
    let list = &mut inputs[place].1;
    let member = random.usize(..list.len());
    match random.u8(..10) {
        0 => drop(inputs.remove(place)),
        1 => inputs.swap(0, place),
        2 if list.len() > 1 => drop(list.remove(member)),
        3 => list.insert(member, things(random.u8(..9))),
        4 => list[member].kind = random.u8(..4),
        5 => list[member].height = random.u8(..3).into(),
        6 => list[member].width = random.u8(..3).into(),
        7 => list[member].place = random.u8(..3).into(),
        8 => list[member].has_revision ^= true,
        _ => list[member].pieces = random.u8(..20),
    }
}

#[test]
fn after_random_edits_outputs_equal_a_fresh_extraction_even_when_room_runs_short() {
    let mut outcomes = [0, 0];
    for seed in seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let mut inputs = Vec::new();
        let size = OutputsSize::new(random.usize(12..40), 4 * random.usize(400..1500));
        let mut outputs = outputs_of_size(size);
        let mut mirror = Mirror::default();
        for _ in 0..150 {
            (0..random.u8(..4)).for_each(|_| edit(random, &mut inputs));
            let mut frame = Frame::<Shown<'_>>::new();
            for (id, list) in &inputs {
                match list[..] {
                    [only] => frame.push(*id, only).unwrap(),
                    _ => frame.push(*id, &list[..]).unwrap(),
                }
            }
            let before = ids(&outputs);
            let outcome = outputs.update(&frame);
            mirror.follow(&outputs);
            assert!(outputs.is_reordered() || ids(&outputs) == before, "seed {seed}");

            let kept = in_order(&outputs);
            let whole = fresh(&frame);
            let needed = whole.needed();
            let all = in_order(&whole);
            let fits = needed.outputs() <= size.outputs()
                && needed.geometry_bytes() <= size.geometry_bytes();
            assert_eq!((outcome.is_ok(), outputs.needed()), (fits, needed), "seed {seed}");
            assert!(
                if fits { kept == all } else { kept.iter().all(|it| all.contains(it)) },
                "seed {seed}"
            );
            assert_eq!(Drawn::kept_in(&whole), Drawn::of(&frame));
            outcomes[usize::from(fits)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}

/// Four tiles by four.
fn corner_of_plaza() -> Living {
    Living::new(&person(), 25, 8, Focus::over(Aabb::new([1.0, -1.0, 1.0], [25.0, 1.0, 25.0])))
}

#[test]
fn an_unchanged_frame_writes_nothing() {
    let scene = plaza();
    let mut living = corner_of_plaza();
    let mut outputs = ample_outputs();
    living.streamer.add_obstacle(post(9.0, 9.0, 0.5)).unwrap();
    living.settle(&scene);
    let subject =
        (&scene, &living.navmesh, &living.streamer, Boxes::at_depth(2).of_scene(&scene), Dot(1.0));
    outputs.update(&subject).unwrap();
    assert_eq!(outputs.written_bytes(), outputs.needed().geometry_bytes());
    assert_eq!(changes(&mut outputs, &subject), "");
    assert_eq!((outputs.written_bytes(), outputs.is_reordered()), (0, false));
}

#[test]
fn rebaking_one_tile_changes_only_its_outputs() {
    let scene = plaza();
    let mut living = corner_of_plaza();
    let mut outputs = ample_outputs();
    assert!(living.settle(&scene) >= 16);
    outputs.update(&living.navmesh).unwrap();
    living.streamer.add_obstacle(post(9.6, 9.6, 0.5)).unwrap();
    assert_eq!(living.settle(&scene), 1);

    // Its surface and inner edges are new, and it has gained walls.
    assert_eq!(changes(&mut outputs, &living.navmesh), "g g +");
    let tile = living.navmesh.tile(living.navmesh.grid().tile_at([9.6, 0.0, 9.6])).unwrap();
    let touched = outputs.changes().map(|change| match change {
        Change::Added(output) | Change::Changed(output, _) => Copied::new(&output),
        Change::Removed(_) => unreachable!(),
    });
    assert!(touched.eq(fresh(&tile).iter().map(|output| Copied::new(&output))));
    assert_eq!(outputs.written_bytes(), OutputsSize::of(&tile).geometry_bytes());

    let first = living.navmesh.coords().next().unwrap();
    living.navmesh.remove_tile(first);
    assert_eq!(changes(&mut outputs, &living.navmesh), "- - -");
}

#[test]
fn a_moving_agent_or_shape_changes_only_a_transform() {
    let mut scene = plaza();
    let agent = Agent::new(0.4, 1.8, UpAxis::Y);
    let ball = scene.add_shape(&Shape::new(1, Geometry::sphere(1.0))).unwrap();
    let walk = Clip::new(4.0, |progress| [Transformed::new([8.0 * progress, 0.0, 0.0], agent)]);
    let mut outputs = ample_outputs();
    let mut frame = Frame::<Shown<'_>>::new();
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
        let mut scene = plaza();
        let mut living = corner_of_plaza();
        let random = &mut Rng::with_seed(seed);
        let mut outputs = ample_outputs();
        let mut mirror = Mirror::default();
        for step in 1..=40 {
            let [x, z] = [(); 2].map(|()| random::between(random, 0.0, 25.0));
            let shape = scene.shapes().skip(1).nth(random.usize(..3)).map(|it| it.0);
            let obstacle = living.streamer.obstacles().nth(random.usize(..3)).map(|it| it.0);
            match (random.u8(..6), shape, obstacle) {
                (0, Some(shape), _) => drop(scene.remove_shape(shape).unwrap()),
                (1, Some(shape), _) => scene.move_shape(shape, [x, 0.0, z]).unwrap(),
                (0..3, ..) => {
                    _ = scene.add_shape(&Shape::new(step, Geometry::sphere(x + 0.1))).unwrap();
                }
                (3, _, Some(obstacle)) => living.streamer.remove_obstacle(obstacle).unwrap(),
                (3, ..) => drop(living.streamer.add_obstacle(post(x, z, 1.0)).unwrap()),
                (4, ..) => living.foci = vec![Focus::new([x, 0.0, z], 6.0)],
                _ => living.navmesh.set_flags(0, random.u32(..2)).unwrap(),
            }
            living.settle(&plaza());
            let mut frame = Frame::<Shown<'_>>::new();
            frame.push(Id::default(), SceneView::new(&scene)).unwrap();
            frame
                .push(
                    Id::default(),
                    NavMeshView::new(&living.navmesh).with_tile_borders(step % 8 < 4),
                )
                .unwrap();
            frame.push(Id::default(), VolumeView::of(&living.streamer)).unwrap();
            frame.push(Id::default(), Boxes::at_depth(step / 4 % 3).of_scene(&scene)).unwrap();
            outputs.update(&frame).unwrap();
            mirror.follow(&outputs);
            assert!(in_order(&outputs) == in_order(&fresh(&frame)), "seed {seed}, step {step}");
        }
    }
}
