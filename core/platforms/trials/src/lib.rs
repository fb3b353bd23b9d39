//! Seeded trials of all that the core does. Every platform must give their answers the same hash.
//!
//! `LEVEL_DIR` names, at compile time, a folder that `trailcast budget --out` wrote.
#![no_std]
#![forbid(unsafe_code)]

mod dice;
mod level;
mod memory;
pub mod questions;
mod witness;
mod worlds;

use core::fmt;

pub use dice::Dice;
pub use level::{Files, Level, budget};
pub use memory::Memory;
use trailcast::BakeError;
pub use witness::Witness;

use witness::Digest;

/// A scene as every trial holds one, so that the core is compiled once.
pub type Scene<'a> = trailcast::Scene<&'a mut [u8], &'a [u8]>;

/// A navmesh, likewise.
pub type NavMesh<'a> = trailcast::NavMesh<&'a mut [u8], &'a [u8]>;

/// What a trial's own setting up can end with.
pub type Outcome<T = ()> = Result<T, BakeError>;

/// Runs every trial, and prints a line for each: its name, its counts and its hash.
pub fn run(
    files: Files<'_>,
    memory: &mut [u8],
    print: &mut dyn FnMut(fmt::Arguments<'_>),
) -> Outcome {
    let mut report = |name: &str, digest: &Digest| print(format_args!("bits {name} {digest}"));
    level::trials(files, Memory(memory), &mut report)?;
    worlds::trials(Memory(memory), &mut report)
}
