//! `trailcast path`: finds one path, or a batch of paths, across a navmesh.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use trailcast::{
    Aabb, Area, AreaFilter, Path, PathQuery, Vec3,
    draw::{CorridorView, NavMeshView, PathView, SceneView, SearchView},
};

use super::{
    flags,
    output::{Output, number, vector, warn_of_unknown_tags},
    picture::PictureFlags,
};
use crate::{
    draw::compose::{DrawList, bounds_of, crop_to_subject, unreached_end_labels},
    draw::render::Caption,
    navmesh::{LoadedNavMesh, PathFilter, PathFinder, status_name, with_shut_tags},
    read,
};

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
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "picture"])]
    batch: Option<PathBuf>,
    /// How far from each end to look for the navmesh
    /// [default: down by the agent's height, up by its climb and a cell height, and sideways by
    /// 1.75 radii or one cell]
    #[arg(long, value_name = "HX,HY,HZ", value_parser = flags::half_extents, allow_hyphen_values = true)]
    snap: Option<Vec3>,
    /// The most nodes that a search may hold at once [default: enough for the whole navmesh, up to 65535]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    max_nodes: Option<u16>,
    /// The most points that a path may have [default: no limit]
    #[arg(long, value_name = "N")]
    max_points: Option<usize>,
    /// An area's cost per unit of length, or inf to make it impassable; can be repeated
    #[arg(long, value_name = "AREA=COST", value_parser = area_cost)]
    cost: Vec<(Area, f32)>,
    /// Make the polygons with this tag, such as a door's, impassable; can be repeated
    #[arg(long, value_name = "TAG")]
    shut: Vec<u32>,
    /// Don't use the off-mesh links that have any of these flags
    #[arg(long, value_name = "FLAGS", default_value = "0", value_parser = flags::mask)]
    exclude: u32,
    #[command(flatten)]
    picture: PictureFlags,
    /// The level to draw under the navmesh
    #[arg(long, value_name = "LEVEL", requires = "picture", help_heading = "Picture")]
    level: Option<PathBuf>,
    /// The --scale that the level was baked with
    #[arg(long, value_name = "F", default_value = "1", value_parser = flags::scale, requires = "level", help_heading = "Picture")]
    scale: f64,
}

fn area_cost(text: &str) -> Result<(Area, f32), &'static str> {
    let pair = text.split_once('=').and_then(|(area, cost)| {
        Some((Area::new(area.trim().parse().ok()?).ok()?, cost.trim().parse().ok()?))
    });
    let pair = pair.filter(|&(area, cost)| AreaFilter::new().with_cost(area, cost).is_ok());
    pair.ok_or("expected an area from 0 to 63 and a cost of zero or more, such as 1=10")
}

impl FindPath {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let navmesh = read::navmesh(&self.navmesh)?;
        warn_of_unknown_tags(&navmesh, &self.shut);
        let mut path_finder = PathFinder::new(&navmesh, self.max_nodes.map(usize::from));
        path_finder.points.truncate(self.max_points.unwrap_or(usize::MAX));
        let areas = self
            .cost
            .iter()
            .try_fold(AreaFilter::new(), |filter, &(area, cost)| filter.with_cost(area, cost))?;
        path_finder.filter =
            PathFilter { areas, excluded_link_flags: self.exclude, shut_tags: self.shut.clone() };
        let Some(file) = &self.batch else {
            let ends = [self.from, self.to].map(Option::unwrap_or_default);
            let report = PathReport::new(&path_finder.find(&self.query(ends))?);
            if self.picture.is_wanted() {
                self.draw(&navmesh, &mut path_finder, ends)?;
            }
            return output.print(&report);
        };
        output.json = true;
        for row in flags::batch_rows(file)? {
            let path = path_finder.find(&self.query(row.vectors));
            let path = path.with_context(|| format!("{}: line {}", file.display(), row.line))?;
            output.print(&PathReport::new(&path))?;
        }
        Ok(())
    }

    fn query(&self, [from, to]: [Vec3; 2]) -> PathQuery {
        let query = PathQuery::new(from, to).or_nearest();
        self.snap.map_or(query, |reach| query.snap_within(reach))
    }

    fn draw(
        &self,
        navmesh: &LoadedNavMesh,
        path_finder: &mut PathFinder<'_>,
        ends: [Vec3; 2],
    ) -> Result<()> {
        let grid = navmesh.grid();
        let query = self.query(ends);
        let scene =
            self.level.as_ref().map(|path| read::level(path, self.scale)?.scene()).transpose()?;
        let path = path_finder.find_owned(&query)?;
        let shut = with_shut_tags(navmesh, &self.shut)?;
        let query = path_finder.best_query(&query)?;
        let navigator = path_finder.navigator();
        let mut scratch = path_finder.scratch.clone();
        let unreached = unreached_end_labels(&path, ends);

        let mut list = DrawList::new(Caption::new(path.to_string()))?;
        list.add_all(scene.as_ref().map(SceneView::new))?;
        list.add(NavMeshView::new(&shut).opaque(scene.is_none()))?;
        list.add(CorridorView::new(navmesh, &path.polygons))?;
        list.add(SearchView::new(navigator.explore(&query, &mut scratch)?))?;
        list.add(PathView::new(&path.points, grid))?;
        list.add(&unreached[..])?;
        let bounds = Aabb::around(path.points.iter().copied().chain(ends));
        let margin = (0.4 * bounds.size().length()).max(8.0 * grid.agent_height());
        self.picture.save(
            &list,
            crop_to_subject(self.picture.view(grid.up()), &bounds, margin, &bounds_of(navmesh)?),
        )
    }
}

#[derive(Serialize)]
pub(super) struct PathReport {
    pub(super) status: &'static str,
    pub(super) length: f32,
    pub(super) cost: f32,
    pub(super) points: Vec<[f32; 3]>,
    pub(super) nodes: usize,
}

impl PathReport {
    pub(super) fn new(path: &Path<'_>) -> Self {
        Self {
            status: status_name(path.status),
            length: path.length(),
            cost: path.cost,
            points: path.points.iter().map(|point| point.to_array()).collect(),
            nodes: path.nodes,
        }
    }
}

impl fmt::Display for PathReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [length, cost] = [self.length, self.cost].map(|value| number(value.into()));
        let Self { status, points, .. } = self;
        writeln!(out, "{status}: length {length}, {} points, cost {cost}", points.len())?;
        self.points.iter().try_for_each(|&point| writeln!(out, "  {}", vector(point)))
    }
}
