//! The parts of the `trailcast` command: file readers, parallel baking, exporters, a small renderer
//! and a viewer.
//!
//! The command line is the only stable interface. This library exists for the project's own tests,
//! benchmarks and fuzz targets; programs use the `trailcast` crate.

pub mod bake;
pub mod cli;
pub mod draw;
mod explain;
pub mod export;
pub mod level;
mod limits;
#[cfg(doctest)]
mod manual;
pub mod navmesh;
pub mod read;
mod write;
