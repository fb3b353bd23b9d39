//! Tiles from given polygons, such as another tool's navmesh or one that a designer drew. Nothing is
//! rasterised or eroded.
//!
//! `outline` clips the polygons to the tile and rounds them. `weld` makes edges that lie along each
//! other share their vertices. `partition` cuts the outlines into the strictly convex polygons that
//! a tile stores, `adjacency` joins those, and `detail` gives them their heights.

mod adjacency;
mod data;
mod detail;
mod frame;
mod outline;
mod partition;
mod tile;
mod weld;

pub use data::{PolygonData, TileData};
