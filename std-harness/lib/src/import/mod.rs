//! Imports a navmesh that was made elsewhere: Detour's tile set, or polygons that were drawn in a
//! modeller. Nothing is baked, so outlines stay as they are.
//!
//! ```
//! use trailcast_std::{import, prelude::*};
//!
//! let drawn = Level::from_triangles(&[[0., 0., 0.], [0., 0., 9.], [0.3, 0., 9.]], &[[0, 1, 2]]);
//! let settings = BakeSettings::for_agent(0.4, 1.8, 0.4);
//! let imported = import::drawn(&drawn, &settings, &Annotations::default())?;
//! let world = World::from_tiles(imported.tiles)?;
//! assert_eq!(world.find_path([0.02, 0., 2.], [0.1, 0., 8.])?.status, PathStatus::Complete);
//! # Ok::<(), trailcast_std::Error>(())
//! ```

mod detour_file;
mod detour_tiles;
mod drawn_mesh;
mod tiling;

pub use detour_tiles::detour;
pub use drawn_mesh::drawn;
pub use tiling::Imported;

use std::path::Path;

use anyhow::{Context, Result};
use trailcast::BakeSettings;

use crate::{annotations::Annotations, level::Level, limits, read::file};

/// Imports a file of either kind. Of the settings, Detour's tiles take only the up axis.
///
/// # Errors
/// The file is missing, faulty, of another format or past a limit.
pub fn open(path: impl AsRef<Path>, settings: &BakeSettings) -> Result<Imported> {
    let path = path.as_ref();
    let annotations = Annotations::default();
    let imported = match read_if_detour(path)? {
        Some(bytes) => detour(&bytes, settings.up, &annotations),
        None => drawn(&Level::open(path)?, settings, &annotations),
    };
    imported.with_context(|| path.display().to_string())
}

/// A file's bytes, if it is one of Detour's. A pipe can be read only once, so it is taken for one.
#[doc(hidden)]
pub fn read_if_detour(path: &Path) -> Result<Option<Vec<u8>>> {
    let read = || {
        let is_detour = !path.is_file() || detour_file::is_detour(&file::head(path)?);
        is_detour.then(|| file::read(path, limits::FILE_BYTES)).transpose()
    };
    read().with_context(|| path.display().to_string())
}
