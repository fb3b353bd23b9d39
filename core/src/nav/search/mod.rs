//! Graph search over polygons and off-mesh links: A* to a goal, or a flood.
//!
//! In come a [`SearchState`], which has a start and a goal or limits, and the caller's scratch. Out
//! goes a [`NodeTable`] in that scratch, whose parent indices lead from any polygon reached back to
//! the start.
//!
//! `astar` is the loop, and `expansion` one turn of it. They read the ground through `graph`, keep
//! their nodes in `node_table` and `open_list`, and cost them with `funnel_tip` and `snell`.
//! `route_trace` turns the nodes into a route. `guide` leads searches that are too long for one
//! node table.

mod astar;
mod budget;
mod expansion;
mod explored;
mod flood;
mod funnel_tip;
mod goal_flood;
mod graph;
mod guide;
mod node;
mod node_table;
mod open_list;
mod route_trace;
mod second_node;
mod short_walk;
mod snell;
mod state;

pub use explored::{Explored, SearchNode};
pub use flood::{Flood, FloodQuery, Reached};

pub(crate) use budget::Budget;
pub(crate) use goal_flood::{GoalFlood, Reach};

pub(super) use funnel_tip::PackedFunnelTip;
pub(super) use guide::{DIRECT_NODES, GuidePlanner, GuidedOutcome, GuidedSearch};
pub(super) use node::{FIRST_NODE, NO_NODE};
pub(super) use node_table::{NodeCounts, NodeTable};
pub(super) use route_trace::RouteTrace;
pub(super) use snell::snell_fraction;
pub(super) use state::{SearchOutcome, SearchState};
