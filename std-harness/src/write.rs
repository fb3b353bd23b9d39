//! Writing files, whole or not at all.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};

use crate::read;

/// Writes beside `path` and then renames, so that a failure leaves the old file as it was.
pub(crate) fn file(path: &Path, bytes: &[u8]) -> Result<()> {
    ensure!(
        !read::file::was_read(path),
        "{} is an input; give the output another name",
        path.display()
    );
    replace(path, bytes).with_context(|| format!("can't write {}", path.display()))
}

/// Makes a folder and those above it, unless they are there.
pub(crate) fn folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("can't make the folder {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Renaming over a device or a pipe would destroy it.
        return fs::write(path, bytes);
    }
    // A link stays a link to the new contents.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any new file is, since a temporary one could be read by its owner alone.
    let mut draft = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    draft.write_all(bytes)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}
