//! A software rasteriser: the core's outputs come in, and an image, SVG or animated PNG goes out.
//! It draws anti-aliased, depth-tested lines over flat-shaded triangles. Start at `renderer.rs`,
//! which lists the passes.

mod apng;
mod clip;
mod draw_call;
mod image;
mod legend;
mod overlay;
mod primitives;
mod projection;
mod renderer;
mod scanline;
mod state;
mod svg;
mod target;
mod view;
mod visibility;

pub use apng::AnimatedPng;
pub use image::Image;
pub use legend::Caption;
pub use renderer::{PassContext, Renderer};
pub use view::View;

use projection::ViewProjection;
pub(crate) use view::FIELD_OF_VIEW;
