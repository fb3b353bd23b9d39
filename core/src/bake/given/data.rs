//! The caller's polygons, and how they are to be joined.

use crate::{
    error::{Result, require},
    geometry::Area,
    math::{MAX_COORDINATE, Vec3},
    memory::addressable_or_zero,
    tile::Grid,
};

/// The most corners that a given polygon has.
pub(super) const MAX_CORNERS: usize = 32;

/// A convex piece of walkable ground, for [`TileData`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct PolygonData<'a> {
    pub(super) corners: &'a [Vec3],
    pub(super) surface: &'a [[Vec3; 3]],
    pub(super) walls: u32,
    pub(super) area: Area,
    pub(super) tag: u32,
}

impl<'a> PolygonData<'a> {
    /// A polygon of 3 to 32 corners, wound either way. One with no area on the ground plane is left
    /// out.
    pub const fn new(corners: &'a [Vec3]) -> Self {
        Self { corners, surface: &[], walls: 0, area: Area::GROUND, tag: 0 }
    }

    /// With triangles that cover it and follow the ground, as Detour's detail mesh does. The tile
    /// keeps them, cut at its own polygons' edges.
    pub const fn with_surface(self, surface: &'a [[Vec3; 3]]) -> Self {
        Self { surface, ..self }
    }

    /// With a bit for each edge that must not be joined to anything. Bit `n` is for the edge that
    /// starts at corner `n`.
    pub const fn with_walls(self, walls: u32) -> Self {
        Self { walls, ..self }
    }

    /// With this kind of ground. A polygon that is [`Area::BLOCKED`] is left out.
    pub const fn with_area(self, area: Area) -> Self {
        Self { area, ..self }
    }

    /// With a tag, by which its [flags](crate::NavMesh::set_flags) are set.
    pub const fn with_tag(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    /// The corners, and the vertices of the surface.
    pub fn points(&self) -> impl Iterator<Item = Vec3> + use<'a> {
        self.corners.iter().chain(self.surface.as_flattened()).copied()
    }
}

/// Finished polygons, from which [`Tile::from_polygons`](crate::Tile::from_polygons) makes tiles.
///
/// Two polygons are joined wherever their edges run along each other, even if they share no corner.
/// They must not overlap.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct TileData<'a> {
    pub(super) grid: &'a Grid,
    pub(super) polygons: &'a [PolygonData<'a>],
    pub(super) step: f32,
    pub(super) weld_distance: f32,
}

impl<'a> TileData<'a> {
    /// Polygons for tiles of this grid. Each tile reads them all, so for a large level give each
    /// tile only those that reach it.
    pub fn new(grid: &'a Grid, polygons: &'a [PolygonData<'a>]) -> Self {
        Self { grid, polygons, step: grid.agent_climb, weld_distance: grid.cell_size / 64.0 }
    }

    /// Joins edges whose heights differ by up to this much. The default is the agent's climb.
    pub const fn with_step(self, step: f32) -> Self {
        Self { step, ..self }
    }

    /// Moves a corner by up to this much on each horizontal axis, to meet another corner or a tile's
    /// border, and bends an edge as far to meet a corner. The default is a 64th of a cell. It is never
    /// under a 16,384th of a tile's side, nor over a 16th.
    pub const fn with_weld_distance(self, weld_distance: f32) -> Self {
        Self { weld_distance, ..self }
    }

    /// Bytes of scratch that are nearly always enough for a tile that holds all the polygons. If more
    /// are needed, the error says so.
    pub fn scratch_bytes(&self) -> usize {
        let bytes = |it: &PolygonData<'_>| 128 * it.corners.len() + 96 * it.surface.len();
        addressable_or_zero(self.polygons.iter().map(bytes).fold(16_384, usize::saturating_add))
    }

    pub(super) fn check(&self) -> Result<()> {
        self.grid.check()?;
        let is_length = |value: f32| (0.0..=MAX_COORDINATE).contains(&value);
        require(is_length(self.step), "the step between polygons", "from zero to 1e9")?;
        require(is_length(self.weld_distance), "the weld distance", "from zero to 1e9")?;
        self.polygons.iter().try_for_each(|polygon| {
            let is_count_in_range = (3..=MAX_CORNERS).contains(&polygon.corners.len());
            require(is_count_in_range, "the corners of a given polygon", "from 3 to 32")?;
            polygon.points().try_for_each(|point| point.checked("a polygon's point").map(drop))
        })
    }
}
