//! The query filter for `--touch`: which of a level's shapes are touches, and which block.

use trailcast::{Response, Shape, draw::Color};

use super::output::warn;
use crate::draw::compose::TOUCH_SHAPE_COLOR;
use trailcast_std::{Level, annotations::NamePattern};

/// For each object of a level, whether a hit on it is a touch rather than a block.
pub(super) struct TouchFilter(Vec<bool>);

impl TouchFilter {
    /// Splits off each object's triangles whose material matches, so that they become a separate
    /// shape.
    pub(super) fn split_by_material(globs: &[NamePattern], level: &mut Level) {
        let matches = |name: &String| globs.iter().any(|glob| glob.matches(name));
        level.split_by_material(&level.materials.iter().map(matches).collect::<Vec<_>>());
    }

    /// The level must already be split by the same globs, so that an object's first material stands
    /// for all of it. Warns of globs that match nothing.
    pub(super) fn new(globs: &[NamePattern], level: &Level) -> Self {
        let mut touches = vec![false; level.objects.len()];
        for glob in globs {
            let mut is_unmatched = !level.materials.iter().any(|name| glob.matches(name));
            for (object, touches) in level.objects.iter().zip(&mut touches) {
                let material = object.material_of(0).map(|index| &*level.materials[index]);
                if object.names().chain(material).any(|name| glob.matches(name)) {
                    *touches = true;
                    is_unmatched = false;
                }
            }
            if is_unmatched {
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
        if self.0[shape.id as usize] { TOUCH_SHAPE_COLOR } else { Color::LEVEL }
    }
}
