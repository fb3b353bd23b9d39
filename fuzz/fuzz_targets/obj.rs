//! Any bytes are either refused as OBJ, or give a valid level.
#![no_main]

use trailcast_std::read::obj;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(level) = obj::parse(bytes, 1.0) {
        trailcast_fuzz::check_level(&level);
    }
});
