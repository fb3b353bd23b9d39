//! The property, brute-force and end-to-end tests, in one binary so that they link once.
//!
//! Each layer of the core has a folder, and `agents` tests that the navmesh agrees with the mover.
//! `world` tests `trailcast-std`, `cli` and `files` test the harness, and `support` holds what the folders share.

mod agents;
mod bake;
mod bvh;
mod cli;
mod crowd;
mod draw;
mod files;
mod geometry;
mod imports;
mod jump;
mod memory;
mod nav;
mod scene;
mod stream;
mod support;
mod tile;
mod world;
