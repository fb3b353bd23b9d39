//! The bake's settings in the user's units, and estimates of the memory that a bake needs.

use crate::{
    error::Limit,
    math::{Aabb, UpAxis, Vec3, ceil},
    memory::addressable_or_zero,
    scene::MoverSettings,
};

/// How to bake. Lengths are in the world's units unless a name says otherwise.
///
/// Start from [`BakeSettings::for_agent`] or the default, which is RecastDemo's, and change fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct BakeSettings {
    /// How far the navmesh stays from walls and ledges. It is 127 cells at most.
    pub agent_radius: f32,
    /// The body's height. A ceiling must also leave room for a mover's skin, above and below.
    pub agent_height: f32,
    /// The highest step that the agent climbs, no more than its height.
    pub agent_climb: f32,
    /// Ground is walkable if it is no steeper than this.
    pub max_slope_degrees: f32,
    /// Whether every point of the navmesh is at least the agent's radius from walls, at the cost of
    /// more polygons and wider doors. Otherwise a corner may come 5% nearer.
    pub strict_clearance: bool,
    /// The axis that points up.
    pub up: UpAxis,
    /// Where cell (0, 0, 0) starts. The origin doesn't depend on the level's bounds, so an edit
    /// never shifts the other tiles.
    pub origin: Vec3,
    /// If given, geometry outside this box is clipped.
    pub bounds: Option<Aabb>,
    /// The width of a cell. By default half the agent's radius, or with no radius a tenth of its
    /// height.
    pub cell_size: Option<f32>,
    /// The height of a cell. By default, a tenth of the agent's height.
    pub cell_height: Option<f32>,
    /// The side of a tile, in cells. With 0, the `bounds` are baked as one tile.
    pub tile_cells: u32,
    /// The width of the border that is rasterised around each tile. By default the agent's radius
    /// in cells plus 2, which is the least with which tiles join.
    pub border_cells: Option<u32>,
    /// Wall edges longer than this are split. By default 40 cells; 0 splits none.
    pub max_edge_length: Option<f32>,
    /// How far a simplified wall may deviate from the raw contour. Towards the wall it never
    /// deviates by more than a twentieth of the agent's radius.
    pub max_edge_error_cells: f32,
    /// An island with fewer cells is dropped, unless it touches the tile's border or links are
    /// generated.
    pub min_region_cells: u32,
    /// A region with no more cells than this is merged with a neighbour.
    pub merge_region_cells: u32,
    /// The most corners that a polygon has: 3 to 6.
    pub max_polygon_corners: u32,
    /// The spacing of the height samples that are held to the detail error. With 0, polygons get no
    /// detail mesh.
    pub detail_spacing_cells: u32,
    /// How far the detail mesh may be from those samples, in cell heights. Between them it may be
    /// one more.
    pub detail_error_cells: f32,
    /// A [generated link](crate::jump) lands at most this much lower than it starts. This and the
    /// next two are measured between the level's own floors and edges. While all three are zero, no
    /// link is generated.
    pub max_drop: f32,
    /// The widest gap that a generated link crosses. It is 1,000 cells at most.
    pub max_jump_length: f32,
    /// A generated link lands at most this much higher than it starts, and clears fences up to this
    /// height. It is 1,000 cell heights at most.
    pub max_jump_height: f32,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self::for_agent(0.6, 2.0, 0.9)
    }
}

impl BakeSettings {
    /// Settings for an agent of this size, in any units.
    pub const fn for_agent(radius: f32, height: f32, climb: f32) -> Self {
        Self {
            agent_radius: radius,
            agent_height: height,
            agent_climb: climb,
            max_slope_degrees: 45.0,
            strict_clearance: false,
            up: UpAxis::Y,
            origin: Vec3::ZERO,
            bounds: None,
            cell_size: None,
            cell_height: None,
            tile_cells: 32,
            border_cells: None,
            max_edge_length: None,
            max_edge_error_cells: 1.3,
            min_region_cells: 8 * 8,
            merge_region_cells: 20 * 20,
            max_polygon_corners: 6,
            detail_spacing_cells: 6,
            detail_error_cells: 1.0,
            max_drop: 0.0,
            max_jump_length: 0.0,
            max_jump_height: 0.0,
        }
    }

    /// Whether the settings ask for drops or jumps.
    pub const fn generates_links(&self) -> bool {
        self.max_drop > 0.0 || self.max_jump_length > 0.0 || self.max_jump_height > 0.0
    }

    pub(crate) const fn jump_limits(&self) -> [f32; 3] {
        [self.max_drop, self.max_jump_length, self.max_jump_height]
    }

    /// A tile's width and depth, as [`Grid::tile_size`](crate::Grid::tile_size) gives them. They
    /// are 0 if the bounds are one tile.
    pub const fn tile_size(&self) -> [f32; 2] {
        [self.tile_cells as f32 * self.resolved_cell_size(); 2]
    }

    /// Bytes of scratch that suffice for an ordinary tile with this many `floors`: surfaces above
    /// one another, roofs included, that each cover the whole tile. It is 0 if the settings give a
    /// tile that is too large.
    ///
    /// The true need depends on the level. [`Baker::scratch_usage`](crate::Baker::scratch_usage)
    /// reports it, and so does the error if the scratch runs out.
    /// [`TileSet::bake`](crate::TileSet::bake) needs no estimate.
    pub const fn scratch_bytes(&self, floors: usize) -> usize {
        let border = match self.border_cells {
            Some(cells) => cells as usize,
            None => self.cells_in(self.agent_radius).saturating_add(2),
        };
        self.estimate_bytes(border, floors.saturating_mul(24).saturating_add(16), 8192)
    }

    /// An upper estimate of the average tile's bytes, in a world with this many `floors`. Where the
    /// true sizes can't be known, as for a streamer, give a [navmesh](crate::NavMeshSize::new) this
    /// much for each tile.
    pub const fn tile_bytes(&self, floors: usize) -> usize {
        // Each floor takes a byte and a half for a column.
        let fixed = floors.saturating_add(1).saturating_mul(768);
        self.estimate_bytes(0, floors.saturating_mul(3), fixed) / 2
    }

    const fn estimate_bytes(
        &self,
        border: usize,
        bytes_per_column: usize,
        fixed_bytes: usize,
    ) -> usize {
        let [width, depth] = match self.bounds {
            Some(Aabb { min, max }) if self.tile_cells == 0 => {
                let depth =
                    if matches!(self.up, UpAxis::Y) { max.z - min.z } else { max.y - min.y };
                [self.cells_in(max.x - min.x) + 1, self.cells_in(depth) + 1]
            }
            _ => [self.tile_cells as usize; 2],
        };
        let margin = border.saturating_mul(2);
        let max_side = Limit::TileSide.maximum() + 1;
        let width = width.saturating_add(margin);
        let depth = depth.saturating_add(margin);
        if width > max_side || depth > max_side {
            return 0;
        }
        addressable_or_zero(
            (width * depth).saturating_mul(bytes_per_column).saturating_add(fixed_bytes),
        )
    }

    const fn cells_in(&self, length: f32) -> usize {
        ceil(length / self.resolved_cell_size() - 1e-4).unsigned_abs() as usize
    }

    pub(crate) const fn resolved_cell_size(&self) -> f32 {
        match self.cell_size {
            Some(width) => width,
            None if self.agent_radius == 0.0 => self.agent_height / 10.0,
            None => self.agent_radius / 2.0,
        }
    }
}

/// A mover of the agent's size, with its climb, its slope and its up axis.
impl From<&BakeSettings> for MoverSettings {
    fn from(settings: &BakeSettings) -> Self {
        let BakeSettings { agent_radius, agent_height, agent_climb, max_slope_degrees, up, .. } =
            *settings;
        Self { max_slope_degrees, up, ..Self::for_agent(agent_radius, agent_height, agent_climb) }
    }
}
