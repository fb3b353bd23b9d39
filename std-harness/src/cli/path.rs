//! `trailcast path`: finds one path, or a batch of paths, across a navmesh.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use trailcast::{
    Aabb, Area, AreaFilter, LinkKind, PathQuery, Vec3,
    draw::{CorridorView, NavMeshView, SceneView, SearchView},
};

use super::{
    flags,
    output::{Output, warn_of_unknown_tags},
    path_report::PathReport,
    picture::PictureFlags,
};
use crate::{
    draw::{
        compose::{DrawList, bounds_of, crop_to_subject, unreached_end_labels},
        render::Caption,
    },
    paths::{Journey, LINK_KINDS, PathFilter},
    read::batch::{Role, Row},
    write,
};
use trailcast_std::{LoadedNavMesh, PathFinder, navmesh::with_shut_tags, read};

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
    /// An area's cost per unit of length, or inf to make it impassable; with drop, jump or custom as
    /// the area, a factor for those links; can be repeated
    #[arg(long, value_name = "AREA=COST", value_parser = cost)]
    cost: Vec<(Priced, f32)>,
    /// Make the polygons with this tag, such as a door's, impassable; can be repeated
    #[arg(long, value_name = "TAG")]
    shut: Vec<u32>,
    /// Don't use the off-mesh links that have any of these flags, or are of a kind: drop, jump or
    /// custom; can be repeated
    #[arg(long, value_name = "FLAGS", value_parser = excluded)]
    exclude: Vec<Excluded>,
    #[command(flatten)]
    picture: PictureFlags,
    /// The level to draw under the navmesh
    #[arg(long, value_name = "LEVEL", requires = "picture", help_heading = "Picture")]
    level: Option<PathBuf>,
    /// The --scale that the level was baked with
    #[arg(long, value_name = "F", default_value = "1", value_parser = flags::scale, requires = "level", help_heading = "Picture")]
    scale: f64,
}

/// What a `--cost` is for.
#[derive(Clone, Copy)]
enum Priced {
    Area(Area),
    Links(LinkKind),
}

/// The links that an `--exclude` names.
#[derive(Clone, Copy)]
enum Excluded {
    Flags(u32),
    Kind(LinkKind),
}

fn link_kind(text: &str) -> Option<LinkKind> {
    LINK_KINDS.iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim())).map(|it| it.0)
}

fn cost(text: &str) -> Result<(Priced, f32), &'static str> {
    let pair = text.split_once('=').and_then(|(name, cost)| {
        let area = || Area::new(name.trim().parse().ok()?).ok().map(Priced::Area);
        Some((link_kind(name).map(Priced::Links).or_else(area)?, cost.trim().parse().ok()?))
    });
    pair.filter(|&pair| with_cost(AreaFilter::new(), pair).is_ok()).ok_or(
        "expected an area from 0 to 63 and a cost of zero or more, such as 1=10, or a kind of link \
         and its cost, such as jump=3",
    )
}

fn with_cost(filter: AreaFilter, (priced, cost): (Priced, f32)) -> trailcast::Result<AreaFilter> {
    match priced {
        Priced::Area(area) => filter.with_cost(area, cost),
        Priced::Links(kind) => filter.with_link_cost(kind, cost),
    }
}

fn excluded(text: &str) -> Result<Excluded, String> {
    link_kind(text).map(Excluded::Kind).map_or_else(
        || {
            flags::mask(text)
                .map(Excluded::Flags)
                .map_err(|it| format!("{it}, or drop, jump or custom"))
        },
        Ok,
    )
}

impl FindPath {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        self.picture.claim()?;
        let navmesh = &flags::read_navmesh(&self.navmesh)?;
        warn_of_unknown_tags(navmesh, &self.shut);
        let filter = &self.filter()?;
        let mut finder = PathFinder::with_limits(self.max_nodes.map(usize::from), self.max_points);
        let mut report_on = |ends: [Vec3; 2]| {
            let path = finder.find(navmesh, &self.query(ends), filter)?;
            anyhow::Ok(PathReport::new(&path, navmesh.grid().up()))
        };
        let Some(file) = &self.batch else {
            let ends = [self.from, self.to].map(Option::unwrap_or_default);
            let report = report_on(ends)?;
            if self.picture.is_wanted() {
                self.draw(navmesh, finder, filter, ends)?;
            }
            return output.print(&report);
        };
        for Row { line, vectors } in flags::read_batch(file, Role::End)?.rows {
            let report =
                report_on(vectors).with_context(|| format!("{}: line {line}", file.display()))?;
            output.answer(Some(line), &report)?;
        }
        Ok(())
    }

    fn filter(&self) -> Result<PathFilter> {
        let mut areas = self.cost.iter().copied().try_fold(AreaFilter::new(), with_cost)?;
        let mut excluded_link_flags = 0;
        for &excluded in &self.exclude {
            match excluded {
                Excluded::Flags(flags) => excluded_link_flags |= flags,
                Excluded::Kind(kind) => areas = areas.with_link_cost(kind, f32::INFINITY)?,
            }
        }
        Ok(PathFilter { areas, excluded_link_flags, shut_tags: self.shut.clone() })
    }

    fn query(&self, [from, to]: [Vec3; 2]) -> PathQuery {
        let query = PathQuery::new(from, to).or_nearest();
        self.snap.map_or(query, |reach| query.snap_within(reach))
    }

    fn draw(
        &self,
        navmesh: &LoadedNavMesh,
        mut finder: PathFinder,
        filter: &PathFilter,
        ends: [Vec3; 2],
    ) -> Result<()> {
        let grid = navmesh.grid();
        let query = self.query(ends);
        let level = self.level.as_ref().map(|path| read::level(path, self.scale)).transpose()?;
        level.iter().flat_map(|level| &level.files).try_for_each(|file| write::protect(file))?;
        let scene = level.map(|level| level.scene()).transpose()?;
        let path = Journey::find(&mut finder, navmesh, &query, filter)?;
        let shut = with_shut_tags(navmesh, &self.shut)?;
        let (query, mut scratch) = finder.into_search(navmesh, &query, filter)?;
        let navigator = navmesh.navigator_with(filter);
        let unreached = unreached_end_labels(&path, ends);

        let mut list = DrawList::new(Caption::new(path.to_string()))?;
        list.add_all(scene.as_ref().map(SceneView::new))?;
        list.add(NavMeshView::new(&shut).opaque(scene.is_none()))?;
        list.add(CorridorView::new(navmesh, &path.polygons))?;
        list.add(SearchView::new(navigator.explore(&query, &mut scratch)?))?;
        list.add(path.view(grid))?;
        list.add(&unreached[..])?;
        let bounds = Aabb::around(path.points.iter().copied().chain(ends));
        let margin = (0.4 * bounds.size().length()).max(8.0 * grid.agent_height());
        self.picture.save(
            &list,
            crop_to_subject(self.picture.view(grid.up()), &bounds, margin, &bounds_of(navmesh)?),
        )
    }
}
