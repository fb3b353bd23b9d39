//! The property, brute-force and end-to-end tests, in one binary so that they link once.

mod allocation;
mod bake_cases;
mod bake_random;
mod bake_stages;
mod buffers;
mod cli;
mod drawing;
mod forms;
mod hits;
mod mover;
mod pairs;
mod paths;
mod query_cases;
mod rays;
mod readers;
mod real_levels;
mod scenes;
mod stored_data;
mod streaming;
mod support;
mod toolbox;
mod worlds;
