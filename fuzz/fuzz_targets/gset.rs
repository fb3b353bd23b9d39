//! Any bytes are either refused as a `.gset`, or give settings and volumes that the baker accepts.
#![no_main]

use trailcast_std::read::gset::{self, Gset};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(Gset { mut settings, volumes, .. }) = gset::parse(bytes, 1.0) else { return };
    settings.tile_cells = settings.tile_cells.max(1);
    settings.grid().expect("sound settings");
    assert!(volumes.iter().all(|spec| spec.volume().validate(settings.up).is_ok()));
});
