//! Explains why a point is not walkable, or why two points are not connected.
//!
//! A level, its settings and the points come in. A [`Diagnosis`] goes out, with the bake stage that
//! is responsible and the setting to change.

mod barrier;
mod change;
mod gap;
mod jumps;
mod point;
mod probe;
mod relax;
mod surface;
mod trial;

pub(crate) use change::Change;

use anyhow::Result;
use serde::Serialize;
use trailcast::{Aabb, BakeSettings, Stage, Vec3};

use change::Baseline;
pub(crate) use change::default_climb;
use probe::SpanProbe;
use relax::Remedy;
use trailcast_std::{
    BakeOptions, LoadedNavMesh,
    bake::{self, source::LevelSource, stage_name},
    navmesh::load_all,
};

/// A cause and its remedy, as prose for people and as fixed words for scripts.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Diagnosis {
    /// A fixed word for the kind of cause, such as `headroom`.
    pub(crate) cause: &'static str,
    /// The stage of the bake that removed the ground.
    pub(crate) stage: Option<String>,
    /// The flag that would change the outcome.
    pub(crate) setting: Option<&'static str>,
    pub(crate) explanation: String,
    /// The world position that the diagnosis is about.
    pub(crate) position: [f32; 3],
}

/// Whether a path joins two points, and why.
pub(crate) struct Connectivity {
    /// Whether both points snap to the navmesh, as a path's ends would.
    pub(crate) are_walkable: bool,
    pub(crate) is_connected: bool,
    /// The closest points of the two islands, if the points are on different islands.
    pub(crate) closest: Option<[Vec3; 2]>,
    pub(crate) diagnosis: Diagnosis,
    /// The single changes that join the points, with the smallest departure first.
    pub(crate) changes: Vec<Change>,
    /// The changes to the drop and the jump that together join the points.
    pub(crate) link_changes: Vec<Change>,
}

impl Connectivity {
    fn with_remedies(mut self, remedies: &[Remedy]) -> Self {
        self.changes = remedies.iter().map(|remedy| remedy.change).collect();
        if let Some(least) = self.changes.first() {
            self.diagnosis.explanation += &format!("; {least} joins the points");
        }
        self
    }

    /// Generated links are the main advice only where no walk would do.
    fn with_link_changes(mut self, link_changes: Vec<Change>) -> Self {
        let Diagnosis { cause, setting, .. } = self.diagnosis;
        let needs_a_link = cause == "small_island"
            || (setting.is_none() && ["gap", "cliff", "storeys", "link"].contains(&cause));
        if let [first, others @ ..] = &link_changes[..]
            && self.changes.is_empty()
            && needs_a_link
        {
            self.diagnosis.setting = Some(first.flag());
            self.diagnosis.explanation +=
                &format!("; {} joins the points", as_flags(&link_changes));
            self.changes.extend(others.is_empty().then_some(first));
        }
        Self { link_changes, ..self }
    }
}

/// Changes as they are typed together.
pub(crate) fn as_flags(changes: &[Change]) -> String {
    changes.iter().map(Change::to_string).collect::<Vec<_>>().join(" ")
}

/// A baked level, with a probe that rebakes any of its tiles under an observer.
pub(crate) struct Explainer<'a> {
    source: &'a LevelSource<'a>,
    baseline: Baseline,
    trial_options: BakeOptions,
    probe: SpanProbe<'a>,
    /// The navmesh before unreachable polygons are pruned.
    unpruned: LoadedNavMesh,
    /// The navmesh after pruning, if the level has seed points for it.
    pruned: Option<LoadedNavMesh>,
}

impl<'a> Explainer<'a> {
    pub(crate) fn new(
        source: &'a LevelSource<'a>,
        settings: &BakeSettings,
        climb_follows_height: bool,
        options: &BakeOptions,
    ) -> Result<Self> {
        let settings = bake::settings_for(source, settings)?;
        let baked = bake::bake_unpruned(source, &settings, options)?;
        let probe = SpanProbe::new(source, &settings)?;
        let baseline = Baseline { settings, grid: settings.grid()?, climb_follows_height };
        let unpruned = load_all(baked.set)?;
        let pruned = bake::keep_reachable(&unpruned, &source.annotations.keep_reachable)?
            .map(load_all)
            .transpose()?;
        let trial_options = BakeOptions { memory: None, progress: None, ..*options };
        Ok(Self { source, baseline, trial_options, probe, unpruned, pruned })
    }

    /// The navmesh that a bake would write.
    pub(crate) fn navmesh(&self) -> &LoadedNavMesh {
        self.pruned.as_ref().unwrap_or(&self.unpruned)
    }

    /// Whether a point is walkable, and why.
    pub(crate) fn point(&mut self, point: Vec3) -> Result<(bool, Diagnosis)> {
        let at = self.baseline.settings.up.to_y_up(point);
        let mut diagnosis = self.diagnose_point(at)?;
        if diagnosis.cause != "walkable" && self.is_cut_off(point) {
            let explanation =
                "the point is outside the bounds, or too near their side for the agent";
            let removal = Some((Stage::Rasterize, Some("--bounds")));
            diagnosis = self.diagnosis("bounds", removal, at, explanation.into());
        }
        Ok((diagnosis.cause == "walkable", diagnosis))
    }

    /// Whether the settings' bounds leave out some of the level at a point, or within a ledge's
    /// margin of it.
    fn is_cut_off(&self, point: Vec3) -> bool {
        let Baseline { settings, grid, .. } = &self.baseline;
        let margin = grid.agent_radius() + grid.cell_size();
        let around =
            Aabb::centered(point, settings.up.to_world(Vec3::new(margin, 0.0, margin)).abs());
        let level = self.source.bounds;
        let [min, max] =
            [around.min, around.max].map(|corner| corner.max(level.min).min(level.max));
        settings.bounds.is_some_and(|bounds| !bounds.contains(&Aabb::new(min, max)))
    }

    /// Whether a path leads from one point to another, and why.
    pub(crate) fn points(&mut self, from: Vec3, to: Vec3) -> Result<Connectivity> {
        let answer = self.points_as_baked(from, to)?;
        // Small islands are kept while links are generated.
        let has_ground = answer.are_walkable || answer.diagnosis.cause == "small_island";
        if answer.is_connected || !has_ground {
            return Ok(answer);
        }
        Ok(answer.with_link_changes(self.link_changes([from, to])?))
    }

    fn points_as_baked(&mut self, from: Vec3, to: Vec3) -> Result<Connectivity> {
        let navmesh = self.navmesh();
        let off_mesh = match [navmesh.snap_point(from)?, navmesh.snap_point(to)?] {
            [None, _] => from,
            [_, None] => to,
            [Some(start), Some(end)] => {
                return self.connectivity([from, to], [start.position, end.position]);
            }
        };
        let (_, mut diagnosis) = self.point(off_mesh)?;
        // No trial bake makes ground where there is none, or shows what pruning would keep.
        let may_be_mended =
            diagnosis.setting.is_some() && !["not_reachable", "bounds"].contains(&diagnosis.cause);
        let remedies = if may_be_mended { self.remedies([from, to])? } else { Vec::new() };
        if let Some(&least) = remedies.first()
            && diagnosis.setting != Some(least.change.flag())
        {
            let barrier = self.diagnose_barrier(least, [from, to])?;
            let explanation = format!("{}, and {}", diagnosis.explanation, barrier.explanation);
            diagnosis = Diagnosis { explanation, ..barrier };
        }
        let answer = Connectivity {
            are_walkable: false,
            is_connected: false,
            closest: None,
            diagnosis,
            changes: Vec::new(),
            link_changes: Vec::new(),
        };
        Ok(answer.with_remedies(&remedies))
    }

    /// Builds a diagnosis. `removal` is the stage that removed the ground, with the flag that
    /// controls it. `at` has y up.
    fn diagnosis(
        &self,
        cause: &'static str,
        removal: Option<(Stage, Option<&'static str>)>,
        at: Vec3,
        explanation: String,
    ) -> Diagnosis {
        let stage = removal.map(|(stage, _)| stage_name(stage));
        let position = self.baseline.settings.up.to_world(at).to_array();
        Diagnosis {
            cause,
            stage,
            setting: removal.and_then(|(_, setting)| setting),
            explanation,
            position,
        }
    }
}

/// Rounds a length to three decimals for a message, so that it prints without trailing zeros.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3 + 0.0
}
