//! What the `trailcast` command is made of: file readers, parallel baking, a small renderer
//! and a viewer.
//!
//! The command line is the interface. This library exists for the project's own tests, benchmarks
//! and fuzz targets; programs use the `trailcast` crate.

pub mod bake;
pub mod cli;
pub mod draw;
mod explain;
pub mod export;
pub mod level;
mod limits;
pub mod navmesh;
pub mod read;
mod write;
