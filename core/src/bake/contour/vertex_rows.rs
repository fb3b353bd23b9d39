//! Where a simplified vertex is listed, so that those near an edge can be found.
//!
//! There is a list for each row of cells. A tile with many regions also has *bands* of height, each
//! with its own rows, so that a search doesn't pass through every storey. Heights far apart may
//! share a band.

use core::ops::Range;

use super::raw::RawContours;
use crate::{bake::context::BakeContext, tile::TilePoint};

/// The most lists that a tile with several bands has.
const MAX_LISTS: usize = 16_384;

#[derive(Clone, Copy, Debug)]
pub(crate) struct VertexRows {
    rows: u32,
    bands: u32,
    /// A band is `1 << band_bits` cell heights high, and a cell `1 << cell_bits` subcells wide.
    band_bits: u32,
    cell_bits: u32,
}

impl VertexRows {
    pub(super) fn new(raw: &RawContours, context: &BakeContext<'_>) -> Self {
        let rows = context.window.depth + 1;
        let bands =
            if raw.region_count < 32 { 1 } else { (raw.region_count / 2).min(MAX_LISTS / rows) };
        Self {
            rows: rows as u32,
            bands: 1 << bands.ilog2(),
            band_bits: (2 * context.config.height_cells).ilog2(),
            cell_bits: context.config.grid.subcell_bits(),
        }
    }

    pub(super) fn list_count(self) -> usize {
        (self.rows * self.bands) as usize
    }

    #[inline]
    pub(crate) fn list_of(self, position: TilePoint) -> usize {
        self.list(u32::from(position.y) >> self.band_bits, position.z >> self.cell_bits)
    }

    #[inline]
    pub(super) fn list(self, band: u32, row: u16) -> usize {
        ((band & (self.bands - 1)) * self.rows) as usize + usize::from(row)
    }

    /// The bands that hold a range of heights, each once.
    pub(super) fn bands_of(self, [lowest, highest]: [i32; 2]) -> Range<u32> {
        let [first, last] = [lowest, highest].map(|y| y.max(0) as u32 >> self.band_bits);
        first..(last + 1).min(first + self.bands)
    }
}
