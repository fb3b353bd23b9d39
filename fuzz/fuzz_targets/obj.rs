//! Any bytes are either refused, or a level that builds and reads back the same once written.
#![no_main]

use trailcast_harness::{read::obj, sample};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(level) = obj::parse(bytes, 1.0) else { return };
    assert!(level.surface_area().is_finite());
    level.scene().expect("a level that was read builds");
    let again = obj::parse(sample::to_obj(&level).as_bytes(), 1.0).expect("a written level reads");
    assert_eq!(
        (again.indices().count(), again.vertices),
        (level.indices().count(), level.vertices)
    );
});
