//! The property, brute-force and end-to-end tests, in one binary so that they link once.
//!
//! Each layer of the core has a folder. `cli` and `files` test the harness, and `support` holds
//! what the folders share.

mod bake;
mod bvh;
mod cli;
mod draw;
mod files;
mod geometry;
mod imports;
mod memory;
mod nav;
mod scene;
mod stream;
mod support;
mod tile;
