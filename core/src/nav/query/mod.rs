//! Every query that isn't a path or a flood: one file for each kind.
//!
//! In come a point or a shape, and the caller's buffers. Out go points, walls or [`Polygons`].
//!
//! A new query is a new file here, with an `impl<F: NavFilter> Navigator<'_, F>` block. Start from
//! `neighborhood` to walk outwards from a point, or from `overlap` to search a box.
//!
//! - To check input: `LoadedTiles::anchor` takes a `NavPoint`, `checked_point` gives world units
//!   with y up, and `checked_radius` gives the tile units that `tiles/mod.rs` defines.
//! - To step between polygons: `for_each_passable_portal`, or `for_each_polygon_around` with a
//!   `NodeTable` in the caller's scratch.
//! - To answer: `LoadedTiles::point`, `reference` or a [`PolygonList`]. A length in tile units is
//!   multiplied by the grid's `subcell_size`.
//!
//! Then call the query in `fuzz/src/nav_queries.rs`, `core/platforms/trials/src/queries.rs` and the
//! suite's `tile/damaged_data.rs`. Test it in the suite's `nav/`, and add it to docs/navigation.md.

mod move_along;
mod near_walls;
mod nearest;
mod neighborhood;
mod overlap;
mod polygon_list;
mod random;
mod raycast;
mod reachable;
mod surface_ray;
mod walls;

pub use polygon_list::Polygons;
pub use raycast::SurfaceHit;
pub use walls::{Segment, Wall};

pub(super) use polygon_list::PolygonList;
