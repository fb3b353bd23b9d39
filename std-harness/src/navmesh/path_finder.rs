//! Path queries with heap buffers, sized by default for any path on the navmesh.

use trailcast::{
    AreaFilter, Grid, Ground, Link, LinkKind, Markers, NavFilter, Navigator, Path, PathQuery,
    PathStatus, PolygonRef, Result, Vec3, Waypoint, WaypointKind, draw::PathView,
};

use super::LoadedNavMesh;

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

/// A navmesh with the buffers to search it.
pub(crate) struct PathFinder<'a> {
    pub(crate) navmesh: &'a LoadedNavMesh,
    pub(crate) filter: PathFilter,
    pub(crate) scratch: Vec<u8>,
    /// Whether the scratch is too small for a thorough search of the whole navmesh.
    may_run_out: bool,
    pub(crate) points: Vec<Vec3>,
}

/// A path that owns its points and its route's polygons, so that it can be drawn later.
#[derive(Clone, Debug)]
pub(crate) struct OwnedPath {
    pub(crate) status: PathStatus,
    pub(crate) length: f32,
    pub(crate) points: Vec<Vec3>,
    pub(crate) polygons: Vec<PolygonRef>,
    /// Each link that it takes, after the index of the point where that starts.
    links: Vec<(usize, Link)>,
}

/// A link that a path takes, with the path's points at its two ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TakenLink {
    pub(crate) link: Link,
    pub(crate) ends: [Vec3; 2],
}

impl<'a> PathFinder<'a> {
    /// `nodes` limits the search. With `None`, there are enough for the whole navmesh.
    pub(crate) fn new(navmesh: &'a LoadedNavMesh, nodes: Option<usize>) -> Self {
        let scratch =
            vec![0; nodes.map_or(navmesh.search_scratch_bytes(), PathQuery::scratch_bytes)];
        let points = vec![Vec3::ZERO; navmesh.most_points()];
        let may_run_out = scratch.len() < navmesh.search_scratch_bytes()
            || scratch.len() == PathQuery::scratch_bytes(usize::MAX);
        Self { navmesh, filter: PathFilter::default(), scratch, may_run_out, points }
    }

    pub(crate) fn navigator(&self) -> Navigator<'_, &PathFilter> {
        self.navmesh.navigator_with(&self.filter)
    }

    /// Finds a path, which ends at the nearest reachable point if the end is unreachable.
    pub(crate) fn find(&mut self, query: &PathQuery) -> Result<Path<'_>> {
        let query = self.best_query(query)?;
        let navigator = self.navmesh.navigator_with(&self.filter);
        navigator.find_path(&query, &mut self.scratch, &mut self.points)
    }

    /// The query for a thorough search, unless that runs out of nodes on even ground, where a plain
    /// one is nearly as good.
    pub(crate) fn best_query(&mut self, query: &PathQuery) -> Result<PathQuery> {
        let plain = query.or_nearest();
        let navigator = self.navmesh.navigator_with(&self.filter);
        let runs_out = self.may_run_out
            && self.filter.is_uniform()
            && navigator.find_route(&plain.thorough(), &mut self.scratch)?.status
                == PathStatus::OutOfNodes;
        Ok(if runs_out { plain } else { plain.thorough() })
    }

    /// The links that [`Self::find`]'s path takes, in order.
    pub(crate) fn links_taken(&mut self, query: &PathQuery) -> Result<Vec<TakenLink>> {
        if self.navmesh.usage().links.used == 0 {
            return Ok(Vec::new());
        }
        let query = self.best_query(query)?;
        let navigator = self.navmesh.navigator_with(&self.filter);
        let route = navigator.find_route(&query, &mut self.scratch)?;
        let mut slots = vec![Waypoint::default(); 2 * route.polygons.len() + 2];
        let waypoints = navigator.waypoints(&route, Markers::None, &mut slots)?.found();
        let taken = waypoints.windows(2).filter_map(|pair| {
            let WaypointKind::LinkStart(id) = pair[0].kind else { return None };
            let ends = [pair[0].position, pair[1].position];
            Some(TakenLink { link: self.navmesh.link(id)?, ends })
        });
        Ok(taken.collect())
    }

    /// Like [`Self::find`], but copies the path and its route out of the buffers.
    pub(crate) fn find_owned(&mut self, query: &PathQuery) -> Result<OwnedPath> {
        let taken = self.links_taken(query)?;
        let query = self.best_query(query)?;
        let navigator = self.navmesh.navigator_with(&self.filter);
        let polygons = navigator.find_route(&query, &mut self.scratch)?.polygons.to_vec();
        let path = navigator.find_path(&query, &mut self.scratch, &mut self.points)?;
        let mut segments = path.points.windows(2).enumerate();
        let links = taken.iter().filter_map(|TakenLink { link, ends }| {
            segments.find(|(_, segment)| segment == ends).map(|(index, _)| (index, *link))
        });
        Ok(OwnedPath {
            status: path.status,
            length: path.length(),
            points: path.points.to_vec(),
            polygons,
            links: links.collect(),
        })
    }
}

impl OwnedPath {
    pub(crate) fn view(&self, grid: &Grid) -> PathView<'_> {
        PathView::new(&self.points, grid).with_links(&self.links)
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

impl std::fmt::Display for OwnedPath {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "path: {}, length {:.2}", status_name(self.status), self.length)
    }
}
