//! Finds the chunks of a GLB.

use anyhow::{Context, Result, ensure};

/// A GLB's JSON chunk and its binary chunk. Chunks of other kinds are passed over.
pub(super) fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |bytes: &[u8], at: usize| {
        Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
    };
    let (version, stated) =
        word(bytes, 4).zip(word(bytes, 8)).context("it is cut short within its header")?;
    ensure!(version == 2, "its version is {version}; export it as glTF 2.0");
    let mut rest = bytes.get(12..stated).with_context(|| {
        let len = bytes.len();
        format!("its header gives a length of {stated} bytes, and it has {len}; is it cut short?")
    })?;
    let mut json = None;
    let mut binary = None;
    while let Some((header, after)) = rest.split_at_checked(8) {
        let chunk = word(header, 0).and_then(|len| after.split_at_checked(len));
        let (chunk, after) = chunk.context("a chunk runs past its end; export it again")?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.context("it has no JSON chunk; export it again")?, binary))
}
