//! The viewer's keys: what each does, and the list of them that it shows.

use anyhow::{Result, ensure};
use trailcast::Stage;

use super::{Live, Tool, Viewer};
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
                (self.goal, self.aim, self.recording) = (None, None, None);
                self.live.clear_obstacles()?;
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
                let aslant = View { turn_degrees, tilt_degrees, is_parallel: false, ..self.view };
                (self.view, self.orbit) =
                    (if self.view.is_parallel { aslant } else { self.view.top_down() }, None);
            }
            'f' => self.orbit = None,
            'h' => options.is_help_hidden ^= true,
            _ => {}
        }
        Ok(())
    }

    /// The finished navmesh comes after the last stage and before the first.
    fn step_stage<'s>(&mut self, mut stages: impl Iterator<Item = &'s Stage>) {
        if let Some(shown) = self.options.stage {
            stages.find(|&&stage| stage == shown);
        }
        (self.options.stage, self.recording) = (stages.next().copied(), None);
    }

    fn deepen_tree(&mut self) -> Result<()> {
        let mesh = self.mesh.take().map_or_else(|| self.site.level.mesh(), Ok)?;
        self.options.tree_depth =
            (self.options.tree_depth + 1).min(self.mesh.insert(mesh).stats().max_depth);
        Ok(())
    }

    /// Cells follow the agent, if the settings don't give theirs.
    fn scale_agent(&mut self, factor: f32) -> Result<()> {
        let mut settings = self.live.settings;
        settings.agent_radius *= factor;
        settings.agent_height *= factor;
        settings.agent_climb *= factor;
        let size =
            settings.up.to_y_up(self.site.bounds.size()).abs() / settings.grid()?.cell_size();
        ensure!(
            factor > 1.0 || size.x * size.z < 2e7,
            "a smaller agent would take too long to bake"
        );
        let mut live = Live::new(self.site, &settings)?;
        self.live.obstacles().into_iter().try_for_each(|obstacle| live.add(obstacle))?;
        (self.live, self.recording) = (live, None);
        Ok(())
    }

    /// By half the agent's height, between the level's bottom and its top.
    fn move_slice(&mut self, sign: f32) {
        let view = self.view;
        let bounds = self.site.bounds;
        let [low, high, bottom, top] =
            [view.crop.min, view.crop.max, bounds.min, bounds.max].map(|it| view.up.to_y_up(it).y);
        let step = 0.5 * self.live.settings.agent_height;
        let high = (high.min(top) + sign * step).max(bottom.max(low) + 0.5 * step);
        self.view = view.sliced([low, if high < top { high } else { f32::INFINITY }]);
    }
}
