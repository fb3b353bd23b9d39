//! `--touch`: which of a level's shapes a query goes through.

use trailcast::{Response, Shape, draw::Color};

use super::output::warn;
use crate::{bake::markup::Pattern, draw::show::SEE_THROUGH, level::Level};

/// For each object of a level, whether it touches.
pub(super) struct Touches(Vec<bool>);

impl Touches {
    /// Makes a shape of its own of the part of each object whose material matches.
    pub(super) fn part(globs: &[Pattern], level: &mut Level) {
        let matches = |name: &String| globs.iter().any(|glob| glob.matches(name));
        level.part_by_material(&level.materials.iter().map(matches).collect::<Vec<_>>());
    }

    /// The level has been through [`Self::part`], so an object's first material speaks for it.
    pub(super) fn new(globs: &[Pattern], level: &Level) -> Self {
        let mut touches = vec![false; level.objects.len()];
        for glob in globs {
            let mut is_idle = !level.materials.iter().any(|name| glob.matches(name));
            for (object, touches) in level.objects.iter().zip(&mut touches) {
                let material = object.material_of(0).map(|place| &*level.materials[place]);
                if object.names().chain(material).any(|name| glob.matches(name)) {
                    (*touches, is_idle) = (true, false);
                }
            }
            if is_idle {
                warn(format_args!(
                    "--touch {glob} matches no shape or material; `trailcast inspect` lists their names"
                ));
            }
        }
        Self(touches)
    }

    pub(super) fn response(&self, shape: &Shape) -> Response {
        if self.0[shape.id as usize] { Response::Touch } else { Response::Block }
    }

    pub(super) fn color(&self, shape: &Shape) -> Color {
        if self.0[shape.id as usize] { SEE_THROUGH } else { Color::LEVEL }
    }
}
