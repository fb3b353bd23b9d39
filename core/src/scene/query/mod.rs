//! The stages that every query shares. A [`QueryKind`] and a query's options come in, and hits go
//! out to a collector.
//!
//! 1. `broad_phase` traverses the scene's tree, and pre-filters each shape that it reaches.
//! 2. `ray`, `sweep`, `overlap` or `closest` runs the exact test. Against a mesh, the last three
//!    share `midphase` and `cull`, which find the triangles that are worth testing. Where one
//!    triangle's answer would lead into its neighbours, `internal_edges` corrects a sweep's normal,
//!    and `push` an overlap's way out.
//! 3. [`HitFilter`] post-filters each hit, passes it to the collector, and shrinks the cutoff.
#![deny(clippy::indexing_slicing)]

mod broad_phase;
mod closest;
mod cull;
mod hit_filter;
mod internal_edges;
mod kind;
mod midphase;
mod observer;
mod overlap;
mod push;
mod ray;
mod sweep;

pub(super) use closest::ClosestQuery;
pub(super) use hit_filter::HitFilter;
pub(super) use kind::QueryKind;
pub(super) use observer::NodeObserver;
pub(super) use overlap::OverlapQuery;
pub(super) use push::{PushRule, shortest_push};
pub(super) use ray::{PreparedRay, ray_against_solid};
pub(super) use sweep::SweepQuery;
