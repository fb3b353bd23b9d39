//! Bake settings, from flags and from a config file with the same names. Flags win.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;
use trailcast::{Settings, Vec3};

use super::{
    WrongCall,
    flags::{self, Up},
};
use crate::{bake::Options, read};

#[derive(Args, Default, Deserialize)]
#[command(next_help_heading = "Bake settings", allow_negative_numbers = true)]
#[serde(deny_unknown_fields)]
pub(super) struct BakeFlags {
    /// How far to keep from walls and ledges [default: 0.6]
    #[arg(long, value_name = "LENGTH")]
    agent_radius: Option<f32>,
    /// The least headroom [default: 2]
    #[arg(long, value_name = "LENGTH")]
    agent_height: Option<f32>,
    /// The highest step [default: 0.9, or 45% of a height that is under that]
    #[arg(long, value_name = "LENGTH")]
    agent_climb: Option<f32>,
    /// Walkable ground is less steep than this [default: 45]
    #[arg(long, value_name = "DEGREES")]
    max_slope: Option<f32>,
    /// The width of a cell [default: half the radius]
    #[arg(long, value_name = "LENGTH")]
    cell_size: Option<f32>,
    /// The height of a cell [default: a tenth of the height]
    #[arg(long, value_name = "LENGTH")]
    cell_height: Option<f32>,
    /// The side of a tile, or 0 for one tile [default: 32]
    #[arg(long, value_name = "CELLS")]
    tile_size: Option<u32>,
    /// Where the grid starts, as x,y,z; put it near a level that is far from 0,0,0
    #[arg(long, value_name = "P", value_parser = |text: &str| flags::point(text).map(Vec3::to_array), allow_hyphen_values = true)]
    origin: Option<[f32; 3]>,
    /// Longer walls are split, or none with 0 [default: 40 cells]
    #[arg(long, value_name = "LENGTH")]
    max_edge_length: Option<f32>,
    /// How far a simplified wall may stray [default: 1.3]
    #[arg(long, value_name = "CELLS")]
    max_edge_error: Option<f32>,
    /// Islands with fewer cells are dropped [default: 64]
    #[arg(long, value_name = "CELLS")]
    min_region_area: Option<u32>,
    /// Regions with no more cells join a neighbour [default: 400]
    #[arg(long, value_name = "CELLS")]
    merge_region_area: Option<u32>,
    /// The most corners of a polygon, from 3 to 6 [default: 6]
    #[arg(long, value_name = "N")]
    max_polygon_corners: Option<u32>,
    /// The spacing of height samples, or 0 for none [default: 6]
    #[arg(long, value_name = "CELLS")]
    detail_spacing: Option<u32>,
    /// How far the surface may be from a sample [default: 1]
    #[arg(long, value_name = "CELL_HEIGHTS")]
    detail_error: Option<f32>,
    /// Scratch for each thread [default: as much as it takes]
    #[arg(long, value_name = "BYTES")]
    memory: Option<usize>,
    /// How many threads bake [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Read settings from a TOML file, with keys such as agent_radius
    #[arg(long, value_name = "FILE.toml")]
    #[serde(skip)]
    config: Option<PathBuf>,
    #[arg(skip)]
    up: Option<Up>,
}

impl BakeFlags {
    pub(super) fn resolve(&self, up: Option<Up>) -> Result<(Settings, Options)> {
        let (mut settings, mut options) = (Settings::default(), Options::default());
        let read = |path: &Path| read_config(path).with_context(|| path.display().to_string());
        let file = self.config.as_deref().map(read).transpose()?.unwrap_or_default();
        let height = self.agent_height.or(file.agent_height).unwrap_or(settings.agent_height);
        if height < settings.agent_climb {
            settings.agent_climb *= height / settings.agent_height;
        }
        file.apply(&mut settings, &mut options);
        let fault_of_file = check(&settings).err();
        self.apply(&mut settings, &mut options);
        settings.up = up.map_or(settings.up, Into::into);
        check(&settings).map_err(|error| match &self.config {
            Some(path) if fault_of_file == Some(error) => anyhow!("{}: {error}", path.display()),
            _ => WrongCall(error.to_string()).into(),
        })?;
        let style =
            ProgressStyle::with_template("baking {wide_bar} {pos}/{len} tiles, {eta} left")?;
        Ok((settings, Options { progress: ProgressBar::no_length().with_style(style), ..options }))
    }

    fn apply(&self, settings: &mut Settings, options: &mut Options) {
        fn set<T>(setting: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *setting = value;
            }
        }
        set(&mut settings.agent_radius, self.agent_radius);
        set(&mut settings.agent_height, self.agent_height);
        set(&mut settings.agent_climb, self.agent_climb);
        set(&mut settings.max_slope_degrees, self.max_slope);
        set(&mut settings.cell_size, self.cell_size.map(Some));
        set(&mut settings.cell_height, self.cell_height.map(Some));
        set(&mut settings.tile_cells, self.tile_size);
        set(&mut settings.origin, self.origin.map(Vec3::from));
        set(&mut settings.max_edge_length, self.max_edge_length.map(Some));
        set(&mut settings.max_edge_error_cells, self.max_edge_error);
        set(&mut settings.min_region_cells, self.min_region_area);
        set(&mut settings.merge_region_cells, self.merge_region_area);
        set(&mut settings.max_polygon_corners, self.max_polygon_corners);
        set(&mut settings.detail_spacing_cells, self.detail_spacing);
        set(&mut settings.detail_error_cells, self.detail_error);
        set(&mut settings.up, self.up.map(Into::into));
        set(&mut options.memory, self.memory.map(Some));
        set(&mut options.threads, self.threads);
    }
}

/// Checks all that can be checked without the level, whose bounds a single tile will take.
fn check(settings: &Settings) -> trailcast::Result<()> {
    let mut tiled = *settings;
    tiled.tile_cells = settings.tile_cells.max(1);
    tiled.grid().map(drop)
}

fn read_config(path: &Path) -> Result<BakeFlags> {
    let bytes = read::bytes(path)?;
    // A key may be spelt as its flag is. Each line keeps its number, for errors.
    let lines = read::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    let lines = lines.lines().map(|line| match line.split_once('=') {
        Some((key, value)) => format!("{}={value}\n", key.replace('-', "_")),
        None => format!("{line}\n"),
    });
    Ok(toml::from_str(&lines.collect::<String>())?)
}
