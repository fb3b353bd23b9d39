//! The viewer: input in, pictures out. It knows nothing of windows, which `window.rs` supplies.

mod keys;
mod live;
mod orbit;
mod picture;
#[cfg(feature = "view")]
pub(crate) mod window;

use anyhow::{Context, Result};
use trailcast::{BakeSettings, Mesh, NavPoint, Query, Ray, Scene, Stage, Vec3, draw::Recording};

use crate::{
    bake::site::Site,
    draw::render::{Renderer, View},
    draw::show::record,
    navmesh::snap,
};
use live::Live;
use orbit::Orbit;

/// Something that the user did. Places and moves are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// A drag that turns the camera.
    Orbit([f32; 2]),
    /// A drag that slides it.
    Pan([f32; 2]),
    /// So many notches of the wheel, with the pointer at a place.
    Zoom(f32, [f32; 2]),
    /// A click, which uses the tool in hand.
    Click([f32; 2]),
    /// A click with the other button, which moves the agent.
    OtherClick([f32; 2]),
    /// A key that the help lists.
    Key(char),
    /// The picture has another size.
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
struct Options {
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
    site: &'a Site<'a>,
    scene: Scene<Vec<u8>>,
    /// The level as one tree, and the stage in hand. Each is made when it is first shown.
    mesh: Option<Mesh<Vec<u8>>>,
    recording: Option<Recording<Vec<u8>>>,
    live: Live,
    renderer: Renderer,
    view: View,
    /// Without one, the next picture frames the level.
    orbit: Option<Orbit>,
    options: Options,
    tool: Tool,
    agent: Vec3,
    goal: Option<Vec3>,
    /// Where the agent's ray is aimed.
    aim: Option<Vec3>,
    /// Why the last input came to nothing.
    fault: Option<String>,
    status: String,
}

impl<'a> Viewer<'a> {
    /// Bakes a level, and stands an agent on it.
    pub fn new(site: &'a Site<'a>, settings: &BakeSettings, view: View) -> Result<Self> {
        let live = Live::new(site, settings)?;
        let scene = site.level.scene()?;
        Ok(Self {
            site,
            mesh: None,
            recording: None,
            agent: first_stand(&live, &scene, &view).unwrap_or(site.bounds.center()),
            scene,
            live,
            renderer: Renderer::new()?,
            view: View { is_smooth: false, ..view },
            orbit: None,
            options: Options::default(),
            tool: Tool::Path,
            goal: None,
            aim: None,
            fault: None,
            status: String::new(),
        })
    }

    /// The size of its pictures.
    pub fn size(&self) -> [u32; 2] {
        self.view.size
    }

    /// The last picture's title.
    pub fn status(&self) -> &str {
        &self.status
    }

    /// Whether the next picture will differ even with no input.
    pub fn is_busy(&self) -> bool {
        self.live.due.is_some()
    }

    /// Takes an input. If it can't be done, the next picture says why.
    pub fn handle(&mut self, input: Input) {
        let outcome = self.apply(input);
        if outcome.is_err()
            || matches!(input, Input::Click(_) | Input::OtherClick(_) | Input::Key(_))
        {
            self.fault = outcome.err().map(|error| format!("{error:#}"));
        }
    }

    fn apply(&mut self, input: Input) -> Result<()> {
        let view = &mut self.view;
        match input {
            Input::Orbit([x, y]) => {
                view.turn_degrees = (view.turn_degrees - 0.3 * x) % 360.0;
                view.tilt_degrees = (view.tilt_degrees + 0.3 * y).clamp(-90.0, 90.0);
            }
            Input::Pan(pixels) => self.orbit.iter_mut().for_each(|orbit| orbit.pan(view, pixels)),
            Input::Zoom(notches, pixel) => self
                .orbit
                .iter_mut()
                .for_each(|orbit| orbit.zoom(notches, self.renderer.pick(pixel))),
            Input::Resize(size) => view.size = size.map(|side| side.clamp(1, 8192)),
            Input::Click(pixel) => self.use_tool(self.pick(pixel)?)?,
            Input::OtherClick(pixel) => {
                let ground = snap(&self.live.navmesh, self.pick(pixel)?)?;
                self.agent = ground.context("the agent can't stand there")?.position;
            }
            Input::Key(key) => self.press(key)?,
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
                self.live.drop_obstacle(at)?;
                self.recording = None;
            }
        }
        Ok(())
    }

    /// Does the work that the next picture waits for.
    fn catch_up(&mut self) -> Result<()> {
        if let (Some(stage), None) = (self.options.stage, &self.recording) {
            let recording =
                record(self.site, &self.live.obstacles(), &self.live.settings, stage, None);
            self.recording = Some(recording.inspect_err(|_| self.options.stage = None)?);
        }
        self.live.step(self.site)
    }
}

/// Of some random points, one on the island that has the most: not on a roof or a table. It is
/// in sight if any is.
fn first_stand(live: &Live, scene: &Scene<Vec<u8>>, view: &View) -> Option<Vec3> {
    let navigator = live.navmesh.navigator();
    let points: Vec<_> = (0..64).filter_map(|seed| navigator.random_point(seed)).collect();
    let island = |point: &NavPoint| live.navmesh.island(point.polygon);
    let company =
        |point: &&NavPoint| points.iter().filter(|other| island(other) == island(point)).count();
    let is_in_sight = |point: &NavPoint| {
        let waist = view.up.vector() * (0.5 * live.settings.agent_height);
        let [.., back] = view.axes();
        Ray::new(point.position + waist, back, f32::INFINITY)
            .is_ok_and(|ray| scene.raycast_block(&ray, &Query::new()).is_none())
    };
    points
        .iter()
        .max_by_key(|point| (company(point), is_in_sight(point)))
        .map(|point| point.position)
}
