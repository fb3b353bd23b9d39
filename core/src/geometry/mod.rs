//! Shapes, and the exact tests between two of them.

mod boxes;
mod convex;
mod hull;
mod pair;
mod patch;
mod polytope;
mod ray;
mod ray_box;
mod ray_triangle;
mod skin;
mod sweep;
mod triangle;
mod triangles;

pub use convex::{Convex, Separation};
pub use hull::{Hull, HullData};
pub use ray::Ray;
pub use sweep::Sweep;
pub use triangle::{Area, Triangle};

pub(crate) use boxes::{Boxes, Reach};
pub(crate) use convex::{Core, checked_length};
pub(crate) use hull::HullView;
pub(crate) use pair::{Contact, Pair, barycentrics};
pub(crate) use patch::Patch;
pub(crate) use ray::checked_range;
pub(crate) use ray_box::SlabRay;
pub(crate) use ray_triangle::{Crossing, ShearedRay};
pub(crate) use triangle::{edges, padded_bounds, padded_corners};
pub(crate) use triangles::Triangles;
