//! Loads a glTF's buffers when geometry first needs them: from the GLB's binary chunk, from a
//! `data:` URI, or from a file under the glTF's folder. Nothing else is ever opened.

use std::{
    cell::{Cell, OnceCell, RefCell},
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, general_purpose::PAD},
};
use gltf::json::{Buffer, Index, buffer::View};
use percent_encoding::percent_decode_str;

use super::document::{Document, item};
use crate::{
    limits,
    read::{file, text::shorten},
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    /// For each accessor, whether its sparse indices have been validated.
    pub(super) is_checked: Vec<Cell<bool>>,
    embedded: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    loaded: Vec<OnceCell<Vec<u8>>>,
    /// The bytes that may still be read from files. The limit is shared, since many buffers may
    /// name one file.
    bytes_left: Cell<u64>,
    /// The files that were read.
    pub(super) files: RefCell<Vec<PathBuf>>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        embedded: Option<&'a [u8]>,
        folder: Option<&'a Path>,
    ) -> Self {
        let loaded = vec![OnceCell::new(); document.buffers.len()];
        let is_checked = vec![Cell::new(false); document.accessors.len()];
        Self {
            document,
            is_checked,
            embedded,
            folder,
            loaded,
            bytes_left: limits::FILE_BYTES.into(),
            files: RefCell::default(),
        }
    }

    /// A view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let bytes = self.buffer(view.buffer).with_context(|| format!("buffer {}", view.buffer))?;
        let start = view.byte_offset.unwrap_or_default().0;
        let len = view.byte_length.0;
        let part = bytes.get(start as usize..).and_then(|rest| rest.get(..len as usize));
        let part = part.with_context(|| {
            let has = bytes.len();
            format!("view {index} wants {len} bytes from {start} on, and its buffer has only {has}")
        })?;
        Ok((part, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    fn buffer(&self, index: Index<Buffer>) -> Result<&[u8]> {
        let Some(uri) = &item(&self.document.buffers, index, "buffer")?.uri else {
            return self.embedded.context("it has neither an address nor a GLB's chunk");
        };
        let cell = &self.loaded[index.value()];
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes = match uri.strip_prefix("data:").and_then(|data| data.split_once(',')) {
            Some((kind, data)) if kind.ends_with(";base64") => {
                BASE64.decode(data).context("its data is not base64")?
            }
            Some((_, data)) => percent_decode_str(data).collect(),
            None => self.load_file(uri).with_context(|| format!("\"{}\"", shorten(uri)))?,
        };
        Ok(cell.get_or_init(|| bytes))
    }

    fn load_file(&self, uri: &str) -> Result<Vec<u8>> {
        const ELSEWHERE: &str = "only files under the glTF's own folder are read; move it there";
        let folder = fs::canonicalize(self.folder.context("the glTF is in no folder")?)?;
        // A URI should be percent-encoded, but some programs write the raw file name.
        let names = [percent_decode_str(uri).decode_utf8_lossy(), uri.into()];
        for name in names.map(|name| name.replace('\\', "/")) {
            let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
            ensure!(Path::new(&name).components().all(goes_down), ELSEWHERE);
            let Ok(path) = fs::canonicalize(folder.join(name)) else { continue };
            // A symbolic link may lead outside the folder, and opening a pipe would block for ever.
            ensure!(path.starts_with(&folder) && path.is_file(), ELSEWHERE);
            let bytes = file::read(&path, self.bytes_left.get())?;
            self.bytes_left.update(|left| left - bytes.len() as u64);
            self.files.borrow_mut().push(path);
            return Ok(bytes);
        }
        // A colon that isn't escaped ends a URL's scheme, or a drive's letter.
        ensure!(!uri.contains(':'), ELSEWHERE);
        bail!("there is no such file; keep it beside the glTF")
    }
}
