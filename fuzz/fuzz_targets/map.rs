//! Any YAML and image, parted by a zero, are either refused as a map, or give a valid level.
#![no_main]

use trailcast_std::read::map;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(zero) = bytes.iter().position(|&byte| byte == 0) else { return };
    if let Ok(level) = map::parse(&bytes[..zero], &bytes[zero + 1..], 1.0) {
        trailcast_fuzz::check_level(&level);
    }
});
