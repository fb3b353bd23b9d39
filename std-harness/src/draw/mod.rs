//! All of the harness's drawing: levels, navmeshes and query results come in, and images go out.
//!
//! One folder composes draw lists from the core's views, `render` rasterises them, and `viewer`
//! does both interactively.

pub mod render;
pub(crate) mod show;
pub mod viewer;
