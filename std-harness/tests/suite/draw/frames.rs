//! Frames, and the timelines that fill them.

use std::cell::Cell;

use trailcast::{
    Buffer, Error,
    draw::{self, Clip, Evaluate, Frame, Id, Timeline, Transformed},
};

use super::{Dot, PrimitiveLog, large_outputs};
use crate::support::permutations;

/// A type that doesn't implement `Extract`.
#[derive(Clone, Debug, PartialEq)]
struct Sound(&'static str);

draw::frame! {
    struct DotTypes {
        dots: [Dot; 4],
        rows: [[Dot; 3]; 2],
        transformed: [Transformed<Dot>; 2],
    }
    undrawn {
        sounds: [Sound; 2],
    }
}

fn id(part: u64) -> Id {
    Id::new(0, part)
}

fn dots(frame: &Frame<DotTypes>) -> Vec<(u32, u64, f32)> {
    frame.items::<Dot>().iter().map(|it| (it.id.animation, it.id.part, it.value.0)).collect()
}

fn sample(timeline: &impl Evaluate<DotTypes>, seconds: f32) -> Vec<(u32, u64, f32)> {
    let mut frame = Frame::new();
    frame.evaluate(timeline, seconds).unwrap();
    dots(&frame)
}

#[test]
fn evaluating_clears_the_frame_and_writes_all_of_each_active_animation() {
    let pair = Clip::new(2.0, |progress| [Dot(progress), Dot(10.0 + progress)]);
    let single = Clip::new(2.0, |progress| [Dot(20.0 + progress)]).starting_at(1.0);
    let timeline = (pair, single);
    let mut frame = Frame::<DotTypes>::new();
    frame.push(id(9), Sound("left over")).unwrap();
    let mut at = |seconds| frame.evaluate(&timeline, seconds).map(|()| (frame.len(), dots(&frame)));

    assert_eq!(at(0.5), Ok((2, vec![(0, 0, 0.25), (0, 1, 10.25)])));
    assert_eq!(at(1.5), Ok((3, vec![(0, 0, 0.75), (0, 1, 10.75), (1, 0, 20.25)])));
    assert_eq!(at(2.0), Ok((1, vec![(1, 0, 20.5)])));
    assert_eq!(at(3.0), Ok((1, vec![(1, 0, 21.0)])));
    for outside in [-0.1, 3.1, f32::INFINITY] {
        assert_eq!(at(outside), Ok((0, vec![])));
    }
    assert!(at(f32::NAN).is_err());
    // The batch's whole capacity is still free.
    (0..4).for_each(|part| frame.push(id(part), Dot(0.0)).unwrap());
}

#[test]
fn a_wait_and_a_hold_replay_what_was_captured() {
    let calls = Cell::new(0);
    let animate = |progress| {
        calls.set(calls.get() + 1);
        [Dot(4.0 + 2.0 * progress)]
    };
    let clip = Clip::new(2.0, animate).starting_at(1.0).lagged(1.0).held(3.0);
    assert_eq!((clip.end(), calls.get()), (7.0, 2));

    let value = |seconds| sample(&clip, seconds).first().map(|dot| dot.2);
    let replayed = [0.9, 1.0, 1.9, 4.0, 6.0, 7.0, 7.1].map(value);
    assert_eq!(replayed, [None, Some(4.0), Some(4.0), Some(6.0), Some(6.0), Some(6.0), None]);
    assert_eq!(calls.get(), 2);
    assert_eq!((value(3.0), calls.get()), (Some(5.0), 3));
}

#[test]
fn one_clip_takes_over_from_another_with_no_gap_and_no_overlap() {
    let first = Clip::still(1.0, [Dot(1.0)]);
    let clips = [first, Clip::still(1.0, [Dot(2.0)]).starting_at(first.end())];
    let seen = [0.0, 0.999, 1.0, 2.0].map(|seconds| sample(&clips, seconds));
    assert_eq!(seen, [[(0, 0, 1.0)], [(0, 0, 1.0)], [(1, 0, 2.0)], [(1, 0, 2.0)]]);
    assert_eq!(sample(&Clip::new(0.0, |progress| [Dot(progress)]), 0.0), [(0, 0, 1.0)]);
}

#[test]
fn sampling_in_any_order_gives_the_same_frames() {
    let timeline = (
        Clip::new(1.0, |progress| [Dot(progress)]).held(2.0),
        Some(Clip::new(2.0, |progress| [Dot(-progress), Dot(5.0)]).lagged(1.5)),
    );
    let mut frame = Frame::<DotTypes>::new();
    for seconds in permutations(&[0.0, 0.5, 1.25, 2.5, 3.5]).concat() {
        frame.evaluate(&timeline, seconds).unwrap();
        assert_eq!(dots(&frame), sample(&timeline, seconds));
    }
}

fn mixed_frame() -> Frame<DotTypes> {
    let mut frame = Frame::<DotTypes>::new();
    frame.push(id(7), Dot(1.0)).unwrap();
    frame.push(id(7), [Dot(2.0), Dot(3.0), Dot(4.0)]).unwrap();
    frame.push(Id::new(3, 1), Sound("step")).unwrap();
    frame.push(id(7), Transformed::new([5.0, 0.0, 0.0], Dot(0.0))).unwrap();
    frame.push(id(2), Dot(6.0)).unwrap();
    frame
}

#[test]
fn each_exact_type_has_one_batch_and_containers_stay_whole() {
    let frame = mixed_frame();
    assert_eq!(dots(&frame), [(0, 7, 1.0), (0, 2, 6.0)]);
    assert_eq!(frame.items::<[Dot; 3]>()[0].value, [Dot(2.0), Dot(3.0), Dot(4.0)]);
    assert_eq!(frame.items::<Transformed<Dot>>().len(), 1);
}

#[test]
fn one_order_runs_through_all_types_and_len_counts_inputs() {
    let frame = mixed_frame();
    let mut outputs = large_outputs();
    assert_eq!(frame.items::<Dot>().iter().map(|item| item.order).collect::<Vec<_>>(), [0, 4]);
    assert_eq!(PrimitiveLog::of(&frame).point_xs(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    outputs.update(&frame).unwrap();
    assert_eq!((frame.len(), outputs.len()), (5, 6));
}

#[test]
fn inspection_lists_types_that_nobody_draws() {
    let frame = mixed_frame();
    let listed: Vec<_> = frame.entries().map(|it| (it.id, it.order, it.is_drawn)).collect();
    let ids = [id(7), id(7), Id::new(3, 1), id(7), id(2)];
    assert_eq!(
        listed,
        (0..5).map(|order| (ids[order as usize], order, order != 2)).collect::<Vec<_>>()
    );
    assert!(frame.entries().nth(2).unwrap().type_name.ends_with("Sound"));
    assert_eq!(frame.items::<Sound>()[0].value, Sound("step"));
}

#[test]
fn update_replaces_the_frame_with_one_batch() {
    let mut frame = mixed_frame();
    frame.update(&[(id(5), Dot(8.0)), (id(1), Dot(9.0))]).unwrap();
    assert_eq!((frame.len(), dots(&frame)), (2, vec![(0, 5, 8.0), (0, 1, 9.0)]));
    assert!(frame.items::<Sound>().is_empty());
}

#[test]
fn a_duplicate_id_or_a_full_batch_is_an_error_and_loses_nothing() {
    let mut frame = mixed_frame();
    let duplicate = Err(Error::DuplicateItem(0));
    assert_eq!(frame.push(id(2), Dot(0.0)), duplicate);
    assert_eq!(frame.push(id(7), Dot(0.0)), duplicate);
    assert_eq!(frame.update(&[4, 1, 4].map(|part| (id(part), Dot(0.0)))), duplicate);
    let full = Err(Error::Full { buffer: Buffer::FrameBatch, had: 4, needed: 5 });
    assert_eq!(frame.update(&[0, 1, 2, 3, 4].map(|part| (id(part), Dot(0.0)))), full);
    assert!(frame.entries().eq(mixed_frame().entries()));

    [3, 4].into_iter().for_each(|part| frame.push(id(part), Dot(0.0)).unwrap());
    assert_eq!((frame.push(id(5), Dot(0.0)), frame.len()), (full, 7));
}

#[test]
fn holding_or_lagging_a_clip_only_ever_lengthens_it() {
    assert_eq!(Clip::still(2.0, [Dot(0.0)]).held(1.0).end(), 3.0);
    assert_eq!(
        Clip::new(1.0, |at| [Dot(at)]).lagged(1.0).lagged(2.0).held(1.0).held(1.0).end(),
        6.0
    );
}

#[test]
fn leaving_a_clip_out_renumbers_no_other() {
    let [first, second] = [1.0, 2.0].map(|value| Clip::still(1.0, [Dot(value)]));
    assert_eq!(sample(&(Some(first), second), 0.5), [(0, 0, 1.0), (1, 0, 2.0)]);
    assert_eq!(sample(&(Some(first).filter(|_| false), second), 0.5), [(1, 0, 2.0)]);
}
