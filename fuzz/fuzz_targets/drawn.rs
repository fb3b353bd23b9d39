//! Any triangles, even such as overlap, are either refused as a drawn navmesh, or import as one that
//! answers queries.
#![no_main]

use trailcast_fuzz::{FuzzInput, generate};
use trailcast_std::{Annotations, import};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut FuzzInput(bytes);
    let mut settings = generate::settings(input);
    settings.tile_cells = settings.tile_cells.max(16);
    let level = generate::level(&generate::triangles(input, 8, 3.2));
    if let Ok(imported) = import::drawn(&level, &settings, &Annotations::default()) {
        trailcast_fuzz::check_import(imported);
    }
});
