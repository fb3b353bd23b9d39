//! Finding a whole path or route in one call, and the buffer sizes that always suffice.

use super::{finish::PathTotals, request::PathRequest};
use crate::{
    error::Result,
    math::Vec3,
    memory::{Storage, aligned},
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        route::{PathQuery, PathStatus, Route},
        search::{Budget, Explored, NodeTable},
        tiles::{NavMesh, PolygonRef, ample_nodes, scratch_bytes_for},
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
    /// The filter's cost of the whole path: its length on the ground plane times each polygon's
    /// cost per unit, each link's length in space times its own, and every toll.
    pub cost: f32,
    /// The most nodes that the search held at once.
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
    /// Scratch in which any search of what is loaded now can reach all of it, even a
    /// [thorough](PathQuery::thorough) one. A plain search needs a seventh of this at most.
    pub fn search_scratch_bytes(&self) -> usize {
        scratch_bytes_for(self.most_nodes())
    }

    /// The most points that a path can have, if it is found in [`Self::search_scratch_bytes`] of
    /// scratch. Most paths have far fewer.
    pub fn most_points(&self) -> usize {
        // A path bends once at most at each portal, and its route lies in the scratch.
        self.most_nodes().min(self.search_scratch_bytes() / size_of::<PolygonRef>()) + 1
    }

    fn most_nodes(&self) -> usize {
        let has_guide = self.loaded_tiles().guide_planner().is_some();
        ample_nodes(self.polygon_count(), self.usage().links.used, has_guide)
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
        let scratch = aligned(scratch);
        let mut request = PathRequest::new(self, query, scratch)?;
        let PathTotals { cost, points: points_needed } =
            self.run_request(&mut request, scratch, Some(points))?;
        let PathRequest { status: route_status, nodes, .. } = request;
        let (status, points) = match points.get(..points_needed) {
            Some(points) => (route_status, points),
            None => (PathStatus::OutputFull, &*points),
        };
        Ok(Path { status, route_status, points, points_needed, cost, nodes })
    }

    #[inline(always)]
    fn run_request(
        &self,
        request: &mut PathRequest,
        scratch: &mut [u8],
        mut points: Option<&mut [Vec3]>,
    ) -> Result<PathTotals> {
        loop {
            let budget = &mut Budget::unlimited();
            if let Some(totals) =
                request.advance(self, scratch, (points.as_deref_mut(), None), budget)?
            {
                return Ok(totals);
            }
        }
    }

    /// The length in space of the path through a route, links included.
    pub(in crate::nav) fn route_length(&self, route: &Route<'_>) -> Result<f32> {
        if route.polygons.is_empty() {
            return Ok(0.0);
        }
        let tiles = &self.tiles;
        let ends = tiles.route_ends(route)?;
        let mut length = 0.0;
        let mut last = ends[0].position;
        let mut go_to =
            |point: Vec3| length += core::mem::replace(&mut last, point).distance(point);
        for leg in tiles.legs(&ends, route.polygons) {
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
        let scratch = aligned(scratch);
        let mut request = PathRequest::new(self, query, scratch)?;
        let totals = self.run_request(&mut request, scratch, None)?;
        Ok(Route {
            polygons: request.polygons(scratch),
            ..request.route_without_polygons(&self.tiles, totals)
        })
    }

    /// Makes the search that [`Self::find_path`] would, and returns its nodes in place of a path.
    /// It doesn't use the guide.
    ///
    /// # Errors
    /// As [`Self::find_path`].
    pub fn explore<'a>(&'a self, query: &PathQuery, scratch: &'a mut [u8]) -> Result<Explored<'a>> {
        let scratch = aligned(scratch);
        let mut search = PathRequest::new(self, query, scratch)?.search;
        let mut nodes = NodeTable::new(scratch)?;
        if search.aim.is_on_ground() {
            search.run(self, &mut nodes, &mut Budget::unlimited())?;
        }
        Ok(Explored { tiles: &self.tiles, nodes: nodes.into_all() })
    }
}
