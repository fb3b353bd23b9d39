//! Any bytes are either refused, or a sound level. With no folder given, no file is opened.
#![no_main]

use trailcast_harness::read::gltf;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(level) = gltf::parse(bytes, None, 1.0) {
        trailcast_fuzz::check_level(&level);
    }
});
