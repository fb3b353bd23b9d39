//! The `trailcast` command, as a user runs it.

mod baking;
mod budget;
mod manual;
mod queries;
