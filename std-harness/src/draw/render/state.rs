//! What the renderer's passes hand each other, and keep from one picture to the next.

use trailcast::draw::{Camera, Outputs};

use super::{Image, Projection, canvas::Canvas, overlay::Overlay, prepare::Models, screen::Screen};

pub(super) struct Work {
    pub(super) outputs: Outputs<Vec<u8>>,
    pub(super) models: Models,
    pub(super) camera: Option<Camera>,
    pub(super) projection: Projection,
    pub(super) screen: Screen,
    pub(super) canvas: Canvas,
    pub(super) overlay: Overlay,
    pub(super) image: Image,
}
