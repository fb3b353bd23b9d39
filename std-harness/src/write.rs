//! Writes files atomically: whole or not at all.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};

use crate::read;

/// Writes a temporary file beside `path` and renames it, so that a failure leaves the old file
/// intact. Refuses to overwrite a file that this process has read.
pub(crate) fn file(path: &Path, bytes: &[u8]) -> Result<()> {
    ensure!(
        !read::file::was_read(path),
        "{} is an input; give the output another name",
        path.display()
    );
    replace(path, bytes).with_context(|| format!("can't write {}", path.display()))
}

/// Creates a folder and any missing parents.
pub(crate) fn folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("can't make the folder {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Renaming over a device or a pipe would destroy it.
        return fs::write(path, bytes);
    }
    // Replace a symbolic link's target, so that the link survives.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `tempfile`'s own files are readable only by their owner, so create one with default
    // permissions.
    let mut temporary =
        tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    temporary.write_all(bytes)?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(&path).map(drop).map_err(|failure| failure.error)
}
