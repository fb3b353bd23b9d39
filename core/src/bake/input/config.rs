//! Checks the user's [`BakeSettings`], and converts them to cells as a [`BakeConfig`].

use super::{clearance::Clearance, settings::BakeSettings};
use crate::{
    error::{Error, Limit, Result, require},
    math::{Aabb, MAX_COORDINATE, UpAxis, Vec3, ceil, floor, square_root},
    memory::Checksum,
    scene::MoverSettings,
    tile::{Grid, MAX_POLYGON_VERTICES, TileCoord, TileRange},
};

impl BakeSettings {
    /// The grid that these settings bake on.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn grid(&self) -> Result<Grid> {
        Ok(BakeConfig::new(self)?.grid)
    }

    fn check(&self, cell_size: f32, cell_height: f32) -> Result<()> {
        let positive = |value: f32, what| {
            require((1e-9..=MAX_COORDINATE).contains(&value), what, "above zero: from 1e-9 to 1e9")
        };
        let not_negative = |value: f32, what| {
            require((0.0..=MAX_COORDINATE).contains(&value), what, "from zero to 1e9")
        };
        not_negative(self.agent_radius, "the agent's radius")?;
        positive(self.agent_height, "the agent's height")?;
        not_negative(self.agent_climb, "the agent's climb")?;
        // A higher step would lead to two floors of one column at once.
        require(
            self.agent_climb <= self.agent_height,
            "the agent's climb",
            "no more than its height",
        )?;
        positive(cell_size, "the cell size (by default half the agent's radius)")?;
        positive(cell_height, "the cell height")?;
        not_negative(self.max_edge_length.unwrap_or(0.0), "the longest edge")?;
        not_negative(self.max_edge_error_cells, "the edge error")?;
        not_negative(self.detail_error_cells, "the detail error")?;
        require(
            (0.0..=90.0).contains(&self.max_slope_degrees),
            "the slope",
            "from 0 to 90 degrees",
        )?;
        let is_count_in_range =
            (3..=MAX_POLYGON_VERTICES as u32).contains(&self.max_polygon_corners);
        require(is_count_in_range, "the corners of a polygon", "from 3 to 6")?;
        require(
            round_quotient(self.agent_radius / cell_size, ceil) <= 127,
            "the agent's radius",
            "at most 127 cells; raise the cell size",
        )?;
        let is_height_in_range = self.agent_height / cell_height <= 30_000.0;
        require(is_height_in_range, "the agent's height", "at most 30,000 cell heights")?;
        not_negative(self.max_drop, "the drop")?;
        let is_length_in_range = (0.0..=1000.0 * cell_size).contains(&self.max_jump_length);
        require(is_length_in_range, "the jump's length", "from zero to 1,000 cells")?;
        let is_height_in_range = (0.0..=1000.0 * cell_height).contains(&self.max_jump_height);
        require(is_height_in_range, "the jump's height", "from zero to 1,000 cell heights")?;
        self.origin.checked("the grid's origin")?;
        let is_valid = |bounds: &Aabb| !bounds.is_empty();
        require(
            self.bounds.as_ref().is_none_or(is_valid),
            "the bounds",
            "a box with its minimum first",
        )?;
        require(
            self.tile_cells > 0 || self.bounds.is_some(),
            "the bounds",
            "given when the tile size is 0",
        )
    }
}

/// Rounds a quotient with `round`, unless it is within 1e-4 of an integer, which is then the
/// result.
fn round_quotient(quotient: f32, round: fn(f32) -> i32) -> i32 {
    let nearest = floor(quotient + 0.5);
    if (quotient - nearest as f32).abs() <= 1e-4 { nearest } else { round(quotient) }
}

/// The settings as the stages use them, like Recast's `rcConfig`. Horizontal lengths are in cells,
/// and vertical ones in cell heights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BakeConfig {
    pub(crate) grid: Grid,
    /// The first cell inside the bounds on x, y and z, and the first beyond them.
    pub(crate) clip_cells: [[i32; 3]; 2],
    /// A tile's width and depth, border included.
    pub(crate) columns: [usize; 2],
    pub(crate) border_cells: usize,
    pub(crate) strict_clearance: bool,
    /// The gap that a default mover keeps from everything, in world units.
    pub(crate) skin: f32,
    pub(crate) clearance: Clearance,
    pub(crate) height_cells: i32,
    pub(crate) climb_cells: i32,
    /// A triangle is walkable if the square of its unit normal's y is above this.
    pub(crate) slope_cosine_squared: f32,
    /// The tangent of the slope limit.
    pub(crate) max_gradient: f32,
    /// The longest wall edge, or zero for no limit.
    pub(crate) max_edge_cells: i32,
    pub(crate) edge_error_cells: f32,
    pub(crate) min_region_cells: u32,
    pub(crate) merge_region_cells: u32,
    pub(crate) max_polygon_vertices: usize,
    pub(crate) detail_spacing_cells: u32,
    pub(crate) detail_error_cells: f32,
}

impl BakeConfig {
    pub(crate) fn new(settings: &BakeSettings) -> Result<Self> {
        let cell_size = settings.resolved_cell_size();
        let cell_height = settings.cell_height.unwrap_or(settings.agent_height / 10.0);
        settings.check(cell_size, cell_height)?;
        let origin = settings.up.to_y_up(settings.origin);
        let clip_cells =
            clip_cells(settings, origin, Vec3::new(cell_size, cell_height, cell_size))?;
        let radius_cells = round_quotient(settings.agent_radius / cell_size, ceil);
        let border_cells =
            settings.border_cells.map_or(radius_cells as usize + 2, |cells| cells as usize);

        let (first_cell, tile_cells) = match settings.tile_cells {
            0 => (
                [clip_cells[0][0], clip_cells[0][2]],
                [0, 2].map(|axis| (clip_cells[1][axis] - clip_cells[0][axis]) as usize),
            ),
            cells => ([0; 2], [cells as usize; 2]),
        };
        let columns = tile_cells.map(|cells| cells.saturating_add(border_cells.saturating_mul(2)));
        Limit::TileSide.check(columns[0].max(columns[1]))?;
        let tile_of = |x: i32, z: i32| {
            let along = |cell: i32, axis: usize| {
                (cell - first_cell[axis]).div_euclid(tile_cells[axis] as i32)
            };
            TileCoord::new(along(x, 0), along(z, 1))
        };
        let cosine = libm::cosf(settings.max_slope_degrees.to_radians());
        let cosine_squared = cosine * cosine;
        let skin = MoverSettings::from(settings).skin;

        let mut config = Self {
            grid: Grid {
                origin,
                cell_size,
                cell_height,
                first_cell,
                tile_cells: tile_cells.map(|cells| cells as u16),
                range: TileRange {
                    first: tile_of(clip_cells[0][0], clip_cells[0][2]),
                    last: tile_of(clip_cells[1][0] - 1, clip_cells[1][2] - 1),
                },
                agent_radius: settings.agent_radius,
                agent_height: settings.agent_height,
                agent_climb: settings.agent_climb,
                z_is_up: (settings.up == UpAxis::Z).into(),
                settings: 0,
            },
            clip_cells,
            columns,
            border_cells,
            strict_clearance: settings.strict_clearance,
            skin,
            clearance: Clearance::new(
                settings.agent_radius / cell_size,
                skin / cell_size,
                settings.strict_clearance,
            ),
            height_cells: round_quotient(settings.agent_height / cell_height, ceil).max(1),
            climb_cells: round_quotient(settings.agent_climb / cell_height, floor),
            // The margin makes a slope of exactly the limit walkable, whichever way it rounds.
            slope_cosine_squared: cosine_squared * (1.0 - 1e-4),
            max_gradient: square_root(1.0 / cosine_squared.max(1e-12) - 1.0).max(0.01),
            // No edge in a tile is longer than this cap, and its square can't overflow.
            max_edge_cells: settings
                .max_edge_length
                .map_or(40, |length| round_quotient(length / cell_size, floor))
                .min(1 << 14),
            edge_error_cells: settings.max_edge_error_cells,
            // The baker can't see far enough to know whether a link will reach a small island.
            min_region_cells: if settings.generates_links() {
                0
            } else {
                settings.min_region_cells
            },
            merge_region_cells: settings.merge_region_cells,
            max_polygon_vertices: settings.max_polygon_corners as usize,
            detail_spacing_cells: settings.detail_spacing_cells.min(1 << 14),
            detail_error_cells: settings.detail_error_cells,
        };
        debug_assert!(
            (0..3).all(|axis| clip_cells[0][axis] < clip_cells[1][axis]),
            "the clip box is empty"
        );
        config.grid.settings = config.checksum(cosine_squared, settings);
        Ok(config)
    }

    /// Refuses a tile where `f32` has steps of more than half a cell. Points on its polygons
    /// couldn't be told from points in its walls, wherever the grid's origin is.
    pub(crate) fn check_resolution(&self, tile: TileCoord) -> Result<()> {
        let Aabb { min, max } = self.grid.footprint(tile);
        let farthest = self.grid.up().to_y_up(min.abs().max(max.abs())).abs();
        let steps = Vec3::from(farthest.to_array().map(|value| value.next_up() - value));
        require(
            steps.all_within(self.grid.cell() * 0.5),
            "the tile",
            "near enough to 0,0,0 for f32 to resolve half a cell; subtract the level's centre from \
             its vertices and from every query, or enlarge the cells",
        )
    }

    /// The tiles whose windows overlap a box with y up.
    #[inline]
    pub(crate) fn tiles_affected(&self, bounds: &Aabb) -> TileRange {
        let bounds = bounds.padded();
        let margin = (self.border_cells as f32 + 0.25) * self.grid.cell_size;
        self.grid.tiles_in_y_up(&Aabb::new(bounds.min - margin, bounds.max + margin))
    }

    /// Gates are cut in `1 << gate_bits` parts of a cell: 64ths, or subcells if those are coarser.
    pub(crate) fn gate_bits(&self) -> u32 {
        self.grid.subcell_bits().min(6)
    }

    /// A checksum of the settings that the grid doesn't store.
    fn checksum(&self, cosine_squared: f32, settings: &BakeSettings) -> u32 {
        let lengths = [
            self.border_cells as u32,
            self.max_edge_cells as u32,
            self.max_polygon_vertices as u32,
            self.detail_spacing_cells,
            self.strict_clearance.into(),
        ];
        let areas = [self.min_region_cells, self.merge_region_cells];
        // The format fixes the form in which the slope limit is summed.
        let slope = (cosine_squared * (1.0 + 1e-5)).min(1.0 - 1e-6);
        let tolerances = [slope, self.edge_error_cells, self.detail_error_cells];
        let jumps = settings.jump_limits().map(|limit| limit + 0.0);
        let parts: [&[u8]; 5] = [
            bytemuck::bytes_of(&self.clip_cells),
            bytemuck::bytes_of(&lengths),
            bytemuck::bytes_of(&areas),
            bytemuck::bytes_of(&tolerances),
            if settings.generates_links() { bytemuck::bytes_of(&jumps) } else { &[] },
        ];
        parts.into_iter().fold(Checksum::START, Checksum::add).0
    }
}

/// The range of cells that the settings' bounds overlap: at least one cell on each axis.
fn clip_cells(settings: &BakeSettings, origin: Vec3, cell: Vec3) -> Result<[[i32; 3]; 2]> {
    let max_cell = Limit::GridReach.maximum() as i32;
    let Some(bounds) = settings.bounds else { return Ok([[-max_cell; 3], [max_cell; 3]]) };
    let bounds = settings.up.box_to_y_up(&bounds);
    let cells = |corner: Vec3, round| {
        ((corner - origin) / cell).to_array().map(|cells| round_quotient(cells, round))
    };
    let first = cells(bounds.min, floor);
    let end = cells(bounds.max, ceil);
    if first.iter().any(|&first| first >= max_cell) || end.iter().any(|&end| end <= -max_cell) {
        return Err(Error::Limit(Limit::GridReach));
    }
    let first = first.map(|first| first.max(-max_cell));
    Ok([first, [0, 1, 2].map(|axis| end[axis].clamp(first[axis] + 1, max_cell))])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_agent_is_recast_demos_in_cells() {
        let config = BakeConfig::new(&BakeSettings::default()).unwrap();
        assert_eq!(
            (config.border_cells, config.height_cells, config.climb_cells, config.max_edge_cells),
            (4, 10, 4, 40)
        );
    }

    #[test]
    fn a_quotient_near_an_integer_is_that_integer() {
        // In f32, 0.9 / 0.3 is just under 3, and 0.3 / 0.02 just over 15.
        let mut settings = BakeSettings::for_agent(0.3, 1.81, 0.9);
        settings.cell_size = Some(0.02);
        settings.cell_height = Some(0.3);
        let config = BakeConfig::new(&settings).unwrap();
        assert_eq!((config.border_cells, config.height_cells, config.climb_cells), (17, 7, 3));
    }
}
