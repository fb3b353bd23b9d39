//! Batches of rays. A slice of rays comes in, and for each goes out what a single ray gives.
//!
//! A single ray spends half of its time on mispredicted branches: node or leaf, hit or miss. So a
//! batch keeps many rays in flight, with a queue for each kind of step. Each queue runs in a loop
//! of its own, and a step chooses its ray's next queue without a branch. The CPU can then overlap
//! the steps of several rays.
//!
//! Each ray still takes a single ray's steps, in their order and by the same arithmetic.
#![deny(clippy::indexing_slicing)]

mod flight;
mod mesh_target;
mod queues;
mod scene_target;
mod scheduler;
