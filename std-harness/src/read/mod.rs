//! Reads the files that only the command has: batches of queries, and configs.

pub mod batch;
mod columns;
pub(crate) mod config;
mod header;
mod table;
