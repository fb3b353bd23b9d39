//! A path from one point to another: snap both, search, and pull the string.

use super::{
    NavMesh,
    nearest::Anchor,
    nodes::{BYTES_PER_NODE, MAX_NODES, Nodes},
};
use crate::{
    error::{Error, Result},
    math::{Aabb, Vec3},
    memory::Storage,
    tile::{TileCoord, TileRange},
};

/// How a search for a path ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathStatus {
    /// The path reaches its end.
    Complete,
    /// No path does, and loading more tiles can't change that. The path gets as near as it can.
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
}

/// The ends of a path to find.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct PathQuery {
    from: Vec3,
    to: Vec3,
    reach: Option<Vec3>,
}

impl PathQuery {
    /// A path between two points. Each is first moved to the [nearest](NavMesh::nearest) ground
    /// within the agent's height sideways, and twice that up or down.
    pub fn new(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        Self { from: from.into(), to: to.into(), reach: None }
    }

    /// Looks for ground within these distances of each end, on the world's x, y and z.
    pub fn snap_within(self, reach: impl Into<Vec3>) -> Self {
        Self { reach: Some(reach.into()), ..self }
    }

    /// The bytes of scratch in which a search can reach so many polygons, 65,535 at most.
    /// [`Path::nodes`] says how many one did.
    pub const fn scratch_bytes(nodes: usize) -> usize {
        if nodes < MAX_NODES { nodes * BYTES_PER_NODE } else { MAX_NODES * BYTES_PER_NODE }
    }
}

/// The answer to a [`PathQuery`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path<'a> {
    /// Whether the path is whole, and if not, why.
    pub status: PathStatus,
    /// The start, each corner, and the end.
    pub points: &'a [Vec3],
    /// How many polygons the search reached.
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
    /// Finds a path, and writes its points to `points`. [`PathQuery::scratch_bytes`] sizes
    /// `scratch`.
    ///
    /// # Errors
    /// The query isn't finite, or the scratch is misaligned or has no room for even one node. All
    /// else is a [`PathStatus`].
    pub fn find_path<'a>(
        &self,
        query: &PathQuery,
        scratch: &mut [u8],
        points: &'a mut [Vec3],
    ) -> Result<Path<'a>> {
        let (from, to) = (self.checked_point(query.from)?, self.checked_point(query.to)?);
        let by_agent = Vec3::new(1.0, 2.0, 1.0) * self.grid().agent_height;
        let reach = query.reach.map_or(Ok(by_agent), |reach| self.checked_reach(reach))?;
        let mut nodes = Nodes::new(scratch, self.slots())?;

        let start = self.anchor(from, reach, PathStatus::StartOffMesh);
        let (start, goal) = match start
            .and_then(|start| Ok((start, self.anchor(to, reach, PathStatus::EndOffMesh)?)))
        {
            Ok(ends) => ends,
            Err(status) => return Ok(Path { status, points: &[], nodes: 0 }),
        };
        let (status, end) =
            self.corridor(&start, &goal, &mut nodes).ok_or(Error::Damaged("a tile has changed"))?;

        let (mut len, up) = (0, self.grid().up());
        let mut push = |point: Vec3| {
            points.get_mut(len).map(|slot| (*slot, len) = (up.to_world(point), len + 1))
        };
        let whole = push(start.position)
            .and_then(|()| self.pull_string(&nodes, &start, &end, &mut push))
            .and_then(|()| push(end.position));
        let status = whole.map_or(PathStatus::OutputFull, |()| status);
        Ok(Path { status, points: points.get(..len).unwrap_or_default(), nodes: nodes.len() })
    }

    /// Snaps an end to the mesh, or says why not.
    fn anchor(&self, point: Vec3, reach: Vec3, off_mesh: PathStatus) -> Result<Anchor, PathStatus> {
        let home = self.grid().tile_at_y_up(point);
        if self.is_missing(home) {
            return Err(PathStatus::TileNotLoaded);
        }
        self.snap(point, reach).ok_or_else(|| {
            let around = |step: i32| {
                TileCoord::new(home.x.saturating_add(step), home.z.saturating_add(step))
            };
            let in_reach = self.grid().tiles_in_y_up(&Aabb::new(point - reach, point + reach));
            let mut near =
                in_reach.intersection(&TileRange { first: around(-1), last: around(1) }).iter();
            if near.any(|coord| self.is_missing(coord)) {
                PathStatus::TileNotLoaded
            } else {
                off_mesh
            }
        })
    }

    /// Searches, leaves the nodes linked from the start, and returns where they lead.
    fn corridor(
        &self,
        start: &Anchor,
        goal: &Anchor,
        nodes: &mut Nodes<'_>,
    ) -> Option<(PathStatus, Anchor)> {
        let (status, last) = self.search(start, goal, nodes)?;
        let (end, last) =
            last.map(|last| (*goal, last)).or_else(|| self.nearest_reached(goal, nodes))?;
        nodes.reverse_links(last);
        Some((status, end))
    }
}
