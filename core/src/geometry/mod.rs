//! Shapes, and the exact tests between two of them.

mod ray;
mod ray_box;
mod ray_triangle;
mod triangle;

pub use ray::Ray;
pub use triangle::{Area, Triangle};

pub(crate) use ray_box::{Boxes, SlabRay};
pub(crate) use ray_triangle::{Crossing, ShearedRay, Triangles};
pub(crate) use triangle::padded_bounds;
