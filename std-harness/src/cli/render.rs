//! `trailcast render`.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use trailcast::{
    PathQuery, PathStatus, Vec3,
    draw::{self, Color},
};

use super::{
    bake::{bake_something, site},
    flags::{self, LevelFlags},
    output::{Output, warn},
    path::{self, PathFinder},
    settings::BakeFlags,
};
use crate::{
    read::{self, Input},
    render::{Picture, View},
    write,
};

const FILE_HELP: &str = "A level, which is baked and drawn with its navmesh, or a navmesh alone";

#[derive(Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("path", |path| path.value_name("LEVEL|NAV").help(FILE_HELP)))]
pub(super) struct Render {
    #[command(flatten)]
    file: LevelFlags,
    /// The PNG file to write
    #[arg(short, long, value_name = "FILE", value_parser = png_path)]
    output: PathBuf,
    /// Draw this navmesh over the level, instead of baking one
    #[arg(long, value_name = "NAV")]
    nav: Option<PathBuf>,
    /// Draw the level alone
    #[arg(long, conflicts_with_all = ["nav", "from"])]
    no_navmesh: bool,
    /// Draw a path from here, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true, requires = "to")]
    from: Option<Vec3>,
    /// The path's end
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true, requires = "from")]
    to: Option<Vec3>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = size)]
    size: [u32; 2],
    /// Where the camera stands, in degrees round the level and above it; 0,90 is a plan
    #[arg(long, value_name = "TURN,TILT", default_value = "20,48", value_parser = angles, allow_hyphen_values = true)]
    view: [f32; 2],
    #[command(flatten)]
    settings: BakeFlags,
}

impl Render {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let plan = self.settings.resolve(self.file.up)?;
        write::check_differs(&self.output, &self.file.path)?;
        let mut picture = Picture::default();
        let navmesh = match read::input(&self.file.path, self.file.scale)? {
            Input::NavMesh(navmesh) => Some(*navmesh),
            Input::Level(level) => {
                draw::triangles(level.triangles(), Color::LEVEL, &mut picture);
                match &self.nav {
                    Some(path) => Some(read::navmesh(path)?),
                    None if self.no_navmesh => None,
                    // A picture of the level is how one sees why it doesn't bake.
                    None => bake_something(
                        &site(&level, &plan.markup)?,
                        plan.one_agent()?,
                        &plan.options,
                    )
                    .map_err(warn)
                    .ok()
                    .map(|baked| read::load_all(baked.set))
                    .transpose()?,
                }
            }
        };

        let mut report = Report { path: &self.output, route: None };
        if let Some(navmesh) = &navmesh {
            draw::navmesh(navmesh, &mut picture);
            if let Some((from, to)) = self.from.zip(self.to) {
                let mut finder = PathFinder::new(navmesh, None);
                let path = finder.find(&PathQuery::new(from, to))?;
                draw::path(&path, navmesh.grid(), &mut picture);
                let route = report.route.insert(path::Report::new(&path));
                if path.status != PathStatus::Complete {
                    warn(format_args!("the path's status is {}", route.status));
                }
            }
        }
        let up = navmesh.map_or(plan.agents[0].1.up, |navmesh| navmesh.grid().up());
        let view =
            View { size: self.size, up, turn_degrees: self.view[0], tilt_degrees: self.view[1] };
        write::file(&self.output, &picture.render(&view).to_png()?)?;
        output.print(&report)
    }
}

fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_png =
        Path::new(text).extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
    is_png.then(|| text.into()).ok_or("pictures are PNG files, so the name should end in .png")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |word: &str| word.parse().ok().filter(|side| (1..=8192).contains(side));
    let sides =
        text.split_once(['x', ',']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height up to 8192, such as 1280x800")
}

fn angles(text: &str) -> Result<[f32; 2], &'static str> {
    flags::numbers(text).ok_or("expected two angles, such as 20,48")
}

#[derive(Serialize)]
struct Report<'a> {
    path: &'a Path,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<path::Report>,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "wrote {}", self.path.display())
    }
}
