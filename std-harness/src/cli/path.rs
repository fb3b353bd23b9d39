//! `trailcast path`.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use trailcast::{Area, AreaFilter, Ground, NavFilter, Path, PathQuery, PathStatus, Vec3};

use super::{
    flags,
    output::{Output, number, vector, warn},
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
    /// The most polygons and links that a search may reach [default: all, up to 65535]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    nodes: Option<u16>,
    /// The most points that a path may have [default: no limit]
    #[arg(long, value_name = "N")]
    max_points: Option<usize>,
    /// The cost of a unit of length in an area, or inf to keep off it; it can be given again
    #[arg(long, value_name = "AREA=COST", value_parser = area_cost)]
    cost: Vec<(Area, f32)>,
    /// Shut the polygons that have this tag, such as a door's; it can be given again
    #[arg(long, value_name = "TAG")]
    shut: Vec<u32>,
    /// Keep off the links that have any of these flags
    #[arg(long, value_name = "FLAGS", default_value = "0")]
    exclude: u32,
}

fn area_cost(text: &str) -> Result<(Area, f32), &'static str> {
    let pair = text.split_once('=').and_then(|(area, cost)| {
        Some((Area::new(area.trim().parse().ok()?).ok()?, cost.trim().parse().ok()?))
    });
    let pair = pair.filter(|&(area, cost)| AreaFilter::new().with_cost(area, cost).is_ok());
    pair.ok_or("expected an area from 0 to 63 and a cost of zero or more, such as 1=10")
}

/// The costs and flags that were asked for, with some tags shut.
#[derive(Default)]
struct Rules {
    areas: AreaFilter,
    excluded: u32,
    shut: Vec<u32>,
}

impl NavFilter for Rules {
    fn passes(&self, ground: &Ground<'_>) -> bool {
        let is_kept_off = match ground.link() {
            Some(link) => link.flags & self.excluded != 0,
            None => self.shut.contains(&ground.tag()),
        };
        self.areas.passes(ground) && !is_kept_off
    }

    fn cost(&self, ground: &Ground<'_>) -> f32 {
        self.areas.cost(ground)
    }

    fn least_cost(&self) -> f32 {
        self.areas.least_cost()
    }
}

impl FindPath {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let navmesh = read::navmesh(&self.navmesh)?;
        let has_tag = |tag: u32| {
            navmesh.tiles().flat_map(|tile| tile.polygons()).any(|polygon| polygon.tag() == tag)
        };
        for tag in self.shut.iter().filter(|&&tag| !has_tag(tag)) {
            warn(format_args!(
                "no polygon has the tag {tag}; a volume in the bake's config gives one"
            ));
        }
        let mut finder = PathFinder::new(&navmesh, self.nodes.map(usize::from));
        finder.points.truncate(self.max_points.unwrap_or(usize::MAX));
        let areas = self
            .cost
            .iter()
            .try_fold(AreaFilter::new(), |filter, &(area, cost)| filter.with_cost(area, cost))?;
        finder.rules = Rules { areas, excluded: self.exclude, shut: self.shut.clone() };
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
    rules: Rules,
    scratch: Vec<u8>,
    points: Vec<Vec3>,
}

impl<'a> PathFinder<'a> {
    pub(super) fn new(navmesh: &'a LoadedNavMesh, nodes: Option<usize>) -> Self {
        let usage = navmesh.usage();
        let nodes =
            nodes.unwrap_or(usage.islands.used + 2 * usage.links.used).clamp(1, u16::MAX.into());
        // A route fits in its scratch at three polygons a node, and has at most a corner in each.
        let (scratch, points) =
            (vec![0; PathQuery::scratch_bytes(nodes)], vec![Vec3::ZERO; 3 * nodes + 1]);
        Self { navmesh, rules: Rules::default(), scratch, points }
    }

    pub(super) fn find(&mut self, query: &PathQuery) -> trailcast::Result<Path<'_>> {
        let navigator = self.navmesh.navigator_with(&self.rules);
        navigator.find_path(&query.as_near_as_possible(), &mut self.scratch, &mut self.points)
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
