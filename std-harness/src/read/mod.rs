//! Reads the user's files: paths come in; levels, navmeshes, configs and batches of queries go out.
//!
//! An error names the file, the line, the cause and what to try.

pub mod batch;
mod builder;
mod columns;
pub(crate) mod config;
mod fields;
pub(crate) mod file;
mod format;
pub mod gltf;
pub mod gset;
pub mod obj;
pub mod stl;
mod text;
mod triangulate;

pub(crate) use format::has_extension;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use trailcast::TileSet;

use crate::{
    level::Level,
    limits,
    navmesh::{LoadedNavMesh, load_all},
};
use format::FileFormat;
use gset::Gset;

/// The contents of a file that may be a level or a navmesh.
pub(crate) enum LevelOrNavMesh {
    /// Geometry.
    Level(Level),
    /// A baked navmesh.
    NavMesh(Box<LoadedNavMesh>),
}

/// Reads a level, with its coordinates multiplied by `scale`, or a navmesh.
pub(crate) fn input(path: &Path, scale: f64) -> Result<LevelOrNavMesh> {
    read_any_format(path, scale).with_context(|| path.display().to_string())
}

fn read_any_format(path: &Path, scale: f64) -> Result<LevelOrNavMesh> {
    let examine = |head: &[u8], len: u64| FileFormat::of(path, head, len);
    let (bytes, format) = file::read_if(path, limits::FILE_BYTES, examine)?;
    let level = match format {
        FileFormat::NavMesh => {
            let navmesh = TileSet::from_bytes(bytes).and_then(load_all);
            let navmesh = navmesh.map_err(|error| anyhow!("{error}; bake it again"))?;
            return Ok(LevelOrNavMesh::NavMesh(navmesh.into()));
        }
        FileFormat::Gltf => {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            gltf::parse(&bytes, folder.or(Some(Path::new("."))), scale)
        }
        FileFormat::Gset => {
            let mesh = gset::parse(&bytes, scale)?.find_mesh(path)?;
            if has_extension(&mesh, "gset") {
                bail!("its mesh, {}, is a .gset too", mesh.display());
            }
            level(&mesh, scale)
        }
        FileFormat::Obj => obj::parse(&bytes, scale),
        FileFormat::Stl => stl::parse(&bytes, scale),
    };
    level.map(LevelOrNavMesh::Level)
}

/// Reads a level, with its coordinates multiplied by `scale`.
pub fn level(path: &Path, scale: f64) -> Result<Level> {
    match input(path, scale)? {
        LevelOrNavMesh::Level(level) => Ok(level),
        LevelOrNavMesh::NavMesh(_) => {
            bail!("{}: this is a navmesh; give the level that it was baked from", path.display())
        }
    }
}

/// Reads the settings, volumes and links of a level's file, if it is a `.gset`.
pub(crate) fn gset(path: &Path, scale: f64) -> Result<Option<Gset>> {
    let read = || gset::parse(&file::read(path, limits::SETTINGS_BYTES)?, scale);
    let gset = has_extension(path, "gset").then(read).transpose();
    gset.with_context(|| path.display().to_string())
}

/// Reads a navmesh.
pub fn navmesh(path: &Path) -> Result<LoadedNavMesh> {
    let load = |bytes: Vec<u8>| {
        let navmesh = TileSet::from_bytes(bytes).and_then(load_all);
        navmesh
            .map_err(|error| anyhow!("{error}; make a navmesh with `trailcast bake LEVEL -o NAV`"))
    };
    file::read(path, limits::FILE_BYTES).and_then(load).with_context(|| path.display().to_string())
}
