//! Writes the command's files: whole or not at all, a set of them together, and never over an input.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    iter,
    path::{Path, PathBuf},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Context, Result, ensure};
use same_file::is_same_file;
use tempfile::{NamedTempFile, TempPath};

/// The files that the process has read, and those that it is to write.
static FILES: Mutex<[Vec<PathBuf>; 2]> = Mutex::new([Vec::new(), Vec::new()]);

static IS_STDOUT_TAKEN: AtomicBool = AtomicBool::new(false);

fn inputs_and_outputs() -> MutexGuard<'static, [Vec<PathBuf>; 2]> {
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Notes a file that is read. Fails if it is an output too.
pub(crate) fn protect(input: &Path) -> Result<()> {
    let [inputs, outputs] = &mut *inputs_and_outputs();
    inputs.push(input.into());
    outputs.iter().try_for_each(|output| check_distinct(input, output))
}

/// Notes a file that will be written. Call it before the work: it fails if the write would.
pub(crate) fn claim(output: &Path) -> Result<()> {
    let [inputs, outputs] = &mut *inputs_and_outputs();
    inputs.iter().try_for_each(|input| check_distinct(input, output))?;
    let check = || {
        let names_folder = output.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!output.is_dir() && !names_folder, "it is a folder");
        if let Some(target) = regular_file(output) {
            let is_claimed =
                outputs.iter().any(|other| regular_file(other).as_ref() == Some(&target));
            ensure!(!is_claimed, "another output has the same name");
            temporary_beside(&target)?;
        }
        Ok(())
    };
    check().with_context(|| cant_write(output))?;
    outputs.push(output.into());
    Ok(())
}

/// As [`claim`], for a file whose name the user didn't give. If it exists, `is_ours` must know its bytes
/// for those of an earlier run.
pub(crate) fn claim_unnamed(output: &Path, is_ours: impl FnOnce(&[u8]) -> bool) -> Result<()> {
    claim(output)?;
    ensure!(
        !output.is_file() || is_ours(&fs::read(output).with_context(|| cant_write(output))?),
        "{} is not as this command would have left it, so it stays; move it, or write somewhere else",
        output.display()
    );
    Ok(())
}

/// Whether a file was written to standard output, where no report may then follow it.
pub(crate) fn is_stdout_taken() -> bool {
    IS_STDOUT_TAKEN.load(Ordering::Relaxed)
}

/// Writes one file that has been claimed.
pub(crate) fn file(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut set = FileSet::default();
    set.add(path, bytes)?;
    set.commit()
}

/// Creates a folder and any missing parents.
pub(crate) fn folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("can't make the folder {}", path.display()))
}

/// Files that replace their old versions together. Until then, each is a temporary file beside its
/// target.
#[derive(Default)]
pub(crate) struct FileSet {
    staged: Vec<(TempPath, PathBuf)>,
}

impl FileSet {
    pub(crate) fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.add_streamed(path, |out| Ok(out.write_all(bytes)?))
    }

    /// As [`Self::add`], for contents that `fill` writes piece by piece. A device or a pipe is written at
    /// once.
    pub(crate) fn add_streamed(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let fill = |out: &mut dyn Write| {
            let mut out = BufWriter::new(out);
            fill(&mut out).and_then(|()| Ok(out.flush()?))
        };
        let write = || {
            let Some(target) = regular_file(path) else { return write_stream(path, fill) };
            let mut temporary = temporary_beside(&target)?;
            fill(temporary.as_file_mut())?;
            if let Ok(existing) = fs::metadata(&target) {
                temporary.as_file().set_permissions(existing.permissions())?;
            }
            temporary.as_file().sync_all()?;
            self.staged.push((temporary.into_temp_path(), target));
            Ok(())
        };
        write().with_context(|| cant_write(path))
    }

    /// Renames each file into place. If one fails, those before it are put back.
    pub(crate) fn commit(self) -> Result<()> {
        let last = self.staged.len().saturating_sub(1);
        let mut replaced: Vec<(Option<TempPath>, PathBuf)> = Vec::new();
        for (index, (temporary, target)) in self.staged.into_iter().enumerate() {
            let replace = || {
                if index < last {
                    replaced.push((move_aside(&target)?, target.clone()));
                }
                temporary.persist(&target).map_err(|failure| failure.error)
            };
            if let Err(error) = replace() {
                replaced.into_iter().for_each(|(old, target)| put_back(old, &target));
                return Err(error).with_context(|| cant_write(&target));
            }
        }
        Ok(())
    }
}

fn move_aside(target: &Path) -> io::Result<Option<TempPath>> {
    let rename = || {
        let aside = temporary_beside(target)?.into_temp_path();
        fs::rename(target, &aside).map(|()| aside)
    };
    target.exists().then(rename).transpose()
}

fn put_back(old: Option<TempPath>, target: &Path) {
    match old.map(|old| old.persist(target)) {
        // The old contents are better under a strange name than lost.
        Some(Err(failure)) => drop(failure.path.keep()),
        Some(Ok(())) => {}
        None => drop(fs::remove_file(target)),
    }
}

fn write_stream(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if hops(path).any(|hop| is_descriptor(&hop) && hop.ends_with("1")) {
        IS_STDOUT_TAKEN.store(true, Ordering::Relaxed);
        return fill(&mut io::stdout());
    }
    // Opened in any other way, a file that the shell has redirected to would be cut short.
    fill(&mut File::options().append(true).open(path)?)
}

/// The file that a path leads to through any symbolic links, which so survive. `None` for a device, a pipe
/// or an open descriptor, which renaming would destroy.
fn regular_file(path: &Path) -> Option<PathBuf> {
    let last =
        hops(path).try_fold(PathBuf::new(), |_, hop| (!is_descriptor(&hop)).then_some(hop))?;
    let is_regular = fs::metadata(&last).ok().is_none_or(|it| it.is_file());
    is_regular.then(|| folder_of(&last).join(last.file_name().unwrap_or_default()))
}

/// A path, and then where each symbolic link leads.
fn hops(path: &Path) -> impl Iterator<Item = PathBuf> {
    const MAX_LINKS: usize = 40;
    let next = |hop: &PathBuf| Some(folder_of(hop).join(fs::read_link(hop).ok()?));
    iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

fn is_descriptor(path: &Path) -> bool {
    let folder = folder_of(path);
    folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
}

fn folder_of(path: &Path) -> PathBuf {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.canonicalize().unwrap_or_else(|_| folder.into())
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    // `tempfile`'s own files are readable only by their owner.
    tempfile::Builder::new().make_in(folder_of(target), |name| File::create_new(name))
}

fn check_distinct(input: &Path, output: &Path) -> Result<()> {
    ensure!(
        !(input.is_file() && output.is_file() && is_same_file(input, output).unwrap_or(false)),
        "{} is an input; give the output another name",
        output.display()
    );
    Ok(())
}

fn cant_write(path: &Path) -> String {
    format!("can't write {}", path.display())
}
