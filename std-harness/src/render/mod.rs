//! A small software renderer for the core's drawing: depth-tested lines over flat-shaded faces.

mod camera;
mod canvas;
mod picture;

pub use camera::View;
pub use picture::{Image, Picture};
