//! Any bytes are either refused as a batch file, or give rows that read back the same from plain
//! CSV.
#![no_main]

use trailcast_harness::read::batch::{self, Row};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(rows) = batch::parse(bytes) else { return };
    assert!(rows.is_sorted_by(|earlier, later| earlier.line < later.line));
    let plain = |Row { vectors: [a, b], .. }: &Row| {
        format!("{},{},{},{},{},{}\n", a.x, a.y, a.z, b.x, b.y, b.z)
    };
    let again =
        batch::parse(rows.iter().map(plain).collect::<String>().as_bytes()).expect("plain rows");
    assert!(again.iter().map(|row| row.vectors).eq(rows.iter().map(|row| row.vectors)));
});
