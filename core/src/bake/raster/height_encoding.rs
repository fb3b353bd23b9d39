//! Converts the grid's levels to the sixteen-bit heights of solid spans.

use super::height_scale::HeightScale;
use crate::{
    bake::input::BakeConfig,
    error::{Error, Limit, Result},
};

/// Fits the grid's levels into sixteen bits, though the tile's range isn't known before its last
/// triangle: the first span is put in the middle. Every range within [`Limit::TileHeight`] then
/// fits, whichever span came first.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeightEncoding {
    pub(super) scale: HeightScale,
    /// The grid's level that height 0 stands for: a whole number of cell heights.
    pub(super) zero: i32,
    /// The lowest and highest level that is within the bounds and fits. The range is empty before
    /// the first span.
    pub(super) usable: [i32; 2],
    bounds: [i32; 2],
}

impl HeightEncoding {
    pub(super) fn new(scale: HeightScale, config: &BakeConfig) -> Self {
        let bounds = config.clip_cells.map(|corner| corner[1] << scale.bits);
        Self { scale, zero: 0, usable: [i32::MAX, i32::MIN], bounds }
    }

    /// Whether a first span has fixed [`Self::zero`].
    pub(super) fn is_anchored(&self) -> bool {
        self.usable[0] <= self.usable[1]
    }

    /// The levels that a span's bottom and top count from. The bottom gains its skirt that way.
    #[inline(always)]
    pub(super) fn origins(&self) -> [i32; 2] {
        [self.zero + self.scale.cell_height(), self.zero]
    }

    /// The heights of a span's bottom and top, clipped to the bounds, or `None` if the span is
    /// outside them.
    #[inline(always)]
    pub(super) fn encode(&mut self, [bottom, top]: [i32; 2]) -> Result<Option<[i16; 2]>> {
        // Leaves room at both ends for a span's skirt, and for a floor's rank.
        const REACH: i32 = i16::MAX as i32 - 32;
        let bottom = bottom.max(self.bounds[0]);
        let top = top.min(self.bounds[1]);
        if bottom > top {
            return Ok(None);
        }
        if !self.is_anchored() {
            self.zero = bottom & -self.scale.cell_height();
            self.usable =
                [self.bounds[0].max(self.zero - REACH), self.bounds[1].min(self.zero + REACH)];
        }
        if bottom < self.usable[0] || top > self.usable[1] {
            return Err(Error::Limit(Limit::TileHeight));
        }
        let origins = self.origins();
        Ok(Some([(bottom - origins[0]) as i16, (top - origins[1]) as i16]))
    }
}
