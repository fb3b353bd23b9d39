//! Composes images: levels, paths, queries and bake stages come in, and draw lists go out, ready to
//! render.

mod animations;
mod draw_list;
mod framing;
mod labels;
mod level;
mod path;
mod query;
mod stages;
mod walk;

pub(crate) use draw_list::{Exhibit, SEE_THROUGH, is_svg};
pub(crate) use framing::{bounds_of, close_up};
pub(crate) use labels::unreached_ends;
pub(crate) use level::{LevelDrawing, LevelLayers, TreeLayer, TreeRoots};
pub(crate) use path::PathDrawing;
pub(crate) use query::Shot;
pub(crate) use stages::{record, stage_title};
