//! Any bytes are either refused as a `.gset`, or give volumes that the baker accepts.
#![no_main]

use trailcast_std::read::gset::{self, Gset};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(Gset { settings, volumes, .. }) = gset::parse(bytes, 1.0) else { return };
    assert!(volumes.iter().all(|spec| spec.volume().validate(settings.up).is_ok()));
});
