//! The unit of a tile's span heights, and the agent's vertical limits in that unit.

use crate::{
    bake::input::BakeConfig,
    math::{ceil, floor, min},
};

/// A height above every span: the ceiling of a column's top span.
pub(crate) const UNBOUNDED: i32 = 1 << 20;

/// A slope code counts this many steps from flat, which is 0, to the [`coded_gradient`]. The last
/// code also stands for any steeper slope.
pub(super) const SLOPE_STEPS: i32 = 6;

/// The slope limit's gradient, but at most that of 45°, so that the codes tell gentle slopes apart.
#[inline(always)]
pub(super) fn coded_gradient(config: &BakeConfig) -> f32 {
    min(config.max_gradient, 1.0)
}

/// Span heights are in fractions of a cell height, so that steps and ceilings are judged as the
/// body meets them. They are rounded up to whole cell heights only when a vertex is stored.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HeightScale {
    /// A cell height is `1 << bits` units.
    pub(crate) bits: u32,
    /// The agent's height, with a mover's skin above and below.
    pub(crate) headroom: i32,
    pub(crate) climb: i32,
    /// The most by which two rounded heights can differ and still be a step that a mover climbs.
    pub(crate) certain_climb: i32,
    /// The rise of the steepest walkable slope over one cell.
    pub(crate) max_rise: i32,
    /// The same for the coded gradient.
    coded_rise: i32,
}

impl HeightScale {
    /// Sixteenths. Eighths misjudge a step by up to 7% of a person's climb.
    const FINEST_BITS: u32 = 4;

    /// A mover climbs steps that pass its limit by this factor.
    const CLIMB_TOLERANCE: f32 = 1.035;

    pub(crate) fn finest(config: &BakeConfig) -> Self {
        Self::new(config, Self::FINEST_BITS)
    }

    /// The scale to try when a tile is too tall for this one, if there is any.
    pub(crate) fn coarser(self, config: &BakeConfig) -> Option<Self> {
        Some(Self::new(config, self.bits.checked_sub(1)?))
    }

    fn new(config: &BakeConfig, bits: u32) -> Self {
        let grid = &config.grid;
        let units = |length: f32| length / grid.cell_height * (1 << bits) as f32;
        let headroom = ceil(units(grid.agent_height + 2.0 * config.skin) - 1e-3).clamp(1, 1 << 19);
        let climb = floor(units(grid.agent_climb) + 1e-3);
        Self {
            bits,
            headroom,
            climb,
            certain_climb: (floor(units(grid.agent_climb * Self::CLIMB_TOLERANCE)) - 1)
                .clamp(0, climb),
            max_rise: ceil(units(config.max_gradient * grid.cell_size)).min(headroom),
            coded_rise: ceil(units(coded_gradient(config) * grid.cell_size)).min(headroom),
        }
    }

    /// The units in one cell height.
    #[inline]
    pub(crate) fn cell_height(&self) -> i32 {
        1 << self.bits
    }

    /// A height in whole cell heights, rounded up.
    #[inline]
    pub(crate) fn round_up(&self, height: u16) -> u16 {
        ((i32::from(height) + self.cell_height() - 1) >> self.bits) as u16
    }

    /// A height in cell heights.
    #[inline]
    pub(crate) fn in_cell_heights(&self, height: i32) -> f32 {
        height as f32 * (1.0 / self.cell_height() as f32)
    }

    /// The most that a surface with this slope code rises over one cell, rounding included.
    #[inline]
    pub(crate) fn rise(&self, slope: u8) -> i32 {
        match i32::from(slope) {
            0 => 0,
            SLOPE_STEPS.. => self.max_rise + 1,
            code => (code * self.coded_rise + SLOPE_STEPS - 1) / SLOPE_STEPS + 1,
        }
    }

    /// The greatest difference between adjacent floors that may be a step on a slope. Any more is a
    /// ledge.
    #[inline]
    pub(crate) fn max_step(&self) -> i32 {
        self.climb + self.max_rise + 1
    }
}
