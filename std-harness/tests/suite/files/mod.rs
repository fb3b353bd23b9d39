//! Files as people and their programs save them, files past the limits, and files for others.

mod batch;
mod config;
mod export;
mod gltf;
mod gset;
mod limits;
mod obj;
mod stl;
mod survey;

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[track_caller]
fn assert_fails<T>(outcome: anyhow::Result<T>, words: &str) {
    let message = format!("{:#}", outcome.err().unwrap_or_else(|| panic!("no error with {words}")));
    assert!(message.contains(words), "{message}");
}
