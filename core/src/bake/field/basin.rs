//! A catchment basin of the distance field: what the watershed makes, and regions are merged from.

use bytemuck::{Pod, Zeroable};

use crate::bake::raster::region;

/// A basin, and its node in two union-find forests: one of regions, and one of islands.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Basin {
    pub(super) cells: u32,
    /// The number of cells in the basin's island, or `u32::MAX` if the island reaches the tile's
    /// border.
    pub(super) island_cells: u32,
    /// The basin's parents in the forests of regions and of islands. At first both are the basin
    /// itself.
    pub(super) region_parent: u16,
    pub(super) island_parent: u16,
    /// The number of basins in the island.
    pub(super) island_basins: u16,
    /// The final number of the basin's region, once basins have merged.
    pub(super) label: u16,
    /// The lowest and highest floor of its spans that share their columns.
    pub(super) stacked_floors: [u16; 2],
    /// A basin that lies over or under another gets one of 64 bits. `overlap_bits` has the bits of
    /// the region's own basins, and `overlaps` the bits of all basins that they overlap. Two basins
    /// may share a bit, which can only forbid a merge that was safe.
    pub(super) overlap_bits: u64,
    pub(super) overlaps: u64,
}

impl Basin {
    pub(super) fn new(id: u16) -> Self {
        Self {
            region_parent: id,
            island_parent: id,
            island_basins: 1,
            label: region::PENDING,
            stacked_floors: [u16::MAX, 0],
            ..Self::zeroed()
        }
    }

    pub(super) fn has_stacked_spans(&self) -> bool {
        self.stacked_floors[0] <= self.stacked_floors[1]
    }
}
