//! Paths as the command asks for them, names them and draws them.

use std::fmt;

use anyhow::Result;
use trailcast::{
    AreaFilter, Grid, Ground, Link, LinkKind, NavFilter, PathQuery, PathStatus, PolygonRef, Vec3,
    draw::PathView,
};
use trailcast_std::{LoadedNavMesh, OwnedPath, PathFinder};

/// A filter of area costs that also excludes links by their flags and polygons by their tags.
#[derive(Default)]
pub(crate) struct PathFilter {
    pub(crate) areas: AreaFilter,
    pub(crate) excluded_link_flags: u32,
    pub(crate) shut_tags: Vec<u32>,
}

impl NavFilter for PathFilter {
    fn passes(&self, ground: &Ground<'_>) -> bool {
        let is_excluded = match ground.link() {
            Some(link) => link.flags & self.excluded_link_flags != 0,
            None => self.shut_tags.contains(&ground.tag()),
        };
        self.areas.passes(ground) && !is_excluded
    }

    fn cost(&self, ground: &Ground<'_>) -> f32 {
        self.areas.cost(ground)
    }

    fn least_cost(&self) -> f32 {
        self.areas.least_cost()
    }

    fn is_uniform(&self) -> bool {
        self.areas.is_uniform()
    }

    fn is_varied(&self) -> bool {
        self.areas.is_varied()
    }
}

/// A path with all that drawing it takes.
#[derive(Clone, Debug)]
pub(crate) struct Journey {
    pub(crate) status: PathStatus,
    pub(crate) length: f32,
    pub(crate) points: Vec<Vec3>,
    pub(crate) polygons: Vec<PolygonRef>,
    /// Each link that it takes, after the index of the point where that starts.
    links: Vec<(usize, Link)>,
}

impl Journey {
    /// Finds a path, which ends at the nearest reachable point if the end is unreachable.
    pub(crate) fn find(
        finder: &mut PathFinder,
        navmesh: &LoadedNavMesh,
        query: &PathQuery,
        filter: &PathFilter,
    ) -> Result<Self> {
        let query = query.or_nearest();
        let path = finder.find(navmesh, &query, filter)?;
        let length = path.length();
        let OwnedPath { status, points, links, .. } = path;
        let mut segments = points.windows(2).enumerate();
        let links = links.iter().filter_map(|taken| {
            segments
                .find(|(_, segment)| *segment == taken.ends)
                .map(|(index, _)| (index, taken.link))
        });
        let links = links.collect();
        let polygons = finder.route(navmesh, &query, filter)?.polygons.to_vec();
        Ok(Self { status, length, points, polygons, links })
    }

    /// As [`Self::find`], with no limits and no filter.
    pub(crate) fn between(navmesh: &LoadedNavMesh, [from, to]: [Vec3; 2]) -> Result<Self> {
        Self::find(
            &mut PathFinder::default(),
            navmesh,
            &PathQuery::new(from, to),
            &PathFilter::default(),
        )
    }

    pub(crate) fn view(&self, grid: &Grid) -> PathView<'_> {
        PathView::new(&self.points, grid).with_links(&self.links)
    }
}

impl fmt::Display for Journey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "path: {}, length {:.2}", status_name(self.status), self.length)
    }
}

/// The kinds of link, as the command line spells them.
pub(crate) const LINK_KINDS: [(LinkKind, &str); 3] =
    [(LinkKind::Drop, "drop"), (LinkKind::Jump, "jump"), (LinkKind::Custom, "custom")];

/// A status as the command line spells it.
pub(crate) fn status_name(status: PathStatus) -> &'static str {
    match status {
        PathStatus::Complete => "complete",
        PathStatus::Unreachable => "unreachable",
        PathStatus::StartOffMesh => "start_off_mesh",
        PathStatus::EndOffMesh => "end_off_mesh",
        PathStatus::TileNotLoaded => "tile_not_loaded",
        PathStatus::OutOfNodes => "out_of_nodes",
        PathStatus::OutputFull => "output_full",
        _ => "unknown",
    }
}
