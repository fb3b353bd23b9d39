//! Any bytes are either refused as Detour's tiles, or import as a navmesh that answers queries.
#![no_main]

use trailcast::UpAxis;
use trailcast_std::{Annotations, import};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(imported) = import::detour(bytes, UpAxis::Y, &Annotations::default()) {
        trailcast_fuzz::check_import(imported);
    }
});
