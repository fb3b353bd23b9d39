//! Runs the trials on whatever it is built for. A board also prints what each kind of work costs.
#![cfg_attr(not(target_os = "linux"), no_std, no_main)]

#[cfg(target_os = "none")]
mod costs;
#[cfg_attr(target_os = "none", path = "host/board.rs")]
#[cfg_attr(target_os = "linux", path = "host/desktop.rs")]
#[cfg_attr(target_arch = "wasm32", path = "host/wasm.rs")]
mod host;

use trailcast::Aligned;
use trailcast_trials::{Arena, LevelFiles};

/// Nearly all of a board's 4 MiB of RAM.
static mut MEMORY: Aligned<[u8; 3900 * 1024]> = Aligned([0; _]);

/// The SIMD that this build uses. `check` reads it, so that a lost flag can't make two builds
/// agree.
const SIMD: &str = match () {
    () if cfg!(all(target_feature = "avx2", target_feature = "fma")) => "avx2",
    () if cfg!(target_feature = "sse2") => "sse2",
    () if cfg!(target_feature = "neon") => "neon",
    () if cfg!(target_feature = "simd128") => "simd128",
    () => "none",
};

fn main() {
    host::print(format_args!("simd {SIMD}"));
    let memory = &raw mut MEMORY;
    // SAFETY: this runs once, and nothing else names the static.
    let mut memory = Arena(unsafe { &mut (*memory).0 });
    let files = LevelFiles::read(&mut memory, host::read);
    #[cfg(target_os = "none")]
    costs::measure(files, memory.scope()).expect("the level loads and bakes");
    trailcast_trials::run(files, memory.0, &mut host::print)
        .expect("the generated scenes are sound");
}
