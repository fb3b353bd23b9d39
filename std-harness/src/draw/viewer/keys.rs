//! The viewer's key bindings, and the help text that lists them.

use anyhow::{Result, ensure};
use trailcast::Stage;

use super::{StreamedNavMesh, Tool, Viewer};
use crate::draw::render::View;

pub(super) const HELP: &[&str] = &[
    "drag, arrows  orbit",
    "right drag    pan",
    "wheel         zoom",
    "right click   move the agent",
    "p  r  o       click: path, ray, obstacle",
    "c             clear those",
    "s             nodes of path and ray",
    "[  ]          bake stage",
    ",  .          tree depth",
    "b  x          its parents, its faces",
    "-  +          agent's size",
    "d  u          slice down, up",
    "g             tile borders",
    "t  f          top-down, frame it all",
    "h  q          hide this, quit",
];

impl Viewer<'_> {
    pub(super) fn press(&mut self, key: char) -> Result<()> {
        let options = &mut self.options;
        match key.to_ascii_lowercase() {
            'p' => self.tool = Tool::Path,
            'r' => self.tool = Tool::Ray,
            'o' => self.tool = Tool::Obstacle,
            'c' => {
                self.goal = None;
                self.aim = None;
                self.recording = None;
                self.streamed.clear_obstacles()?;
            }
            's' => options.has_search ^= true,
            '[' => self.step_stage(Stage::ALL.iter().rev()),
            ']' => self.step_stage(Stage::ALL.iter()),
            ',' => options.tree_depth = options.tree_depth.saturating_sub(1),
            '.' => self.deepen_tree()?,
            'b' => options.has_parents ^= true,
            'x' => options.has_faces ^= true,
            '-' => self.scale_agent(0.8)?,
            '+' | '=' => self.scale_agent(1.25)?,
            'd' => self.move_slice(-1.0),
            'u' => self.move_slice(1.0),
            'g' => options.has_tile_borders ^= true,
            't' => {
                let View { turn_degrees, tilt_degrees, .. } = View::default();
                let oblique =
                    View { turn_degrees, tilt_degrees, is_orthographic: false, ..self.view };
                self.view = if self.view.is_orthographic { oblique } else { self.view.top_down() };
                self.orbit = None;
            }
            'f' => self.orbit = None,
            'h' => options.is_help_hidden ^= true,
            _ => {}
        }
        Ok(())
    }

    /// Shows the next of `stages`. The finished navmesh comes after the last and before the first.
    fn step_stage<'s>(&mut self, mut stages: impl Iterator<Item = &'s Stage>) {
        if let Some(shown) = self.options.stage {
            stages.find(|&&stage| stage == shown);
        }
        self.options.stage = stages.next().copied();
        self.recording = None;
    }

    fn deepen_tree(&mut self) -> Result<()> {
        let mesh = self.mesh.take().map_or_else(|| self.source.level.mesh(), Ok)?;
        self.options.tree_depth =
            (self.options.tree_depth + 1).min(self.mesh.insert(mesh).stats().max_depth);
        Ok(())
    }

    /// Resizes the agent and rebakes. The cell size scales too, unless the settings fix it.
    fn scale_agent(&mut self, factor: f32) -> Result<()> {
        let mut settings = self.streamed.settings;
        settings.agent_radius *= factor;
        settings.agent_height *= factor;
        settings.agent_climb *= factor;
        let size =
            settings.up.to_y_up(self.source.bounds.size()).abs() / settings.grid()?.cell_size();
        ensure!(
            factor > 1.0 || size.x * size.z < 2e7,
            "a smaller agent would take too long to bake"
        );
        let mut streamed = StreamedNavMesh::new(self.source, &settings)?;
        self.streamed.obstacles().into_iter().try_for_each(|obstacle| streamed.add(obstacle))?;
        self.streamed = streamed;
        self.recording = None;
        Ok(())
    }

    /// Moves the top of the slice by half the agent's height, within the level's bounds.
    fn move_slice(&mut self, sign: f32) {
        let view = self.view;
        let bounds = self.source.bounds;
        let [low, high, bottom, top] = [view.crop.min, view.crop.max, bounds.min, bounds.max]
            .map(|point| view.up.to_y_up(point).y);
        let step = 0.5 * self.streamed.settings.agent_height;
        let high = (high.min(top) + sign * step).max(bottom.max(low) + 0.5 * step);
        self.view = view.sliced([low, if high < top { high } else { f32::INFINITY }]);
    }
}
