//! `trailcast bake`: bakes a level into a navmesh file for each agent.

use std::{
    ffi::{OsStr, OsString},
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use trailcast::BakeSettings;

use super::{
    flags::LevelFlags,
    navmesh_report::NavMeshReport,
    output::{Output, lossy, warn},
    settings::BakeFlags,
};
use crate::write::{self, FileSet};
use trailcast_std::{
    BakeOptions, Level,
    annotations::Annotations,
    bake::{self, BakedLevel, source::LevelSource},
    navmesh::load_all,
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
        let level = self.level.read()?;
        let config = self.settings.resolve(&self.level, &level)?;
        let claim = |(agent, _): &(Option<String>, BakeSettings)| {
            let Some(name) = agent else {
                return write::claim(&self.output).map(|()| self.output.clone());
            };
            let path = path_for_agent(&self.output, name);
            write::claim_unnamed(&path, |old| old.starts_with(b"TCNV")).map(|()| path)
        };
        let paths = config.agents.iter().map(claim).collect::<Result<Vec<_>>>()?;
        let in_level = || self.level.path.display().to_string();
        let source = prepare_source(&level, &config.annotations).with_context(in_level)?;

        let mut files = FileSet::default();
        let mut reports = Vec::new();
        for ((agent, settings), path) in config.agents.iter().zip(paths) {
            let baked = bake_nonempty(&source, settings, &config.options);
            let baked = match agent {
                Some(name) => baked.with_context(|| format!("agent {name}")),
                None => baked,
            };
            let BakedLevel { set, scratch_peak_bytes, time, .. } = baked.with_context(in_level)?;
            files.add(&path, set.as_bytes())?;
            reports.push(BakeReport {
                agent: agent.clone(),
                path,
                navmesh: NavMeshReport::new(&load_all(set)?),
                scratch_peak_bytes,
                bake_seconds: time.as_secs_f64(),
            });
        }
        files.commit()?;
        reports.iter().try_for_each(|report| output.print(report))
    }
}

/// Inserts an agent's name before the extension: `level.nav` becomes `level.NAME.nav`.
fn path_for_agent(path: &Path, name: &str) -> PathBuf {
    let mut extension = OsString::from(name);
    extension.extend(path.extension().into_iter().flat_map(|old| [OsStr::new("."), old]));
    path.with_extension(extension)
}

/// Prepares a level for baking, and warns of name patterns that match nothing.
pub(super) fn prepare_source<'a>(
    level: &'a Level,
    annotations: &'a Annotations,
) -> Result<LevelSource<'a>> {
    let source = LevelSource::new(level, annotations)?;
    source
        .unmatched_patterns()
        .for_each(|fault| warn(format_args!("{fault}; `trailcast inspect` lists their names")));
    Ok(source)
}

/// Bakes a level and prints any warnings. Fails with the likely cause if the navmesh is empty.
pub(super) fn bake_nonempty(
    source: &LevelSource<'_>,
    settings: &BakeSettings,
    options: &BakeOptions,
) -> Result<BakedLevel> {
    let baked = bake::bake_nonempty(source, settings, &with_progress_bar(options)?);
    baked.inspect(|baked| baked.warnings.iter().for_each(warn))
}

/// The same options, with a bar that shows until they are dropped.
pub(super) fn with_progress_bar(options: &BakeOptions) -> Result<BakeOptions> {
    let style = ProgressStyle::with_template("baking {wide_bar} {pos}/{len} tiles, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(options.clone().with_progress(move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }))
}

#[derive(Serialize)]
struct BakeReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    #[serde(serialize_with = "lossy")]
    path: PathBuf,
    #[serde(flatten)]
    navmesh: NavMeshReport,
    scratch_peak_bytes: usize,
    bake_seconds: f64,
}

impl fmt::Display for BakeReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.agent.is_some() {
            writeln!(out, "wrote          {}", self.path.display())?;
        }
        write!(out, "{}", self.navmesh)?;
        writeln!(out, "scratch peak   {} bytes a thread", self.scratch_peak_bytes)?;
        writeln!(out, "baked in       {:.1} ms", self.bake_seconds * 1e3)
    }
}
