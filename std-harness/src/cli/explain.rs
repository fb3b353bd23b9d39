//! `trailcast explain`.

use std::fmt;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use trailcast::{
    Aabb, BakeSettings, PathQuery, Stage, Vec3,
    draw::{Label, NavMeshView, PathView, SceneView},
};

use super::{
    bake::site,
    flags::{
        LevelFlags, {self},
    },
    output::{Output, number, vector},
    picture::AnswerFlags,
    settings::BakeFlags,
};
use crate::{
    bake::{site::Site, stage_named},
    draw::render::Caption,
    draw::show::{Exhibit, close_up, record, stage_title},
    explain::{Connection, Explainer, Finding},
    navmesh::{LoadedNavMesh, PathFinder},
};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Explain {
    #[command(flatten)]
    level: LevelFlags,
    /// A point on the ground, as x,y,z
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true)]
    at: Vec3,
    /// Another point, to which there should be a path
    #[arg(long, value_name = "P", value_parser = flags::point, allow_hyphen_values = true)]
    to: Option<Vec3>,
    #[command(flatten)]
    settings: BakeFlags,
    #[command(flatten)]
    picture: AnswerFlags,
}

impl Explain {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let plan = self.settings.resolve(&self.level)?;
        let level = self.level.read()?;
        let site = site(&level, &plan.markup)?;
        let explainer = Explainer::new(&site, plan.one_agent()?, &plan.options);
        let mut explainer = explainer.with_context(|| self.level.path.display().to_string())?;
        let report = if let Some(to) = self.to {
            let Connection { are_walkable, is_connected, closest, finding } =
                explainer.points(self.at, to)?;
            Report {
                walkable: are_walkable,
                connected: Some(is_connected),
                finding,
                closest: closest.map(|ends| ends.map(Vec3::to_array)),
                distance: closest.map(|[from, to]| from.distance(to)),
            }
        } else {
            let (walkable, finding) = explainer.point(self.at)?;
            Report { walkable, connected: None, finding, closest: None, distance: None }
        };
        if self.picture.is_wanted() {
            self.draw(&report, &site, plan.one_agent()?, explainer.navmesh())?;
        }
        output.print(&report)
    }

    /// The place that the finding is about, with the roof off and the stage that removed its ground.
    fn draw(
        &self,
        report: &Report,
        site: &Site<'_>,
        settings: &BakeSettings,
        navmesh: &LoadedNavMesh,
    ) -> Result<()> {
        let grid = navmesh.grid();
        let place = Vec3::from(report.finding.position);
        let scene = site.level.scene()?;
        let ends = self.to.map(|to| [self.at, to]);
        let journey = ends
            .map(|[from, to]| PathFinder::new(navmesh, None).journey(&PathQuery::new(from, to)))
            .transpose()?;
        let mut view = self.picture.view(grid.up());
        if let Some(journey) = journey.as_ref().filter(|_| report.connected == Some(true)) {
            let way = Aabb::around(journey.points.iter().copied());
            view = close_up(view, &way, 8.0 * grid.agent_height(), &site.bounds);
        } else if report.finding.cause == "no_ground" {
            // What lies below the point, or far beside it, is what there is to see.
            view = view.near(&site.bounds.union(&Aabb::new(place, place)));
        } else {
            view = view.around(
                &Aabb::new(place, place),
                (4.0 * grid.agent_height()).max(24.0 * grid.cell_size()),
            );
            if !self.picture.is_sliced() {
                let height = grid.up().to_y_up(place).y;
                view = view.sliced([-1.5, 0.9].map(|agents| height + agents * grid.agent_height()));
            }
        }
        // The spans that a stage drops are known from the filter on.
        let stage = report
            .finding
            .stage
            .as_deref()
            .filter(|_| report.finding.cause != "no_ground")
            .and_then(stage_named);
        let stage = stage.filter(|&stage| stage < Stage::Trace).map(|it| it.max(Stage::Filter));
        let near = grid.tiles_in(&Aabb::new(
            view.crop.min.max(site.bounds.min),
            view.crop.max.min(site.bounds.max),
        ));
        let recording =
            stage.map(|stage| record(site, &[], settings, stage, Some(near))).transpose()?;
        let gap =
            report.closest.into_iter().flatten().map(Vec3::from).zip(["one side", "the other"]);
        let cause = report.finding.cause.replace('_', " ");
        let labels =
            [(place, &*cause)].into_iter().chain(gap).map(|(at, text)| Label::new(at, text));
        let labels: Vec<Label<'_>> = labels.collect();

        let title = format!("{}: {}", report.verdict(), report.finding.explanation);
        let notes = stage.map(stage_title).into_iter().collect();
        let mut exhibit = Exhibit::new(Caption { title, notes, ..Caption::default() })?;
        exhibit.add(SceneView::new(&scene))?;
        match &recording {
            Some(recording) => exhibit.add(recording.view())?,
            None => exhibit.add(NavMeshView::new(navmesh))?,
        }
        exhibit.add_all(journey.as_ref().map(|journey| PathView::new(&journey.points, grid)))?;
        exhibit.add(&labels[..])?;
        self.picture.save(&exhibit, view)
    }
}

#[derive(Serialize)]
struct Report {
    walkable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    connected: Option<bool>,
    #[serde(flatten)]
    finding: Finding,
    #[serde(skip_serializing_if = "Option::is_none")]
    closest: Option<[[f32; 3]; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<f32>,
}

impl Report {
    fn verdict(&self) -> &'static str {
        match (self.walkable, self.connected) {
            (false, _) => "not walkable",
            (true, None) => "walkable",
            (true, Some(false)) => "not connected",
            (true, Some(true)) => "connected",
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Finding { stage, setting, explanation, position, .. } = &self.finding;
        writeln!(out, "{}: {explanation}", self.verdict())?;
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
        setting.iter().try_for_each(|setting| writeln!(out, "  change   {setting}"))
    }
}
