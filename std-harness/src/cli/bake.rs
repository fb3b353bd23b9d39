//! `trailcast bake`.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use serde::Serialize;
use trailcast::Settings;

use super::{
    flags::LevelFlags,
    inspect::NavMeshReport,
    output::{Output, warn},
    settings::BakeFlags,
};
use crate::{
    bake::{self, Baked, Options},
    diagnose,
    level::Level,
    read, write,
};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Bake {
    #[command(flatten)]
    level: LevelFlags,
    /// The navmesh file to write
    #[arg(short, long, value_name = "NAV")]
    output: PathBuf,
    #[command(flatten)]
    settings: BakeFlags,
}

impl Bake {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let (settings, options) = self.settings.resolve(self.level.up)?;
        write::check_differs(&self.output, &self.level.path)?;
        let baked = bake_something(&self.level.read()?, &settings, &options);
        let Baked { set, scratch_peak_bytes, time } =
            baked.with_context(|| self.level.path.display().to_string())?;
        write::file(&self.output, set.as_bytes())?;
        let navmesh = NavMeshReport::new(&read::load_all(set)?);
        output.print(&Report { navmesh, scratch_peak_bytes, bake_seconds: time.as_secs_f64() })
    }
}

/// Bakes a level, and fails with the likely cause if nothing comes of it.
pub(super) fn bake_something(
    level: &Level,
    settings: &Settings,
    options: &Options,
) -> Result<Baked> {
    let baked = bake::bake(level, settings, options)?;
    if baked.set.coords().len() == 0 {
        bail!("nothing is walkable: {}", diagnose::empty_bake(level, settings));
    }
    if let Some(doubt) = diagnose::wrong_up_axis(level, settings) {
        warn(doubt);
    }
    Ok(baked)
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    navmesh: NavMeshReport,
    scratch_peak_bytes: usize,
    bake_seconds: f64,
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.navmesh)?;
        writeln!(out, "scratch peak   {} bytes a thread", self.scratch_peak_bytes)?;
        writeln!(out, "baked in       {:.1} ms", self.bake_seconds * 1e3)
    }
}
