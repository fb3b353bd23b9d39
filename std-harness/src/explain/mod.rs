//! Why a point is not walkable, or two points are not connected, and what to change.

mod gap;
mod probe;
mod spot;
mod trial;

use anyhow::Result;
use serde::Serialize;
use trailcast::{BakeSettings, NavPoint, Stage, Vec3};

use crate::{
    bake::{
        Options,
        site::Site,
        stage_name, {self},
    },
    navmesh::{LoadedNavMesh, load_all, snap},
};
use probe::Probe;

/// A reason, for people and for scripts.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    /// A fixed word for the kind of reason.
    pub(crate) cause: &'static str,
    /// The stage of the bake that removed the ground.
    pub(crate) stage: Option<String>,
    /// The flag that would change the outcome.
    pub(crate) setting: Option<&'static str>,
    pub(crate) explanation: String,
    /// The place that it is about.
    pub(crate) position: [f32; 3],
}

/// The answer for two points.
pub(crate) struct Connection {
    /// Whether both are on the navmesh, as a path's ends are snapped to it.
    pub(crate) are_walkable: bool,
    pub(crate) is_connected: bool,
    /// Where their islands come closest.
    pub(crate) closest: Option<[Vec3; 2]>,
    pub(crate) finding: Finding,
}

/// A baked level, and the means to watch any of its tiles bake again.
pub(crate) struct Explainer<'a> {
    site: &'a Site<'a>,
    settings: BakeSettings,
    options: &'a Options,
    probe: Probe<'a>,
    /// Before what can't be reached is taken out, and after.
    whole: LoadedNavMesh,
    kept: Option<LoadedNavMesh>,
}

impl<'a> Explainer<'a> {
    pub(crate) fn new(
        site: &'a Site<'a>,
        settings: &BakeSettings,
        options: &'a Options,
    ) -> Result<Self> {
        let settings = bake::settings_for(site, settings)?;
        let baked = bake::bake_everything(site, &settings, options)?;
        let probe = Probe::new(site, &settings, baked.scratch_peak_bytes)?;
        let whole = load_all(baked.set)?;
        let kept =
            bake::keep_reachable(&whole, &site.markup.keep_reachable)?.map(load_all).transpose()?;
        Ok(Self { site, settings, options, probe, whole, kept })
    }

    /// The navmesh that a bake would write.
    pub(crate) fn navmesh(&self) -> &LoadedNavMesh {
        self.kept.as_ref().unwrap_or(&self.whole)
    }

    /// Whether a point is walkable, and why.
    pub(crate) fn point(&mut self, point: Vec3) -> Result<(bool, Finding)> {
        let finding = self.spot(self.settings.up.to_y_up(point))?;
        Ok((finding.cause == "walkable", finding))
    }

    /// Whether a path leads from one point to another, and why.
    pub(crate) fn points(&mut self, from: Vec3, to: Vec3) -> Result<Connection> {
        let navmesh = self.navmesh();
        let ends: [Option<NavPoint>; 2] = [snap(navmesh, from)?, snap(navmesh, to)?];
        let [Some(start), Some(end)] = ends else {
            let (_, finding) = self.point(if ends[0].is_none() { from } else { to })?;
            return Ok(Connection {
                are_walkable: false,
                is_connected: false,
                closest: None,
                finding,
            });
        };
        self.connection(start.position, end.position)
    }

    /// `at` has y up.
    fn finding(
        &self,
        cause: &'static str,
        removal: Option<(Stage, Option<&'static str>)>,
        at: Vec3,
        explanation: String,
    ) -> Finding {
        let stage = removal.map(|(stage, _)| stage_name(stage));
        let position = self.settings.up.to_world(at).to_array();
        Finding {
            cause,
            stage,
            setting: removal.and_then(|(_, setting)| setting),
            explanation,
            position,
        }
    }
}

/// A length to three decimals, without trailing zeros.
fn length(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3 + 0.0
}
