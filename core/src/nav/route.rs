//! What path queries take and give: a [`PathQuery`], a [`PathStatus`], and a [`Route`] of polygons
//! and links.

use super::tiles::{Anchor, LoadedTiles, NavPoint, PolygonRef, scratch_bytes_for};
use crate::{
    error::Result,
    math::{IntoVec3, Vec3},
};

/// How a search for a path ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PathStatus {
    /// The path reaches its end.
    Complete,
    /// No path reaches the end, and loading more tiles can't change that. The path gets as near as
    /// it can, unless [islands](crate::NavMesh::island) ruled it out without a search: then there
    /// are no points.
    Unreachable,
    /// There is no navmesh within reach of the start. There are no points.
    StartOffMesh,
    /// There is no navmesh within reach of the end. There are no points, unless
    /// [`PathQuery::or_nearest`] found ground nearby to approach.
    EndOffMesh,
    /// An end is in a tile that isn't loaded, and there are no points; or the only routes left lead
    /// into such tiles, and the path gets as near as it can.
    TileNotLoaded,
    /// The scratch ran out. The path gets as near as the search did.
    OutOfNodes,
    /// The path has more points than the buffer holds. The buffer has the first of them, and
    /// [`Path::route_status`](crate::Path::route_status) says whether the whole path reaches its
    /// end.
    OutputFull,
    /// A sliced search was [stopped](crate::Search::stop). The path gets as near as the search had.
    /// A [corridor](crate::Corridor::status) has this status once its route no longer joins its
    /// agent to its goal.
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
    pub(super) must_be_complete: bool,
    pub(super) is_thorough: bool,
}

impl PathQuery {
    /// A path between two points. Each is first [snapped](crate::Navigator::snap_point) to the
    /// ground under it, or out of a wall's margin.
    pub fn new(from: impl IntoVec3, to: impl IntoVec3) -> Self {
        Self {
            from: from.into_vec3(),
            to: to.into_vec3(),
            reach: None,
            always_searches: false,
            must_be_complete: false,
            is_thorough: false,
        }
    }

    /// Moves each end to the [nearest](crate::Navigator::nearest) ground within these distances,
    /// on the world's x, y and z. With a wide reach, that may be on another storey or behind a wall.
    pub fn snap_within(self, reach: impl IntoVec3) -> Self {
        Self { reach: Some(reach.into_vec3()), ..self }
    }

    /// Searches even for a goal on another island, so that the path gets as near to it as it can.
    /// That takes a node for each polygon of the start's island. With fewer nodes the path may end
    /// farther away, and is [`PathStatus::OutOfNodes`].
    ///
    /// Unless a [reach](Self::snap_within) is given, the path also approaches a goal that is off the
    /// navmesh, and is [`PathStatus::EndOffMesh`]. There must be ground within twice the agent's
    /// height above or below the goal, and sideways within its height or three radii.
    pub fn or_nearest(self) -> Self {
        Self { always_searches: true, must_be_complete: false, ..self }
    }

    /// Gives no points at all unless the goal is reached, so that an agent stays where it is. It is
    /// the opposite of [`Self::or_nearest`], and the later of the two counts.
    pub fn or_nothing(self) -> Self {
        Self { always_searches: false, must_be_complete: true, ..self }
    }

    /// Keeps the best path through each portal, and not just into each polygon. That gives shorter
    /// paths through dense clutter, for two to four times the nodes. A search is thorough anyway
    /// if its filter's [costs differ](crate::NavFilter::is_varied).
    pub fn thorough(self) -> Self {
        Self { is_thorough: true, ..self }
    }

    /// The bytes of scratch in which a search can hold `nodes` nodes, 65,535 at most. A plain search
    /// takes one for each polygon that it reaches, and a [thorough](Self::thorough) one for each
    /// portal. [`Path::nodes`](crate::Path::nodes) says how many a search did take, and
    /// [`NavMesh::search_scratch_bytes`](crate::NavMesh::search_scratch_bytes) is enough for any
    /// search.
    pub const fn scratch_bytes(nodes: usize) -> usize {
        scratch_bytes_for(nodes)
    }
}

/// The polygons and links from one point to another. [`Navigator::waypoints`] gives the path
/// through them, and a [`Corridor`](crate::Corridor) follows them.
///
/// [`Navigator::waypoints`]: crate::Navigator::waypoints
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Route<'a> {
    /// Whether the route reaches the end that was asked for, and if not, why.
    pub status: PathStatus,
    /// Where the route starts. It means nothing if there are no polygons.
    pub start: NavPoint,
    /// Where the route ends. It means nothing if there are no polygons.
    pub end: NavPoint,
    /// The polygons and links in order, from the start's polygon to the end's.
    pub polygons: &'a [PolygonRef],
    /// The [cost](crate::Path::cost) of the path through the route, if a search found it.
    /// [`Navigator::route_cost`](crate::Navigator::route_cost) measures any route.
    pub cost: Option<f32>,
    /// The most nodes that the search held at once.
    pub nodes: usize,
}

impl<'a> Route<'a> {
    /// A route of the caller's own, in which each polygon or link leads to the next.
    pub const fn new(start: NavPoint, end: NavPoint, polygons: &'a [PolygonRef]) -> Self {
        Self { status: PathStatus::Complete, start, end, polygons, cost: None, nodes: 0 }
    }

    pub(crate) fn none(status: PathStatus) -> Self {
        Self { status, ..Self::new(NavPoint::default(), NavPoint::default(), &[]) }
    }
}

impl LoadedTiles<'_> {
    /// Checks a route's start and end.
    pub(super) fn route_ends(&self, route: &Route<'_>) -> Result<[Anchor; 2]> {
        Ok([self.anchor(&route.start)?, self.anchor(&route.end)?])
    }
}
