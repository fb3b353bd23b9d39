//! All of the harness's drawing: levels, navmeshes and query results come in, and images go out.
//!
//! `compose` builds draw lists from the core's views, `render` rasterises them, and `viewer`
//! does both interactively.

pub(crate) mod compose;
pub mod render;
pub mod viewer;
