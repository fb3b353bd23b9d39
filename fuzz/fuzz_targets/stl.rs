//! Any bytes are either refused as STL, or give a valid level.
#![no_main]

use trailcast_std::read::stl;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(level) = stl::parse(bytes, 1.0) {
        trailcast_fuzz::check_level(&level);
    }
});
