//! The section of a tile set that holds its [`BakeSettings`].

use bytemuck::{Pod, Zeroable};

use crate::{
    bake::input::{BakeConfig, BakeSettings},
    error::{Error, Result, Setting, SettingMismatch, SettingValue, require_intact},
    math::{Aabb, UpAxis, Vec3},
    memory::{Storage, TaggedWriter},
    tile::{TileSet, tag},
};

/// The bits of [`StoredSettings::flags`].
mod flag {
    pub(super) const STRICT_CLEARANCE: u32 = 1;
    pub(super) const Z_IS_UP: u32 = 2;
    pub(super) const HAS_BOUNDS: u32 = 4;
    pub(super) const HAS_CELL_SIZE: u32 = 8;
    pub(super) const HAS_CELL_HEIGHT: u32 = 16;
    pub(super) const HAS_BORDER: u32 = 32;
    pub(super) const HAS_EDGE_LENGTH: u32 = 64;
}

/// The settings as they were given. One that was left to its default is zero.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredSettings {
    flags: u32,
    agent_radius: f32,
    agent_height: f32,
    agent_climb: f32,
    max_slope_degrees: f32,
    origin: Vec3,
    bounds: [Vec3; 2],
    cell_size: f32,
    cell_height: f32,
    max_edge_length: f32,
    max_edge_error_cells: f32,
    detail_error_cells: f32,
    tile_cells: u32,
    border_cells: u32,
    min_region_cells: u32,
    merge_region_cells: u32,
    max_polygon_corners: u32,
    detail_spacing_cells: u32,
    /// The most floors in any tile before pruning, from which a rebake's memory is estimated.
    pub(crate) floors: u32,
}

const _: () = assert!(size_of::<StoredSettings>() == 104);

impl StoredSettings {
    pub(crate) fn write(writer: &mut TaggedWriter<'_>, settings: &BakeSettings, floors: u32) {
        let flags = [
            (settings.strict_clearance, flag::STRICT_CLEARANCE),
            (settings.up == UpAxis::Z, flag::Z_IS_UP),
            (settings.bounds.is_some(), flag::HAS_BOUNDS),
            (settings.cell_size.is_some(), flag::HAS_CELL_SIZE),
            (settings.cell_height.is_some(), flag::HAS_CELL_HEIGHT),
            (settings.border_cells.is_some(), flag::HAS_BORDER),
            (settings.max_edge_length.is_some(), flag::HAS_EDGE_LENGTH),
        ];
        writer.add(tag::SETTINGS, 1).fill(Self {
            flags: flags.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum(),
            agent_radius: settings.agent_radius,
            agent_height: settings.agent_height,
            agent_climb: settings.agent_climb,
            max_slope_degrees: settings.max_slope_degrees,
            origin: settings.origin,
            bounds: settings.bounds.map_or([Vec3::ZERO; 2], |bounds| [bounds.min, bounds.max]),
            cell_size: settings.cell_size.unwrap_or_default(),
            cell_height: settings.cell_height.unwrap_or_default(),
            max_edge_length: settings.max_edge_length.unwrap_or_default(),
            max_edge_error_cells: settings.max_edge_error_cells,
            detail_error_cells: settings.detail_error_cells,
            tile_cells: settings.tile_cells,
            border_cells: settings.border_cells.unwrap_or_default(),
            min_region_cells: settings.min_region_cells,
            merge_region_cells: settings.merge_region_cells,
            max_polygon_corners: settings.max_polygon_corners,
            detail_spacing_cells: settings.detail_spacing_cells,
            floors,
        });
        if settings.generates_links() {
            writer.add(tag::JUMPS, 1).fill(settings.jump_limits());
        }
    }

    pub(crate) fn of(set: &TileSet<impl Storage>) -> Result<Option<&Self>> {
        Ok(set.sections().array(tag::SETTINGS)?.first())
    }

    fn unpack(&self, [max_drop, max_jump_length, max_jump_height]: [f32; 3]) -> BakeSettings {
        let has = |bit: u32| self.flags & bit != 0;
        let [min, max] = self.bounds;
        BakeSettings {
            agent_radius: self.agent_radius,
            agent_height: self.agent_height,
            agent_climb: self.agent_climb,
            max_slope_degrees: self.max_slope_degrees,
            strict_clearance: has(flag::STRICT_CLEARANCE),
            up: if has(flag::Z_IS_UP) { UpAxis::Z } else { UpAxis::Y },
            origin: self.origin,
            bounds: has(flag::HAS_BOUNDS).then_some(Aabb { min, max }),
            cell_size: has(flag::HAS_CELL_SIZE).then_some(self.cell_size),
            cell_height: has(flag::HAS_CELL_HEIGHT).then_some(self.cell_height),
            tile_cells: self.tile_cells,
            border_cells: has(flag::HAS_BORDER).then_some(self.border_cells),
            max_edge_length: has(flag::HAS_EDGE_LENGTH).then_some(self.max_edge_length),
            max_edge_error_cells: self.max_edge_error_cells,
            min_region_cells: self.min_region_cells,
            merge_region_cells: self.merge_region_cells,
            max_polygon_corners: self.max_polygon_corners,
            detail_spacing_cells: self.detail_spacing_cells,
            detail_error_cells: self.detail_error_cells,
            max_drop,
            max_jump_length,
            max_jump_height,
        }
    }
}

impl<S: Storage> TileSet<S> {
    /// The settings that the set was baked with. It has none if it is of format version 1, or came
    /// from [`TileSet::write`].
    ///
    /// # Errors
    /// The stored settings are damaged.
    pub fn settings(&self) -> Result<Option<BakeSettings>> {
        let jumps = self.sections().array(tag::JUMPS)?.first().copied().unwrap_or_default();
        let settings = StoredSettings::of(self)?.map(|stored| stored.unpack(jumps));
        let fits = |settings: BakeSettings| settings.grid() == Ok(*self.grid());
        require_intact(settings.is_none_or(fits), "its settings aren't those of its grid")?;
        Ok(settings)
    }

    /// Checks that these settings bake the same tiles as the set's did.
    ///
    /// # Errors
    /// A setting is out of range, or differs. The error then names it and both its values, as far
    /// as the set has them.
    pub fn check_settings(&self, settings: &BakeSettings) -> Result<()> {
        let Err(on_grid) = settings.grid()?.check_same(self.grid()) else { return Ok(()) };
        match self.settings()? {
            Some(stored) if on_grid == Error::OtherSettings => {
                let mismatch = SettingMismatch::find(&off_grid(&stored)?, &off_grid(settings)?);
                Err(mismatch.map_or(on_grid, Error::OtherSetting))
            }
            _ => Err(on_grid),
        }
    }
}

/// The settings that a grid doesn't always show, with their defaults filled in.
fn off_grid(settings: &BakeSettings) -> Result<[SettingValue; 20]> {
    let config = BakeConfig::new(settings)?;
    let bounds = settings.bounds;
    let edge_length = config.max_edge_cells as f32 * config.grid.cell_size;
    Ok([
        Setting::MaxSlope.number(settings.max_slope_degrees),
        (Setting::StrictClearance, settings.strict_clearance.into()),
        (Setting::TileCells, settings.tile_cells),
        Setting::BoundsMinX.optional(bounds.map(|bounds| bounds.min.x)),
        Setting::BoundsMinY.optional(bounds.map(|bounds| bounds.min.y)),
        Setting::BoundsMinZ.optional(bounds.map(|bounds| bounds.min.z)),
        Setting::BoundsMaxX.optional(bounds.map(|bounds| bounds.max.x)),
        Setting::BoundsMaxY.optional(bounds.map(|bounds| bounds.max.y)),
        Setting::BoundsMaxZ.optional(bounds.map(|bounds| bounds.max.z)),
        (Setting::BorderCells, config.border_cells as u32),
        Setting::MaxEdgeError.number(settings.max_edge_error_cells),
        (Setting::MinRegion, settings.min_region_cells),
        (Setting::MergeRegion, settings.merge_region_cells),
        (Setting::MaxPolygonCorners, settings.max_polygon_corners),
        (Setting::DetailSpacing, settings.detail_spacing_cells),
        Setting::DetailError.number(settings.detail_error_cells),
        Setting::MaxDrop.number(settings.max_drop),
        Setting::MaxJumpLength.number(settings.max_jump_length),
        Setting::MaxJumpHeight.number(settings.max_jump_height),
        Setting::MaxEdgeLength.number(settings.max_edge_length.unwrap_or(edge_length)),
    ])
}
