//! The readers, on files as people and their programs save them; the input limits; and the
//! exporters.

mod batch;
mod config;
mod export;
#[cfg(unix)]
mod failed_writes;
mod gltf;
mod gset;
mod imported;
mod level_analysis;
mod limits;
mod obj;
mod ros_maps;
mod stl;

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[track_caller]
fn assert_fails<T>(outcome: anyhow::Result<T>, message_part: &str) {
    let message =
        format!("{:#}", outcome.err().unwrap_or_else(|| panic!("no error with {message_part}")));
    assert!(message.contains(message_part), "{message}");
}
