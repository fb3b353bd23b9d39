//! Trailcast's C API. `include/trailcast.h` is generated from this crate's public items, in the
//! order of the modules below, and `docs/c.md` is its manual.
//!
//! Every pointer from C arrives in one of the wrappers of `ffi`, which no Rust code can make, and
//! which check it before it is used. What they can't check is the caller's promise, as the header's
//! opening states it: a pointer that isn't null leads to as much memory as the call says, which
//! nothing else writes meanwhile.
//!
//! The library is linked as machine code, so no optimiser sees both sides of a call. Memory that C
//! has left uninitialised therefore reaches Rust as arbitrary but fixed bytes, as a device's would.
//! No result depends on them. Cross-language LTO would void this.
//!
//! A function checks all its arguments, outputs too, before it changes anything.
#![no_std]
#![allow(non_camel_case_types, reason = "types have the names that C sees")]

// The blank lines keep the modules in the header's order.
mod ffi;

pub mod status;

pub mod math;

pub mod mesh;

pub mod hull;

pub mod shape;

pub mod scene;

pub mod solid;

pub mod query;

pub mod mesh_queries;

pub mod scene_queries;

pub mod mover;

pub mod source;

pub mod buffer;

pub mod bake;

pub mod navmesh;

pub mod streamer;

pub mod nav_filter;

pub mod surface;

pub mod path;

pub mod corridor;

pub mod crowd;

pub mod draw;
