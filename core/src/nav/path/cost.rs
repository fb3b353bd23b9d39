//! What a path costs: its length on each kind of ground, its links, and its tolls.

use super::{funnel::FunnelVertex, leg::Leg, string_pull::StringPull};
use crate::{
    error::Result,
    math::MAX_COORDINATE,
    nav::{
        filter::{Ground, NavFilter, valid_cost},
        navigator::Navigator,
        route::Route,
        tiles::PolygonRef,
    },
};

impl<F: NavFilter> Navigator<'_, F> {
    /// The [cost](crate::Path::cost) of the path through any route, such as what is left of a
    /// corridor's.
    ///
    /// # Errors
    /// A reference is stale, or one doesn't lead to the next.
    pub fn route_cost(&self, route: &Route<'_>) -> Result<f32> {
        if route.polygons.is_empty() {
            return Ok(0.0);
        }
        let mut cost = 0.0;
        for leg in self.tiles.legs(&self.tiles.route_ends(route)?, route.polygons) {
            let leg = leg?;
            let mut pull = StringPull::starting_at(self.tiles.start_vertex(&leg));
            while pull.apex().leg_index < leg.polygons.len() {
                let apex = pull.apex();
                self.next_bend(&leg, &mut pull)?;
                cost += self.segment_cost(&leg, [apex, pull.apex()]);
            }
            cost += leg.link.map_or(0.0, |link| self.link_cost(link));
        }
        Ok(self.add_tolls(cost, route.polygons))
    }

    /// The cost of going straight from one bend to the next.
    #[inline]
    pub(super) fn segment_cost(&self, leg: &Leg<'_>, [from, to]: [FunnelVertex; 2]) -> f32 {
        let length = from.point.distance(to.point) * self.tiles.grid().subcell_size();
        self.unit_cost_in(leg, from.leg_index) * length
    }

    pub(super) fn link_cost(&self, link: PolygonRef) -> f32 {
        let ends = self.tiles.link_at(link.index).map(|(slot, _)| &slot.anchors);
        ends.map_or(0.0, |[start, end]| {
            self.unit_cost_on(link) * start.position.distance(end.position)
        })
    }

    /// `cost`, plus the toll of each step from one of `polygons` to the next.
    #[inline]
    pub(super) fn add_tolls(&self, mut cost: f32, mut polygons: &[PolygonRef]) -> f32 {
        while let [from, rest @ ..] = polygons
            && let [to, ..] = rest
        {
            if let Some(from) = Ground::at(&self.tiles, from.index)
                && let Some(to) = Ground::at(&self.tiles, to.index)
                && let Some(toll) = valid_cost(self.filter.toll(&from, &to))
                && toll > 0.0
            {
                cost += toll;
            }
            polygons = rest;
        }
        cost
    }

    /// The cost per unit of a leg's polygon at `leg_index`.
    #[inline]
    pub(super) fn unit_cost_in(&self, leg: &Leg<'_>, leg_index: usize) -> f32 {
        leg.polygons.get(leg_index).map_or(1.0, |&polygon| self.unit_cost_on(polygon))
    }

    #[inline]
    fn unit_cost_on(&self, reference: PolygonRef) -> f32 {
        let ground = Ground::at(&self.tiles, reference.index);
        ground.map_or(1.0, |ground| valid_cost(self.filter.cost(&ground)).unwrap_or(MAX_COORDINATE))
    }
}
