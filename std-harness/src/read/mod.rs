//! Reading the user's files. An error names the file, the line, the cause and what to try.

pub mod batch;
mod face;
pub mod obj;
mod text;

use std::{fs, path::Path};

use anyhow::{Context, Result, bail};
use trailcast::{NavMesh, NavMeshSize, TileSet};

pub(crate) use text::decode;

use crate::level::Level;

/// A navmesh with all of a file's tiles loaded in place.
pub type LoadedNavMesh = NavMesh<Vec<u8>, Vec<u8>>;

/// What a file turned out to hold.
pub enum Input {
    /// Geometry.
    Level(Level),
    /// A baked navmesh.
    NavMesh(Box<LoadedNavMesh>),
}

/// Reads a level, with its coordinates multiplied by `scale`, or a navmesh.
pub fn input(path: &Path, scale: f64) -> Result<Input> {
    let bytes = bytes(path)?;
    let input = if bytes.starts_with(b"TCNV") {
        let navmesh = TileSet::from_bytes(bytes).and_then(load_all);
        navmesh
            .map(|navmesh| Input::NavMesh(navmesh.into()))
            .map_err(|error| anyhow::anyhow!("{error}; bake it again"))
    } else {
        obj::parse(&bytes, scale).map(Input::Level)
    };
    input.with_context(|| path.display().to_string())
}

/// Reads a level, with its coordinates multiplied by `scale`.
pub fn level(path: &Path, scale: f64) -> Result<Level> {
    match input(path, scale)? {
        Input::Level(level) => Ok(level),
        Input::NavMesh(_) => {
            bail!("{}: this is a navmesh; give the level that it was baked from", path.display())
        }
    }
}

/// Reads a navmesh.
pub fn navmesh(path: &Path) -> Result<LoadedNavMesh> {
    let navmesh = TileSet::from_bytes(bytes(path)?).and_then(load_all);
    navmesh.map_err(|error| {
        anyhow::anyhow!(
            "{}: {error}; make a navmesh with `trailcast bake LEVEL -o NAV`",
            path.display()
        )
    })
}

/// Loads all of a set's tiles.
pub fn load_all(set: TileSet<Vec<u8>>) -> trailcast::Result<LoadedNavMesh> {
    load_within(NavMeshSize::of(&set), set)
}

/// A copy of a navmesh that was loaded whole, with some tags shut.
pub(crate) fn with_shut(navmesh: &LoadedNavMesh, tags: &[u32]) -> Result<LoadedNavMesh> {
    let set = navmesh.set().context("the navmesh has no stored tiles")?.clone();
    let mut copy = load_within(NavMeshSize::of(&set).with_tags(tags.len()), set)?;
    tags.iter().try_for_each(|&tag| copy.set_flags(tag, 0))?;
    Ok(copy)
}

pub(crate) fn load_within(
    size: NavMeshSize,
    set: TileSet<Vec<u8>>,
) -> trailcast::Result<LoadedNavMesh> {
    let mut navmesh = NavMesh::with_set(set, &size, vec![0; size.bytes()])?;
    navmesh.load_all()?;
    Ok(navmesh)
}

pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("can't read {}", path.display()))
}
