//! The flags of every command that draws: the output file, the image's size and the camera.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use trailcast::UpAxis;
use trailcast_std::limits;

use super::flags;
use crate::{
    draw::{compose::DrawList, render::View},
    write,
};

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub(super) struct ViewFlags {
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = size)]
    size: [u32; 2],
    /// Where the camera stands, in degrees round the level and above it
    #[arg(long, value_name = "TURN,TILT", default_value = "20,48", value_parser = angles, allow_hyphen_values = true)]
    view: [f32; 2],
    /// Look straight down
    #[arg(long, conflicts_with = "view")]
    top_down: bool,
    /// Use a parallel projection in place of perspective
    #[arg(long)]
    parallel: bool,
    /// Show only what is between two heights, or under one: a single storey, say
    #[arg(long, value_name = "[LOW,]HIGH", value_parser = heights, allow_hyphen_values = true)]
    slice: Option<[f32; 2]>,
    /// Draw faces from behind too, tinted red; without it, rooms are open to view
    #[arg(long)]
    back_faces: bool,
    /// Leave out the caption and the legend
    #[arg(long)]
    no_legend: bool,
}

impl ViewFlags {
    pub(super) fn view(&self, up: UpAxis) -> View {
        let view = View {
            size: self.size,
            up,
            turn_degrees: self.view[0],
            tilt_degrees: self.view[1],
            is_orthographic: self.parallel,
            has_back_faces: self.back_faces,
            has_legend: !self.no_legend,
            ..View::default()
        };
        let view = if self.top_down { view.top_down() } else { view };
        self.slice.map_or(view, |heights| view.sliced(heights))
    }
}

/// The flags of a command that can also draw its answer.
#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub(super) struct PictureFlags {
    /// Draw the answer to a PNG or SVG file
    #[arg(long, value_name = "FILE", value_parser = file)]
    picture: Option<PathBuf>,
    #[command(flatten)]
    view: ViewFlags,
}

impl PictureFlags {
    /// Checks, before the work, that any picture can be written.
    pub(super) fn claim(&self) -> Result<()> {
        self.picture.iter().try_for_each(|path| write::claim(path))
    }

    pub(super) fn is_wanted(&self) -> bool {
        self.picture.is_some()
    }

    pub(super) fn file(&self) -> Option<&Path> {
        self.picture.as_deref()
    }

    pub(super) fn is_sliced(&self) -> bool {
        self.view.slice.is_some()
    }

    pub(super) fn view(&self, up: UpAxis) -> View {
        self.view.view(up)
    }

    pub(super) fn save(&self, list: &DrawList<'_>, view: View) -> Result<()> {
        let Some(path) = &self.picture else { return Ok(()) };
        list.save(path, &view)
    }
}

pub(super) fn file(text: &str) -> Result<PathBuf, &'static str> {
    let is_known = |extension: &std::ffi::OsStr| {
        ["png", "apng", "svg"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    let is_picture = Path::new(text).extension().is_none_or(is_known);
    is_picture.then(|| text.into()).ok_or("a picture's name should end in .png or .svg")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let limit = limits::PICTURE_SIDE;
    let side = |word: &str| word.parse().ok().filter(|side| (1..=limit).contains(side));
    let sides =
        text.split_once(['x', ',']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected a width and a height up to {limit}, such as 1280x800"))
}

fn angles(text: &str) -> Result<[f32; 2], &'static str> {
    flags::numbers(text).ok_or("expected two angles, such as 20,48")
}

fn heights(text: &str) -> Result<[f32; 2], &'static str> {
    let heights = flags::numbers(text)
        .or_else(|| flags::numbers(text).map(|[high]| [f32::NEG_INFINITY, high]));
    heights
        .filter(|[low, high]| low < high)
        .ok_or("expected a height, or a lower and a higher one, such as 3,6.5")
}
