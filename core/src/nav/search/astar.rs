//! A* over polygons and off-mesh links. With no goal it is Dijkstra's algorithm, which floods use.
//! Costs are in tile units.

use super::{
    funnel_tip::{FunnelTip, PackedFunnelTip},
    neighbors::PortalBatch,
    node::{NO_NODE, NodeRecord},
    node_table::NodeTable,
    state::{SearchMode, SearchOutcome, SearchState},
};
use crate::{
    error::Result,
    math::Vec2,
    nav::{
        filter::{Ground, NavFilter, valid_cost},
        navigator::Navigator,
        tiles::{Anchor, DAMAGED_TILE, LoadedTiles, PolygonIndex, PolygonView, Portal},
    },
    tile::TilePoint,
};

/// A polygon's node while it is expanded: what each of its portals and links needs to be costed.
struct Expansion<'a> {
    node_index: u16,
    polygon: PolygonIndex,
    ground: Ground<'a>,
    unit_cost: f32,
    tip: FunnelTip,
    /// The cost from the start to the funnel's apex.
    cost: f32,
    /// The goal, in the units of the polygon's tile.
    local_goal: Option<Vec2>,
}

impl<'a, F: NavFilter> Navigator<'a, F> {
    /// Puts the start's polygon in the open list of an empty node table.
    pub(in crate::nav) fn open_start(
        &self,
        state: &mut SearchState,
        nodes: &mut NodeTable<'_>,
    ) -> Option<()> {
        let start = state.start;
        debug_assert!(nodes.all().is_empty(), "the start becomes the first node");
        let unit_cost = self.unit_cost(&Ground::at(&self.tiles, start.polygon)?).unwrap_or(0.0);
        let estimate = self.cost_to_goal_from(state, &start, unit_cost);
        state.relax(nodes, start.polygon, NO_NODE, estimate, PackedFunnelTip::default, NO_NODE);
        Some(())
    }

    /// Runs a whole search in an empty node table.
    #[inline(always)]
    pub(in crate::nav) fn run_to_end(
        &self,
        state: &mut SearchState,
        nodes: &mut NodeTable<'_>,
    ) -> Result<SearchOutcome> {
        self.open_start(state, nodes)
            .and_then(|()| self.run(state, nodes, u32::MAX))
            .ok_or(DAMAGED_TILE)
    }

    /// Expands at most `budget` nodes. Returns `None` if a tile is damaged.
    #[inline(never)]
    pub(in crate::nav) fn run(
        &self,
        state: &mut SearchState,
        nodes: &mut NodeTable<'_>,
        budget: u32,
    ) -> Option<SearchOutcome> {
        for _ in 0..budget {
            let Some((node_index, node)) = nodes.pop().filter(|_| !state.is_out_of_nodes) else {
                return Some(SearchOutcome::Exhausted);
            };
            if state.goal().is_some_and(|goal| goal.polygon == node.polygon) {
                return Some(SearchOutcome::Found(node_index));
            }
            match self.tiles.polygon(node.polygon) {
                Some(view) => self.expand_polygon(state, nodes, node_index, &view)?,
                None => self.expand_link(state, nodes, node_index, &node)?,
            }
        }
        Some(SearchOutcome::OutOfBudget)
    }

    #[inline]
    fn expand_polygon(
        &self,
        state: &mut SearchState,
        nodes: &mut NodeTable<'_>,
        node_index: u16,
        view: &PolygonView<'a>,
    ) -> Option<()> {
        let node = *nodes.get(node_index)?;
        let parent_polygon =
            nodes.get(node.parent).map_or(PolygonIndex::NONE, |parent| parent.polygon);
        let links = self.tiles.links_from(view.index);
        let mut skipped = 0;
        loop {
            let mut batch = PortalBatch::new();
            let scan =
                self.tiles.scan_neighbors(nodes, view, (parent_polygon, skipped), &mut batch);
            state.meets_missing_tile |= scan.meets_missing_tile;
            if batch.is_empty() && links.is_empty() {
                return Some(());
            }
            let tip = match scan.parent_portal {
                Some(ends) => self.tiles.unpack_funnel_tip(&node, ends),
                None => self.tiles.funnel_tip_of(state, nodes, &node, view)?,
            };
            let ground = self.ground_of(view.index, view.stored);
            let unit_cost = self.unit_cost(&ground).unwrap_or(0.0);
            let local_goal = state.local_goal(&self.tiles, view.index);
            let cost = node.estimate()
                - tip.cost_to(local_goal, self.unit_costs(state, view.index, unit_cost));
            let expansion = Expansion {
                node_index,
                polygon: view.index,
                ground,
                unit_cost,
                tip,
                cost,
                local_goal,
            };
            for (portal, known) in &batch {
                self.relax_portal(state, nodes, &expansion, portal, *known);
            }
            if !scan.has_more {
                for link in links {
                    self.relax_link(state, nodes, &expansion, link);
                }
                return Some(());
            }
            debug_assert!(scan.scanned > skipped, "each batch makes progress");
            skipped = scan.scanned;
        }
    }

    /// Costs the path through `portal`, and records it if it is the best to that neighbour, whose
    /// node is `known`.
    #[inline(always)]
    fn relax_portal(
        &self,
        state: &mut SearchState,
        nodes: &mut NodeTable<'_>,
        expansion: &Expansion<'_>,
        portal: &Portal<'a>,
        known: u16,
    ) -> Option<()> {
        let &Expansion { unit_cost, local_goal, .. } = expansion;
        let ends = portal.ends_2d();
        self.is_in_radius(state, expansion.polygon, ends).then_some(())?;
        let (new_unit_cost, toll) =
            self.step_cost(&expansion.ground, &self.ground_of(portal.into, portal.beyond))?;
        let (mut tip, apex_distance) = expansion.tip.through(ends);
        let unit_costs = self.unit_costs(state, portal.into, new_unit_cost);
        let mut cost = expansion.cost + unit_cost * apex_distance;
        if toll > 0.0 {
            cost += toll / self.tiles.grid().subcell_size();
        }
        if new_unit_cost != unit_cost {
            // A straight segment has one cost per unit, so the apex moves to the portal where that
            // cost changes.
            let (entry, length) = tip.entry_point(local_goal, [unit_cost, unit_costs[1]]);
            cost += unit_cost * length;
            tip = FunnelTip::from_point(entry);
        }
        let estimate = cost + tip.cost_to(local_goal, unit_costs);
        let step = self.tiles.apex_step();
        state.relax(
            nodes,
            portal.into,
            known,
            estimate,
            || tip.pack(ends, step),
            expansion.node_index,
        );
        Some(())
    }

    /// Costs the path over a link. The link's node has the cost up to its far end, plus the
    /// heuristic from there.
    fn relax_link(
        &self,
        state: &mut SearchState,
        nodes: &mut NodeTable<'_>,
        expansion: &Expansion<'_>,
        link_index: PolygonIndex,
    ) -> Option<()> {
        let (link, end) =
            self.tiles.link_at(link_index).filter(|(link, end)| link.can_be_taken_from(*end))?;
        let (unit_cost, toll) =
            self.step_cost(&expansion.ground, &Ground::at(&self.tiles, link_index)?)?;
        let [near, far] = link.anchors_from(end);
        state.meets_missing_tile |= link.leads_to_missing_tile(end);
        let far = Some(far).filter(|far| far.polygon != PolygonIndex::NONE)?;
        if [near, far].iter().all(|end| self.is_in_radius(state, end.polygon, [end.local_2d(); 2]))
        {
            let approach_cost =
                expansion.tip.cost_to(Some(near.local_2d()), [expansion.unit_cost; 2]);
            let link_cost = (unit_cost * near.position.distance(far.position) + toll)
                / self.tiles.grid().subcell_size();
            let estimate =
                expansion.cost + approach_cost + link_cost + self.heuristic_from(state, far);
            state.relax(
                nodes,
                link_index,
                nodes.find(link_index),
                estimate,
                PackedFunnelTip::default,
                expansion.node_index,
            );
        }
        Some(())
    }

    fn expand_link(
        &self,
        state: &mut SearchState,
        nodes: &mut NodeTable<'_>,
        node_index: u16,
        node: &NodeRecord,
    ) -> Option<()> {
        let far = self.tiles.far_end(node.polygon)?;
        let [link, beyond] =
            [node.polygon, far.polygon].map(|polygon| Ground::at(&self.tiles, polygon));
        if let Some((unit_cost, toll)) = self.step_cost(&link?, &beyond?) {
            let cost = node.estimate() - self.heuristic_from(state, far)
                + toll / self.tiles.grid().subcell_size();
            let estimate = cost + self.cost_to_goal_from(state, far, unit_cost);
            state.relax(
                nodes,
                far.polygon,
                nodes.find(far.polygon),
                estimate,
                PackedFunnelTip::default,
                node_index,
            );
        }
        Some(())
    }

    /// The cost per unit in `polygon`, and the cost per unit that the heuristic assumes beyond: the
    /// filter's least, or in the goal's polygon the true one.
    #[inline]
    fn unit_costs(&self, state: &SearchState, polygon: PolygonIndex, unit_cost: f32) -> [f32; 2] {
        let is_goal = state.goal().is_some_and(|goal| goal.polygon == polygon);
        [
            unit_cost,
            if is_goal { unit_cost } else { valid_cost(self.filter.least_cost()).unwrap_or(0.0) },
        ]
    }

    /// The estimated cost to the goal from a point whose polygon has this cost per unit.
    fn cost_to_goal_from(&self, state: &SearchState, point: &Anchor, unit_cost: f32) -> f32 {
        let local_goal = state.local_goal(&self.tiles, point.polygon);
        FunnelTip::from_point(point.local_2d())
            .cost_to(local_goal, self.unit_costs(state, point.polygon, unit_cost))
    }

    /// The estimated cost to the goal from a point, at the filter's least cost per unit.
    fn heuristic_from(&self, state: &SearchState, point: &Anchor) -> f32 {
        self.cost_to_goal_from(state, point, valid_cost(self.filter.least_cost()).unwrap_or(0.0))
    }

    /// Whether a segment in the units of a polygon's tile is within a flood's radius.
    #[inline]
    fn is_in_radius(&self, state: &SearchState, polygon: PolygonIndex, segment: [Vec2; 2]) -> bool {
        let SearchMode::Flood { radius, .. } = state.mode else { return true };
        let center = state.start.local_2d() + self.tiles.tile_offset(state.start.polygon, polygon);
        center.closest_on_segment(segment).distance(center) <= radius
    }
}

impl<'a> LoadedTiles<'a> {
    /// The step to which a packed funnel's apex is rounded: a quarter of a cell, in tile units.
    #[inline]
    fn apex_step(&self) -> f32 {
        (1 << self.grid().subcell_bits()) as f32 / 4.0
    }

    /// The funnel with which the search entered a node's polygon.
    pub(super) fn funnel_tip_of(
        &self,
        state: &SearchState,
        nodes: &NodeTable<'_>,
        node: &NodeRecord,
        view: &PolygonView<'a>,
    ) -> Option<FunnelTip> {
        let Some(parent) = nodes.get(node.parent) else {
            return Some(FunnelTip::from_point(state.start.local_2d()));
        };
        if let Some(landing) = self.far_end(parent.polygon) {
            return Some(FunnelTip::from_point(landing.local_2d()));
        }
        Some(self.unpack_funnel_tip(node, self.portal_between(view, parent.polygon)?))
    }

    /// A node's funnel, given the portal from its polygon back into its parent's.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn unpack_funnel_tip(&self, node: &NodeRecord, [left, right]: [TilePoint; 2]) -> FunnelTip {
        FunnelTip::unpack(node.tip, [right.to_vec2(), left.to_vec2()], self.apex_step())
    }
}
