//! Reads a file's bytes within a size limit.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};

use crate::limits;

/// The bytes at the start of a file that suffice to detect its format.
pub(super) const HEAD_BYTES: usize = 4096;

const UNREADABLE: &str = "can't read it";

/// The first bytes of a file.
pub(crate) fn head(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    let file = File::open(path).context(UNREADABLE)?;
    file.take(HEAD_BYTES as u64).read_to_end(&mut head).context(UNREADABLE)?;
    Ok(head)
}

pub fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    read_if(path, max_bytes, |_, _| Ok(())).map(|(bytes, ())| bytes)
}

/// Reads a file. `examine` first sees its start and its length, and can refuse it before the rest
/// is read.
pub(super) fn read_if<T>(
    path: &Path,
    max_bytes: u64,
    examine: impl FnOnce(&[u8], u64) -> Result<T>,
) -> Result<(Vec<u8>, T)> {
    let file = File::open(path).context(UNREADABLE)?;
    let mut bytes = Vec::new();
    let mut read_on = |count: u64| (&file).take(count).read_to_end(&mut bytes).context(UNREADABLE);
    let len = match file.metadata().context(UNREADABLE)? {
        metadata if metadata.is_file() => read_on(HEAD_BYTES as u64).map(|_| metadata.len())?,
        _ => {
            let limit = limits::STREAM_BYTES;
            let len = read_on(limits::STREAM_BYTES + 1)? as u64;
            ensure!(len <= limit, "over {limit} bytes came from it; save them to a file first");
            len
        }
    };
    ensure!(len <= max_bytes, "it has {len} bytes, and the limit is {max_bytes}; split it");
    let examined = examine(&bytes[..bytes.len().min(HEAD_BYTES)], len)?;
    let rest = len.saturating_sub(bytes.len() as u64);
    // Stored data is given four more bytes for its alignment, which mustn't double the buffer.
    bytes
        .try_reserve_exact((rest as usize).saturating_add(4))
        .context("there is not enough memory to read it")?;
    file.take(rest).read_to_end(&mut bytes).context(UNREADABLE)?;
    Ok((bytes, examined))
}
