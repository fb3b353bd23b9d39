//! `trailcast bake`.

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
    output::{Output, lossy, warn},
    settings::BakeFlags,
    summary::NavMeshReport,
};
use crate::{
    bake::{
        Baked, Options, diagnose,
        markup::Markup,
        site::Site,
        {self},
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
        let plan = self.settings.resolve(&self.level)?;
        let level = self.level.read()?;
        let in_level = || self.level.path.display().to_string();
        let site = site(&level, &plan.markup).with_context(in_level)?;
        // All are baked before any is written, so that a failure leaves the old files together.
        let mut results = Vec::new();
        for (agent, settings) in &plan.agents {
            let path = agent
                .as_ref()
                .map_or_else(|| self.output.clone(), |name| named(&self.output, name));
            let baked = bake_something(&site, settings, &plan.options);
            let baked = match agent {
                Some(name) => baked.with_context(|| format!("agent {name}")),
                None => baked,
            };
            results.push((agent.clone(), path, baked.with_context(in_level)?));
        }
        for (agent, path, Baked { set, scratch_peak_bytes, time, .. }) in results {
            write::file(&path, set.as_bytes())?;
            let navmesh = NavMeshReport::new(&load_all(set)?);
            output.print(&Report {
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

/// For `level.nav`, `level.NAME.nav`.
fn named(path: &Path, name: &str) -> PathBuf {
    let mut extension = OsString::from(name);
    extension.extend(path.extension().into_iter().flat_map(|old| [OsStr::new("."), old]));
    path.with_extension(extension)
}

/// Readies a level for baking, and warns of names in its markup that match nothing.
pub(super) fn site<'a>(level: &'a Level, markup: &'a Markup) -> Result<Site<'a>> {
    let site = Site::new(level, markup)?;
    site.idle_patterns()
        .for_each(|fault| warn(format_args!("{fault}; `trailcast inspect` lists their names")));
    Ok(site)
}

/// Bakes a level, and fails with the likely cause if nothing comes of it.
pub(super) fn bake_something(
    site: &Site<'_>,
    settings: &BakeSettings,
    options: &Options,
) -> Result<Baked> {
    let baked = bake::bake_site(site, settings, options)?;
    let level = site.level;
    for id in &baked.loose_links {
        warn(format_args!(
            "link {id} has an end with no navmesh within its radius, so no path will take it"
        ));
    }
    if baked.set.coords().len() == 0 {
        if site.markup.marks_ground()
            && bake::bake(level, settings, options)?.set.coords().len() > 0
        {
            bail!(
                "nothing is walkable: blocked areas, volumes or solids take away all the ground that there is"
            );
        }
        bail!("nothing is walkable: {}", diagnose::empty_bake(level, settings));
    }
    let doubts =
        [diagnose::wrong_up_axis(level, settings), diagnose::coarse_climb(baked.set.grid())];
    doubts.into_iter().flatten().for_each(warn);
    Ok(baked)
}

#[derive(Serialize)]
struct Report {
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    #[serde(serialize_with = "lossy")]
    path: PathBuf,
    #[serde(flatten)]
    navmesh: NavMeshReport,
    scratch_peak_bytes: usize,
    bake_seconds: f64,
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.agent.is_some() {
            writeln!(out, "wrote          {}", self.path.display())?;
        }
        write!(out, "{}", self.navmesh)?;
        writeln!(out, "scratch peak   {} bytes a thread", self.scratch_peak_bytes)?;
        writeln!(out, "baked in       {:.1} ms", self.bake_seconds * 1e3)
    }
}
