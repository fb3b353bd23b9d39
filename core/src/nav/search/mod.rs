//! Graph search over polygons and off-mesh links: A* to a goal, or a flood.
//!
//! In come a [`SearchState`], which has a start and a goal or limits, and the caller's scratch. Out
//! goes a [`NodeTable`] in that scratch, whose parent indices lead from any polygon reached back to
//! the start.
//!
//! `astar` is the loop. It keeps its nodes in `node_table` and `open_list`, and costs them with
//! `funnel_tip`.

mod astar;
mod explored;
mod flood;
mod funnel_tip;
mod neighbors;
mod node;
mod node_table;
mod open_list;
mod state;

pub use explored::{Explored, SearchNode};
pub use flood::{Flood, FloodQuery, Reached};

pub(super) use funnel_tip::PackedFunnelTip;
pub(super) use node::{FIRST_NODE, NO_NODE};
pub(super) use node_table::{NodeCounts, NodeTable};
pub(super) use state::{SearchMode, SearchOutcome, SearchState};
