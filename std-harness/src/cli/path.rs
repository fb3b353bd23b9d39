//! `trailcast path`.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use trailcast::{Path, PathQuery, PathStatus, Vec3};

use super::{
    flags,
    output::{Output, number, vector},
};
use crate::read::{self, LoadedNavMesh, batch};

#[derive(Args)]
pub(super) struct FindPath {
    /// A navmesh from `trailcast bake`
    #[arg(value_name = "NAV")]
    navmesh: PathBuf,
    /// The start, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true, required_unless_present = "batch")]
    from: Option<Vec3>,
    /// The end, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true, required_unless_present = "batch")]
    to: Option<Vec3>,
    /// Read a start and an end from each row, and print a line of JSON for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to"])]
    batch: Option<PathBuf>,
    /// How far from each end to look for the navmesh
    /// [default: the agent's height sideways, twice that up and down]
    #[arg(long, value_name = "HX,HY,HZ", value_parser = flags::half_extents, allow_hyphen_values = true)]
    snap: Option<Vec3>,
    /// The most polygons that a search may reach [default: all, up to 65535]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    nodes: Option<u16>,
    /// The most points that a path may have [default: no limit]
    #[arg(long, value_name = "N")]
    max_points: Option<usize>,
}

impl FindPath {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let navmesh = read::navmesh(&self.navmesh)?;
        let mut finder = PathFinder::new(&navmesh, self.nodes.map(usize::from));
        finder.points.truncate(self.max_points.unwrap_or(usize::MAX));
        let mut find = |[from, to]: [Vec3; 2]| {
            let query = PathQuery::new(from, to);
            finder
                .find(&self.snap.map_or(query, |reach| query.snap_within(reach)))
                .map(|path| Report::new(&path))
        };
        let Some(file) = &self.batch else {
            return output.print(&find([self.from, self.to].map(Option::unwrap_or_default))?);
        };
        output.json = true;
        for row in batch::read(file)? {
            output.print(
                &find(row.vectors)
                    .with_context(|| format!("{}: line {}", file.display(), row.line))?,
            )?;
        }
        Ok(())
    }
}

/// A navmesh with the buffers to search it.
pub(super) struct PathFinder<'a> {
    navmesh: &'a LoadedNavMesh,
    scratch: Vec<u8>,
    points: Vec<Vec3>,
}

impl<'a> PathFinder<'a> {
    pub(super) fn new(navmesh: &'a LoadedNavMesh, nodes: Option<usize>) -> Self {
        let nodes = nodes.unwrap_or_else(|| {
            navmesh.tiles().map(|tile| tile.polygons().len()).sum::<usize>().max(1)
        });
        // A path has at most one corner between each two polygons.
        Self {
            navmesh,
            scratch: vec![0; PathQuery::scratch_bytes(nodes)],
            points: vec![Vec3::ZERO; nodes + 1],
        }
    }

    pub(super) fn find(&mut self, query: &PathQuery) -> trailcast::Result<Path<'_>> {
        self.navmesh.find_path(query, &mut self.scratch, &mut self.points)
    }
}

#[derive(Serialize)]
pub(super) struct Report {
    pub(super) status: &'static str,
    pub(super) length: f32,
    pub(super) points: Vec<[f32; 3]>,
    pub(super) nodes: usize,
}

impl Report {
    pub(super) fn new(path: &Path<'_>) -> Self {
        let status = match path.status {
            PathStatus::Complete => "complete",
            PathStatus::Unreachable => "unreachable",
            PathStatus::StartOffMesh => "start_off_mesh",
            PathStatus::EndOffMesh => "end_off_mesh",
            PathStatus::TileNotLoaded => "tile_not_loaded",
            PathStatus::OutOfNodes => "out_of_nodes",
            PathStatus::OutputFull => "output_full",
            _ => "unknown",
        };
        Self {
            status,
            length: path.length(),
            points: path.points.iter().map(|point| point.to_array()).collect(),
            nodes: path.nodes,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "{}: length {}, {} points",
            self.status,
            number(self.length.into()),
            self.points.len()
        )?;
        self.points.iter().try_for_each(|&point| writeln!(out, "  {}", vector(point)))
    }
}
