//! The [`Navigator`]: a navmesh under one filter, and the filtered lookups that queries are built
//! from.

use super::{
    filter::{Ground, NavFilter, valid_cost},
    tiles::{
        Anchor, LoadedTiles, NavMesh, PolygonIndex, PolygonRef, PolygonSummary, PolygonView,
        Portal, SnapRegion,
    },
};
use crate::{
    error::{Error, Result},
    math::Vec3,
    memory::Storage,
    tile::{Grid, PolygonEdge, StoredPolygon},
};

/// All the queries on a navmesh, under one [filter](NavFilter). A navigator costs next to nothing
/// to make, and threads can share it.
///
/// Distances and costs on polygons are measured on the ground plane.
#[derive(Clone, Copy, Debug)]
pub struct Navigator<'a, F = ()> {
    pub(super) tiles: LoadedTiles<'a>,
    pub(super) filter: F,
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// The queries, for an agent that takes all ground that has a flag, at a cost of 1.
    #[inline]
    pub fn navigator(&self) -> Navigator<'_> {
        self.navigator_with(())
    }

    /// The queries, for an agent with a filter such as an [`&AreaFilter`](crate::AreaFilter).
    #[inline]
    pub fn navigator_with<F: NavFilter>(&self, filter: F) -> Navigator<'_, F> {
        Navigator { tiles: self.loaded_tiles(), filter }
    }
}

impl<'a> LoadedTiles<'a> {
    #[inline]
    pub(crate) fn navigator<F: NavFilter>(&self, filter: F) -> Navigator<'a, F> {
        Navigator { tiles: *self, filter }
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    #[inline]
    pub(crate) fn grid(&self) -> &Grid {
        self.tiles.grid()
    }

    /// The area, flags and geometry of the polygon or link that a reference names.
    ///
    /// # Errors
    /// The reference is stale.
    pub fn ground(&self, reference: PolygonRef) -> Result<Ground<'_>> {
        Ground::at(&self.tiles, self.tiles.resolve(reference)?).ok_or(Error::StaleHandle)
    }

    /// Whether a reference is current, and the filter lets the agent in.
    pub fn can_enter(&self, reference: PolygonRef) -> bool {
        self.ground(reference).is_ok_and(|ground| self.unit_cost(&ground).is_some())
    }

    /// The cost per unit of length on `ground`, or `None` if the agent can't enter it.
    #[inline]
    pub(super) fn unit_cost(&self, ground: &Ground<'_>) -> Option<f32> {
        if self.filter.passes(ground) { valid_cost(self.filter.cost(ground)) } else { None }
    }

    /// The cost per unit of length on `to`, and the toll for stepping there from `from`; or `None`
    /// if the agent can't take that step.
    #[inline]
    pub(super) fn step_cost(&self, from: &Ground<'_>, to: &Ground<'_>) -> Option<(f32, f32)> {
        Some((self.unit_cost(to)?, valid_cost(self.filter.toll(from, to))?))
    }

    #[inline]
    pub(super) fn ground_of(&self, index: PolygonIndex, stored: &StoredPolygon) -> Ground<'_> {
        Ground::of_polygon(&self.tiles, PolygonSummary::of(index, stored))
    }

    /// Whether the agent can enter a polygon.
    #[inline]
    pub(super) fn can_enter_polygon(&self, index: PolygonIndex, stored: &StoredPolygon) -> bool {
        self.unit_cost(&self.ground_of(index, stored)).is_some()
    }

    /// The nearest point within `reach` that the agent may stand on, with y up.
    pub(super) fn snap(&self, point: Vec3, reach: Vec3) -> Option<Anchor> {
        self.snap_in(point, SnapRegion::within(reach, self.tiles.grid()))
    }

    /// The nearest point in `region` that the agent may stand on, with y up.
    pub(super) fn snap_in(&self, point: Vec3, region: SnapRegion) -> Option<Anchor> {
        self.tiles.snap(point, region, &self.polygon_filter())
    }

    /// [`Self::snap_point`], with y up.
    pub(super) fn snap_standard(&self, point: Vec3) -> Option<Anchor> {
        self.tiles.snap_standard(point, &self.polygon_filter())
    }

    /// One closure for every snap, so that a program has one copy of the search.
    fn polygon_filter(&self) -> impl Fn(PolygonIndex, &StoredPolygon) -> bool + Copy {
        |index, stored| self.can_enter_polygon(index, stored)
    }
}

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// Calls `visit` with each portal on `edge` that the agent can step through. Returns whether
    /// the edge leads into a missing tile.
    #[inline]
    pub(super) fn for_each_passable_portal(
        &self,
        view: &PolygonView<'a>,
        edge: &PolygonEdge,
        mut visit: impl FnMut(Portal<'a>),
    ) -> bool {
        let from = self.ground_of(view.index, view.stored);
        self.tiles.for_each_portal_on_edge(view, edge, &mut |portal| {
            if self.step_cost(&from, &self.ground_of(portal.into, portal.beyond)).is_some() {
                visit(portal);
            }
        })
    }
}
