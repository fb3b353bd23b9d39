//! Converts the grid's levels to the sixteen-bit heights of solid spans.

use super::{height_scale::HeightScale, heightfield::RasterOverflow};
use crate::{bake::input::BakeConfig, error::Limit};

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
    usable: [i32; 2],
    bounds: [i32; 2],
}

impl HeightEncoding {
    pub(super) fn new(scale: HeightScale, config: &BakeConfig) -> Self {
        let bounds = config.clip_cells.map(|corner| corner[1] << scale.bits);
        Self { scale, zero: 0, usable: [i32::MAX, i32::MIN], bounds }
    }

    /// Whether all levels from `bottom` to `top` can be stored.
    #[inline(always)]
    pub(super) fn fits(&self, [bottom, top]: [i32; 2]) -> bool {
        (self.usable[0] <= bottom) & (top <= self.usable[1])
    }

    /// The levels of a span's ends, clipped to the bounds, or `None` if the span is outside them.
    pub(super) fn clip_span(
        &mut self,
        bottom: i32,
        top: i32,
    ) -> Result<Option<[i32; 2]>, RasterOverflow> {
        // Room at both ends for a span's skirt, and for a surface's rank.
        const SPARE: i32 = 32;
        let bottom = bottom.max(self.bounds[0]);
        let top = top.min(self.bounds[1]);
        if bottom > top {
            return Ok(None);
        }
        if self.usable[0] > self.usable[1] {
            self.zero = (bottom - 0x8000) & -self.scale.cell_height();
            self.usable = [
                self.bounds[0].max(self.zero + SPARE),
                self.bounds[1].min(self.zero + 0xffff - SPARE),
            ];
        }
        if !self.fits([bottom, top]) {
            return Err(RasterOverflow::Limit(Limit::TileHeight));
        }
        Ok(Some([bottom, top]))
    }
}
