//! Where an occupancy map's pixels lie, and the settings that follow from that.

use trailcast::{BakeSettings, UpAxis, Vec3};

/// The place and the scale of an occupancy map, in the level's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapFrame {
    /// The side of a pixel.
    pub resolution: f32,
    /// The image's lower left corner.
    pub origin: Vec3,
    /// The height of the walls round the free pixels.
    pub wall_height: f32,
}

impl MapFrame {
    /// The settings with which a bake keeps the robot's disc on free pixels: z is up, clearance is
    /// strict, and no wall can be climbed. Unless a cell size is given, cells are pixels, or finer for
    /// a small robot, and default tiles are larger to match. Every bake of a map applies this.
    #[must_use]
    pub fn adapt(&self, settings: &BakeSettings) -> BakeSettings {
        let defaults = BakeSettings::default();
        let mut adapted = *settings;
        adapted.up = UpAxis::Z;
        adapted.strict_clearance = true;
        adapted.agent_climb = settings.agent_climb.min(0.5 * self.wall_height);
        if settings.min_region_cells == defaults.min_region_cells {
            // A robot in a pocket that was left out would snap through the wall.
            adapted.min_region_cells = 0;
        }
        if settings.origin == defaults.origin {
            adapted.origin = self.origin;
        }
        if settings.cell_size.is_none() {
            adapted.cell_size = Some(self.cell_size_for(settings.agent_radius));
            if settings.tile_cells == defaults.tile_cells {
                adapted.tile_cells = 128;
            }
        }
        adapted
    }

    /// A pixel times a power of two, so that cells and pixels share their borders.
    fn cell_size_for(&self, radius: f32) -> f32 {
        /// The cells in a radius: enough for its shape, and few enough to erode quickly.
        const CELLS: [f32; 2] = [1.99, 64.0];
        let mut sizes = (0..3).map(|halvings| self.resolution / f32::from(1_u8 << halvings));
        let fine = sizes.find(|&size| radius >= CELLS[0] * size).unwrap_or(self.resolution);
        let mut sizes = (0..16).map(|doublings| fine * f32::from(1_u16 << doublings));
        sizes.find(|&size| radius <= CELLS[1] * size).unwrap_or(fine)
    }
}
