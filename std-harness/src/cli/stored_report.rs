//! The part of a navmesh's report that says how it was baked: its settings, volumes and rules.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use trailcast::{Area, BakeSettings, Grid, TileSet, Volume, VolumeShape};

use super::output::{number, vector};
use trailcast_std::level::up_name;

#[derive(Serialize)]
pub(super) struct StoredReport {
    /// `None` for a file that doesn't hold them.
    settings: Option<SettingsReport>,
    volumes: Vec<VolumeReport>,
    /// How many materials, and how many single triangles, have a rule.
    material_rules: usize,
    triangle_rules: usize,
}

impl StoredReport {
    pub(super) fn new(set: &TileSet<Vec<u8>>) -> Result<Self> {
        let mut volumes: Vec<VolumeReport> = set.volumes()?.filter_map(VolumeReport::new).collect();
        volumes.sort_by_cached_key(|volume| (volume.tag, volume.to_string()));
        let rules = set.area_rules()?;
        Ok(Self {
            settings: set.settings()?.map(|settings| SettingsReport::new(&settings, set.grid())),
            volumes,
            material_rules: rules.material_areas().count(),
            triangle_rules: rules.triangle_rules().len(),
        })
    }
}

impl fmt::Display for StoredReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.settings {
            Some(settings) => write!(out, "{settings}")?,
            None => writeln!(out, "settings       not stored; bake it again to store them")?,
        }
        for (count, kind) in
            [(self.material_rules, "materials"), (self.triangle_rules, "triangles")]
        {
            if count > 0 {
                writeln!(out, "rules          for the areas and solids of {count} {kind}")?;
            }
        }
        writeln!(out, "volumes        {}", self.volumes.len())?;
        self.volumes.iter().try_for_each(|volume| writeln!(out, "  {volume}"))
    }
}

/// The settings under a config's keys, with the defaults that follow from others filled in.
#[derive(Serialize)]
struct SettingsReport {
    agent_radius: f32,
    agent_height: f32,
    agent_climb: f32,
    max_slope: f32,
    strict_clearance: bool,
    up: &'static str,
    cell_size: f32,
    cell_height: f32,
    tile_size: u32,
    max_edge_length: f32,
    max_edge_error: f32,
    min_region_area: u32,
    merge_region_area: u32,
    max_polygon_corners: u32,
    detail_spacing: u32,
    detail_error: f32,
    drop: f32,
    jump_length: f32,
    jump_height: f32,
    origin: [f32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<[[f32; 3]; 2]>,
    /// Only a program can set this.
    #[serde(skip_serializing_if = "Option::is_none")]
    border_cells: Option<u32>,
}

impl SettingsReport {
    fn new(settings: &BakeSettings, grid: &Grid) -> Self {
        Self {
            agent_radius: settings.agent_radius,
            agent_height: settings.agent_height,
            agent_climb: settings.agent_climb,
            max_slope: settings.max_slope_degrees,
            strict_clearance: settings.strict_clearance,
            up: up_name(settings.up),
            cell_size: grid.cell_size(),
            cell_height: grid.cell_height(),
            tile_size: settings.tile_cells,
            max_edge_length: settings.max_edge_length.unwrap_or(40.0 * grid.cell_size()),
            max_edge_error: settings.max_edge_error_cells,
            min_region_area: settings.min_region_cells,
            merge_region_area: settings.merge_region_cells,
            max_polygon_corners: settings.max_polygon_corners,
            detail_spacing: settings.detail_spacing_cells,
            detail_error: settings.detail_error_cells,
            drop: settings.max_drop,
            jump_length: settings.max_jump_length,
            jump_height: settings.max_jump_height,
            origin: settings.origin.into(),
            bounds: settings.bounds.map(|bounds| [bounds.min.into(), bounds.max.into()]),
            border_cells: settings.border_cells,
        }
    }
}

/// Lines that a config file would take.
impl fmt::Display for SettingsReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "settings")?;
        let config = toml::to_string(self).or(Err(fmt::Error))?;
        config.lines().try_for_each(|line| writeln!(out, "  {line}"))
    }
}

/// A volume under the keys of a config's `[[volumes]]`.
#[derive(Serialize)]
struct VolumeReport {
    #[serde(flatten)]
    shape: ShapeReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    area: Option<AreaReport>,
    tag: u32,
    grown: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ShapeReport {
    Box { min: [f32; 3], max: [f32; 3] },
    Cylinder { base: [f32; 3], radius: f32, height: f32 },
    Prism { outline: Vec<[f32; 3]>, bottom: f32, top: f32 },
}

#[derive(Serialize)]
#[serde(untagged)]
enum AreaReport {
    Numbered(u8),
    Named(&'static str),
}

impl VolumeReport {
    fn new(volume: Volume<'_>) -> Option<Self> {
        let shape = match volume.shape() {
            VolumeShape::Box(bounds) => {
                ShapeReport::Box { min: bounds.min.into(), max: bounds.max.into() }
            }
            VolumeShape::Cylinder { base, radius, height } => {
                ShapeReport::Cylinder { base: base.into(), radius, height }
            }
            VolumeShape::Prism { outline, bottom, top } => {
                let outline = outline.iter().map(|point| point.to_array()).collect();
                ShapeReport::Prism { outline, bottom, top }
            }
            _ => return None,
        };
        let area = volume.area().map(|area| match area {
            Area::BLOCKED => AreaReport::Named("blocked"),
            _ => AreaReport::Numbered(area.id()),
        });
        Some(Self { shape, area, tag: volume.tag(), grown: volume.is_grown() })
    }
}

impl fmt::Display for VolumeReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = |value: &f32| number((*value).into());
        match &self.shape {
            ShapeReport::Box { min, max } => {
                write!(out, "box {} to {}", vector(*min), vector(*max))
            }
            ShapeReport::Cylinder { base, radius, height } => {
                let [radius, height] = [radius, height].map(length);
                write!(out, "cylinder at {}, radius {radius}, height {height}", vector(*base))
            }
            ShapeReport::Prism { outline, bottom, top } => {
                let points: Vec<String> = outline.iter().copied().map(vector).collect();
                write!(
                    out,
                    "prism {}, from {} up to {}",
                    points.join(" "),
                    length(bottom),
                    length(top)
                )
            }
        }?;
        match self.area {
            Some(AreaReport::Numbered(id)) => write!(out, ", area {id}")?,
            Some(AreaReport::Named(name)) => write!(out, ", {name}")?,
            None => {}
        }
        if self.tag != 0 {
            write!(out, ", tag {}", self.tag)?;
        }
        out.write_str(if self.grown { ", grown" } else { "" })
    }
}
