//! Path queries in buffers that grow with the navmesh.

use anyhow::Result;
use trailcast::{
    Link, Markers, NavFilter, PathQuery, PathStatus, Route, Vec3, Waypoint, WaypointKind,
};

use super::LoadedNavMesh;

/// A path that owns its points.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OwnedPath {
    /// Whether the path reaches its end, and if not, why.
    pub status: PathStatus,
    /// The start, each corner, both ends of each link, and the end.
    pub points: Vec<Vec3>,
    /// The off-mesh links that it takes, in order.
    pub links: Vec<TakenLink>,
    /// The filter's [cost](trailcast::Path::cost) of the whole path.
    pub cost: f32,
    /// The most nodes that the search held at once.
    pub nodes: usize,
}

impl OwnedPath {
    /// The sum of the distances between its points.
    pub fn length(&self) -> f32 {
        self.points.windows(2).fold(0.0, |sum, ends| sum + ends[0].distance(ends[1]))
    }
}

/// A link that a path takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TakenLink {
    /// The link.
    pub link: Link,
    /// The path's points at which it is entered and left.
    pub ends: [Vec3; 2],
}

/// The buffers for one search at a time, on any navmesh. A [`World`](crate::World) keeps its own.
#[derive(Clone, Debug, Default)]
pub struct PathFinder {
    scratch: Vec<u8>,
    points: Vec<Vec3>,
    max_nodes: Option<usize>,
    max_points: Option<usize>,
}

impl PathFinder {
    /// A finder whose searches and paths may be cut short. `None` is no limit, as by default.
    pub fn with_limits(max_nodes: Option<usize>, max_points: Option<usize>) -> Self {
        Self { max_nodes, max_points, ..Self::default() }
    }

    /// Finds a path by a [thorough](PathQuery::thorough) search. If that runs out of nodes on even
    /// ground, a plain one takes its place.
    ///
    /// # Errors
    /// The query isn't finite. All else is a status.
    pub fn find(
        &mut self,
        navmesh: &LoadedNavMesh,
        query: &PathQuery,
        filter: &impl NavFilter,
    ) -> Result<OwnedPath> {
        let query = self.prepare(navmesh, query, filter)?;
        let navigator = navmesh.navigator_with(filter);
        self.points
            .resize(navmesh.most_points().min(self.max_points.unwrap_or(usize::MAX)), Vec3::ZERO);
        let path = navigator.find_path(&query, &mut self.scratch, &mut self.points)?;
        let mut links = Vec::new();
        if navmesh.usage().links.used > 0 {
            let route = navigator.find_route(&query, &mut self.scratch)?;
            let mut slots = vec![Waypoint::default(); 2 * route.polygons.len() + 2];
            let waypoints = navigator.waypoints(&route, Markers::None, &mut slots)?.found();
            links.extend(waypoints.windows(2).filter_map(|pair| {
                let WaypointKind::LinkStart(id) = pair[0].kind else { return None };
                Some(TakenLink {
                    link: navmesh.link(id)?,
                    ends: [pair[0].position, pair[1].position],
                })
            }));
        }
        let trailcast::Path { status, points, cost, nodes, .. } = path;
        Ok(OwnedPath { status, points: points.to_vec(), links, cost, nodes })
    }

    /// The polygons and links that [`Self::find`]'s path runs through, for a
    /// [`Corridor`](trailcast::Corridor) to follow.
    ///
    /// # Errors
    /// As [`Self::find`].
    pub fn route(
        &mut self,
        navmesh: &LoadedNavMesh,
        query: &PathQuery,
        filter: &impl NavFilter,
    ) -> Result<Route<'_>> {
        let query = self.prepare(navmesh, query, filter)?;
        Ok(navmesh.navigator_with(filter).find_route(&query, &mut self.scratch)?)
    }

    /// The query that [`Self::find`] runs and the scratch that it runs in, to draw the search.
    #[doc(hidden)]
    pub fn into_search(
        mut self,
        navmesh: &LoadedNavMesh,
        query: &PathQuery,
        filter: &impl NavFilter,
    ) -> Result<(PathQuery, Vec<u8>)> {
        Ok((self.prepare(navmesh, query, filter)?, self.scratch))
    }

    /// Sizes the scratch, and chooses between a thorough search and a plain one.
    fn prepare(
        &mut self,
        navmesh: &LoadedNavMesh,
        query: &PathQuery,
        filter: &impl NavFilter,
    ) -> Result<PathQuery> {
        let ample = navmesh.search_scratch_bytes();
        let bytes = self.max_nodes.map_or(ample, PathQuery::scratch_bytes);
        self.scratch.resize(bytes, 0);
        let runs_out = (bytes < ample || bytes == PathQuery::scratch_bytes(usize::MAX))
            && filter.is_uniform()
            && navmesh
                .navigator_with(filter)
                .find_route(&query.thorough(), &mut self.scratch)?
                .status
                == PathStatus::OutOfNodes;
        Ok(if runs_out { *query } else { query.thorough() })
    }
}
