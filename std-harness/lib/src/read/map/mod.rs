//! Reads a ROS occupancy map as a level with z up, in the map's frame: a floor under its free pixels,
//! and walls round them.
//!
//! `metadata` reads the YAML, `occupancy` classifies the image's pixels as Nav2's map server does, and
//! `surfaces` makes the triangles.

mod metadata;
mod occupancy;
mod surfaces;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{LevelOptions, file};
use crate::{level::Level, limits};
use metadata::Metadata;
use occupancy::OccupancyGrid;

/// Reads a map from its YAML and its image, with its coordinates multiplied by `scale`.
pub fn parse(yaml: &[u8], image: &[u8], scale: f64) -> Result<Level> {
    surfaces::level(&OccupancyGrid::decode(&Metadata::parse(yaml)?, image)?, scale)
}

/// Reads a map whose YAML came from `path`, with its masks.
pub(super) fn read(yaml: &[u8], path: &Path, options: &LevelOptions) -> Result<Level> {
    let mut files = Vec::new();
    let mut warnings = Vec::new();
    let mut map = read_grid(yaml, path, &mut files)?;
    for path in &options.keep_out {
        let mask = file::read(path, limits::SETTINGS_BYTES)
            .and_then(|it| read_grid(&it, path, &mut files));
        let mask = mask.with_context(|| format!("the keep-out mask {}", path.display()))?;
        warnings.extend(map.keep_out_of(&mask).map(|fault| format!("{}: {fault}", path.display())));
        files.push(path.clone());
    }
    Ok(Level { files, warnings, ..surfaces::level(&map, options.scale)? })
}

fn read_grid(yaml: &[u8], path: &Path, files: &mut Vec<PathBuf>) -> Result<OccupancyGrid> {
    let metadata = Metadata::parse(yaml)?;
    let image = metadata.find_image(path)?;
    let grid =
        file::read(&image, limits::FILE_BYTES).and_then(|it| OccupancyGrid::decode(&metadata, &it));
    let grid = grid.with_context(|| format!("its image, {}", image.display()))?;
    files.push(image);
    Ok(grid)
}
