//! Any bytes are either refused as glTF, or give a valid level. No folder is given, so no file is
//! opened.
#![no_main]

use trailcast_std::read::gltf;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(level) = gltf::parse(bytes, None, 1.0) {
        trailcast_fuzz::check_level(&level);
    }
});
