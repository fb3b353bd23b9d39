//! Reads the user's files: paths come in, and levels and tile sets go out.
//!
//! An error names the file, the line, the cause and what to try.

mod builder;
pub mod file;
mod format;
pub mod gltf;
pub mod gset;
pub mod map;
pub mod obj;
pub mod stl;
pub mod text;
mod triangulate;

pub use format::has_extension;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use trailcast::TileSet;

use crate::{
    level::Level,
    limits,
    navmesh::{LoadedNavMesh, load_all},
};
use format::FileFormat;

/// How to read a level.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LevelOptions {
    /// The file's coordinates are multiplied by this.
    pub scale: f64,
    /// For an occupancy map: the YAML files of masks, whose occupied pixels are kept out of.
    pub keep_out: Vec<PathBuf>,
}

impl Default for LevelOptions {
    fn default() -> Self {
        Self { scale: 1.0, keep_out: Vec::new() }
    }
}

impl LevelOptions {
    /// With the file's coordinates multiplied by `scale`.
    #[must_use]
    pub fn with_scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// With one more keep-out mask.
    #[must_use]
    pub fn with_keep_out(mut self, mask: impl Into<PathBuf>) -> Self {
        self.keep_out.push(mask.into());
        self
    }
}

impl Level {
    /// Reads an OBJ, glTF, GLB, STL or `.gset` file, or a ROS occupancy map's YAML.
    ///
    /// # Errors
    /// A file is missing, faulty, of another format or past a limit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &LevelOptions::default())
    }

    /// As [`Self::open`], with a scale or with keep-out masks.
    ///
    /// # Errors
    /// As [`Self::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &LevelOptions) -> Result<Self> {
        let path = path.as_ref();
        match input(path, options)? {
            LevelOrNavMesh::Level(level) => Ok(*level),
            LevelOrNavMesh::NavMesh(_) => {
                bail!(
                    "{}: this is a navmesh; give the level that it was baked from",
                    path.display()
                )
            }
        }
    }
}

/// The contents of a file that may be a level or a navmesh.
pub enum LevelOrNavMesh {
    /// Geometry.
    Level(Box<Level>),
    /// A baked navmesh.
    NavMesh(Box<LoadedNavMesh>),
}

/// Reads a level or a navmesh.
pub fn input(path: &Path, options: &LevelOptions) -> Result<LevelOrNavMesh> {
    read_any_format(path, options).with_context(|| path.display().to_string())
}

fn read_any_format(path: &Path, options: &LevelOptions) -> Result<LevelOrNavMesh> {
    let scale = options.scale;
    ensure!(scale.is_finite() && scale > 0.0, "`LevelOptions::scale` must be above zero");
    let examine = |head: &[u8], len: u64| {
        let format = FileFormat::of(path, head, len)?;
        let limit = limits::SETTINGS_BYTES;
        let is_too_long = matches!(format, FileFormat::Gset | FileFormat::Map) && len > limit;
        ensure!(!is_too_long, "it has {len} bytes, and the limit is {limit}; split it");
        ensure!(
            options.keep_out.is_empty() || matches!(format, FileFormat::Map),
            "`LevelOptions::keep_out` is for an occupancy map; in a level, block the ground with a volume"
        );
        Ok(format)
    };
    let (bytes, format) = file::read_if(path, limits::FILE_BYTES, examine)?;
    let mut level = match format {
        FileFormat::NavMesh => {
            let navmesh = TileSet::from_vec(bytes).map_err(Into::into).and_then(load_all);
            let navmesh = navmesh.map_err(|error| anyhow!("{error}; bake it again"))?;
            return Ok(LevelOrNavMesh::NavMesh(navmesh.into()));
        }
        FileFormat::Gltf => {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            gltf::parse(&bytes, folder.or(Some(Path::new("."))), scale)?
        }
        FileFormat::Gset => {
            let gset = gset::parse(&bytes, scale)?;
            let mesh = gset.find_mesh(path)?;
            ensure!(!has_extension(&mesh, "gset"), "its mesh, {}, is a .gset too", mesh.display());
            gset.added_to(Level::open_with(&mesh, options)?)
        }
        FileFormat::Map => map::read(&bytes, path, options)?,
        FileFormat::Obj => obj::parse(&bytes, scale)?,
        FileFormat::Stl => stl::parse(&bytes, scale)?,
    };
    level.files.push(path.into());
    Ok(LevelOrNavMesh::Level(level.into()))
}

/// Reads a level, with its coordinates multiplied by `scale`.
pub fn level(path: &Path, scale: f64) -> Result<Level> {
    Level::open_with(path, &LevelOptions::default().with_scale(scale))
}

/// Reads a `.nav` file, such as `trailcast bake` writes.
///
/// # Errors
/// The file is missing, damaged or of another kind.
pub fn read_tiles(path: impl AsRef<Path>) -> Result<TileSet<Vec<u8>>> {
    let open = |bytes: Vec<u8>| {
        let command = if bytes.starts_with(b"TESM") { "import FILE" } else { "bake LEVEL" };
        TileSet::from_vec(bytes)
            .map_err(|error| anyhow!("{error}; make a navmesh with `trailcast {command} -o NAV`"))
    };
    let path = path.as_ref();
    file::read(path, limits::FILE_BYTES).and_then(open).with_context(|| path.display().to_string())
}

/// Reads a navmesh, and loads all its tiles.
pub fn navmesh(path: &Path) -> Result<LoadedNavMesh> {
    load_all(read_tiles(path)?)
        .map_err(|error| anyhow!("{}: {error}; bake it again", path.display()))
}
