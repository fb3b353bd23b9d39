//! Batches of rays. Each ray gets the answer that it would get alone.
//!
//! A single ray waits on each step, and on its mispredicted branches: node or leaf, hit or miss. So
//! a batch keeps many rays in flight, with a queue for each kind of step. Each queue runs in a loop
//! of its own, and a step chooses its ray's next queue without a branch. The CPU can then overlap
//! the steps of several rays.
//!
//! The arithmetic is a single ray's, and in a scene so is the order of the leaves, on which an
//! any-hit query's answer depends.
#![deny(clippy::indexing_slicing)]

mod flight;
mod mesh_target;
mod queues;
mod scene_target;
mod scheduler;
mod solid_cull;
