//! `trailcast bake`: bakes a level into a navmesh file for each agent.

use std::{
    ffi::{OsStr, OsString},
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::Args;
use serde::Serialize;
use trailcast::BakeSettings;

use super::{
    flags::LevelFlags,
    navmesh_report::NavMeshReport,
    output::{Output, lossy, vector, warn},
    settings::BakeFlags,
};
use crate::{
    bake::{
        self, BakeOptions, BakedLevel, annotations::Annotations, diagnose, source::LevelSource,
    },
    level::Level,
    navmesh::load_all,
    write,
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
        let config = self.settings.resolve(&self.level)?;
        let level = self.level.read()?;
        let in_level = || self.level.path.display().to_string();
        let source = prepare_source(&level, &config.annotations).with_context(in_level)?;
        // Bake for every agent before writing, so that a failure leaves no mix of old and new
        // files.
        let mut results = Vec::new();
        for (agent, settings) in &config.agents {
            let path = agent
                .as_ref()
                .map_or_else(|| self.output.clone(), |name| path_for_agent(&self.output, name));
            let baked = bake_nonempty(&source, settings, &config.options);
            let baked = match agent {
                Some(name) => baked.with_context(|| format!("agent {name}")),
                None => baked,
            };
            results.push((agent.clone(), path, baked.with_context(in_level)?));
        }
        for (agent, path, BakedLevel { set, scratch_peak_bytes, time, .. }) in results {
            write::file(&path, set.as_bytes())?;
            let navmesh = NavMeshReport::new(&load_all(set)?);
            output.print(&BakeReport {
                agent,
                path,
                navmesh,
                scratch_peak_bytes,
                bake_seconds: time.as_secs_f64(),
            })?;
        }
        Ok(())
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
    let baked = bake::bake_source(source, settings, options)?;
    let level = source.level;
    for id in &baked.unattached_links {
        warn(format_args!(
            "link {id} has an end with no navmesh within its radius, so no path will take it"
        ));
    }
    if baked.set.coords().len() == 0 {
        if source.annotations.affects_polygons()
            && bake::bake(level, settings, options)?.set.coords().len() > 0
        {
            bail!(
                "nothing is walkable: blocked areas, volumes or solids take away all the ground that there is"
            );
        }
        if let Some(bounds) = settings.bounds.filter(|bounds| !bounds.contains(&source.bounds)) {
            let [given, whole] = [bounds, source.bounds]
                .map(|it| format!("{}:{}", vector(it.min.into()), vector(it.max.into())));
            bail!(
                "nothing is walkable within the bounds {given}, and the level spans {whole}; \
                 widen --bounds, or leave it out to learn of any other cause"
            );
        }
        bail!("nothing is walkable: {}", diagnose::empty_bake(level, settings));
    }
    if let Some(warning) = diagnose::wrong_up_axis(level, settings) {
        warn(warning);
    }
    Ok(baked)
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
