//! The route from a flood's start to a point that it reached, tightened as any other route is.

use super::{finish::RouteFinish, route_buffer::RouteBuffer};
use crate::{
    error::{Buffer, Error, Result},
    nav::{
        filter::NavFilter,
        route::Route,
        search::{Budget, Flood},
        tiles::{NavPoint, PolygonRef},
    },
};

impl<F: NavFilter> Flood<'_, F> {
    /// Writes the route from the flood's start to a point, if the flood entered its polygon.
    ///
    /// # Errors
    /// The point is stale, or the route doesn't fit in `polygons`.
    pub fn route_to<'p>(
        &self,
        point: &NavPoint,
        polygons: &'p mut [PolygonRef],
    ) -> Result<Option<Route<'p>>> {
        let tiles = &self.navigator.tiles;
        let start = self.state.start;
        let end = tiles.anchor(point)?;
        let ancestry = self.nodes.ancestry(self.nodes.find(end.polygon));
        let had = polygons.len();
        let len = ancestry.clone().count();
        if len == 0 {
            return Ok(None);
        }
        let slots = polygons.get_mut(..len).ok_or(Error::Full {
            buffer: Buffer::Route,
            had,
            needed: len,
        })?;
        slots
            .iter_mut()
            .rev()
            .zip(ancestry)
            .for_each(|(slot, node)| *slot = tiles.reference(node.polygon));
        let mut buffer = RouteBuffer::new(polygons, len);
        let navigator = self.navigator;
        let totals = RouteFinish::new(navigator, [&start, &end], &buffer, false)?.advance(
            navigator,
            (&mut buffer, &end),
            None,
            &mut Budget::unlimited(),
        )?;
        buffer.check_room()?;
        let polygons = buffer.slots.get(..buffer.len).unwrap_or_default();
        let cost = totals.map(|totals| totals.cost);
        Ok(Some(Route { cost, ..Route::new(tiles.point(&start), *point, polygons) }))
    }
}
