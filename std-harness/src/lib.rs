//! What the `trailcast` command is made of: file readers, parallel baking, a small renderer
//! and a viewer.
//!
//! The command line is the interface. This library exists for the project's own tests, benchmarks
//! and fuzz targets; programs use the `trailcast` crate.

pub mod bake;
mod bins;
pub mod budget;
pub mod cli;
mod diagnose;
mod explain;
pub mod export;
mod finder;
pub mod level;
mod limits;
pub mod markup;
pub mod read;
pub mod render;
pub mod sample;
pub mod show;
pub mod site;
mod survey;
mod threads;
pub mod viewer;
mod write;
