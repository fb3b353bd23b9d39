//! Composes images: levels, paths, queries and bake stages come in, and draw lists go out, ready to
//! render.

mod animations;
mod crowd;
mod draw_list;
mod framing;
mod labels;
mod level;
mod path;
mod query;
mod stages;
mod walk;

pub(crate) use crowd::draw_crowd;
pub(crate) use draw_list::{DrawList, TOUCH_SHAPE_COLOR, is_svg};
pub(crate) use framing::{bounds_of, crop_to_subject};
pub(crate) use labels::unreached_end_labels;
pub(crate) use level::{LevelDrawing, LevelLayers, TreeLayer, TreeRoots};
pub(crate) use path::PathDrawing;
pub(crate) use query::QueryDrawing;
pub(crate) use stages::{record_stage, stage_title};
