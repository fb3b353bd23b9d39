//! Resolves bake settings from a `.gset`, a config file, the named agent and the flags, in that
//! order. A later source overrides a value, or adds to a list. A config's keys are the flags' names
//! with underscores, and the fields marked `arg(skip)` are keys only.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use serde::Deserialize;
use trailcast::{Aabb, BakeSettings, UpAxis};

use super::{
    UsageError,
    agent::{Agent, AgentFlag},
    flags::{self, LevelFlags, Up},
};
use crate::{explain::default_climb, read::config, write};
use trailcast_std::{
    BakeOptions, Level,
    annotations::{Annotations, AreaRule, CheckedPoint, LinkSpec, NamePattern, VolumeSpec},
    bake::check_settings,
};

#[derive(Args, Default, Deserialize)]
#[command(next_help_heading = "Bake settings", allow_negative_numbers = true)]
#[serde(deny_unknown_fields)]
pub(super) struct BakeFlags {
    /// How far the agent's centre keeps from walls and ledges [default: 0.6]
    #[arg(long, value_name = "LENGTH")]
    agent_radius: Option<f32>,
    /// The least headroom that the agent needs [default: 2]
    #[arg(long, value_name = "LENGTH")]
    agent_height: Option<f32>,
    /// The highest step that the agent can climb [default: 0.9, or 45% of the agent's height if the
    /// height is under 1.8]
    #[arg(long, value_name = "LENGTH")]
    agent_climb: Option<f32>,
    /// Only ground less steep than this is walkable [default: 45]
    #[arg(long, value_name = "DEGREES")]
    max_slope: Option<f32>,
    /// The width of a cell [default: half the agent's radius]
    #[arg(long, value_name = "LENGTH")]
    cell_size: Option<f32>,
    /// The height of a cell [default: a tenth of the agent's height]
    #[arg(long, value_name = "LENGTH")]
    cell_height: Option<f32>,
    /// The side of a tile, or 0 for a single tile [default: 32]
    #[arg(long, value_name = "CELLS")]
    tile_size: Option<u32>,
    /// The grid's origin, as x,y,z; put it near a level that is far from 0,0,0, or better, shift the level
    #[arg(long, value_name = "P", value_parser = |text: &str| flags::point(text).map(CheckedPoint), allow_hyphen_values = true)]
    origin: Option<CheckedPoint>,
    /// Bake only what is inside the box between two corners, as x,y,z:x,y,z [default: everything]
    #[arg(long, value_name = "P:P", value_parser = |text: &str| flags::corners(text).map(Corners), allow_hyphen_values = true)]
    bounds: Option<Corners>,
    /// Split wall edges longer than this, or none with 0 [default: 40 cells]
    #[arg(long, value_name = "LENGTH")]
    max_edge_length: Option<f32>,
    /// How far a simplified contour may deviate from the cells' outline [default: 1.3]
    #[arg(long, value_name = "CELLS")]
    max_edge_error: Option<f32>,
    /// Drop islands with fewer cells than this, unless links are generated [default: 64]
    #[arg(long, value_name = "CELLS")]
    min_region_area: Option<u32>,
    /// Merge regions of at most this many cells into a neighbour [default: 400]
    #[arg(long, value_name = "CELLS")]
    merge_region_area: Option<u32>,
    /// The most vertices in a polygon, from 3 to 6 [default: 6]
    #[arg(long, value_name = "N")]
    max_polygon_corners: Option<u32>,
    /// The spacing of the detail mesh's height samples, or 0 for none [default: 6]
    #[arg(long, value_name = "CELLS")]
    detail_spacing: Option<u32>,
    /// How far the detail mesh may deviate from a height sample [default: 1]
    #[arg(long, value_name = "CELL_HEIGHTS")]
    detail_error: Option<f32>,
    /// Keep every point of the navmesh a full radius from walls, at the cost of more polygons
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    strict_clearance: Option<bool>,
    /// Generate links that land up to this much lower than they start [default: 0]
    #[arg(long, value_name = "HEIGHT")]
    drop: Option<f32>,
    /// Generate links across gaps up to this wide [default: 0]
    #[arg(long, value_name = "GAP")]
    jump_length: Option<f32>,
    /// Generate links that land up to this much higher, or clear a fence this high [default: 0]
    #[arg(long, value_name = "HEIGHT")]
    jump_height: Option<f32>,
    /// Treat the objects whose names match as solid, with nothing walkable inside; can be repeated
    #[arg(long, value_name = "GLOB")]
    #[serde(default)]
    solid: Vec<NamePattern>,
    /// Keep only the polygons that are reachable from this point; can be repeated
    #[arg(long, value_name = "P", value_parser = |text: &str| flags::point(text).map(CheckedPoint), allow_hyphen_values = true)]
    #[serde(default)]
    keep_reachable: Vec<CheckedPoint>,
    /// Store a guide, with which paths of any length take only a few thousand nodes
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    guide: Option<bool>,
    /// Bake for an agent of these sizes, or for the config's agent of this name; can be repeated
    #[arg(long, value_name = "NAME[:RADIUS,HEIGHT,CLIMB]")]
    #[serde(skip)]
    agent: Vec<AgentFlag>,
    #[arg(skip)]
    #[serde(default, alias = "agent")]
    agents: Vec<Agent>,
    /// The baker's scratch memory for each thread [default: as much as it needs]
    #[arg(long, value_name = "BYTES")]
    memory: Option<usize>,
    /// The number of threads to bake with [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Read settings, areas, volumes and links from a TOML file, with keys such as agent_radius
    #[arg(long, value_name = "FILE.toml")]
    #[serde(skip)]
    config: Option<PathBuf>,
    #[arg(skip)]
    up: Option<Up>,
    #[arg(skip)]
    #[serde(default, alias = "area")]
    areas: Vec<AreaRule>,
    #[arg(skip)]
    #[serde(default, alias = "volume")]
    volumes: Vec<VolumeSpec>,
    #[arg(skip)]
    #[serde(default, alias = "link")]
    links: Vec<LinkSpec>,
}

/// The settings that an import has, since it bakes nothing.
#[derive(Args, Clone)]
#[command(next_help_heading = "Settings")]
pub(super) struct ImportFlags {
    /// The radius of the agent that a mesh was drawn for; its outline isn't moved [default: 0.6]
    #[arg(long, value_name = "LENGTH")]
    agent_radius: Option<f32>,
    /// That agent's height [default: 2]
    #[arg(long, value_name = "LENGTH")]
    agent_height: Option<f32>,
    /// The highest step between two drawn edges that are joined [default: as in bake]
    #[arg(long, value_name = "LENGTH")]
    agent_climb: Option<f32>,
    /// The unit of --tile-size, and 64 times the distance within which drawn corners are welded
    /// [default: half the agent's radius]
    #[arg(long, value_name = "LENGTH")]
    cell_size: Option<f32>,
    /// The side of a tile [default: one that holds a few hundred triangles]
    #[arg(long, value_name = "CELLS")]
    tile_size: Option<u32>,
    /// Keep only the polygons that are reachable from this point; can be repeated
    #[arg(long, value_name = "P", value_parser = |text: &str| flags::point(text).map(CheckedPoint), allow_hyphen_values = true)]
    keep_reachable: Vec<CheckedPoint>,
    /// Store a guide, with which paths of any length take only a few thousand nodes
    #[arg(long)]
    guide: bool,
    /// Read settings, areas and links from a TOML file, as bake does
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
}

impl ImportFlags {
    pub(super) fn has_sizes(&self) -> bool {
        self.agent_radius.or(self.agent_height).or(self.agent_climb).or(self.cell_size).is_some()
            || self.tile_size.is_some()
    }
}

impl From<ImportFlags> for BakeFlags {
    fn from(flags: ImportFlags) -> Self {
        let ImportFlags {
            agent_radius,
            agent_height,
            agent_climb,
            cell_size,
            tile_size,
            keep_reachable,
            guide,
            config,
        } = flags;
        let guide = guide.then_some(true);
        Self {
            agent_radius,
            agent_height,
            agent_climb,
            cell_size,
            tile_size,
            keep_reachable,
            guide,
            config,
            ..Self::default()
        }
    }
}

/// A box. A config gives it as two points, or as the flag's text.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Corners(Aabb);

impl TryFrom<toml::Value> for Corners {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let bounds = match value {
            toml::Value::String(text) => flags::corners(&text).ok(),
            points => points
                .try_into()
                .ok()
                .map(|[first, second]: [CheckedPoint; 2]| Aabb::around([first.0, second.0])),
        };
        bounds.map(Self).ok_or("the bounds are two corners, such as [[0, -1, 0], [20, 5, 10]]")
    }
}

/// The result of combining the `.gset`, the config and the flags.
pub(super) struct BakeSetup {
    /// Each agent's name and settings. If no agent is named, there is one entry, without a name.
    pub(super) agents: Vec<(Option<String>, BakeSettings)>,
    /// Whether the climb is the default, which shrinks with a short agent's height.
    pub(super) climb_follows_height: bool,
    pub(super) options: BakeOptions,
    pub(super) annotations: Annotations,
}

impl BakeSetup {
    /// The settings of the only agent, for commands that can't handle several.
    pub(super) fn one_agent(&self) -> Result<&BakeSettings> {
        match &self.agents[..] {
            [(_, settings)] => Ok(settings),
            _ => {
                Err(UsageError("there are several agents; give the one to use with --agent".into())
                    .into())
            }
        }
    }
}

impl BakeFlags {
    pub(super) fn resolve(&self, flags: &LevelFlags, level: &Level) -> Result<BakeSetup> {
        self.config.iter().try_for_each(|path| write::protect(path))?;
        let file: Self = self.config.as_deref().map(config::read).transpose()?.unwrap_or_default();
        flags::check_up(flags.up.or(file.up), level)?;
        self.combine((level, &flags.path), file, flags.known_up(level))
    }

    fn combine(
        &self,
        (level, level_path): (&Level, &Path),
        file: Self,
        up: Option<UpAxis>,
    ) -> Result<BakeSetup> {
        let mut settings = level.settings.unwrap_or_default();
        let mut options = BakeOptions::default();
        let gset_error = check_settings(&settings).err();
        // An inherited climb shrinks with a short agent. A given climb wins below.
        let height = self.agent_height.or(file.agent_height);
        if let Some(height) =
            height.filter(|&it| level.settings.is_none() || it < settings.agent_climb)
        {
            settings.agent_climb = default_climb(height);
        }
        file.apply(&mut settings, &mut options);
        // If this same error survives the flags, it is blamed on the file.
        let file_error = check_settings(&settings).err();
        self.apply(&mut settings, &mut options);
        settings.up = up.unwrap_or(settings.up);
        let blame = |error: String, is_from_file: bool| match &self.config {
            Some(path) if is_from_file => anyhow!("{}: {error}", path.display()),
            _ => UsageError(error).into(),
        };
        let chosen = self
            .agent
            .iter()
            .map(|flag| flag.resolve(&file.agents))
            .collect::<Result<Vec<_>, _>>()
            .map_err(UsageError)?;
        let listed = if chosen.is_empty() { &file.agents } else { &chosen };
        let climb_follows_height = level.settings.is_none()
            && listed.is_empty()
            && self.agent_climb.or(file.agent_climb).is_none();
        let mut agents = Vec::new();
        for agent in listed {
            let name = Some(agent.name.clone());
            let mut settings = agent.applied_to(settings);
            // Flags override even the agent's own sizes.
            self.apply(&mut settings, &mut options);
            let is_duplicate = agents.iter().any(|(other, _)| *other == name);
            let fault = check_settings(&settings)
                .err()
                .map(|error| error.to_string())
                .or(is_duplicate.then(|| "the name is given twice".into()));
            if let Some(fault) = fault {
                return Err(blame(format!("agent {}: {fault}", agent.name), chosen.is_empty()));
            }
            agents.push((name, settings));
        }
        if agents.is_empty() {
            check_settings(&settings).map_err(|error| match gset_error == Some(error) {
                true => anyhow!("{}: {error}", level_path.display()),
                false => blame(error.to_string(), file_error == Some(error)),
            })?;
            agents.push((None, settings));
        }
        if let Some(map) = level.map {
            if self.strict_clearance.or(file.strict_clearance) == Some(false) {
                return Err(blame(
                    "a map is always baked with strict clearance".into(),
                    self.strict_clearance.is_none(),
                ));
            }
            for (_, settings) in &mut agents {
                *settings = map.adapt(settings);
                settings.tile_cells =
                    self.tile_size.or(file.tile_size).unwrap_or(settings.tile_cells);
                settings.min_region_cells = self
                    .min_region_area
                    .or(file.min_region_area)
                    .unwrap_or(settings.min_region_cells);
            }
        }
        let annotations = level.annotated(self.join_annotations(file));
        annotations.check(&agents[0].1).map_err(|fault| blame(fault, true))?;
        Ok(BakeSetup { agents, climb_follows_height, options, annotations })
    }

    /// Joins the config's lists and the flags'.
    fn join_annotations(&self, file: Self) -> Annotations {
        let Self { solid, keep_reachable, guide, areas, volumes, links, .. } = file;
        let keep_reachable =
            keep_reachable.iter().chain(&self.keep_reachable).map(|point| point.0).collect();
        Annotations {
            solids: [solid, self.solid.clone()].concat(),
            areas,
            volumes,
            links,
            keep_reachable,
            has_guide: self.guide.or(guide).unwrap_or(false),
        }
    }

    fn apply(&self, settings: &mut BakeSettings, options: &mut BakeOptions) {
        fn set<T>(setting: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *setting = value;
            }
        }
        set(&mut settings.agent_radius, self.agent_radius);
        set(&mut settings.agent_height, self.agent_height);
        set(&mut settings.agent_climb, self.agent_climb);
        set(&mut settings.max_slope_degrees, self.max_slope);
        set(&mut settings.cell_size, self.cell_size.map(Some));
        set(&mut settings.cell_height, self.cell_height.map(Some));
        set(&mut settings.tile_cells, self.tile_size);
        set(&mut settings.origin, self.origin.map(|point| point.0));
        set(&mut settings.bounds, self.bounds.map(|corners| Some(corners.0)));
        set(&mut settings.max_edge_length, self.max_edge_length.map(Some));
        set(&mut settings.max_edge_error_cells, self.max_edge_error);
        set(&mut settings.min_region_cells, self.min_region_area);
        set(&mut settings.merge_region_cells, self.merge_region_area);
        set(&mut settings.max_polygon_corners, self.max_polygon_corners);
        set(&mut settings.detail_spacing_cells, self.detail_spacing);
        set(&mut settings.detail_error_cells, self.detail_error);
        set(&mut settings.strict_clearance, self.strict_clearance);
        set(&mut settings.max_drop, self.drop);
        set(&mut settings.max_jump_length, self.jump_length);
        set(&mut settings.max_jump_height, self.jump_height);
        set(&mut settings.up, self.up.map(Into::into));
        set(&mut options.memory, self.memory.map(Some));
        set(&mut options.threads, self.threads);
    }
}

/// Parses a config file's bytes, and validates its settings and annotations.
pub fn check_config(bytes: &[u8]) -> Result<()> {
    BakeFlags::default()
        .combine((&Level::default(), Path::new("")), config::parse(bytes)?, None)
        .map(drop)
}
