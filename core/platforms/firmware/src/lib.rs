//! What both programs share: the level, and how a run starts and ends.
#![no_std]
#![forbid(unsafe_code)]

use core::panic::PanicInfo;

use defmt::{Format, error, info};
use defmt_semihosting as _;

/// The files of `trailcast budget LEVEL --out level`, which stay in flash, and some points in the
/// level.
pub mod level {
    use trailcast::include_aligned;

    include!("../level/budget.rs");

    pub static MESH: &[u8] = include_aligned!("../level/level.mesh");
    pub static TILES: &[u8] = include_aligned!("../level/level.nav");

    /// A path in the sample level, from a corner of the courtyard to the upper storey.
    pub const START: [f32; 3] = [3.0, 0.0, 24.0];
    pub const GOAL: [f32; 3] = [15.5, 3.6, 9.5];

    /// A shot through a bush and a glass screen, into the building's wall.
    pub const MUZZLE: [f32; 3] = [24.0, 1.3, 24.5];
    pub const AIM: [f32; 3] = [-0.93, 0.02, -1.0];

    /// The name of the level's object that `hit` is on.
    pub fn object(hit: &trailcast::Hit) -> &'static str {
        OBJECTS.get(usize::from(hit.material)).unwrap_or(&"")
    }
}

/// Runs a program, logs its error or its peak stack use, and exits.
pub fn run<E: Format>(program: fn() -> Result<(), E>) -> ! {
    let stack = board::Stack::paint();
    let outcome = program();
    match &outcome {
        Ok(()) => info!("stack: {} bytes at most", stack.peak_bytes()),
        Err(cause) => error!("{}", cause),
    }
    board::exit(outcome.is_ok())
}

#[panic_handler]
fn panic(panic: &PanicInfo<'_>) -> ! {
    error!("panic at {}", panic.location().map(|location| (location.file(), location.line())));
    board::exit(false)
}
