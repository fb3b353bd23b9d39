//! Seeded trials of all that the core does. Every platform must get the same hashes of their
//! answers.
//!
//! `LEVEL_DIR` names, at compile time, a folder that `trailcast budget --out` wrote.
#![no_std]
#![forbid(unsafe_code)]

mod arena;
mod crowd;
mod generated;
mod given;
mod guided;
mod jumps;
mod level;
pub mod queries;
mod rng;
mod sink;

use core::fmt;

pub use arena::Arena;
pub use level::{Level, LevelFiles, budget};
pub use rng::InputRng;
pub use sink::AnswerSink;
use trailcast::BakeError;

use sink::Digest;

/// The one scene type that every trial uses, so that the core's generic code is compiled once.
pub type Scene<'a> = trailcast::Scene<&'a mut [u8], &'a [u8]>;

/// The one navmesh type that every trial uses.
pub type NavMesh<'a> = trailcast::NavMesh<&'a mut [u8], &'a [u8]>;

/// The result of setting a trial up. An error from a query is hashed as an answer instead.
pub type TrialResult<T = ()> = Result<T, BakeError>;

/// Runs every trial, and prints a line for each: its name, its counts and its hash.
pub fn run(
    files: LevelFiles<'_>,
    memory: &mut [u8],
    print: &mut dyn FnMut(fmt::Arguments<'_>),
) -> TrialResult {
    let mut report = |name: &str, digest: &Digest| print(format_args!("bits {name} {digest}"));
    level::run_trials(files, Arena(memory), &mut report)?;
    generated::run_trials(Arena(memory), &mut report)?;
    given::run_trials(Arena(memory), &mut report)?;
    guided::run_trials(Arena(memory), &mut report)?;
    jumps::run_trials(Arena(memory), &mut report)?;
    crowd::run_trials(Arena(memory), &mut report)
}
