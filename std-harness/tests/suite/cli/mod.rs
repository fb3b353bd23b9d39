//! The `trailcast` command, as a user runs it.

mod bake;
mod budget;
mod config;
mod crowd;
mod demo;
mod errors;
mod explain;
mod explain_changes;
mod generated_links;
mod inspect;
mod levels;
mod manual;
mod paths;
mod queries;
mod stored_level;
