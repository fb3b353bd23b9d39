//! Finding a whole path or route in one call, and the buffer sizes that always suffice.

use core::cell::Cell;

use super::{leg::Leg, request::FoundRoute};
use crate::{
    error::Result,
    math::Vec3,
    memory::{SplitBorrow, Storage},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, PathStatus, Route},
        tiles::{NavMesh, PolygonRef},
    },
};

/// The answer to a [`PathQuery`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Path<'a> {
    /// Whether the path reaches its end, and if not, why.
    pub status: PathStatus,
    /// How the search ended. It differs from `status` only when that is
    /// [`PathStatus::OutputFull`].
    pub route_status: PathStatus,
    /// The start, each corner, both ends of each link, and the end.
    pub points: &'a [Vec3],
    /// How many points the path has, including any that didn't fit.
    pub points_needed: usize,
    /// How many polygons and links the search reached.
    pub nodes: usize,
}

impl<'a> Path<'a> {
    fn new(
        route_status: PathStatus,
        buffer: &'a [Vec3],
        points_needed: usize,
        nodes: usize,
    ) -> Self {
        let (status, points) = match buffer.get(..points_needed) {
            Some(points) => (route_status, points),
            None => (PathStatus::OutputFull, buffer),
        };
        Self { status, route_status, points, points_needed, nodes }
    }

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

    /// The most points that a path can have, if it is found in [`Self::search_scratch_bytes`] of
    /// scratch. Most paths have far fewer.
    pub fn most_points(&self) -> usize {
        // The path's route lies in the scratch, and has at most one corner in each polygon.
        self.search_scratch_bytes() / size_of::<PolygonRef>() + 1
    }

    /// A link takes one node for each direction.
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
    /// [`NavMesh::search_scratch_bytes`] and [`NavMesh::most_points`] are sizes that always
    /// suffice.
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
        let FoundRoute { status, start, end, polygons, portal_cache, nodes } =
            match self.search_route(query, scratch)? {
                Ok(found) => found,
                Err(status) => return Ok(Path::new(status, &[], 0, 0)),
            };
        let mut len = 0;
        let up = self.tiles.grid().up();
        let mut push = |point: Vec3| {
            if let Some(slot) = points.get_mut(len) {
                *slot = up.to_world(point);
            }
            len += 1;
        };
        let (polygons, portal_cache) = (polygons, portal_cache).split(scratch);
        let portal_cache = Cell::from_mut(portal_cache).as_slice_of_cells();
        for leg in self.tiles.legs(start, polygons, end) {
            let leg = Leg { portal_cache, ..leg? };
            // A leg has no length if the path starts or ends at an end of a link. Its one point is
            // written only once.
            let is_point =
                leg.start.position == leg.end.position && leg.polygons.len() < polygons.len();
            push(leg.start.position);
            self.pull_string(&leg, &mut push)?;
            if !is_point {
                push(leg.end.position);
            }
        }
        Ok(Path::new(status, points, len, nodes))
    }

    /// The length in space of the path through a route, links included.
    pub(in crate::nav) fn route_length(&self, route: &Route<'_>) -> Result<f32> {
        if route.polygons.is_empty() {
            return Ok(0.0);
        }
        let tiles = &self.tiles;
        let start = tiles.anchor(&route.start)?;
        let mut length = 0.0;
        let mut last = start.position;
        let mut go_to =
            |point: Vec3| length += core::mem::replace(&mut last, point).distance(point);
        for leg in tiles.legs(start, route.polygons, tiles.anchor(&route.end)?) {
            let leg = leg?;
            go_to(leg.start.position);
            self.pull_string(&leg, &mut go_to)?;
            go_to(leg.end.position);
        }
        Ok(length)
    }

    /// Finds the polygons and links that [`Self::find_path`]'s path runs through, and leaves them
    /// in `scratch`.
    ///
    /// # Errors
    /// As [`Self::find_path`].
    pub fn find_route<'s>(&self, query: &PathQuery, scratch: &'s mut [u8]) -> Result<Route<'s>> {
        Ok(self
            .search_route(query, scratch)?
            .map_or_else(Route::none, |found| self.to_route(&found, scratch)))
    }
}
