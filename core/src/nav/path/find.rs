//! A path from one point to another: the question, the answer, and the room for both.

use core::cell::Cell;

use super::{
    NavFilter, NavMesh, Navigator, PolygonRef, Route,
    errand::Finding,
    nodes::{BYTES_PER_NODE, MAX_NODES},
    route::Leg,
};
use crate::{
    error::Result,
    math::{IntoVec3, Vec3},
    memory::{Split, Storage},
};

/// How a search for a path ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PathStatus {
    /// The path reaches its end.
    Complete,
    /// No path does, and loading more tiles can't change that. The path gets as near as it can,
    /// unless [islands](NavMesh::island) ruled it out without a search: then there are no points.
    Unreachable,
    /// There is no navmesh within reach of the start. There are no points.
    StartOffMesh,
    /// There is no navmesh within reach of the end. There are no points.
    EndOffMesh,
    /// An end is in a tile that isn't loaded, and there are no points; or the only ways left lead
    /// into such tiles, and the path gets as near as it can.
    TileNotLoaded,
    /// The scratch ran out. The path gets as near as the search did.
    OutOfNodes,
    /// The path has more points than there is room for. These are its first.
    OutputFull,
    /// A sliced search was [stopped](super::Search::stop). The path gets as near as it had.
    Stopped,
}

/// The ends of a path to find.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct PathQuery {
    pub(super) from: Vec3,
    pub(super) to: Vec3,
    pub(super) reach: Option<Vec3>,
    pub(super) always_searches: bool,
}

impl PathQuery {
    /// A path between two points. Each is first moved to the [nearest](NavMesh::nearest) ground
    /// within the grid's [reach](crate::Grid::snap_reach).
    pub fn new(from: impl IntoVec3, to: impl IntoVec3) -> Self {
        Self { from: from.into_vec3(), to: to.into_vec3(), reach: None, always_searches: false }
    }

    /// Looks for ground within these distances of each end, on the world's x, y and z.
    pub fn snap_within(self, reach: impl IntoVec3) -> Self {
        Self { reach: Some(reach.into_vec3()), ..self }
    }

    /// Searches even for a goal on another island, so that the path gets as near to it as it can.
    /// That takes a node for each polygon of the start's island. With fewer it gets less near, and
    /// is [`PathStatus::Unreachable`] all the same.
    pub fn or_nearest(self) -> Self {
        Self { always_searches: true, ..self }
    }

    /// The bytes of scratch in which a search can reach so many polygons, 65,535 at most.
    /// [`Path::nodes`] says how many one did, and [`NavMesh::search_scratch_bytes`] is enough for
    /// any.
    pub const fn scratch_bytes(nodes: usize) -> usize {
        if nodes < MAX_NODES { nodes * BYTES_PER_NODE } else { MAX_NODES * BYTES_PER_NODE }
    }
}

/// The answer to a [`PathQuery`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Path<'a> {
    /// Whether the path is whole, and if not, why.
    pub status: PathStatus,
    /// The start, each corner, both ends of each link, and the end.
    pub points: &'a [Vec3],
    /// How many polygons and links the search reached.
    pub nodes: usize,
}

impl Path<'_> {
    /// The sum of the distances between its points.
    pub fn length(&self) -> f32 {
        self.points
            .iter()
            .zip(self.points.iter().skip(1))
            .fold(0.0, |sum, (from, to)| sum + from.distance(*to))
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Scratch in which any search of what is loaded now can reach all of it.
    pub fn search_scratch_bytes(&self) -> usize {
        PathQuery::scratch_bytes(self.most_nodes())
    }

    /// The most points that a path which is found in that scratch can have. Most have far fewer.
    pub fn most_points(&self) -> usize {
        // Its route lies in the scratch, and has at most a corner in each polygon.
        self.search_scratch_bytes() / size_of::<PolygonRef>() + 1
    }

    /// A link is a node for each way that it is taken.
    fn most_nodes(&self) -> usize {
        (self.polygon_count() + 2 * self.usage().links.used).max(1)
    }

    /// [`Navigator::find_path`], with no filter.
    ///
    /// # Errors
    /// The query isn't finite, or the scratch is misaligned or has no room for even one node.
    pub fn find_path<'p>(
        &self,
        query: &PathQuery,
        scratch: &mut [u8],
        points: &'p mut [Vec3],
    ) -> Result<Path<'p>> {
        self.navigator().find_path(query, scratch, points)
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Finds a path that is the cheapest or close to it, and writes its points to `points`.
    /// [`NavMesh::search_scratch_bytes`] and [`NavMesh::most_points`] are sizes that always do.
    ///
    /// # Errors
    /// The query isn't finite, or the scratch is misaligned or has no room for even one node. All
    /// else is a [`PathStatus`].
    #[inline(never)]
    pub fn find_path<'p>(
        &self,
        query: &PathQuery,
        scratch: &mut [u8],
        points: &'p mut [Vec3],
    ) -> Result<Path<'p>> {
        let Finding { status, start, end, polygons, memo, nodes } =
            match self.search(query, scratch)? {
                Ok(finding) => finding,
                Err(status) => return Ok(Path { status, points: &[], nodes: 0 }),
            };
        let mut len = 0;
        let mut is_whole = true;
        let up = self.map.grid().up();
        let mut push = |point: Vec3| {
            points.get_mut(len).map(|slot| (*slot, len) = (up.to_world(point), len + 1))
        };
        let (polygons, memo) = (polygons, memo).split(scratch);
        let memo = Cell::from_mut(memo).as_slice_of_cells();
        for leg in self.map.legs(start, polygons, end) {
            let leg = Leg { memo, ..leg? };
            // An end of the path may be at an end of a link, and is then given once.
            let is_point =
                leg.start.position == leg.end.position && leg.polygons.len() < polygons.len();
            is_whole = push(leg.start.position).is_some()
                && self.pull_string(&leg, &mut push)?
                && (is_point || push(leg.end.position).is_some());
        }
        let status = if is_whole { status } else { PathStatus::OutputFull };
        Ok(Path { status, points: points.get(..len).unwrap_or_default(), nodes })
    }

    /// Finds the polygons and links of that path, and leaves them in `scratch`.
    ///
    /// # Errors
    /// As [`Self::find_path`].
    pub fn find_route<'s>(&self, query: &PathQuery, scratch: &'s mut [u8]) -> Result<Route<'s>> {
        Ok(self
            .search(query, scratch)?
            .map_or_else(Route::none, |finding| self.route(&finding, scratch)))
    }
}
