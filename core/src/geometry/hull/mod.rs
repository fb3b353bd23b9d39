//! Convex hulls. Points come in, and bytes go out that can be saved and used in place.

mod build;
mod convex_hull;
mod view;

pub use build::HullData;
pub use convex_hull::Hull;

pub(crate) use view::HullView;
