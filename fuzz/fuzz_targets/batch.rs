//! Any bytes are either refused as a batch file, or give rows that read back the same from plain
//! CSV.
#![no_main]

use trailcast_harness::read::batch::{self, Batch, Role, Row};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let wanted = [Role::End, Role::Direction][bytes.len() % 2];
    let Ok(Batch { rows, second }) = batch::parse(bytes, wanted) else { return };
    assert!(second == wanted || second == Role::End);
    assert!(rows.is_sorted_by(|earlier, later| earlier.line < later.line));
    let mut plain = String::from("sx,sy,sz,ex,ey,ez\n");
    for Row { vectors: [a, b], .. } in &rows {
        plain += &format!("{},{},{},{},{},{}\n", a.x, a.y, a.z, b.x, b.y, b.z);
    }
    let again = batch::parse(plain.as_bytes(), wanted).expect("plain rows").rows;
    assert!(again.iter().map(|row| row.vectors).eq(rows.iter().map(|row| row.vectors)));
});
