//! The state that the renderer's passes share, and keep from one image to the next.

use trailcast::draw::{Camera, Outputs};

use super::{
    Image, ViewProjection, draw_call::DrawCallCache, overlay::Overlay,
    primitives::ScreenPrimitives, target::RenderTarget,
};

pub(super) struct RenderState {
    pub(super) outputs: Outputs<Vec<u8>>,
    pub(super) draw_calls: DrawCallCache,
    pub(super) camera: Option<Camera>,
    pub(super) projection: ViewProjection,
    pub(super) primitives: ScreenPrimitives,
    pub(super) target: RenderTarget,
    pub(super) overlay: Overlay,
    pub(super) image: Image,
}
