//! The renderer: its passes, in order.

use anyhow::{Context, Result};
use trailcast::{
    Aabb, Error, Vec3,
    draw::{Camera, Extract, Outputs, OutputsSize, Phase, RenderStage, Schedule},
};

use super::{
    Caption, Image, Projection, View,
    canvas::Canvas,
    legend,
    overlay::Overlay,
    prepare::Models,
    screen::{Light, Screen},
    svg,
    work::Work,
};

type Pass = Box<dyn FnMut(&mut Job<'_>) -> Result<()>>;

/// Makes pictures. Between two of them it does only what their differences need, up to the camera.
pub struct Renderer {
    schedule: Schedule<Pass, 32>,
    work: Work,
}

/// One picture in the making, as a pass sees it.
pub struct Job<'a> {
    /// What is drawn.
    pub subject: &'a dyn Extract,
    /// How.
    pub view: &'a View,
    /// With what words.
    pub caption: &'a Caption,
    work: &'a mut Work,
}

impl Renderer {
    /// A renderer with the built-in passes.
    pub fn new() -> Result<Self> {
        let work = Work {
            outputs: Outputs::new(&OutputsSize::default(), Vec::new())?,
            models: Models::default(),
            camera: None,
            projection: Projection::default(),
            screen: Screen::default(),
            canvas: Canvas::default(),
            overlay: Overlay::default(),
            image: Image::default(),
        };
        let mut renderer = Self { schedule: Schedule::new(), work };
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
        pass: impl FnMut(&mut Job<'_>) -> Result<()> + 'static,
    ) -> Result<()> {
        Ok(self.schedule.add(stage, Box::new(pass))?)
    }

    /// Makes a picture.
    pub fn render(
        &mut self,
        subject: &dyn Extract,
        view: &View,
        caption: &Caption,
    ) -> Result<&Image> {
        self.schedule.run(&mut Job { subject, view, caption, work: &mut self.work })?;
        Ok(&self.work.image)
    }

    /// The last picture.
    pub fn image(&self) -> &Image {
        &self.work.image
    }

    /// The last picture as an SVG file, with what was hidden cut away.
    pub fn to_svg(&self) -> Result<String> {
        Ok(svg::write(&self.work)?)
    }

    /// The last picture's camera.
    pub fn camera(&self) -> Option<Camera> {
        self.work.camera
    }

    /// The point of an opaque face that the last picture has at a pixel.
    pub fn pick(&self, pixel: [f32; 2]) -> Option<Vec3> {
        let Work { canvas, screen, projection, image, .. } = &self.work;
        let [x, y] = pixel.map(|at| at * canvas.size[0] as f32 / image.size[0] as f32);
        let face = screen.opaque.get(canvas.owners[canvas.pixel_at(x, y)?] as usize)?;
        let [least, most] = face.nearness_range();
        Some(projection.unproject(Vec3::new(x, y, face.nearness_at(x, y).max(least).min(most))))
    }
}

impl Job<'_> {
    /// The outputs: this picture's, once they have been extracted.
    pub fn outputs(&self) -> &Outputs<Vec<u8>> {
        &self.work.outputs
    }

    /// The picture: this one, once it has been resolved.
    pub fn image(&mut self) -> &mut Image {
        &mut self.work.image
    }

    fn canvas_size(&self) -> [usize; 2] {
        self.view.size.map(|side| side as usize * self.view.samples())
    }
}

fn extract(Job { subject, work, .. }: &mut Job<'_>) -> Result<()> {
    let mut outcome = work.outputs.update(*subject);
    if let Err(Error::Full { .. }) = outcome {
        // Spare room costs nothing until it is touched.
        let size = work.outputs.needed().times(2);
        (work.outputs, work.models) =
            (Outputs::new(&size, vec![0; size.storage_bytes()])?, Models::default());
        outcome = work.outputs.update(*subject);
    }
    // No later pass will see this update's changes.
    outcome.inspect_err(|_| work.models = Models::default()).context("can't draw this")
}

fn prepare(job: &mut Job<'_>) -> Result<()> {
    let size = job.canvas_size();
    let Job { view, caption, work, .. } = job;
    work.models.update(&work.outputs, &view.crop);
    let models = || work.models.in_scene_order(&work.outputs);
    work.overlay = Overlay::new(caption, &legend::entries(models(), caption), view);
    let framing = || view.framing(models().flat_map(|model| model.points()), work.overlay.margins);
    let camera = work.outputs.camera().unwrap_or_else(framing);
    work.projection = Projection::new(&camera, size)
        .context("the camera has no direction, or takes nothing in")?;
    work.camera = Some(camera);
    Ok(())
}

fn clear(job: &mut Job<'_>) -> Result<()> {
    job.work.canvas.resize(job.canvas_size());
    job.work.screen.clear();
    Ok(())
}

fn project(Job { view, work, .. }: &mut Job<'_>) -> Result<()> {
    // Of two faces in one plane the later wins, but none comes a whole pixel nearer.
    let bias = (0.5 / work.outputs.len() as f32).min(0.05);
    let subject = Aabb::around(
        work.models.in_scene_order(&work.outputs).flat_map(|model| model.corners).flatten(),
    );
    let light = Light::new(&work.projection, view.up, &subject);
    for (order, model) in work.models.in_scene_order(&work.outputs).enumerate() {
        work.screen.add(model, &work.projection, (view, &light), bias * order as f32);
    }
    work.overlay.add_labels(&work.screen.labels, view);
    Ok(())
}

fn write_depth(Job { work, .. }: &mut Job<'_>) -> Result<()> {
    work.canvas.write_depth(&work.screen.opaque);
    Ok(())
}

fn color(Job { view, work, .. }: &mut Job<'_>) -> Result<()> {
    work.canvas.color(&work.screen, &work.projection, view.samples());
    Ok(())
}

fn resolve(Job { view, work, .. }: &mut Job<'_>) -> Result<()> {
    work.image.resolve(view.size, &work.canvas.colors);
    work.overlay.paint(&mut work.image);
    Ok(())
}
