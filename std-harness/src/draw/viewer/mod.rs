//! The interactive viewer: input events in, images out. Only `window.rs` knows of the window
//! system.

mod frame;
mod keys;
mod orbit;
mod streamed_navmesh;
#[cfg(feature = "view")]
pub(crate) mod window;

use anyhow::{Context, Result};
use trailcast::{BakeSettings, Mesh, NavPoint, Query, Ray, Scene, Stage, Vec3, draw::Recording};

use crate::draw::{
    compose::record_stage,
    render::{Renderer, View},
};
use orbit::Orbit;
use streamed_navmesh::StreamedNavMesh;
use trailcast_std::bake::source::LevelSource;

/// A user's input. Positions and movements are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ViewerInput {
    /// A drag that turns the camera.
    Orbit([f32; 2]),
    /// A drag that pans the camera.
    Pan([f32; 2]),
    /// Notches of the wheel, and the pointer's position.
    Zoom(f32, [f32; 2]),
    /// A click, which uses the current tool.
    Click([f32; 2]),
    /// A click with the secondary button, which moves the agent.
    SecondaryClick([f32; 2]),
    /// A key that the help lists.
    Key(char),
    /// The window has a new size.
    Resize([u32; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tool {
    Path,
    Ray,
    Obstacle,
}

/// What the keys turn on and off.
#[derive(Clone, Copy, Debug, Default)]
struct DisplayOptions {
    stage: Option<Stage>,
    /// At 0 the tree isn't shown.
    tree_depth: u32,
    has_parents: bool,
    has_faces: bool,
    has_search: bool,
    has_tile_borders: bool,
    is_help_hidden: bool,
}

/// A level, an agent in it, and a camera.
pub struct Viewer<'a> {
    source: &'a LevelSource<'a>,
    scene: Scene<Vec<u8>>,
    /// The level as one mesh, built when its tree is first shown.
    mesh: Option<Mesh<Vec<u8>>>,
    /// The current stage, recorded when it is first shown.
    recording: Option<Recording<Vec<u8>>>,
    streamed: StreamedNavMesh,
    renderer: Renderer,
    view: View,
    /// `None` makes the next frame fit the camera to the level.
    orbit: Option<Orbit>,
    options: DisplayOptions,
    tool: Tool,
    agent: Vec3,
    goal: Option<Vec3>,
    /// Where the agent's ray is aimed.
    aim: Option<Vec3>,
    /// Why the last input failed.
    error: Option<String>,
    status: String,
}

impl<'a> Viewer<'a> {
    /// Bakes a level, and spawns an agent on it.
    pub fn new(source: &'a LevelSource<'a>, settings: &BakeSettings, view: View) -> Result<Self> {
        let streamed = StreamedNavMesh::new(source, settings)?;
        let scene = source.level.scene()?;
        Ok(Self {
            source,
            mesh: None,
            recording: None,
            agent: spawn_point(&streamed, &scene, &view).unwrap_or(source.bounds.center()),
            scene,
            streamed,
            renderer: Renderer::new()?,
            view: View { is_supersampled: false, ..view },
            orbit: None,
            options: DisplayOptions::default(),
            tool: Tool::Path,
            goal: None,
            aim: None,
            error: None,
            status: String::new(),
        })
    }

    /// The size of the viewer's images, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.view.size
    }

    /// The title of the last frame.
    pub fn status(&self) -> &str {
        &self.status
    }

    /// Whether the next frame will differ even with no input.
    pub fn is_busy(&self) -> bool {
        self.streamed.due_tiles.is_some()
    }

    /// Applies an input. If that fails, the next frame's title says why.
    pub fn handle(&mut self, input: ViewerInput) {
        let result = self.apply(input);
        if result.is_err()
            || matches!(
                input,
                ViewerInput::Click(_) | ViewerInput::SecondaryClick(_) | ViewerInput::Key(_)
            )
        {
            self.error = result.err().map(|error| format!("{error:#}"));
        }
    }

    fn apply(&mut self, input: ViewerInput) -> Result<()> {
        let view = &mut self.view;
        match input {
            ViewerInput::Orbit([x, y]) => {
                view.turn_degrees = (view.turn_degrees - 0.3 * x) % 360.0;
                view.tilt_degrees = (view.tilt_degrees + 0.3 * y).clamp(-90.0, 90.0);
            }
            ViewerInput::Pan(pixels) => {
                self.orbit.iter_mut().for_each(|orbit| orbit.pan(view, pixels));
            }
            ViewerInput::Zoom(notches, pixel) => self
                .orbit
                .iter_mut()
                .for_each(|orbit| orbit.zoom(notches, self.renderer.pick(pixel))),
            ViewerInput::Resize(size) => view.size = size.map(|side| side.clamp(1, 8192)),
            ViewerInput::Click(pixel) => self.use_tool(self.pick(pixel)?)?,
            ViewerInput::SecondaryClick(pixel) => {
                let ground = self.streamed.navmesh.snap_point(self.pick(pixel)?)?;
                self.agent = ground.context("the agent can't stand there")?.position;
            }
            ViewerInput::Key(key) => self.press(key)?,
        }
        Ok(())
    }

    fn pick(&self, pixel: [f32; 2]) -> Result<Vec3> {
        self.renderer.pick(pixel).context("there is nothing there to click on")
    }

    fn use_tool(&mut self, at: Vec3) -> Result<()> {
        match self.tool {
            Tool::Path => self.goal = Some(at),
            Tool::Ray => self.aim = Some(at),
            Tool::Obstacle => {
                self.streamed.drop_obstacle(at)?;
                self.recording = None;
            }
        }
        Ok(())
    }

    /// Records the current stage if needed, and rebakes one tile if any is due.
    fn update(&mut self) -> Result<()> {
        if let (Some(stage), None) = (self.options.stage, &self.recording) {
            let recording = record_stage(
                self.source,
                &self.streamed.obstacles(),
                &self.streamed.settings,
                stage,
                None,
            );
            self.recording = Some(recording.inspect_err(|_| self.options.stage = None)?);
        }
        self.streamed.step()
    }
}

/// Picks a random point on the island that most samples land on, which avoids roofs and tables. It
/// prefers a point that the camera can see.
fn spawn_point(streamed: &StreamedNavMesh, scene: &Scene<Vec<u8>>, view: &View) -> Option<Vec3> {
    let navigator = streamed.navmesh.navigator();
    let points: Vec<_> = (0..64).filter_map(|seed| navigator.random_point(seed)).collect();
    let island = |point: &NavPoint| streamed.navmesh.island(point.polygon);
    let island_size =
        |point: &&NavPoint| points.iter().filter(|other| island(other) == island(point)).count();
    let is_in_sight = |point: &NavPoint| {
        let waist = view.up.vector() * (0.5 * streamed.settings.agent_height);
        let [.., back] = view.axes();
        Ray::new(point.position + waist, back, f32::INFINITY)
            .is_ok_and(|ray| scene.raycast_block(&ray, &Query::new()).is_none())
    };
    points
        .iter()
        .max_by_key(|point| (island_size(point), is_in_sight(point)))
        .map(|point| point.position)
}
