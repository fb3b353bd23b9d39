//! The grid of cells and tiles that a navmesh is baked on, and where a tile lies in the world.

use bytemuck::{Pod, Zeroable};
use wide::f32x4;

use super::{Point, Side};
use crate::{
    error::{Limit, Result, intact},
    math::{
        Aabb, IntoVec3, MAX_COORDINATE, UpAxis, Vec3, batch::HAS_SIMD, clamp, floor, lanes, max,
    },
};

/// A tile's place in the grid. With z up, `z` counts along the world's -y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct TileCoord {
    /// The column.
    pub x: i32,
    /// The row.
    pub z: i32,
}

impl TileCoord {
    /// The tile in column `x` and row `z`.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    pub(crate) const fn beside(self, side: Side) -> Self {
        let [x, z] = side.step();
        Self::new(self.x.wrapping_add(x), self.z.wrapping_add(z))
    }

    pub(crate) const fn key(self) -> u64 {
        (self.x as u32 as u64) << 32 | self.z as u32 as u64
    }
}

impl core::fmt::Display for TileCoord {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(out, "({}, {})", self.x, self.z)
    }
}

/// A rectangle of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct TileRange {
    /// The tile with the smallest coordinates.
    pub first: TileCoord,
    /// The tile with the largest, which is included.
    pub last: TileCoord,
}

impl TileRange {
    /// No tile.
    pub const EMPTY: Self = Self { first: TileCoord::new(0, 0), last: TileCoord::new(-1, -1) };

    /// One tile alone.
    pub(crate) const fn of(tile: TileCoord) -> Self {
        Self { first: tile, last: tile }
    }

    /// Whether the tile is inside.
    #[inline]
    pub fn contains(&self, tile: TileCoord) -> bool {
        (self.first.x..=self.last.x).contains(&tile.x)
            && (self.first.z..=self.last.z).contains(&tile.z)
    }

    /// How many tiles are inside.
    #[inline]
    pub fn count(&self) -> u64 {
        let along = |first: i32, last: i32| (i64::from(last) - i64::from(first) + 1).max(0) as u64;
        along(self.first.x, self.last.x).saturating_mul(along(self.first.z, self.last.z))
    }

    /// Every tile inside, in [`TileCoord`]'s order.
    pub fn iter(self) -> impl Iterator<Item = TileCoord> + Clone {
        let Self { first, last } = self;
        (first.x..=last.x).flat_map(move |x| (first.z..=last.z).map(move |z| TileCoord::new(x, z)))
    }

    /// This range and so many more tiles on every side.
    pub(crate) fn grown(&self, tiles: i32) -> Self {
        let moved =
            |TileCoord { x, z }, by| TileCoord::new(x.saturating_add(by), z.saturating_add(by));
        Self { first: moved(self.first, -tiles), last: moved(self.last, tiles) }
    }

    /// The smallest range that holds both.
    pub(crate) fn union(&self, other: &Self) -> Self {
        let hull = Self {
            first: TileCoord::new(self.first.x.min(other.first.x), self.first.z.min(other.first.z)),
            last: TileCoord::new(self.last.x.max(other.last.x), self.last.z.max(other.last.z)),
        };
        match (self.count(), other.count()) {
            (0, _) => *other,
            (_, 0) => *self,
            _ => hull,
        }
    }

    #[inline]
    pub(crate) fn intersection(&self, other: &Self) -> Self {
        Self {
            first: TileCoord::new(self.first.x.max(other.first.x), self.first.z.max(other.first.z)),
            last: TileCoord::new(self.last.x.min(other.last.x), self.last.z.min(other.last.z)),
        }
    }
}

/// What all the tiles of one navmesh have in common. [`BakeSettings::grid`](crate::BakeSettings::grid)
/// makes one, and every tile carries its own. Two are equal if their settings bake the same tiles.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Grid {
    /// With y up.
    pub(crate) origin: Vec3,
    pub(crate) cell_size: f32,
    pub(crate) cell_height: f32,
    /// The cell at which tile (0, 0) starts. It is (0, 0) unless there is only one tile.
    pub(crate) first_cell: [i32; 2],
    pub(crate) tile_cells: [u16; 2],
    /// No tile outside holds anything.
    pub(crate) range: TileRange,
    pub(crate) agent_radius: f32,
    pub(crate) agent_height: f32,
    pub(crate) agent_climb: f32,
    pub(crate) z_is_up: u32,
    /// A checksum of the other settings.
    pub(crate) settings: u32,
}

impl Grid {
    /// For measuring, which needs a grid and reads nothing of it.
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

    /// Its height.
    pub fn agent_height(&self) -> f32 {
        self.agent_height
    }

    /// The highest step that it climbs.
    pub fn agent_climb(&self) -> f32 {
        self.agent_climb
    }

    /// How far a path looks for ground around each of its ends, on the world's axes: sideways the
    /// agent's height or three times its radius, whichever is more, and up and down twice its height.
    pub fn snap_reach(&self) -> Vec3 {
        self.up().to_world(self.snap_reach_y_up()).abs()
    }

    pub(crate) fn snap_reach_y_up(&self) -> Vec3 {
        let sideways = max(self.agent_height, 3.0 * self.agent_radius);
        Vec3::new(sideways, 2.0 * self.agent_height, sideways)
    }

    /// A tile's width and depth. They differ only if the bounds were baked as one tile.
    pub fn tile_size(&self) -> [f32; 2] {
        self.tile_cells.map(|cells| f32::from(cells) * self.cell_size)
    }

    /// The ground that a tile covers, as a flat box at the height of the grid's origin.
    pub fn footprint(&self, tile: TileCoord) -> Aabb {
        let [x, z] = self.tile_subcells();
        let placement = self.placement(tile, 0);
        let corners = [Point::default(), Point { x, y: 0, z }];
        Aabb::around(corners.map(|corner| self.up().to_world(placement.point(corner))))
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
        let [first, last] = match HAS_SIMD {
            true => self.tiles_at([bounds.min, bounds.max]),
            false => [self.tile_at_y_up(bounds.min), self.tile_at_y_up(bounds.max)],
        };
        TileRange { first, last }.intersection(&self.range)
    }

    /// That of a point beyond any tile is at ±2³⁰.
    #[inline]
    pub(crate) fn tile_at_y_up(&self, point: Vec3) -> TileCoord {
        let along = |offset: f32, first_cell: i32, side: u16| {
            let tiles = (offset / self.cell_size - first_cell as f32) / f32::from(side);
            floor(clamp(tiles, -lanes::FARTHEST, lanes::FARTHEST))
        };
        let offset = point - self.origin;
        let [x, z] = self.first_cell;
        let [width, depth] = self.tile_cells;
        TileCoord::new(along(offset.x, x, width), along(offset.z, z, depth))
    }

    /// The same for two points, in the time of one.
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

    /// A cell is `1 << subcell_bits` units of a [`Point`] wide: as fine as keeps a tile within 2¹⁵.
    #[inline]
    pub(crate) fn subcell_bits(&self) -> u32 {
        (self.tile_cells[0].max(self.tile_cells[1]).max(2) - 1).leading_zeros().saturating_sub(1)
    }

    /// A tile's sides in the units of a [`Point`].
    #[inline]
    pub(crate) fn tile_subcells(&self) -> [u16; 2] {
        self.tile_cells.map(|cells| cells << self.subcell_bits())
    }

    /// The world's width of one of those units.
    #[inline]
    pub(crate) fn subcell_size(&self) -> f32 {
        self.cell_size / (1 << self.subcell_bits()) as f32
    }

    /// Where a tile lies, given the level of cells that its height 0 stands for.
    #[inline]
    pub(crate) fn placement(&self, tile: TileCoord, base: i32) -> Placement {
        let [x, z] = self.first_cell_of(tile);
        let subcell = 1.0 / (1 << self.subcell_bits()) as f32;
        Placement {
            origin: self.origin,
            first_cell: Vec3::new(x as f32, base as f32, z as f32),
            unit: Vec3::new(subcell, 1.0, subcell),
            cell: self.cell(),
        }
    }

    /// Refuses a grid that no settings can have made.
    pub(crate) fn check(&self) -> Result<()> {
        let lengths = [self.cell_size, self.cell_height, self.agent_height];
        let margins = [self.agent_radius, self.agent_climb];
        let sound = self.origin.all_within(Vec3::splat(MAX_COORDINATE))
            && lengths.iter().all(|length| (1e-9..=MAX_COORDINATE).contains(length))
            && margins.iter().all(|margin| (0.0..=MAX_COORDINATE).contains(margin))
            && self
                .tile_cells
                .iter()
                .all(|&cells| (1..=Limit::TileSide.maximum()).contains(&cells.into()))
            && self.z_is_up <= 1;
        intact(sound, "its grid is impossible")
    }
}

/// Converts between a tile's own units and the world with y up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    origin: Vec3,
    first_cell: Vec3,
    unit: Vec3,
    cell: Vec3,
}

impl Placement {
    /// Counting cells first gives a point on a border the same bits from both its tiles.
    #[inline]
    pub(crate) fn place(&self, local: Vec3) -> Vec3 {
        (local * self.unit + self.first_cell) * self.cell + self.origin
    }

    #[inline]
    pub(crate) fn point(&self, point: Point) -> Vec3 {
        self.place(point.to_vec3())
    }

    #[inline]
    pub(crate) fn localize(&self, point: Vec3) -> Vec3 {
        ((point - self.origin) / self.cell - self.first_cell) / self.unit
    }

    /// The world's length of one of the tile's units, on each axis.
    #[inline]
    pub(crate) fn scale(&self) -> Vec3 {
        self.unit * self.cell
    }
}
