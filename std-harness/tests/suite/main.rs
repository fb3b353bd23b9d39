//! The property, brute-force and end-to-end tests, in one binary so that they link once.

mod allocation;
mod bake_cases;
mod bake_random;
mod bake_stages;
mod buffers;
mod cli;
mod drawing;
mod hits;
mod pairs;
mod paths;
mod rays;
mod readers;
mod real_levels;
mod scenes;
mod stored_data;
mod streaming;
mod support;
