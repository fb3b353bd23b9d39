//! The grid of cells and tiles that a navmesh is baked on, and where a tile lies in the world.

use bytemuck::{Pod, Zeroable};
use wide::f32x4;

use super::{TileCoord, TilePoint, TileRange};
use crate::{
    error::{Error, Limit, Result, Setting, SettingMismatch, SettingValue, require_intact},
    math::{
        Aabb, IntoVec3, MAX_COORDINATE, UpAxis, Vec3, batch::HAS_SIMD, clamp, floor, lanes, max,
    },
};

/// What all the tiles of one navmesh have in common.
/// [`BakeSettings::grid`](crate::BakeSettings::grid) makes a grid, and every tile carries a copy.
/// Two grids are equal if their settings bake the same tiles.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Grid {
    /// The world position of cell (0, 0, 0), with y up.
    pub(crate) origin: Vec3,
    pub(crate) cell_size: f32,
    pub(crate) cell_height: f32,
    /// The cell at which tile (0, 0) starts. It is (0, 0) unless there is only one tile.
    pub(crate) first_cell: [i32; 2],
    /// A tile's width and depth in cells.
    pub(crate) tile_cells: [u16; 2],
    /// Every tile outside this range is empty.
    pub(crate) range: TileRange,
    pub(crate) agent_radius: f32,
    pub(crate) agent_height: f32,
    pub(crate) agent_climb: f32,
    pub(crate) z_is_up: u32,
    /// A checksum of the other settings.
    pub(crate) settings: u32,
}

impl Grid {
    /// A placeholder for sizing functions, which need a grid but read nothing from it.
    pub(crate) const NONE: Self = Self {
        origin: Vec3::ZERO,
        cell_size: 0.0,
        cell_height: 0.0,
        first_cell: [0; 2],
        tile_cells: [0; 2],
        range: TileRange::EMPTY,
        agent_radius: 0.0,
        agent_height: 0.0,
        agent_climb: 0.0,
        z_is_up: 0,
        settings: 0,
    };

    /// The axis that points up.
    #[inline]
    pub fn up(&self) -> UpAxis {
        if self.z_is_up == 0 { UpAxis::Y } else { UpAxis::Z }
    }

    /// The width of a cell.
    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    /// The height of a cell.
    pub fn cell_height(&self) -> f32 {
        self.cell_height
    }

    /// The radius of the agent for which the tiles are baked.
    pub fn agent_radius(&self) -> f32 {
        self.agent_radius
    }

    /// The height of the agent for which the tiles are baked.
    pub fn agent_height(&self) -> f32 {
        self.agent_height
    }

    /// The highest step that the agent climbs.
    pub fn agent_climb(&self) -> f32 {
        self.agent_climb
    }

    /// The most that [snapping](crate::Navigator::snap_point) moves a point sideways and down by
    /// default, on the world's axes: 1.75 radii or one cell, whichever is more, and the agent's
    /// height.
    pub fn snap_reach(&self) -> Vec3 {
        self.up().to_world(self.snap_reach_y_up()).abs()
    }

    pub(crate) fn snap_reach_y_up(&self) -> Vec3 {
        Vec3::new(self.snap_radius(), self.agent_height, self.snap_radius())
    }

    /// The margin in a square corner is √2 radii deep, and a ledge's is a radius and a cell.
    pub(crate) fn snap_radius(&self) -> f32 {
        max(1.75 * self.agent_radius, self.cell_size)
    }

    /// A tile's width and depth. They differ only if the bounds were baked as one tile.
    pub fn tile_size(&self) -> [f32; 2] {
        self.tile_cells.map(|cells| f32::from(cells) * self.cell_size)
    }

    /// The ground that a tile covers, as a flat box at the height of the grid's origin.
    pub fn footprint(&self, tile: TileCoord) -> Aabb {
        let [x, z] = self.tile_subcells();
        let transform = self.tile_transform(tile, 0);
        let corners = [TilePoint::default(), TilePoint { x, y: 0, z }];
        Aabb::around(corners.map(|corner| self.up().to_world(transform.point(corner))))
    }

    /// The tile above or below a point.
    pub fn tile_at(&self, point: impl IntoVec3) -> TileCoord {
        self.tile_at_y_up(self.up().to_y_up(point.into_vec3()))
    }

    /// The tiles that geometry within `bounds` can put ground in. None lies outside the settings'
    /// bounds, or beyond [`Limit::GridReach`].
    #[inline]
    pub fn tiles_in(&self, bounds: &Aabb) -> TileRange {
        if bounds.is_empty() {
            TileRange::EMPTY
        } else {
            self.tiles_in_y_up(&self.up().box_to_y_up(bounds))
        }
    }

    #[inline]
    pub(crate) fn tiles_in_y_up(&self, bounds: &Aabb) -> TileRange {
        self.tiles_under_y_up(bounds).intersection(&self.range)
    }

    /// The tiles under a box, those outside the grid's range included.
    pub(crate) fn tiles_under(&self, bounds: &Aabb) -> TileRange {
        self.tiles_under_y_up(&self.up().box_to_y_up(bounds))
    }

    #[inline]
    pub(crate) fn tiles_under_y_up(&self, bounds: &Aabb) -> TileRange {
        let [first, last] = match HAS_SIMD {
            true => self.tiles_at([bounds.min, bounds.max]),
            false => [self.tile_at_y_up(bounds.min), self.tile_at_y_up(bounds.max)],
        };
        TileRange { first, last }
    }

    /// The tile above or below a point with y up. Coordinates are clamped to ±2³⁰, beyond any real
    /// tile.
    #[inline]
    pub(crate) fn tile_at_y_up(&self, point: Vec3) -> TileCoord {
        let along = |offset: f32, first_cell: i32, side: u16| {
            let tiles = (offset / self.cell_size - first_cell as f32) / f32::from(side);
            floor(clamp(tiles, -lanes::MAX_CONVERTIBLE, lanes::MAX_CONVERTIBLE))
        };
        let offset = point - self.origin;
        let [x, z] = self.first_cell;
        let [width, depth] = self.tile_cells;
        TileCoord::new(along(offset.x, x, width), along(offset.z, z, depth))
    }

    /// [`Self::tile_at_y_up`] for two points in one SIMD pass.
    #[inline(always)]
    fn tiles_at(&self, [first, second]: [Vec3; 2]) -> [TileCoord; 2] {
        let twice = |x: f32, z: f32| f32x4::from_array([x, z, x, z]);
        let offsets = f32x4::from_array([first.x, first.z, second.x, second.z])
            - twice(self.origin.x, self.origin.z);
        let cells =
            offsets / self.cell_size - twice(self.first_cell[0] as f32, self.first_cell[1] as f32);
        let [x, z, other_x, other_z] =
            lanes::floor(cells / twice(self.tile_cells[0].into(), self.tile_cells[1].into()))
                .to_array();
        [TileCoord::new(x, z), TileCoord::new(other_x, other_z)]
    }

    /// The size of a cell, with y up.
    #[inline]
    pub(crate) fn cell(&self) -> Vec3 {
        Vec3::new(self.cell_size, self.cell_height, self.cell_size)
    }

    /// The cell at which a tile within `range` starts.
    #[inline]
    pub(crate) fn first_cell_of(&self, tile: TileCoord) -> [i32; 2] {
        let first = |axis: usize, tile: i32| {
            self.first_cell[axis].wrapping_add(tile.wrapping_mul(self.tile_cells[axis].into()))
        };
        [first(0, tile.x), first(1, tile.z)]
    }

    /// A cell is `1 << subcell_bits` subcells wide. Subcells are the x and z units of a tile's
    /// vertices. They are the finest for which a tile's side is at most 2¹⁵ subcells.
    #[inline]
    pub(crate) fn subcell_bits(&self) -> u32 {
        (self.tile_cells[0].max(self.tile_cells[1]).max(2) - 1).leading_zeros().saturating_sub(1)
    }

    /// A tile's width and depth in subcells.
    #[inline]
    pub(crate) fn tile_subcells(&self) -> [u16; 2] {
        self.tile_cells.map(|cells| cells << self.subcell_bits())
    }

    /// The width of a subcell in world units.
    #[inline]
    pub(crate) fn subcell_size(&self) -> f32 {
        self.cell_size / (1 << self.subcell_bits()) as f32
    }

    /// The transform of a tile whose y = 0 lies `base` cells above the grid's origin.
    #[inline]
    pub(crate) fn tile_transform(&self, tile: TileCoord, base: i32) -> TileTransform {
        let [x, z] = self.first_cell_of(tile);
        let subcell = 1.0 / (1 << self.subcell_bits()) as f32;
        TileTransform {
            origin: self.origin,
            first_cell: Vec3::new(x as f32, base as f32, z as f32),
            unit: Vec3::new(subcell, 1.0, subcell),
            cell: self.cell(),
        }
    }

    /// Refuses tiles of another grid, and names the setting if the grids show which it is.
    pub(crate) fn check_same(&self, of_tiles: &Self) -> Result<()> {
        if self == of_tiles {
            return Ok(());
        }
        // The side of a lone tile may be that of its bounds, and no setting.
        let is_tiled = self.range.count() > 1 && of_tiles.range.count() > 1;
        let [stored, own] = [of_tiles, self].map(|grid| grid.setting_values(is_tiled));
        Err(SettingMismatch::find(&stored, &own).map_or(Error::OtherSettings, Error::OtherSetting))
    }

    /// The settings that a grid holds as they were given. The agent's come first, since the
    /// defaults of the others follow from them.
    fn setting_values(&self, is_tiled: bool) -> [SettingValue; 10] {
        let origin = self.up().to_world(self.origin);
        [
            Setting::AgentRadius.number(self.agent_radius),
            Setting::AgentHeight.number(self.agent_height),
            Setting::AgentClimb.number(self.agent_climb),
            (Setting::Up, self.z_is_up),
            Setting::OriginX.number(origin.x),
            Setting::OriginY.number(origin.y),
            Setting::OriginZ.number(origin.z),
            Setting::CellSize.number(self.cell_size),
            Setting::CellHeight.number(self.cell_height),
            (Setting::TileCells, if is_tiled { self.tile_cells[0].into() } else { 0 }),
        ]
    }

    /// Refuses a grid that no settings can have made.
    pub(crate) fn check(&self) -> Result<()> {
        let lengths = [self.cell_size, self.cell_height, self.agent_height];
        let margins = [self.agent_radius, self.agent_climb];
        let is_valid = self.origin.all_within(Vec3::splat(MAX_COORDINATE))
            && lengths.iter().all(|length| (1e-9..=MAX_COORDINATE).contains(length))
            && margins.iter().all(|margin| (0.0..=MAX_COORDINATE).contains(margin))
            && self
                .tile_cells
                .iter()
                .all(|&cells| (1..=Limit::TileSide.maximum()).contains(&cells.into()))
            && self.z_is_up <= 1;
        require_intact(is_valid, "its grid is impossible")
    }
}

/// Converts between a tile's local units and world space with y up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileTransform {
    origin: Vec3,
    first_cell: Vec3,
    /// One local unit on each axis, in cells.
    unit: Vec3,
    /// One cell on each axis, in world units.
    cell: Vec3,
}

impl TileTransform {
    /// Converts a local position to world space. Going through cells gives a point on a border the
    /// same bits from both its tiles.
    #[inline]
    pub(crate) fn world_position(&self, local: Vec3) -> Vec3 {
        (local * self.unit + self.first_cell) * self.cell + self.origin
    }

    /// Converts a stored vertex to world space.
    #[inline]
    pub(crate) fn point(&self, point: TilePoint) -> Vec3 {
        self.world_position(point.to_vec3())
    }

    /// Converts a world position to the tile's units.
    #[inline]
    pub(crate) fn local_position(&self, point: Vec3) -> Vec3 {
        ((point - self.origin) / self.cell - self.first_cell) / self.unit
    }

    /// The length of one local unit in world units, on each axis.
    #[inline]
    pub(crate) fn scale(&self) -> Vec3 {
        self.unit * self.cell
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tile::fixtures::{GRID, TILE_SIDE};

    #[test]
    fn a_point_on_a_border_belongs_to_the_higher_tile() {
        assert_eq!(GRID.tile_at([1.0, 5.0, 2.0]), TileCoord::new(0, 0));
        assert_eq!(GRID.tile_at([0.99, 5.0, 10.0]), TileCoord::new(-1, 1));
        assert_eq!(GRID.tile_at([-7.0, 5.0, -6.01]), TileCoord::new(-1, -2));
    }

    #[test]
    fn with_z_up_rows_count_along_minus_y() {
        let grid = Grid { z_is_up: 1, ..GRID };
        assert_eq!(grid.tile_at([10.0, -19.0, 100.0]), TileCoord::new(1, 2));
    }

    #[test]
    fn the_simd_lookup_agrees_with_the_plain_one() {
        let values = [-1e30, -7.0, -6.0, 0.99, 1.0, 2.0, 9.0, 12_345.6, 1e30];
        for x in values {
            for z in values {
                let points = [Vec3::new(x, 0.0, z), Vec3::new(z, 0.0, x)];
                assert_eq!(GRID.tiles_at(points), points.map(|point| GRID.tile_at_y_up(point)));
            }
        }
    }

    #[test]
    fn the_tiles_in_a_box_are_clipped_to_the_grid() {
        let tiles = GRID.tiles_in(&Aabb::new([0., 0., 3.], [1e6, 0., 11.]));
        assert_eq!((tiles.first, tiles.last), (TileCoord::new(-1, 0), TileCoord::new(9, 1)));
        assert_eq!(GRID.tiles_in(&Aabb::EMPTY).count(), 0);
    }

    #[test]
    fn subcells_are_the_finest_that_fit_in_fifteen_bits() {
        for cells in 2..=Limit::TileSide.maximum() as u16 {
            let [side, _] = Grid { tile_cells: [cells, 1], ..GRID }.tile_subcells();
            assert!(TILE_SIDE / 2 < side && side <= TILE_SIDE, "{cells} cells");
        }
    }

    #[test]
    fn a_placement_converts_both_ways() {
        let transform = GRID.tile_transform(TileCoord::new(1, -1), 4);
        let local = TilePoint { x: TILE_SIDE / 2, y: 2, z: TILE_SIDE / 4 };
        assert_eq!(transform.point(local), Vec3::new(13.0, 1.5, -4.0));
        assert_eq!(transform.local_position(Vec3::new(13.0, 1.5, -4.0)), local.to_vec3());
    }

    #[test]
    fn two_tiles_give_a_point_on_their_border_the_same_bits() {
        let grid = Grid { origin: Vec3::splat(0.123), cell_size: 0.3, ..GRID };
        for x in -9..9 {
            let west = grid.tile_transform(TileCoord::new(x, 3), 0).point(TilePoint {
                x: TILE_SIDE,
                y: 7,
                z: 99,
            });
            let east = grid.tile_transform(TileCoord::new(x + 1, 3), 5).point(TilePoint {
                x: 0,
                y: 2,
                z: 99,
            });
            assert_eq!(west, east);
        }
    }
}
