//! The order in which a schedule runs its passes.

use trailcast::{
    Buffer, Error,
    draw::{Phase, RenderStage, Schedule},
};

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
