//! Settings in the user's units come in; checked [`Rules`] in cells go out.

use super::BakeSettings;
use crate::{
    error::{Error, Limit, Result, require},
    math::{Aabb, MAX_COORDINATE, UpAxis, Vec3, ceil, floor},
    memory::Checksum,
    tile::{Grid, MAX_CORNERS, TileCoord, TileRange},
};

impl BakeSettings {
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
        let corners = (3..=MAX_CORNERS as u32).contains(&self.max_polygon_corners);
        require(corners, "the corners of a polygon", "from 3 to 6")?;
        require(
            whole(self.agent_radius / cell_size, ceil) <= 127,
            "the agent's radius",
            "at most 127 cells; raise the cell size",
        )?;
        let heights = self.agent_height / cell_height <= 30_000.0;
        require(heights, "the agent's height", "at most 30,000 cell heights")?;
        self.origin.checked("the grid's origin")?;
        let sound = |bounds: &Aabb| !bounds.is_empty();
        require(
            self.bounds.as_ref().is_none_or(sound),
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

/// Rounds a quotient, taking one within 1e-4 of an integer to be that integer.
fn whole(quotient: f32, round: fn(f32) -> i32) -> i32 {
    let nearest = floor(quotient + 0.5);
    if (quotient - nearest as f32).abs() <= 1e-4 { nearest } else { round(quotient) }
}

/// The settings as the stages use them. Lengths are in cells, heights in cell heights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    pub(super) grid: Grid,
    /// The first cell inside the bounds on x, y and z, and the first beyond them.
    pub(super) clip: [[i32; 3]; 2],
    /// A tile's width and depth, border included.
    pub(super) columns: [usize; 2],
    pub(super) border: usize,
    pub(super) radius: i32,
    pub(super) is_strict: bool,
    pub(super) height: i32,
    pub(super) climb: i32,
    /// A walkable normal's y, squared, is above this.
    pub(super) slope_cosine_squared: f32,
    /// Zero for no limit.
    pub(super) max_edge: i32,
    pub(super) edge_error: f32,
    pub(super) min_region: u32,
    pub(super) merge_region: u32,
    pub(super) max_corners: usize,
    pub(super) detail_spacing: u32,
    pub(super) detail_error: f32,
}

impl Rules {
    pub(super) fn new(settings: &BakeSettings) -> Result<Self> {
        let cell_size = settings.cell_width();
        let cell_height = settings.cell_height.unwrap_or(settings.agent_height / 10.0);
        settings.check(cell_size, cell_height)?;
        let origin = settings.up.to_y_up(settings.origin);
        let clip = clip(settings, origin, Vec3::new(cell_size, cell_height, cell_size))?;
        let radius = whole(settings.agent_radius / cell_size, ceil);
        let border = settings.border_cells.map_or(radius as usize + 2, |cells| cells as usize);

        let (first_cell, tile_cells) = match settings.tile_cells {
            0 => (
                [clip[0][0], clip[0][2]],
                [0, 2].map(|axis| (clip[1][axis] - clip[0][axis]) as usize),
            ),
            cells => ([0; 2], [cells as usize; 2]),
        };
        let columns = tile_cells.map(|cells| cells.saturating_add(border.saturating_mul(2)));
        Limit::TileSide.check(columns[0].max(columns[1]))?;
        let tile_of = |x: i32, z: i32| {
            let along = |cell: i32, axis: usize| {
                (cell - first_cell[axis]).div_euclid(tile_cells[axis] as i32)
            };
            TileCoord::new(along(x, 0), along(z, 1))
        };
        let cosine = libm::cosf(settings.max_slope_degrees.to_radians());

        let mut rules = Self {
            grid: Grid {
                origin,
                cell_size,
                cell_height,
                first_cell,
                tile_cells: tile_cells.map(|cells| cells as u16),
                range: TileRange {
                    first: tile_of(clip[0][0], clip[0][2]),
                    last: tile_of(clip[1][0] - 1, clip[1][2] - 1),
                },
                agent_radius: settings.agent_radius,
                agent_height: settings.agent_height,
                agent_climb: settings.agent_climb,
                z_is_up: (settings.up == UpAxis::Z).into(),
                settings: 0,
            },
            clip,
            columns,
            border,
            radius,
            is_strict: settings.strict_clearance,
            height: whole(settings.agent_height / cell_height, ceil).max(1),
            climb: whole(settings.agent_climb / cell_height, floor),
            // The margin decides a slope of exactly the limit, which rounding would otherwise.
            slope_cosine_squared: (cosine * cosine * (1.0 + 1e-5)).min(1.0 - 1e-6),
            // No edge in a tile is longer, and squares of it fit.
            max_edge: settings
                .max_edge_length
                .map_or(40, |length| whole(length / cell_size, floor))
                .min(1 << 14),
            edge_error: settings.max_edge_error_cells,
            min_region: settings.min_region_cells,
            merge_region: settings.merge_region_cells,
            max_corners: settings.max_polygon_corners as usize,
            detail_spacing: settings.detail_spacing_cells.min(1 << 14),
            detail_error: settings.detail_error_cells,
        };
        rules.grid.settings = rules.checksum();
        Ok(rules)
    }

    /// Of all that the grid doesn't hold.
    fn checksum(&self) -> u32 {
        let lengths = [
            self.border as u32,
            self.max_edge as u32,
            self.max_corners as u32,
            self.detail_spacing,
            self.is_strict.into(),
        ];
        let areas = [self.min_region, self.merge_region];
        let tolerances = [self.slope_cosine_squared, self.edge_error, self.detail_error];
        let parts: [&[u8]; 4] = [
            bytemuck::bytes_of(&self.clip),
            bytemuck::bytes_of(&lengths),
            bytemuck::bytes_of(&areas),
            bytemuck::bytes_of(&tolerances),
        ];
        parts.into_iter().fold(Checksum::START, Checksum::add).0
    }
}

/// The cells that the bounds reach: at least one on each axis.
fn clip(settings: &BakeSettings, origin: Vec3, cell: Vec3) -> Result<[[i32; 3]; 2]> {
    let reach = Limit::GridReach.maximum() as i32;
    let Some(bounds) = settings.bounds else { return Ok([[-reach; 3], [reach; 3]]) };
    let bounds = settings.up.box_to_y_up(&bounds);
    let cells = |corner: Vec3, round| {
        ((corner - origin) / cell).to_array().map(|cells| whole(cells, round))
    };
    let first = cells(bounds.min, floor);
    let beyond = cells(bounds.max, ceil);
    if first.iter().any(|&first| first >= reach) || beyond.iter().any(|&beyond| beyond <= -reach) {
        return Err(Error::Limit(Limit::GridReach));
    }
    let first = first.map(|first| first.max(-reach));
    Ok([first, [0, 1, 2].map(|axis| beyond[axis].clamp(first[axis] + 1, reach))])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_agent_is_recast_demos_in_cells() {
        let rules = Rules::new(&BakeSettings::default()).unwrap();
        assert_eq!((rules.radius, rules.height, rules.climb, rules.max_edge), (2, 10, 4, 40));
    }

    #[test]
    fn a_quotient_near_an_integer_is_that_integer() {
        // In f32, 0.9 / 0.3 is just under 3, and 0.3 / 0.02 just over 15.
        let mut settings = BakeSettings::for_agent(0.3, 1.81, 0.9);
        (settings.cell_size, settings.cell_height) = (Some(0.02), Some(0.3));
        let rules = Rules::new(&settings).unwrap();
        assert_eq!((rules.radius, rules.height, rules.climb), (15, 7, 3));
    }
}
