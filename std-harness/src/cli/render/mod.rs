//! `trailcast render`: reads a level or a navmesh, bakes if needed, and writes an image or an
//! animation.

mod subject;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use trailcast::{PathQuery, PathStatus};

use super::{
    WrongCall,
    bake::{bake_something, site},
    flags::LevelFlags,
    output::{Output, warn, warn_of_unknown_tags},
    path,
    picture::{self, ViewFlags},
    settings::{BakeFlags, Plan},
    touches::Touches,
};
use crate::{
    bake::{markup::VolumeSpec, site::Site},
    draw::show::{LevelDrawing, is_svg},
    level::Level,
    navmesh::{LoadedNavMesh, PathFinder, load_all, with_shut},
    read::{self, Input},
    write,
};
use subject::{AnimationKind, SubjectFlags};

const FILE_HELP: &str = "A level, which is baked and drawn with its navmesh, or a navmesh alone";

#[derive(Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("path", |path| path.value_name("LEVEL|NAV").help(FILE_HELP)))]
pub(super) struct Render {
    #[command(flatten)]
    file: LevelFlags,
    /// The PNG or SVG file to write
    #[arg(short, long, value_name = "FILE", value_parser = picture::file)]
    output: PathBuf,
    /// Draw this navmesh over the level, instead of baking one
    #[arg(long, value_name = "NAV")]
    nav: Option<PathBuf>,
    #[command(flatten)]
    subject: SubjectFlags,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    settings: BakeFlags,
}

impl Render {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let subject = &self.subject;
        let mut plan = self.settings.resolve(&self.file)?;
        self.check()?;
        // Users' tags are usually small, so the doors' tags count down from `u32::MAX`.
        let doors = (0..=u32::MAX).rev().zip(&subject.door);
        plan.markup
            .volumes
            .extend(doors.clone().map(|(tag, &bounds)| VolumeSpec::door(bounds, tag)));
        let tags: Vec<u32> =
            subject.shut.iter().copied().chain(doors.map(|(tag, _)| tag)).collect();

        let flag_needing_level =
            subject.flag_needing_level().or(self.nav.as_ref().map(|_| "--nav"));
        let (level, stored) = match (self.file.read_any()?, flag_needing_level) {
            (Input::Level(mut level), _) => {
                Touches::part(&subject.touch, &mut level);
                (Some(level), self.nav.as_deref().map(read::navmesh).transpose()?)
            }
            (Input::NavMesh(navmesh), None) => (None, Some(*navmesh)),
            (Input::NavMesh(_), Some(flag)) => {
                return Err(
                    WrongCall(format!("{flag} needs a level, and this is a navmesh")).into()
                );
            }
        };
        let site = level.as_ref().map(|level| site(level, &plan.markup)).transpose()?;
        let open = match (stored, &site) {
            (None, Some(site)) => self.bake(site, &plan)?,
            (stored, _) => stored,
        };
        open.iter().for_each(|navmesh| warn_of_unknown_tags(navmesh, &subject.shut));
        let shut = open.as_ref().map(|navmesh| with_shut(navmesh, &tags)).transpose()?;

        let up = open.as_ref().map_or(plan.agents[0].1.up, |navmesh| navmesh.grid().up());
        let drawing = LevelDrawing {
            layers: subject.layers(),
            site: site.as_ref(),
            navmesh: shut.as_ref(),
            volumes: &plan.markup.volumes,
            shut_tags: &tags,
            up: plan.agents[0].1.up,
            settings: &|| plan.one_agent().copied(),
        };
        let view = drawing.crop(self.view.view(up))?;
        match subject.animate {
            Some(AnimationKind::Bake) => {
                write::file(&self.output, &drawing.animate_bake(&view)?.to_png()?)?;
            }
            Some(AnimationKind::Path) => {
                write::file(&self.output, &drawing.animate_walk(open.as_ref(), &view)?.to_png()?)?;
            }
            None => {
                let touches =
                    Touches::new(&subject.touch, level.as_ref().unwrap_or(&Level::default()));
                drawing.save_image(
                    &self.output,
                    &view,
                    |shape| touches.response(shape),
                    |shape| touches.color(shape),
                )?;
            }
        }
        output.print(&RenderReport { path: &self.output, route: self.route(shut.as_ref())? })
    }

    fn check(&self) -> Result<()> {
        let problem = match self.subject.animate {
            Some(_) if is_svg(&self.output) => Some("an animation is a PNG file, not SVG"),
            Some(AnimationKind::Bake) if self.nav.is_some() => {
                Some("--animate bake can't use --nav")
            }
            Some(AnimationKind::Bake) if self.subject.ends().is_some() => {
                Some("--animate bake shows no path")
            }
            Some(_) if self.subject.tile_borders && self.subject.ends().is_none() => {
                Some("--animate bake numbers no tiles; leave --tile-borders out")
            }
            _ => None,
        };
        problem.map_or(Ok(()), |problem| Err(WrongCall(problem.into()).into()))
    }

    /// Bakes a navmesh, unless nothing that is drawn needs one.
    fn bake(&self, site: &Site<'_>, plan: &Plan) -> Result<Option<LoadedNavMesh>> {
        let subject = &self.subject;
        let is_hidden =
            subject.no_navmesh || subject.stage.is_some() || subject.tree_depth.is_some();
        if subject.ends().is_none()
            && !subject.tile_borders
            && (is_hidden || subject.animate.is_some())
        {
            return Ok(None);
        }
        // A failed bake is only a warning, since an image of the level helps to find the cause.
        let baked = bake_something(site, plan.one_agent()?, &plan.options).map_err(warn).ok();
        if baked.is_none() && subject.ends().is_some() {
            warn("with no navmesh, there is no path to show");
        }
        Ok(baked.map(|baked| load_all(baked.set)).transpose()?)
    }

    fn route(&self, navmesh: Option<&LoadedNavMesh>) -> Result<Option<path::Report>> {
        let Some((navmesh, [from, to])) = navmesh.zip(self.subject.ends()) else { return Ok(None) };
        let mut finder = PathFinder::new(navmesh, None);
        let path = finder.find(&PathQuery::new(from, to))?;
        let report = path::Report::new(&path);
        if path.status != PathStatus::Complete {
            warn(format_args!("the path's status is {}", report.status));
        }
        Ok(Some(report))
    }
}

#[derive(Serialize)]
struct RenderReport<'a> {
    #[serde(serialize_with = "super::output::lossy")]
    path: &'a Path,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<path::Report>,
}

impl fmt::Display for RenderReport<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "wrote {}", self.path.display())
    }
}
