//! A small software renderer for the core's outputs: anti-aliased, depth-tested lines over
//! flat-shaded faces. `renderer.rs` is the list of its passes.

mod camera;
mod canvas;
mod clip;
mod film;
mod image;
mod legend;
mod overlay;
mod prepare;
mod projection;
mod renderer;
mod scan;
mod screen;
mod svg;
mod visible;
mod work;

pub use camera::View;
pub use film::Film;
pub use image::Image;
pub use legend::Caption;
pub use renderer::{Job, Renderer};

pub(crate) use camera::FIELD_OF_VIEW;
use projection::Projection;
