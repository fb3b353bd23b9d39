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
use trailcast::{AreaFilter, PathQuery, PathStatus, UpAxis, Volume};

use super::{
    UsageError,
    bake::{bake_nonempty, prepare_source},
    flags::{self, LevelFlags},
    output::{Output, warn, warn_of_unknown_tags},
    path_report::PathReport,
    picture::{self, ViewFlags},
    settings::{BakeFlags, BakeSetup},
    touch_filter::TouchFilter,
};
use crate::{
    draw::{
        compose::{LevelDrawing, is_svg},
        render::AnimatedPng,
    },
    paths::status_name,
    write,
};
use subject::{AnimationKind, SubjectFlags};
use trailcast_std::{
    Level, LoadedNavMesh, PathFinder,
    annotations::VolumeSpec,
    bake::source::LevelSource,
    navmesh::{island_areas, load_all, with_shut_tags},
    read::LevelOrNavMesh,
};

const FILE_HELP: &str = "A level, which is baked and drawn with its navmesh, or a navmesh alone";

#[derive(Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("path", |path| path.value_name("LEVEL|NAV").help(FILE_HELP)))]
pub(super) struct RenderCommand {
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

impl RenderCommand {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let subject = &self.subject;
        self.check()?;
        write::claim(&self.output)?;
        if subject.animate.is_some() {
            AnimatedPng::new(self.view.view(UpAxis::Y).size)?;
        }
        let flag_needing_level =
            subject.flag_needing_level().or(self.nav.as_ref().map(|_| "--nav"));
        let (level, stored) = match (self.file.read_any()?, flag_needing_level) {
            (LevelOrNavMesh::Level(mut level), _) => {
                TouchFilter::split_by_material(&subject.touch, &mut level);
                (Some(*level), self.nav.as_deref().map(flags::read_navmesh).transpose()?)
            }
            (LevelOrNavMesh::NavMesh(navmesh), None) => (None, Some(*navmesh)),
            (LevelOrNavMesh::NavMesh(_), Some(flag)) => {
                return Err(
                    UsageError(format!("{flag} needs a level, and this is a navmesh")).into()
                );
            }
        };
        let mut setup =
            self.settings.resolve(&self.file, level.as_ref().unwrap_or(&Level::default()))?;
        setup.annotations.has_guide |= subject.gates;
        // Users' tags are usually small, so the doors' tags count down from `u32::MAX`.
        let doors = (0..=u32::MAX).rev().zip(&subject.door);
        setup.annotations.volumes.extend(
            doors
                .clone()
                .map(|(tag, &bounds)| VolumeSpec::from(Volume::cuboid(bounds).with_tag(tag))),
        );
        let tags: Vec<u32> =
            subject.shut.iter().copied().chain(doors.map(|(tag, _)| tag)).collect();

        let source =
            level.as_ref().map(|level| prepare_source(level, &setup.annotations)).transpose()?;
        let open = match (stored, &source) {
            (None, Some(source)) => self.bake(source, &setup)?,
            (stored, _) => stored,
        };
        open.iter().for_each(|navmesh| warn_of_unknown_tags(navmesh, &subject.shut));
        if subject.gates && open.as_ref().is_some_and(|navmesh| navmesh.guide_usage().is_none()) {
            warn("the navmesh has no guide, so it has no gates; bake it with --guide");
        }
        let shut = open.as_ref().map(|navmesh| with_shut_tags(navmesh, &tags)).transpose()?;

        let up = open.as_ref().map_or(setup.agents[0].1.up, |navmesh| navmesh.grid().up());
        let islands: Option<Vec<u32>> = open
            .as_ref()
            .filter(|_| subject.islands)
            .map(|navmesh| island_areas(navmesh).into_iter().map(|(island, _)| island).collect());
        let drawing = LevelDrawing {
            layers: subject.layers(),
            source: source.as_ref(),
            navmesh: shut.as_ref(),
            islands: islands.as_deref(),
            volumes: &setup.annotations.volumes,
            shut_tags: &tags,
            up: setup.agents[0].1.up,
            settings: &|| setup.one_agent().copied(),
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
                    TouchFilter::new(&subject.touch, level.as_ref().unwrap_or(&Level::default()));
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
            Some(AnimationKind::Bake) if self.subject.islands => {
                Some("--animate bake shows no islands")
            }
            Some(_) if self.subject.tile_borders && self.subject.ends().is_none() => {
                Some("--animate bake numbers no tiles; leave --tile-borders out")
            }
            _ => None,
        };
        problem.map_or(Ok(()), |problem| Err(UsageError(problem.into()).into()))
    }

    /// Bakes a navmesh, unless nothing that is drawn needs one.
    fn bake(&self, source: &LevelSource<'_>, setup: &BakeSetup) -> Result<Option<LoadedNavMesh>> {
        let subject = &self.subject;
        let is_hidden =
            subject.no_navmesh || subject.stage.is_some() || subject.tree_depth.is_some();
        if subject.ends().is_none()
            && !(subject.tile_borders || subject.islands || subject.gates)
            && (is_hidden || subject.animate.is_some())
        {
            return Ok(None);
        }
        // A failed bake is only a warning, since an image of the level helps to find the cause.
        let baked = bake_nonempty(source, setup.one_agent()?, &setup.options)
            .map_err(|error| warn(format_args!("{error:#}")))
            .ok();
        if baked.is_none() && subject.ends().is_some() {
            warn("with no navmesh, there is no path to show");
        }
        baked.map(|baked| load_all(baked.set)).transpose()
    }

    fn route(&self, navmesh: Option<&LoadedNavMesh>) -> Result<Option<PathReport>> {
        let Some((navmesh, [from, to])) = navmesh.zip(self.subject.ends()) else { return Ok(None) };
        let query = PathQuery::new(from, to).or_nearest();
        let path = PathFinder::default().find(navmesh, &query, &AreaFilter::new())?;
        let report = PathReport::new(&path, navmesh.grid().up());
        if report.status != status_name(PathStatus::Complete) {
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
    route: Option<PathReport>,
}

impl fmt::Display for RenderReport<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "wrote {}", self.path.display())
    }
}
