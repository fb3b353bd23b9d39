//! Where a crowd's tables lie in its storage, and all of them borrowed for one step.

use super::{
    body::{AgentBody, Contacts},
    grid::ProximityGrid,
    state::AgentState,
};
use crate::{
    error::{Buffer, Result, require},
    memory::{Extent, Layout, Pool, SplitBorrow},
    nav::{LoadedTiles, NavFilter, Navigator, PolygonRef},
};

/// Every table but the last two has an entry for each slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct CrowdLayout {
    pub(super) bodies: Pool<AgentBody>,
    pub(super) states: Extent<AgentState>,
    contacts: Extent<Contacts>,
    routes: Extent<PolygonRef>,
    route_polygons: usize,
    /// Two lists, each of an agent's rank and its slot.
    queues: Extent<[u32; 2]>,
    grid_coordinates: Extent<f32>,
    grid_slots: Extent<u32>,
    buckets: Extent<u32>,
    search: Extent<u8>,
}

impl CrowdLayout {
    pub(super) const fn new(
        layout: &mut Layout,
        agents: usize,
        route_polygons: usize,
        search_bytes: usize,
    ) -> Self {
        Self {
            bodies: Pool::new(Buffer::CrowdAgents, layout, agents),
            states: layout.take(agents),
            contacts: layout.take(agents),
            routes: layout.take(agents.saturating_mul(route_polygons)),
            route_polygons,
            queues: layout.take(agents.saturating_mul(2)),
            grid_coordinates: layout.take(ProximityGrid::coordinates_for(agents)),
            grid_slots: layout.take(agents),
            buckets: layout.take(ProximityGrid::buckets_for(agents).saturating_add(1)),
            search: layout.take(search_bytes),
        }
    }

    /// Takes over another crowd's agents and routes, or fails and changes nothing. Every other table
    /// is filled afresh in each step, or belongs to a search.
    pub(super) fn copy_from(
        &mut self,
        bytes: &mut [u8],
        from: &Self,
        from_bytes: &[u8],
    ) -> Result<()> {
        self.bodies.check_room_for(&from.bodies)?;
        let has_same_routes = self.route_polygons == from.route_polygons;
        require(has_same_routes, "the polygons of a copy's routes", "as many as its original's")?;
        self.bodies.copy_from(bytes, &from.bodies, from_bytes);
        self.states.copy_from(bytes, from.states, from_bytes);
        self.contacts.copy_from(bytes, from.contacts, from_bytes);
        self.routes.copy_from(bytes, from.routes, from_bytes);
        Ok(())
    }

    pub(super) fn contacts(&self) -> Extent<Contacts> {
        self.contacts
    }

    pub(super) fn borrow<'a>(&self, bytes: &'a mut [u8]) -> CrowdTables<'a> {
        let bodies = self.bodies.used_values();
        let slots = bodies.len();
        let (bodies, states, contacts, routes, queues, coordinates, grid_slots, buckets, search) =
            (
                bodies,
                self.states.with_len(slots),
                self.contacts.with_len(slots),
                self.routes,
                self.queues.with_len(2 * slots),
                self.grid_coordinates,
                self.grid_slots,
                self.buckets,
                self.search,
            )
                .split(bytes);
        CrowdTables {
            bodies,
            states,
            contacts,
            routes: Routes { slots: routes, each: self.route_polygons },
            queues,
            grid: ProximityGrid::new(coordinates, grid_slots, buckets, self.bodies.usage().used),
            search,
        }
    }
}

pub(super) struct CrowdTables<'a> {
    pub(super) bodies: &'a mut [AgentBody],
    pub(super) states: &'a mut [AgentState],
    pub(super) contacts: &'a mut [Contacts],
    pub(super) routes: Routes<'a>,
    pub(super) queues: &'a mut [[u32; 2]],
    pub(super) grid: ProximityGrid<'a>,
    pub(super) search: &'a mut [u8],
}

/// Every agent's slots for its route.
pub(super) struct Routes<'a> {
    slots: &'a mut [PolygonRef],
    each: usize,
}

impl Routes<'_> {
    #[inline]
    pub(super) fn of(&mut self, slot: usize) -> &mut [PolygonRef] {
        self.slots.get_mut(slot * self.each..(slot + 1) * self.each).unwrap_or_default()
    }
}

/// The navmesh, and the filters by which agents see it.
pub(super) struct CrowdContext<'a, F> {
    pub(super) tiles: LoadedTiles<'a>,
    pub(super) first_filter: &'a F,
    pub(super) filters: &'a [F],
}

impl<'a, F: NavFilter> CrowdContext<'a, F> {
    pub(super) fn filter(&self, state: &AgentState) -> &'a F {
        self.filters.get(usize::from(state.filter)).unwrap_or(self.first_filter)
    }

    pub(super) fn navigator(&self, state: &AgentState) -> Navigator<'a, &'a F> {
        self.tiles.navigator(self.filter(state))
    }
}

/// The most that any agent has of each.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extremes {
    pub(super) radius: f32,
    pub(super) speed: f32,
    pub(super) radii_a_second: f32,
    pub(super) filter: u8,
}
