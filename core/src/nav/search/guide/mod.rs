//! The guide, which leads a search over kilometres in a few thousand nodes. It is hierarchical path
//! finding, as in HPA*.
//!
//! The tiles are divided into *blocks* of some hundreds of polygons (`partition`). A few *gates*
//! stand on each border between two blocks, and a link between blocks is one too (`gates`). A
//! block's record holds the distances between its gates (`distances`).
//!
//! A long search first runs over the gates (`gate_search`), and then finds its polygons a few gates
//! at a time (`legs`). The guide only proposes: every leg is searched on the real ground, with the
//! real filter. A block whose record doesn't hold for this query is searched by its polygons.
//!
//! `format` is the stored section, and `write` builds it. `store` lays repaired records over it,
//! and `repair` keeps those up to date. All of them read the ground through a `block_graph`.

mod block_graph;
mod distances;
mod format;
mod gate_search;
mod gates;
mod inspect;
mod legs;
mod partition;
mod planner;
mod repair;
mod store;
mod write;

pub(crate) use planner::{DIRECT_NODES, GuidePlanner, GuidedOutcome, GuidedSearch};
