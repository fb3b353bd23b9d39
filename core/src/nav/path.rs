//! A path from one point to another: snap both, search, tighten, and pull the string.

use core::cell::Cell;

use super::{
    NavFilter, NavMesh, Navigator, PolygonRef, Route,
    navigator::{Anchor, BROKEN},
    nodes::{BYTES_PER_NODE, FIRST_NODE, MAX_NODES, Nodes},
    quest::{Aim, Outcome, Quest},
    route::{KnownOpening, Leg, Trail},
    tighten::MAX_FAN,
};
use crate::{
    error::{Error, Result},
    math::{Vec2, Vec3},
    memory::{Extent, Split, Storage},
};

/// How a search for a path ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    from: Vec3,
    to: Vec3,
    reach: Option<Vec3>,
    always_searches: bool,
}

impl PathQuery {
    /// A path between two points. Each is first moved to the [nearest](NavMesh::nearest) ground
    /// within the agent's height sideways, and twice that up or down.
    pub fn new(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        Self { from: from.into(), to: to.into(), reach: None, always_searches: false }
    }

    /// Looks for ground within these distances of each end, on the world's x, y and z.
    pub fn snap_within(self, reach: impl Into<Vec3>) -> Self {
        Self { reach: Some(reach.into()), ..self }
    }

    /// Searches even for a goal on another island, so that the path gets as near to it as it can.
    /// That takes a node for each polygon of the start's island.
    pub fn as_near_as_possible(self) -> Self {
        Self { always_searches: true, ..self }
    }

    /// The bytes of scratch in which a search can reach so many polygons, 65,535 at most.
    /// [`Path::nodes`] says how many one did.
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

/// A search for a path, once both ends are on the mesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Errand {
    pub(super) quest: Quest,
    pub(super) goal: Anchor,
}

/// A route that lies at the start of a search's scratch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Finding {
    status: PathStatus,
    start: Anchor,
    end: Anchor,
    polygons: Extent<PolygonRef>,
    memo: Extent<KnownOpening>,
    nodes: usize,
}

impl<F: NavFilter> Navigator<'_, F> {
    /// Finds a path that is the cheapest or close to it, and writes its points to `points`.
    /// [`PathQuery::scratch_bytes`] sizes `scratch`.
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
        let (mut len, mut is_whole, up) = (0, true, self.map.grid().up());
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

    pub(super) fn route<'s>(&self, finding: &Finding, scratch: &'s [u8]) -> Route<'s> {
        let [start, end] = [finding.start, finding.end].map(|end| self.map.point(&end));
        Route {
            status: finding.status,
            start,
            end,
            polygons: finding.polygons.of(scratch),
            nodes: finding.nodes,
        }
    }

    fn search(&self, query: &PathQuery, scratch: &mut [u8]) -> Result<Result<Finding, PathStatus>> {
        Nodes::resume(scratch, &self.map, Default::default())?;
        let mut errand = match self.prepare(query)? {
            Ok(errand) => errand,
            Err(status) => return Ok(Err(status)),
        };
        let mut nodes = Nodes::new(scratch, &self.map)?;
        self.open(&mut errand.quest, &mut nodes).ok_or(BROKEN)?;
        let outcome = self.run(&mut errand.quest, &mut nodes, u32::MAX).ok_or(BROKEN)?;
        let finding = self.conclude(&errand, outcome, nodes)?;
        self.polish(finding, scratch).map(Ok)
    }

    /// Snaps both ends, or gives the status of a query that needs no search.
    #[inline(never)]
    pub(super) fn prepare(&self, query: &PathQuery) -> Result<Result<Errand, PathStatus>> {
        let map = &self.map;
        let (from, to) = (map.checked_point(query.from)?, map.checked_point(query.to)?);
        let by_agent = Vec3::new(1.0, 2.0, 1.0) * map.grid().agent_height;
        let reach = query.reach.map_or(Ok(by_agent), |reach| map.checked_reach(reach))?;
        let snap = |point: Vec3, off_mesh: PathStatus| {
            let found = if map.is_missing(map.grid().tile_at_y_up(point)) {
                None
            } else {
                self.snap(point, reach)
            };
            found.ok_or_else(|| {
                if map.is_missing_near(point, reach) { PathStatus::TileNotLoaded } else { off_mesh }
            })
        };
        Ok(snap(from, PathStatus::StartOffMesh).and_then(|start| {
            let goal = snap(to, PathStatus::EndOffMesh)?;
            let is_refused = !query.always_searches && map.are_apart(start.place, goal.place);
            let errand = Errand { quest: Quest::new(start, Aim::Goal(goal)), goal };
            if is_refused { Err(PathStatus::Unreachable) } else { Ok(errand) }
        }))
    }

    /// Ends a search, with the route to the goal or else to the nearest point that it reached.
    #[inline(never)]
    pub(super) fn conclude(
        &self,
        errand: &Errand,
        outcome: Outcome,
        nodes: Nodes<'_>,
    ) -> Result<Finding> {
        let Errand { quest, goal } = errand;
        let status = match outcome {
            Outcome::Found(_) => PathStatus::Complete,
            Outcome::OutOfBudget => PathStatus::Stopped,
            _ if self.map.are_apart(quest.start.place, goal.place) => PathStatus::Unreachable,
            Outcome::Ended => quest.shortfall().unwrap_or(PathStatus::Unreachable),
        };
        let (end, last) = match outcome {
            Outcome::Found(last) => (*goal, last),
            _ => self.nearest_reached(goal, &nodes).unwrap_or((quest.start, FIRST_NODE)),
        };
        let reached = nodes.all().len();
        let polygons = Extent::new(0, nodes.into_route(last));
        Ok(Finding {
            status,
            start: quest.start,
            end,
            polygons,
            memo: Extent::default(),
            nodes: reached,
        })
    }

    /// Tightens a route, in the scratch that its search no longer needs.
    #[inline(never)]
    pub(super) fn polish(&self, mut finding: Finding, scratch: &mut [u8]) -> Result<Finding> {
        // The memo takes the end of the scratch: at most half of what the route is unlikely to need.
        let (bytes, len) = (scratch.len().min(u32::MAX as usize) & !3, finding.polygons.len());
        let ample_room = (2 * len + 128) * size_of::<PolygonRef>();
        let spare = bytes.saturating_sub(ample_room) / 2;
        let memo_len = (len + MAX_FAN).min(spare / size_of::<KnownOpening>());
        finding.memo = Extent::new(bytes - memo_len * size_of::<KnownOpening>(), memo_len);
        let room = Extent::new(0, finding.memo.offset() / size_of::<PolygonRef>());
        let (room, memo) = (room, finding.memo).split(scratch);
        memo.fill(KnownOpening::NONE);
        let mut trail = Trail { room, len, memo: Cell::from_mut(memo).as_slice_of_cells() };
        match self.tighten(finding.start, &mut trail, &finding.end) {
            Ok(()) => {}
            Err(Error::Full { .. }) => finding.status = PathStatus::OutOfNodes,
            Err(_) => return Err(BROKEN),
        }
        Ok(Finding { polygons: finding.polygons.with_len(trail.len), ..finding })
    }

    /// Of all the polygons that a search reached, the point nearest to the goal, and its node.
    fn nearest_reached(&self, goal: &Anchor, nodes: &Nodes<'_>) -> Option<(Anchor, u16)> {
        let (goal_tile, mut nearest, mut least) =
            (self.map.tile(goal.place.slot())?, None, f32::INFINITY);
        let scale = goal_tile.placement().scale();
        let squared = |offset: Vec3| (offset * scale).squared();
        // A search heads for the goal, so its last nodes are likely to rule most others out.
        for (index, node) in nodes.all().iter().enumerate().rev() {
            let Some(face) = self.map.face(node.place) else { continue };
            let target = goal.local
                + Vec3::from(goal_tile.corner_from(&face.tile).map(|units| units as f32));
            if squared(face.stored.bounds().gap_to(target)) <= least {
                let anchor = Anchor::nearest_in(&face, Vec2::of(target));
                if squared(anchor.local - target) <= least {
                    (nearest, least) =
                        (Some((anchor, index as u16)), squared(anchor.local - target));
                }
            }
        }
        nearest
    }
}
