//! Expanding one node: costing the paths through its portals and links, and recording the better
//! ones.

use core::ops::ControlFlow;

use super::{
    funnel_tip::{FunnelTip, PackedFunnelTip},
    graph::{SearchGraph, StepCost},
    node::{NO_NODE, NodeRecord},
    node_table::NodeTable,
    second_node::{NODES_PER_SECOND_NODE, Rival},
    state::{SearchAim, SearchState},
};
use crate::{
    math::{Vec2, min},
    nav::{
        filter::{Ground, NavFilter},
        tiles::{Anchor, ListedPortal, PolygonIndex, PolygonSummary, PortalBatch, WalkOrder},
    },
    tile::TileCoord,
};

/// A search while it runs, with what it needs at every node worked out once.
pub(super) struct Expander<'s, 'n, G, A> {
    pub(super) graph: &'s G,
    pub(super) state: &'s mut SearchState<A>,
    pub(super) nodes: &'s mut NodeTable<'n>,
    /// The goal, or a flood's start: its tile, and its place in that tile.
    focus: (TileCoord, Vec2),
    /// A tile's width and depth in tile units.
    tile_size: Vec2,
    apex_step: f32,
    /// The goal's number, if dead ends are skipped.
    goal_order: Option<WalkOrder>,
}

/// A polygon's node while it is expanded: what each of its portals and links needs to be costed.
struct Expansion {
    node_index: u16,
    polygon: PolygonSummary,
    /// The polygon or link before this one.
    previous: PolygonIndex,
    unit_cost: f32,
    tip: FunnelTip,
    /// The cost from the start to the funnel's apex.
    cost: f32,
    /// The search's focus, in the units of the polygon's tile.
    focus: Vec2,
}

impl<'s, 'n, G: SearchGraph, A: SearchAim> Expander<'s, 'n, G, A> {
    #[inline(always)]
    pub(super) fn new(
        graph: &'s G,
        state: &'s mut SearchState<A>,
        nodes: &'s mut NodeTable<'n>,
    ) -> Self {
        let tiles = graph.tiles();
        let focus = state.aim.goal().unwrap_or(&state.start);
        let [x, z] = tiles.grid().tile_subcells().map(f32::from);
        let skips_dead_ends = state.skips_dead_ends && !state.is_thorough;
        Self {
            graph,
            focus: (graph.coord(focus.polygon), focus.local_2d()),
            tile_size: Vec2 { x, z },
            apex_step: FunnelTip::apex_step(tiles.grid()),
            goal_order: tiles.portal_table.walk_order(focus.polygon).filter(|_| skips_dead_ends),
            state,
            nodes,
        }
    }

    /// Puts the start's polygon in the open list of an empty node table.
    #[inline(always)]
    pub(super) fn open_start(&mut self) -> Option<()> {
        let start = self.state.start;
        self.note_cost(self.graph.cost_within(self.graph.summary(start.polygon)?));
        self.relax_point(start.polygon, &start, 0.0, NO_NODE);
        Some(())
    }

    /// Breaks if the node is known to end the cheapest path to the goal.
    #[inline(always)]
    pub(super) fn expand_polygon(
        &mut self,
        node_index: u16,
        node: &NodeRecord,
    ) -> Option<ControlFlow<()>> {
        let graph = self.graph;
        let previous = self.nodes.polygon_of(node.parent);
        let mut batch = PortalBatch::default();
        let mut adjacency = graph.adjacency(node.polygon, 0, &mut batch)?;
        let unit_cost = graph.cost_within(adjacency.polygon);
        let holds_goal = self.state.aim.goal().is_some_and(|goal| goal.polygon == node.polygon);
        if holds_goal && !self.differ([unit_cost, graph.least_cost()]) {
            // Nothing is cheaper, so the estimate is the path's whole cost.
            self.state.arrival_cost = node.estimate();
            return Some(ControlFlow::Break(()));
        }
        self.state.meets_missing_tile |= adjacency.meets_missing_tile;

        let tip = match adjacency.portals.iter().find(|portal| portal.into == previous) {
            Some(back) => FunnelTip::unpack_from_beyond(node.tip, back.ends_2d(), self.apex_step),
            None => node.funnel_tip(graph, previous, &self.state.start)?,
        };
        let focus = self.focus_in(adjacency.coord);
        let cost = node.estimate() - self.estimate(&tip, focus, unit_cost);
        let expansion = Expansion {
            node_index,
            polygon: adjacency.polygon,
            previous,
            unit_cost,
            tip,
            cost,
            focus,
        };
        if holds_goal && !graph.filter().is_uniform() {
            self.note_arrival(node_index, cost + unit_cost * tip.length_to(focus));
        }

        let mut skipped = 0;
        loop {
            for portal in adjacency.portals {
                self.relax_portal(&expansion, portal);
            }
            if !adjacency.has_more {
                break;
            }
            skipped += adjacency.portals.len();
            adjacency = graph.adjacency(node.polygon, skipped, &mut batch)?;
        }
        if adjacency.may_have_links {
            let mut link = None;
            while let Some(next) = graph.next_link(node.polygon, link) {
                self.relax_link(&expansion, next);
                link = Some(next);
            }
        }
        Some(ControlFlow::Continue(()))
    }

    /// Notes the cost of walking straight on to a goal in expensive ground. A path that leaves the
    /// goal's polygon for cheaper ground may still beat it.
    #[inline(always)]
    fn note_arrival(&mut self, node_index: u16, cost: f32) {
        if cost < self.state.arrival_cost {
            self.state.arrival = node_index;
            self.state.arrival_cost = cost;
        }
    }

    /// The node of the goal's polygon that ends the cheapest path, if there is such a path.
    #[inline(always)]
    pub(super) fn arrival_node(&mut self) -> Option<u16> {
        let SearchState { arrival, arrival_cost, .. } = *self.state;
        let goal = self.state.aim.goal().filter(|_| !self.graph.filter().is_uniform())?.polygon;
        if self.nodes.get(arrival)?.polygon == goal {
            return Some(arrival);
        }
        let last = self.nodes.all().len() as u16;
        self.relax(goal, NO_NODE, arrival_cost, PackedFunnelTip::default, arrival);
        (!self.state.is_out_of_nodes).then_some(last)
    }

    /// Costs the path through a portal, and records it if it is the best there.
    #[inline(always)]
    fn relax_portal(&mut self, expansion: &Expansion, portal: &ListedPortal) -> Option<()> {
        let graph = self.graph;
        let &Expansion { polygon, unit_cost, focus, .. } = expansion;
        let turns_back = portal.into == expansion.previous;
        if turns_back && !self.state.is_thorough {
            return None;
        }
        if let Some(goal) = self.goal_order
            && graph.tiles().portal_table.is_detour(polygon.index, portal, goal)
        {
            self.state.has_skipped_dead_end = true;
            return None;
        }
        // In expensive ground, the path that has won a node may not be the better one.
        let is_in_doubt = !graph.filter().is_uniform()
            && self.state.is_thorough
            && graph.cost_within(portal.beyond()) != graph.least_cost();
        let mut known = self.find_node(portal.into, polygon.index);
        (is_in_doubt || !self.nodes.is_closed(known)).then_some(())?;
        let ends = portal.ends_2d();
        self.is_in_radius(focus, ends).then_some(())?;
        let step = graph.with_ground(polygon, |from| {
            graph.with_ground(portal.beyond(), |to| graph.step(from, to))
        })?;
        self.note_cost(step.unit_cost);

        let (mut tip, apex_distance) = if !turns_back {
            expansion.tip.through(ends)
        } else if !graph.filter().is_uniform() && step.unit_cost > unit_cost {
            // The path runs along the edge of cheap ground, and then back into expensive ground.
            (FunnelTip::on_portal(expansion.tip.apex(), ends), 0.0)
        } else {
            return None;
        };
        let mut cost = expansion.cost + unit_cost * apex_distance + self.toll_of(step);
        if self.differ([unit_cost, step.unit_cost]) {
            // A straight segment has one cost per unit, so the apex moves to where that changes.
            let target = self.state.aim.goal().map(|_| focus);
            let (entry, length) = tip.refraction_point(target, [unit_cost, step.unit_cost]);
            cost += unit_cost * length;
            tip = FunnelTip::from_point(entry);
        }
        let estimate = cost + self.estimate(&tip, focus, step.unit_cost);
        if is_in_doubt {
            let new = Rival { tip, cost, estimate };
            if self.state.aim.goal().is_some_and(|goal| goal.polygon == portal.into) {
                self.note_arrival(
                    expansion.node_index,
                    cost + step.unit_cost * tip.length_to(focus),
                );
            } else if self.takes_second_node(expansion, (known, &new), ends, step.unit_cost) {
                self.state.second_nodes += 1;
                known = NO_NODE;
            }
        }
        let apex_step = self.apex_step;
        self.relax(
            portal.into,
            known,
            estimate,
            || tip.pack(ends, apex_step),
            expansion.node_index,
        );
        Some(())
    }

    /// Costs the path over a link. The link's node has the cost up to its far end, plus the
    /// heuristic from there.
    #[inline(never)]
    fn relax_link(&mut self, expansion: &Expansion, link: PolygonIndex) -> Option<()> {
        let graph = self.graph;
        let tiles = graph.tiles();
        let (slot, end) = tiles.link_at(link).filter(|(slot, end)| slot.can_be_taken_from(*end))?;
        let ground = Ground::of_link(tiles, link, &slot.link);
        let step = graph.with_ground(expansion.polygon, |from| graph.step(from, &ground))?;
        self.state.meets_missing_tile |= slot.leads_to_missing_tile(end);
        let [near, far] = graph.link_ends(link).filter(|[_, far]| far.is_on_ground())?;
        let is_in_radius = |end: &Anchor| {
            self.is_in_radius(self.focus_in(graph.coord(end.polygon)), [end.local_2d(); 2])
        };
        (is_in_radius(&near) && is_in_radius(&far)).then_some(())?;
        self.note_cost(step.unit_cost);

        let length = near.position.distance(far.position) / tiles.grid().subcell_size();
        let cost = expansion.cost
            + expansion.unit_cost * expansion.tip.length_to(near.local_2d())
            + step.unit_cost * length
            + self.toll_of(step);
        self.relax_point(link, &far, cost, expansion.node_index)
    }

    #[inline(never)]
    pub(super) fn expand_link(&mut self, node_index: u16, node: &NodeRecord) -> Option<()> {
        let graph = self.graph;
        let [_, far] = graph.link_ends(node.polygon)?;
        let link = Ground::at(graph.tiles(), node.polygon)?;
        if let Some(step) =
            graph.with_ground(graph.summary(far.polygon)?, |to| graph.step(&link, to))
        {
            self.note_cost(step.unit_cost);
            let cost = node.estimate() - self.heuristic_from(&far) + self.toll_of(step);
            self.relax_point(far.polygon, &far, cost, node_index);
        }
        Some(())
    }

    /// Records a path that has got to a point of a polygon, or to the far end of a link.
    #[inline(never)]
    fn relax_point(
        &mut self,
        to: PolygonIndex,
        point: &Anchor,
        cost: f32,
        parent: u16,
    ) -> Option<()> {
        // A link starts at one point, so the way to it doesn't matter.
        let known = if to.is_link() {
            self.nodes.find(to)
        } else {
            self.find_node(to, self.nodes.polygon_of(parent))
        };
        self.relax(to, known, cost + self.heuristic_from(point), PackedFunnelTip::default, parent);
        Some(())
    }

    /// Records a path to `polygon`, unless its node `known` has a better one or a flood's cost
    /// limit is passed. `tip` is called only if the path is recorded.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn relax(
        &mut self,
        polygon: PolygonIndex,
        known: u16,
        estimate: f32,
        tip: impl FnOnce() -> PackedFunnelTip,
        parent: u16,
    ) {
        let is_affordable =
            self.state.aim.limits().is_none_or(|limits| estimate <= limits.max_cost);
        if is_affordable && self.nodes.is_improved_by(known, estimate) {
            self.state.is_out_of_nodes |=
                self.nodes.open_node(polygon, known, estimate, tip(), parent).is_none();
        }
    }

    /// The latest node for a step from one polygon into another, or [`NO_NODE`].
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn find_node(&self, into: PolygonIndex, from: PolygonIndex) -> u16 {
        self.nodes.find_entered(into, self.state.is_thorough.then_some(from))
    }

    /// Whether a new path through a portal, into ground of `unit_cost`, gets a node beside `known`.
    #[inline(never)]
    fn takes_second_node(
        &self,
        expansion: &Expansion,
        (known, new): (u16, &Rival),
        [right, left]: [Vec2; 2],
        unit_cost: f32,
    ) -> bool {
        let allowed = self.nodes.all().len() / NODES_PER_SECOND_NODE;
        let node = self.nodes.get(known).filter(|_| usize::from(self.state.second_nodes) < allowed);
        node.is_some_and(|node| {
            let tip = FunnelTip::unpack_from_beyond(node.tip, [left, right], self.apex_step);
            let estimate = node.estimate();
            let cost = estimate - self.estimate(&tip, expansion.focus, unit_cost);
            let old = &Rival { tip, cost, estimate };
            let [winner, loser] = if self.nodes.is_improved_by(known, new.estimate) {
                [new, old]
            } else {
                [old, new]
            };
            loser.is_worth_keeping(winner, unit_cost, min(expansion.unit_cost, unit_cost))
        })
    }

    /// The cost from a funnel's apex to its portal, and for A* the heuristic from there.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn estimate(&self, tip: &FunnelTip, focus: Vec2, unit_cost: f32) -> f32 {
        let least_cost = self.graph.least_cost();
        match self.state.aim.goal() {
            None => unit_cost * tip.length_to_portal(),
            Some(_) if !self.differ([unit_cost, least_cost]) => unit_cost * tip.length_to(focus),
            Some(_) => tip.cost_to(focus, [unit_cost, least_cost]),
        }
    }

    /// The heuristic from a point to the goal, or zero in a flood.
    fn heuristic_from(&self, point: &Anchor) -> f32 {
        self.state.aim.goal().map_or(0.0, |_| {
            let goal = self.focus_in(self.graph.coord(point.polygon));
            self.graph.least_cost() * point.local_2d().distance(goal)
        })
    }

    /// The search's focus in the units of a tile. Measuring in the current tile makes a search as
    /// precise far from the world's origin as near it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn focus_in(&self, tile: TileCoord) -> Vec2 {
        let (own_tile, local) = self.focus;
        let x = own_tile.x.wrapping_sub(tile.x) as f32 * self.tile_size.x;
        let z = own_tile.z.wrapping_sub(tile.z) as f32 * self.tile_size.z;
        local + Vec2 { x, z }
    }

    /// Whether a segment is within a flood's radius of its start.
    #[inline(always)]
    fn is_in_radius(&self, start: Vec2, segment: [Vec2; 2]) -> bool {
        self.state.aim.limits().is_none_or(|limits| {
            limits.radius == f32::INFINITY
                || start.closest_on_segment(segment).distance(start) <= limits.radius
        })
    }

    /// Whether two costs per unit differ. For a uniform filter that is a constant, so the code for
    /// refraction isn't linked.
    #[inline(always)]
    fn differ(&self, [first, second]: [f32; 2]) -> bool {
        !self.graph.filter().is_uniform() && first != second
    }

    #[inline(always)]
    fn note_cost(&mut self, unit_cost: f32) {
        if !self.graph.filter().is_uniform() {
            self.state.is_even &= unit_cost == self.graph.least_cost();
        }
    }

    /// A step's toll in tile units.
    #[inline(always)]
    fn toll_of(&self, step: StepCost) -> f32 {
        if step.toll > 0.0 { step.toll / self.graph.tiles().grid().subcell_size() } else { 0.0 }
    }
}
