//! Reads RecastDemo's `.gset`: the name of a mesh, and the settings, volumes and links to bake it
//! with.
//!
//! A row's first letter gives its kind: `f` the mesh, `s` the settings, `c` a link, `v` a volume.

use std::path::{Path, PathBuf};

use crate::level::Level;
use anyhow::{Context, Result, anyhow, bail, ensure};
use trailcast::{Aabb, Area, BakeSettings, Link, UpAxis, Vec3, Volume};

use super::text::{self, NumberParser, shorten};
use crate::annotations::{LinkSpec, VolumeSpec};

/// RecastDemo's area for doors.
const DOOR: u8 = 3;

/// Recast's `RC_WALKABLE_AREA`, which RecastDemo turns into its ground.
const WALKABLE: u8 = 63;

/// The id that RecastDemo gives its first link. Door tags start here too, to keep clear of a
/// config's tags.
const FIRST_ID: u32 = 1000;

/// What a `.gset` holds.
#[derive(Debug, Default)]
pub struct Gset {
    mesh: String,
    /// The settings of the `s` row, or RecastDemo's defaults if there is none. They aren't checked,
    /// since the user may yet override them.
    pub settings: BakeSettings,
    /// The convex volumes. A door's tag is 1000 plus its index in this list.
    pub volumes: Vec<VolumeSpec>,
    /// Off-mesh links.
    pub links: Vec<LinkSpec>,
    /// The settings in the file that the baker can't honour.
    pub warnings: Vec<&'static str>,
}

/// Reads a `.gset` file's bytes, with its coordinates and lengths multiplied by `scale`.
pub fn parse(bytes: &[u8], scale: f64) -> Result<Gset> {
    let text = text::decode(bytes);
    let mut rows = text::lines(&text).filter(|(_, row)| !row.is_empty() && !row.starts_with('#'));
    let mut reader = GsetReader { gset: Gset::default(), numbers: NumberParser::default(), scale };
    while let Some((line, row)) = rows.next() {
        reader.numbers.line = line;
        match text::first_word(row) {
            ("f", name) => {
                reader.gset.mesh = name.into();
                Ok(())
            }
            ("s", rest) => reader.read_settings(rest),
            ("c", rest) => reader.read_link(rest),
            ("v", rest) => reader.read_volume(rest, &mut rows),
            (word, _) => Err(anyhow!("a row starts with f, s, c or v, not \"{}\"", shorten(word))),
        }
        .map_err(text::on_line(line))?;
    }
    ensure!(!reader.gset.mesh.is_empty(), "it names no mesh; add a row such as `f level.obj`");
    reader.numbers.check_commas()?;
    Ok(reader.gset)
}

impl Gset {
    /// The mesh's level, with these settings, volumes and links.
    pub(super) fn added_to(self, mut level: Level) -> Level {
        level.warnings.extend(self.warnings.into_iter().map(String::from));
        Level { settings: Some(self.settings), volumes: self.volumes, links: self.links, ..level }
    }

    /// Finds the mesh file. Its name is relative to the folder that RecastDemo ran in, which is
    /// usually the parent of the `.gset`'s folder.
    pub(super) fn find_mesh(&self, own_path: &Path) -> Result<PathBuf> {
        let name = PathBuf::from(self.mesh.trim_matches('"').replace('\\', "/"));
        let folder = own_path.parent().unwrap_or(Path::new(""));
        let beside = folder.join(name.file_name().unwrap_or_default());
        let candidates = [folder.join(&name), folder.join("..").join(&name), beside, name];
        candidates.into_iter().find(|path| path.is_file()).with_context(|| {
            format!("its mesh, {}, can't be found; put it beside the .gset", self.mesh)
        })
    }
}

struct GsetReader {
    gset: Gset,
    numbers: NumberParser,
    scale: f64,
}

impl GsetReader {
    fn row<const COUNT: usize>(&mut self, text: &str, what: &str) -> Result<[f64; COUNT]> {
        let numbers = text.split_whitespace().map(|word| self.numbers.parse(word));
        let numbers: Vec<f64> = numbers.collect::<Result<_>>()?;
        let count = numbers.len();
        numbers.try_into().map_err(|_| anyhow!("{what} takes {COUNT} numbers, and has {count}"))
    }

    fn length(&self, length: f64) -> f32 {
        (length * self.scale) as f32
    }

    fn point(&self, parts: &[f64]) -> Vec3 {
        [0, 1, 2].map(|axis| self.length(parts[axis])).into()
    }

    fn read_settings(&mut self, text: &str) -> Result<()> {
        let row: [f64; 21] = self.row(text, "a row of settings")?;
        let [cell_size, cell_height, height, radius, climb, slope, min_region, merge_region, ..] =
            row;
        let [edge_length, edge_error, max_vertices, spacing, detail_error, partition] =
            std::array::from_fn(|at| row[8 + at]);
        let bounds = Aabb::new(self.point(&row[14..]), self.point(&row[17..]));
        let tile_cells = row[20];
        let counts = [min_region, merge_region, max_vertices, spacing, tile_cells];
        ensure!(counts.iter().all(|&count| count >= 0.0), "no size or count can be negative");

        let mut settings =
            BakeSettings::for_agent(self.length(radius), self.length(height), self.length(climb));
        settings.cell_size = Some(self.length(cell_size));
        settings.cell_height = Some(self.length(cell_height));
        settings.max_slope_degrees = slope as f32;
        settings.min_region_cells = (min_region * min_region) as u32;
        settings.merge_region_cells = (merge_region * merge_region) as u32;
        settings.max_edge_length = Some(self.length(edge_length));
        settings.max_edge_error_cells = edge_error as f32;
        settings.max_polygon_corners =
            if max_vertices == 0.0 { 6 } else { (max_vertices as u32).min(6) };
        settings.detail_spacing_cells = if spacing < 0.9 { 0 } else { spacing.round() as u32 };
        settings.detail_error_cells = detail_error as f32;
        settings.tile_cells = tile_cells as u32;
        if bounds.min != bounds.max {
            // RecastDemo's grid starts at the minimum corner of the bounds.
            settings.bounds = Some(bounds);
            settings.origin = bounds.min;
        }
        self.gset.settings = settings;

        self.gset.warnings.clear();
        if partition != 0.0 {
            self.gset.warnings.push("regions are made by watershed, not as the file asks");
        }
        if max_vertices >= 7.0 {
            self.gset
                .warnings
                .push("polygons have at most 6 corners, not as many as the file asks");
        }
        Ok(())
    }

    fn read_link(&mut self, text: &str) -> Result<()> {
        let row: [f64; 10] = self.row(text, "a link")?;
        let [.., radius, is_two_way, area, flags] = row;
        ensure!(f64::from(flags as u32) == flags, "a link's flags are a whole number, not {flags}");
        let id = FIRST_ID + self.gset.links.len() as u32;
        let mut link =
            Link::one_way(id, self.point(&row), self.point(&row[3..]), self.length(radius));
        link.is_two_way = is_two_way != 0.0;
        link.area = area_of(area)?;
        link.flags = flags as u32;
        link.validate()?;
        self.gset.links.push(link.into());
        Ok(())
    }

    fn read_volume<'a>(
        &mut self,
        text: &str,
        rows: &mut impl Iterator<Item = (usize, &'a str)>,
    ) -> Result<()> {
        let [count, area, bottom, top] = self.row(text, "a volume")?;
        let area = area_of(area)?;
        let mut outline = Vec::new();
        while (outline.len() as f64) < count {
            let Some((line, row)) = rows.next() else {
                bail!(
                    "the volume counts {count} points, and the file ends after {}",
                    outline.len()
                );
            };
            let point = self.row::<3>(row, "a point").with_context(|| format!("on line {line}"))?;
            outline.push(self.point(&point));
        }
        let area = match area.id() {
            // Water, roads, doors and grass.
            1..=4 => area,
            WALKABLE => Area::GROUND,
            // Recast takes 0 for no ground at all, and RecastDemo gives any other area no flags.
            _ => Area::BLOCKED,
        };
        let tag = if area.id() == DOOR { FIRST_ID + self.gset.volumes.len() as u32 } else { 0 };
        let volume = Volume::prism(&outline, self.length(bottom), self.length(top));
        volume.validate(UpAxis::Y)?;
        self.gset.volumes.push(volume.with_area(area).with_tag(tag).into());
        Ok(())
    }
}

fn area_of(number: f64) -> Result<Area> {
    let area = Area::new(number as u8).ok().filter(|area| f64::from(area.id()) == number);
    area.with_context(|| format!("an area is a number from 0 to 63, not {number}"))
}
