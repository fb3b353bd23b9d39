//! The `trailcast` command, which is built on `trailcast-std`: its flags and reports, its readers of
//! batches and configs, `explain`, a small renderer and a viewer.
//!
//! The command line is the only stable interface. This library exists for the project's own tests,
//! benchmarks and fuzz targets; programs use the `trailcast` and `trailcast-std` crates.

pub mod cli;
mod crowd_run;
pub mod draw;
mod explain;
pub mod level;
#[cfg(doctest)]
mod manual;
mod paths;
pub mod read;
mod write;
