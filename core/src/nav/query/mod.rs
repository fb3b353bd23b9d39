//! Every query that isn't a path or a flood: one file for each kind.
//!
//! In come a point or a shape, and the caller's buffers. Out go points, walls or [`Polygons`].
//!
//! A new query is a new file here, with an `impl<F: NavFilter> Navigator<'_, F>` block; `overlap`
//! is a short example. It checks its input with `LoadedTiles::anchor` or `checked_point`, works in
//! tile units with y up, and converts its answer with `LoadedTiles::point` or `reference`. To step
//! between polygons it has `for_each_passable_portal` and `for_each_polygon_around`. To return
//! polygons it has [`PolygonList`].

mod move_along;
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
