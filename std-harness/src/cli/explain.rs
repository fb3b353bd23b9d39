//! `trailcast explain`.

use std::fmt;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use trailcast::Vec3;

use super::{
    bake::site,
    flags::{self, LevelFlags},
    output::{Output, number, vector},
    settings::BakeFlags,
};
use crate::explain::{Connection, Explainer, Finding};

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
}

impl Explain {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let (plan, level) = (self.settings.resolve(self.level.up)?, self.level.read()?);
        let site = site(&level, &plan.markup)?;
        let explainer = Explainer::new(&site, plan.one_agent()?, &plan.options);
        let mut explainer = explainer.with_context(|| self.level.path.display().to_string())?;
        let Some(to) = self.to else {
            let (walkable, finding) = explainer.point(self.at)?;
            return output.print(&Report {
                walkable,
                connected: None,
                finding,
                closest: None,
                distance: None,
            });
        };
        let Connection { are_walkable, is_connected, closest, finding } =
            explainer.points(self.at, to)?;
        output.print(&Report {
            walkable: are_walkable,
            connected: Some(is_connected),
            finding,
            closest: closest.map(|ends| ends.map(Vec3::to_array)),
            distance: closest.map(|[from, to]| from.distance(to)),
        })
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

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Finding { stage, setting, explanation, position, .. } = &self.finding;
        let verdict = match (self.walkable, self.connected) {
            (false, _) => "not walkable",
            (true, None) => "walkable",
            (true, Some(false)) => "not connected",
            (true, Some(true)) => "connected",
        };
        writeln!(out, "{verdict}: {explanation}")?;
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
