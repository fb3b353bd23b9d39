//! Nearest-point and height queries, as Detour's `findNearestPoly`, `closestPointOnPoly` and
//! `getPolyHeight`.

use crate::{
    error::Result,
    math::{IntoVec3, Vec2, Vec3},
    memory::Storage,
    nav::{
        filter::NavFilter,
        navigator::Navigator,
        tiles::{Anchor, NavMesh, NavPoint, PolygonRef},
    },
};

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// [`Navigator::nearest`], with no filter.
    ///
    /// # Errors
    /// The point or the reach isn't finite, or the reach is negative.
    pub fn nearest(&self, point: impl IntoVec3, reach: impl IntoVec3) -> Result<Option<NavPoint>> {
        self.navigator().nearest(point, reach)
    }

    /// [`Navigator::snap_point`], with no filter.
    ///
    /// # Errors
    /// The point isn't finite.
    pub fn snap_point(&self, point: impl IntoVec3) -> Result<Option<NavPoint>> {
        self.navigator().snap_point(point)
    }
}

impl<F: NavFilter> Navigator<'_, F> {
    /// The ground that a path to `point` ends on by default: the ground under a point on a body, or
    /// the nearest outside a wall's margin.
    ///
    /// It looks down by the agent's height, up by its climb and a cell height, and sideways by 1.75
    /// radii or one cell, whichever is more. Of two storeys in reach, it takes the one under the
    /// point.
    ///
    /// # Errors
    /// The point isn't finite.
    pub fn snap_point(&self, point: impl IntoVec3) -> Result<Option<NavPoint>> {
        let point = self.tiles.checked_point(point.into_vec3())?;
        Ok(self.snap_standard(point).map(|anchor| self.tiles.point(&anchor)))
    }

    /// The nearest point that the agent may stand on, within `reach` of `point` on each axis. With
    /// no reach sideways, that gives the height of the ground.
    ///
    /// Ground straight above or below counts as nearer by the agent's climb, so a point that hovers
    /// over a slope or a stair doesn't move sideways.
    ///
    /// # Errors
    /// The point or the reach isn't finite, or the reach is negative.
    pub fn nearest(&self, point: impl IntoVec3, reach: impl IntoVec3) -> Result<Option<NavPoint>> {
        let point = self.tiles.checked_point(point.into_vec3())?;
        let reach = self.tiles.checked_reach(reach.into_vec3())?;
        Ok(self.snap(point, reach).map(|anchor| self.tiles.point(&anchor)))
    }

    /// The point of one polygon that is nearest on the ground plane.
    ///
    /// # Errors
    /// The reference is stale or a link's, or the point isn't finite.
    pub fn nearest_in(&self, polygon: PolygonRef, point: impl IntoVec3) -> Result<NavPoint> {
        self.project(polygon, point.into_vec3()).map(|(anchor, _)| self.tiles.point(&anchor))
    }

    /// The height of a polygon's surface straight above or below a point, edges included.
    ///
    /// # Errors
    /// The reference is stale or a link's, or the point isn't finite.
    pub fn height(&self, polygon: PolygonRef, point: impl IntoVec3) -> Result<Option<f32>> {
        let (anchor, is_over) = self.project(polygon, point.into_vec3())?;
        Ok(is_over.then_some(anchor.position.y))
    }

    /// The polygon's nearest point in 2D, and whether `point` is over the polygon, to within
    /// rounding.
    fn project(&self, polygon: PolygonRef, point: Vec3) -> Result<(Anchor, bool)> {
        let view = self.tiles.checked_polygon(polygon)?;
        let point = self.tiles.checked_point(point)?;
        let anchor =
            Anchor::nearest_in(&view, Vec2::from_xz(view.tile.transform().local_position(point)));
        let over = Vec3 { y: anchor.position.y, ..point };
        let is_over = (anchor.position - over).all_within(self.tiles.rounding_at(point));
        Ok((Anchor { position: if is_over { over } else { anchor.position }, ..anchor }, is_over))
    }
}
