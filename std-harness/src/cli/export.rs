//! `trailcast export`: writes a navmesh as OBJ or as a Detour tile set.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use serde::Serialize;
use trailcast::{Area, UpAxis};

use super::{
    UsageError, flags,
    output::{Output, lossy, warn, warn_of_unknown_tags},
};
use crate::write;
use trailcast_std::{
    LoadedNavMesh,
    export::{detour, obj},
    read::has_extension,
};

#[derive(Args)]
pub(super) struct ExportNavMesh {
    /// A navmesh from `trailcast bake`
    #[arg(value_name = "NAV")]
    navmesh: PathBuf,
    /// The format to write [default: obj for a name that ends in .obj, and otherwise detour]
    #[arg(long, ignore_case = true)]
    format: Option<ExportFormat>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Give an area's polygons these Detour flags instead of 1; can be repeated
    #[arg(long, value_name = "AREA=FLAGS", value_parser = area_flags)]
    area_flags: Vec<(Area, u16)>,
    /// Give the polygons with a tag, such as a door's, these Detour flags; overrides --area-flags
    #[arg(long, value_name = "TAG=FLAGS", value_parser = tag_flags)]
    tag_flags: Vec<(u32, u16)>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ExportFormat {
    /// The navmesh's triangles and links, for viewing
    Obj,
    /// A tile set, as RecastDemo saves and loads it
    Detour,
}

fn tag_flags(text: &str) -> Result<(u32, u16), &'static str> {
    let (tag, mask) = text.split_once('=').unwrap_or_default();
    let mask = flags::mask(mask).ok().and_then(|mask| u16::try_from(mask).ok());
    let pair = tag.trim().parse().ok().zip(mask);
    pair.ok_or("expected a number and flags within Detour's 16 bits, such as 3=5")
}

fn area_flags(text: &str) -> Result<(Area, u16), &'static str> {
    let (area, flags) = tag_flags(text)?;
    let area = u8::try_from(area).ok().and_then(|area| Area::new(area).ok());
    Ok((area.ok_or("expected an area from 0 to 63")?, flags))
}

impl ExportNavMesh {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let is_named_obj = has_extension(&self.output, "obj");
        let format = self.format.unwrap_or(if is_named_obj {
            ExportFormat::Obj
        } else {
            ExportFormat::Detour
        });
        if format == ExportFormat::Obj && self.area_flags.len() + self.tag_flags.len() > 0 {
            return Err(UsageError("only --format detour has flags".into()).into());
        }
        write::claim(&self.output)?;
        let navmesh = flags::read_navmesh(&self.navmesh)?;
        let (bytes, polygons, links) = match format {
            ExportFormat::Obj => {
                let polygons = navmesh.tiles().map(|tile| tile.polygons().len()).sum();
                (obj::write(&navmesh).into_bytes(), polygons, navmesh.links().count())
            }
            ExportFormat::Detour => {
                self.detour(&navmesh).map(|it| (it.bytes, it.polygons, it.links))?
            }
        };
        write::file(&self.output, &bytes)?;
        let path = self.output.clone();
        let tiles = navmesh.tiles().count();
        output.print(&ExportReport { path, bytes: bytes.len(), tiles, polygons, links })
    }

    fn detour(&self, navmesh: &LoadedNavMesh) -> Result<detour::DetourExport> {
        let flags = detour::PolygonFlagRules {
            by_area: self.area_flags.clone(),
            by_tag: self.tag_flags.clone(),
        };
        let export =
            detour::write(navmesh, &flags).with_context(|| self.navmesh.display().to_string())?;
        export.warnings.iter().for_each(warn);
        let tags: Vec<u32> = self.tag_flags.iter().map(|&(tag, _)| tag).collect();
        warn_of_unknown_tags(navmesh, &tags);
        let mut polygons = navmesh.tiles().flat_map(|tile| tile.polygons());
        if tags.is_empty() && polygons.any(|polygon| polygon.tag() != 0) {
            warn(
                "Detour has no tags; to tell their polygons apart, give them flags with --tag-flags",
            );
        }
        if navmesh.grid().up() == UpAxis::Z {
            warn("Detour has y up, so the point x,y,z is x,z,-y in its tiles");
        }
        Ok(export)
    }
}

#[derive(Serialize)]
struct ExportReport {
    #[serde(serialize_with = "lossy")]
    path: PathBuf,
    bytes: usize,
    tiles: usize,
    polygons: usize,
    links: usize,
}

impl fmt::Display for ExportReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, bytes, tiles, polygons, links } = self;
        writeln!(out, "wrote          {} ({bytes} bytes)", path.display())?;
        writeln!(out, "it holds       {tiles} tiles, {polygons} polygons, {links} links")
    }
}
