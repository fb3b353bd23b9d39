//! The settings for generated links, with the margins and tolerances that follow from the grid.

use crate::{
    bake::BakeSettings,
    error::Result,
    math::{ceil, max, min},
    tile::{TileCoord, TileRange},
};

/// All lengths are in the world's units.
#[derive(Clone, Copy, Debug)]
pub(super) struct JumpConfig {
    pub(super) max_drop: f32,
    pub(super) max_length: f32,
    pub(super) max_height: f32,
    pub(super) radius: f32,
    pub(super) height: f32,
    pub(super) climb: f32,
    pub(super) cell_size: f32,
    pub(super) cell_height: f32,
    /// A triangle is a floor if the square of its unit normal's y is above this.
    pub(super) slope_cosine_squared: f32,
    /// How many tiles each way can have a say in a tile's links.
    pub(super) reach_tiles: i32,
    /// Whether every link that passes is kept, from probes a radius apart.
    pub(super) is_exhaustive: bool,
}

impl JumpConfig {
    pub(super) fn new(settings: &BakeSettings) -> Result<Self> {
        let grid = settings.grid()?;
        let cosine = libm::cosf(settings.max_slope_degrees.to_radians());
        let config = Self {
            max_drop: settings.max_drop,
            max_length: settings.max_jump_length,
            max_height: settings.max_jump_height,
            radius: grid.agent_radius(),
            height: grid.agent_height(),
            climb: grid.agent_climb(),
            cell_size: grid.cell_size(),
            cell_height: grid.cell_height(),
            slope_cosine_squared: cosine * cosine * (1.0 - 1e-4),
            reach_tiles: 0,
            is_exhaustive: false,
        };
        // A walk that makes a link needless has at least sixteen radii to stray in.
        let reach = max(config.probe_length() + config.edge_margin(), 16.0 * config.radius);
        let [width, depth] = grid.tile_size();
        Ok(Self { reach_tiles: ceil(reach / min(width, depth) - 1e-3).max(1), ..config })
    }

    pub(super) fn tiles_in_reach(&self, tile: TileCoord) -> TileRange {
        TileRange::of(tile).grown(self.reach_tiles)
    }

    /// The radius of the swept capsule, which has a little more than a mover's skin.
    pub(super) fn swept_radius(&self) -> f32 {
        self.radius + max(0.03 * self.radius, 0.01 * self.cell_size)
    }

    /// The height over the capsule's foot of the centre of its upper cap.
    pub(super) fn head_center(&self) -> f32 {
        max(self.height - self.radius, self.radius)
    }

    /// How far within the navmesh a link's end lies. The navmesh itself may come to 95% of the
    /// radius from a wall.
    pub(super) fn inset(&self) -> f32 {
        max(0.12 * self.radius, 0.1 * self.cell_size)
    }

    /// The farthest that a floor's edge lies from the navmesh's: the radius, the cell that a ledge
    /// loses, and what simplifying takes.
    pub(super) fn edge_margin(&self) -> f32 {
        self.radius + 3.5 * self.cell_size
    }

    /// The width to try next for a ledge that has turned out to be wider, as a parapet or an eave is.
    pub(super) fn wider_ledge(&self, width: f32) -> f32 {
        let widest = self.probe_length() - self.swept_radius();
        min(width + max(1.5 * self.radius, self.cell_size), widest)
    }

    /// The farthest apart that a link's ends can be, on the ground plane.
    pub(super) fn probe_length(&self) -> f32 {
        self.max_solid_gap() + 2.0 * self.edge_margin()
    }

    pub(super) fn probe_spacing(&self) -> f32 {
        max(self.radius, self.cell_size) * if self.is_exhaustive { 1.0 } else { 2.5 }
    }

    /// The widest gap between two floors' edges. The tolerance also lets a thin fence count as none.
    pub(super) fn max_gap(&self) -> f32 {
        self.max_length + self.cell_size
    }

    /// The same where something stands in the gap, as a thick fence or the foot of a cliff does. That
    /// takes no jump's length if it is too narrow to stand on.
    pub(super) fn max_solid_gap(&self) -> f32 {
        max(self.max_gap(), 2.0 * self.radius + self.cell_size)
    }

    /// The least and the most by which a link's end may be above its start.
    pub(super) fn rise_range(&self) -> [f32; 2] {
        let tolerance = 0.5 * self.cell_height;
        [-self.max_drop - tolerance, self.max_height + tolerance]
    }

    /// How far the navmesh's surface may be from the floor.
    pub(super) fn surface_error(&self) -> f32 {
        2.0 * self.cell_height
    }

    /// The same beside a riser, where the capsule may rest on the next step.
    pub(super) fn footing_range(&self) -> f32 {
        self.climb + self.surface_error()
    }

    /// A link's radius, with which its ends attach whatever that error.
    pub(super) fn link_radius(&self) -> f32 {
        self.surface_error() + 0.1 * self.cell_height
    }
}
