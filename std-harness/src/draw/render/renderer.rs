//! The renderer: its passes, in order.

use anyhow::{Context, Result, ensure};
use trailcast::{
    Aabb, Error, Vec3,
    draw::{Camera, Extract, Outputs, OutputsSize, Phase, RenderStage, Schedule},
};

use trailcast_std::memory;

use super::{
    Caption, Image, View, ViewProjection,
    draw_call::{DrawCall, DrawCallCache},
    legend,
    overlay::Overlay,
    primitives::{Light, ScreenPrimitives},
    state::RenderState,
    svg,
    target::RenderTarget,
};

const DRAW: &str = "draw it; lower --size, or show less with --tile or --slice";

type Pass = Box<dyn FnMut(&mut PassContext<'_>) -> Result<()>>;

/// Renders images. World-space draw calls are cached between images, and rebuilt as they change.
pub struct Renderer {
    schedule: Schedule<Pass, 32>,
    state: RenderState,
}

/// What a pass is given while an image is rendered.
pub struct PassContext<'a> {
    /// What is drawn.
    pub subject: &'a dyn Extract,
    /// The image's settings.
    pub view: &'a View,
    /// The image's title, notes and extra legend entries.
    pub caption: &'a Caption,
    state: &'a mut RenderState,
}

impl Renderer {
    /// A renderer with the built-in passes.
    pub fn new() -> Result<Self> {
        let state = RenderState {
            outputs: Outputs::new(&OutputsSize::default(), Vec::new())?,
            draw_calls: DrawCallCache::default(),
            camera: None,
            projection: ViewProjection::default(),
            primitives: ScreenPrimitives::default(),
            target: RenderTarget::default(),
            overlay: Overlay::default(),
            image: Image::default(),
        };
        let mut renderer = Self { schedule: Schedule::new(), state };
        renderer.add_pass(RenderStage::Extract, extract)?;
        renderer.add_pass(RenderStage::Prepare, prepare)?;
        renderer.add_pass(Phase::Clear, clear)?;
        renderer.add_pass(Phase::Compute, project)?;
        renderer.add_pass(Phase::Depth, write_depth)?;
        renderer.add_pass(Phase::Color, color)?;
        renderer.add_pass(Phase::Resolve, resolve)?;
        Ok(renderer)
    }

    /// Adds a pass, after those that a stage or a phase already has.
    pub fn add_pass(
        &mut self,
        stage: impl Into<RenderStage>,
        pass: impl FnMut(&mut PassContext<'_>) -> Result<()> + 'static,
    ) -> Result<()> {
        Ok(self.schedule.add(stage, Box::new(pass))?)
    }

    /// Runs every pass, and returns the image.
    pub fn render(
        &mut self,
        subject: &dyn Extract,
        view: &View,
        caption: &Caption,
    ) -> Result<&Image> {
        self.schedule.run(&mut PassContext { subject, view, caption, state: &mut self.state })?;
        Ok(&self.state.image)
    }

    /// The last image rendered.
    pub fn image(&self) -> &Image {
        &self.state.image
    }

    /// The last image as an SVG file, with hidden surfaces removed.
    pub fn to_svg(&self) -> Result<String> {
        svg::write(&self.state)
    }

    /// The camera of the last image.
    pub fn camera(&self) -> Option<Camera> {
        self.state.camera
    }

    /// The world-space point of the opaque triangle at a pixel of the last image.
    pub fn pick(&self, pixel: [f32; 2]) -> Option<Vec3> {
        let RenderState { target, primitives, projection, image, .. } = &self.state;
        let [x, y] = pixel.map(|at| at * target.size[0] as f32 / image.size[0] as f32);
        let triangle =
            primitives.opaque.get(target.triangle_ids[target.pixel_at(x, y)?] as usize)?;
        let [least, most] = triangle.depth_range();
        Some(projection.unproject(Vec3::new(x, y, triangle.depth_at(x, y).max(least).min(most))))
    }
}

impl PassContext<'_> {
    /// The outputs. They are the previous image's until the extract stage has run.
    pub fn outputs(&self) -> &Outputs<Vec<u8>> {
        &self.state.outputs
    }

    /// The image. It is the previous one until the resolve phase has run.
    pub fn image(&mut self) -> &mut Image {
        &mut self.state.image
    }

    fn target_size(&self) -> [usize; 2] {
        self.view.size.map(|side| side as usize * self.view.samples())
    }
}

fn extract(PassContext { subject, state, .. }: &mut PassContext<'_>) -> Result<()> {
    let mut result = state.outputs.update(*subject);
    if let Err(Error::Full { .. }) = result {
        // Spare capacity costs nothing until its pages are touched.
        let size = state.outputs.needed().times(2);
        state.outputs = Outputs::new(&size, memory::zeroed(size.storage_bytes(), DRAW)?)?;
        state.draw_calls = DrawCallCache::default();
        result = state.outputs.update(*subject);
    }
    // After an error no pass applies this update's changes, so the cache must be rebuilt.
    result.inspect_err(|_| state.draw_calls = DrawCallCache::default()).context("can't draw this")
}

fn prepare(context: &mut PassContext<'_>) -> Result<()> {
    let size = context.target_size();
    let PassContext { view, caption, state, .. } = context;
    state.draw_calls.update(&state.outputs, &view.crop);
    let draw_calls = || state.draw_calls.in_scene_order(&state.outputs);
    ensure!(draw_calls().all(|it| !it.is_cut_short), "there is not enough memory to {DRAW}");
    // Only the first image is checked, since later ones reuse its lists.
    if state.camera.is_none() {
        const BYTES_A_PRIMITIVE: usize = 128;
        let primitives = draw_calls().map(|it| it.triangles.len() + it.lines.len()).sum();
        memory::check(primitives, BYTES_A_PRIMITIVE, DRAW)?;
    }
    state.overlay = Overlay::new(caption, &legend::entries(draw_calls(), caption), view);
    let framing =
        || view.framing_camera(draw_calls().flat_map(DrawCall::points), state.overlay.margins);
    let camera = state.outputs.camera().unwrap_or_else(framing);
    state.projection = ViewProjection::new(&camera, size)
        .context("the camera has no direction, or takes nothing in")?;
    state.camera = Some(camera);
    Ok(())
}

fn clear(context: &mut PassContext<'_>) -> Result<()> {
    /// A sample's colour, depth and id, and its share of the image and of the image's file.
    const BYTES_A_SAMPLE: usize = 24;
    let size = context.target_size();
    if size != context.state.target.size {
        memory::check(size[0] * size[1], BYTES_A_SAMPLE, DRAW)?;
    }
    context.state.target.resize(size);
    context.state.primitives.clear();
    Ok(())
}

fn project(PassContext { view, state, .. }: &mut PassContext<'_>) -> Result<()> {
    // A depth bias by scene order lets the later of two coplanar triangles win. It stays under half
    // a pixel's width.
    let bias = (0.5 / state.outputs.len() as f32).min(0.05);
    let subject = Aabb::around(
        state
            .draw_calls
            .in_scene_order(&state.outputs)
            .flat_map(|draw_call| draw_call.bounds)
            .flatten(),
    );
    let light = Light::new(&state.projection, view.up, &subject);
    for (order, draw_call) in state.draw_calls.in_scene_order(&state.outputs).enumerate() {
        state.primitives.add(draw_call, &state.projection, (view, &light), bias * order as f32);
    }
    state.overlay.add_labels(&state.primitives.labels, view);
    Ok(())
}

fn write_depth(PassContext { state, .. }: &mut PassContext<'_>) -> Result<()> {
    state.target.write_depth(&state.primitives.opaque);
    Ok(())
}

fn color(PassContext { view, state, .. }: &mut PassContext<'_>) -> Result<()> {
    state.target.write_color(&state.primitives, &state.projection, view.samples());
    Ok(())
}

fn resolve(PassContext { view, state, .. }: &mut PassContext<'_>) -> Result<()> {
    state.image.resolve(view.size, &state.target.colors);
    state.overlay.draw(&mut state.image);
    Ok(())
}
