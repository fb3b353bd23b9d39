//! Writes files atomically: whole or not at all.

use std::{
    fs,
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};

use crate::read;

/// Writes a temporary file beside `path` and renames it, so that a failure leaves the old file
/// intact. Refuses to overwrite a file that this process has read.
pub(crate) fn file(path: &Path, bytes: &[u8]) -> Result<()> {
    streamed(path, |out| Ok(out.write_all(bytes)?))
}

/// As [`file`], for contents that `fill` writes piece by piece.
pub(crate) fn streamed(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    ensure!(
        !read::file::was_read(path),
        "{} is an input; give the output another name",
        path.display()
    );
    let fill_buffered = |file: &fs::File| {
        let mut out = BufWriter::new(file);
        fill(&mut out).and_then(|()| Ok(out.flush()?))
    };
    replace(path, fill_buffered).with_context(|| format!("can't write {}", path.display()))
}

/// Creates a folder and any missing parents.
pub(crate) fn folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("can't make the folder {}", path.display()))
}

fn replace(path: &Path, fill: impl FnOnce(&fs::File) -> Result<()>) -> Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Renaming over a device or a pipe would destroy it.
        return fill(&fs::File::create(path)?);
    }
    // Replace a symbolic link's target, so that the link survives.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `tempfile`'s own files are readable only by their owner, so create one with default
    // permissions.
    let temporary = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    fill(temporary.as_file())?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.as_file().sync_all()?;
    Ok(temporary.persist(&path).map(drop).map_err(|failure| failure.error)?)
}
