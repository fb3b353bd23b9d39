//! Detects a file's format from its first bytes, and from its extension where those don't decide.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{stl, text};

/// Unsupported formats that people are likely to try: the first bytes of each, and what to tell the
/// user.
const UNSUPPORTED: [(&[u8], &str); 8] = [
    (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to get the file itself"),
    (b"Kaydara FBX", "an FBX file; export it as glTF, OBJ or STL"),
    (b"; FBX", "an FBX file; export it as glTF, OBJ or STL"),
    (b"BLENDER", "a Blender file; export it as glTF, OBJ or STL"),
    (b"PK\x03\x04", "a zip archive; unpack it first"),
    (b"\x1f\x8b\x08", "compressed with gzip; unpack it first"),
    (b"TESM", "a Detour tile set; `trailcast import` makes a navmesh of it"),
    (b"TCMS", "a mesh for programs to load; give the level that it was made from"),
];

#[derive(Clone, Copy)]
pub(super) enum FileFormat {
    NavMesh,
    Gltf,
    Gset,
    Map,
    Obj,
    Stl,
}

impl FileFormat {
    /// Detects the format of a file of `len` bytes that starts with `head`.
    pub(super) fn of(path: &Path, head: &[u8], len: u64) -> Result<Self> {
        ensure!(len > 0, "it is empty");
        if let Some((_, what)) = UNSUPPORTED.iter().find(|(start, _)| head.starts_with(start)) {
            bail!("this is {what}");
        }
        Ok(if head.starts_with(b"TCNV") {
            Self::NavMesh
        } else if has_extension(path, "gset") {
            Self::Gset
        } else if has_extension(path, "yaml") || has_extension(path, "yml") {
            Self::Map
        } else if has_extension(path, "pgm") || head.starts_with(b"\x89PNG") {
            bail!("this is an image; if it is a map, give the YAML file that names it");
        } else if has_extension(path, "stl") && !head.starts_with(b"glTF") || stl::is_stl(head, len)
        {
            stl::binary_facets(head, len)?;
            Self::Stl
        } else if head.starts_with(b"glTF") || text::decode(head).trim_start().starts_with('{') {
            Self::Gltf
        } else {
            ensure!(
                text::is_text(head),
                "this is no OBJ, glTF, GLB or STL file; export it as one, with any text in UTF-8"
            );
            Self::Obj
        })
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
