//! `trailcast explain`: says why a point is not walkable, or why two points are not connected.

use std::fmt;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use trailcast::{
    Aabb, BakeSettings, Stage, Vec3,
    draw::{Label, NavMeshView, SceneView},
};

use super::{
    bake::{prepare_source, with_progress_bar},
    flags::{self, LevelFlags},
    output::{Output, number, vector},
    picture::PictureFlags,
    settings::BakeFlags,
};
use crate::{
    draw::{
        compose::{DrawList, crop_to_subject, record_stage, stage_title},
        render::Caption,
    },
    explain::{Change, Connectivity, Diagnosis, Explainer, as_flags},
    paths::Journey,
};
use trailcast_std::{
    LoadedNavMesh,
    bake::{source::LevelSource, stage_named},
};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Explain {
    #[command(flatten)]
    level: LevelFlags,
    /// A point on the ground, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true)]
    at: Vec3,
    /// A second point, which a path should reach from the first
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true)]
    to: Option<Vec3>,
    #[command(flatten)]
    settings: BakeFlags,
    #[command(flatten)]
    picture: PictureFlags,
}

impl Explain {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        self.picture.claim()?;
        let level = self.level.read()?;
        let config = self.settings.resolve(&self.level, &level)?;
        let source = prepare_source(&level, &config.annotations)?;
        let settings = config.one_agent()?;
        let explainer = Explainer::new(
            &source,
            settings,
            config.climb_follows_height,
            &with_progress_bar(&config.options)?,
        );
        let mut explainer = explainer.with_context(|| self.level.path.display().to_string())?;
        let report = if let Some(to) = self.to {
            let Connectivity {
                are_walkable,
                is_connected,
                closest,
                diagnosis,
                changes,
                link_changes,
            } = explainer.points(self.at, to)?;
            ExplainReport {
                walkable: are_walkable,
                connected: Some(is_connected),
                diagnosis,
                changes: Some(changes),
                link_changes: Some(link_changes),
                closest: closest.map(|ends| ends.map(Vec3::to_array)),
                distance: closest.map(|[from, to]| from.distance(to)),
            }
        } else {
            let (walkable, diagnosis) = explainer.point(self.at)?;
            ExplainReport {
                walkable,
                connected: None,
                diagnosis,
                changes: None,
                link_changes: None,
                closest: None,
                distance: None,
            }
        };
        if self.picture.is_wanted() {
            self.draw(&report, &source, settings, explainer.navmesh())?;
        }
        output.print(&report)
    }

    /// Draws the diagnosis: its position with the ceiling cut away, and the bake stage that removed
    /// the ground there.
    fn draw(
        &self,
        report: &ExplainReport,
        source: &LevelSource<'_>,
        settings: &BakeSettings,
        navmesh: &LoadedNavMesh,
    ) -> Result<()> {
        let grid = navmesh.grid();
        let position = Vec3::from(report.diagnosis.position);
        let scene = source.level.scene()?;
        let ends = self.to.map(|to| [self.at, to]);
        let path = ends.map(|ends| Journey::between(navmesh, ends)).transpose()?;
        let mut view = self.picture.view(grid.up());
        if let Some(path) = path.as_ref().filter(|_| report.connected == Some(true)) {
            let path_bounds = Aabb::around(path.points.iter().copied());
            view = crop_to_subject(view, &path_bounds, 8.0 * grid.agent_height(), &source.bounds);
        } else if report.diagnosis.cause == "no_ground" {
            // Frame the whole level, since the nearest geometry may be far below or beside the
            // point.
            view = view.near(&source.bounds.union(&Aabb::new(position, position)));
        } else {
            view = view.around(
                &Aabb::new(position, position),
                (4.0 * grid.agent_height()).max(24.0 * grid.cell_size()),
            );
            if !self.picture.is_sliced() {
                let height = grid.up().to_y_up(position).y;
                view = view.sliced([-1.5, 0.9].map(|agents| height + agents * grid.agent_height()));
            }
        }
        // Dropped spans are known only from the filter stage on.
        let stage = report
            .diagnosis
            .stage
            .as_deref()
            .filter(|_| report.diagnosis.cause != "no_ground")
            .and_then(stage_named);
        let stage = stage.filter(|&stage| stage < Stage::Trace).map(|it| it.max(Stage::Filter));
        let near = grid.tiles_in(&Aabb::new(
            view.crop.min.max(source.bounds.min),
            view.crop.max.min(source.bounds.max),
        ));
        let recording = stage
            .map(|stage| record_stage(source, &[], settings, stage, Some(near)))
            .transpose()?;
        let gap =
            report.closest.into_iter().flatten().map(Vec3::from).zip(["one side", "the other"]);
        let cause = report.diagnosis.cause.replace('_', " ");
        let labels =
            [(position, &*cause)].into_iter().chain(gap).map(|(at, text)| Label::new(at, text));
        let labels: Vec<Label<'_>> = labels.collect();

        let title = format!("{}: {}", report.headline(), report.diagnosis.explanation);
        let notes = stage.map(stage_title).into_iter().collect();
        let mut list = DrawList::new(Caption { title, notes, ..Caption::default() })?;
        list.add(SceneView::new(&scene))?;
        match &recording {
            Some(recording) => list.add(recording.view())?,
            None => list.add(NavMeshView::new(navmesh))?,
        }
        list.add_all(path.as_ref().map(|path| path.view(grid)))?;
        list.add(&labels[..])?;
        self.picture.save(&list, view)
    }
}

#[derive(Serialize)]
struct ExplainReport {
    walkable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    connected: Option<bool>,
    #[serde(flatten)]
    diagnosis: Diagnosis,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<Change>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link_changes: Option<Vec<Change>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closest: Option<[[f32; 3]; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<f32>,
}

impl ExplainReport {
    fn headline(&self) -> &'static str {
        match (self.walkable, self.connected) {
            (false, _) => "not walkable",
            (true, None) => "walkable",
            (true, Some(false)) => "not connected",
            (true, Some(true)) => "connected",
        }
    }
}

impl fmt::Display for ExplainReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Diagnosis { stage, setting, explanation, position, .. } = &self.diagnosis;
        writeln!(out, "{}: {explanation}", self.headline())?;
        writeln!(out, "  at       {}", vector(*position))?;
        if let Some(([from, to], distance)) = self.closest.zip(self.distance) {
            writeln!(
                out,
                "  closest  {} and {}, {} apart",
                vector(from),
                vector(to),
                number(distance.into())
            )?;
        }
        stage.iter().try_for_each(|stage| writeln!(out, "  stage    {stage}"))?;
        let mut advice: Vec<String> =
            self.changes.iter().flatten().map(Change::to_string).collect();
        let links = self.link_changes.as_deref().map(as_flags).filter(|flags| !flags.is_empty());
        if let Some(setting) = setting
            && advice.is_empty()
            && links.as_ref().is_none_or(|flags| !flags.starts_with(setting))
        {
            advice.push(setting.to_string());
        }
        advice.extend(links);
        advice.dedup();
        let headings = std::iter::once("change").chain(std::iter::repeat("or"));
        headings.zip(advice).try_for_each(|(heading, it)| writeln!(out, "  {heading:<9}{it}"))
    }
}
