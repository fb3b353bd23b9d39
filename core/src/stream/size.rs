//! The capacities of a streamer, and the layout of its storage.

use super::{
    link_upkeep::{LINK_CODE, LinkCode},
    obstacles::ObstacleTable,
    tile_table::TileTable,
};
use crate::{
    error::{Limit, Result},
    jump::LinkJob,
    memory::{Extent, Layout, OptionalCode, Usage, size_to_allocate},
};

/// The capacities of a [`Streamer`](super::Streamer), from which the size of its storage follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct StreamerSize {
    tiles: usize,
    obstacles: usize,
    max_outline_vertices: usize,
    link_bytes: usize,
    pub(super) link_code: OptionalCode<&'static LinkCode>,
}

impl StreamerSize {
    pub(super) const DEFAULT_CORNERS: usize = 8;

    /// Room for `tiles` tiles, as [`Focus::most_tiles`](super::Focus::most_tiles) counts them, and
    /// for `obstacles` obstacles of up to eight corners each. If the navmesh has a tile set, a tile
    /// with no triangles needs no room.
    pub const fn new(tiles: usize, obstacles: usize) -> Self {
        Self {
            tiles,
            obstacles,
            max_outline_vertices: Self::DEFAULT_CORNERS,
            link_bytes: 0,
            link_code: OptionalCode(None),
        }
    }

    /// Sets the most corners that each obstacle's outline can have. Only prisms have an outline.
    pub const fn with_corners(self, corners: usize) -> Self {
        Self { max_outline_vertices: corners, ..self }
    }

    /// With room to [generate](crate::LinkGenerator) up to so many links for a tile, which a streamer
    /// needs if its settings ask for drops or jumps. The navmesh needs
    /// [slots](crate::NavMeshSize::with_links) for the links of all its tiles.
    pub const fn with_generated_links(self, links_per_tile: usize) -> Self {
        let link_bytes = LinkJob::scratch_bytes(links_per_tile);
        Self { link_bytes, link_code: OptionalCode(Some(&LINK_CODE)), ..self }
    }

    /// The bytes of storage that a streamer of this size takes, or 0 if no streamer can be so
    /// large.
    pub const fn storage_bytes(&self) -> usize {
        if self.check().is_ok() { size_to_allocate(self.needed_bytes()) } else { 0 }
    }

    pub(super) const fn check(&self) -> Result<usize> {
        Limit::NavMeshTiles.check(self.tiles)
    }

    pub(super) const fn needed_bytes(&self) -> usize {
        let mut layout = Layout::MEASURE;
        self.lay_out(&mut layout);
        layout.bytes_with(0)
    }

    pub(super) const fn lay_out(
        &self,
        layout: &mut Layout,
    ) -> (TileTable, ObstacleTable, Extent<u8>) {
        (
            TileTable::new(layout, self.tiles),
            ObstacleTable::new(layout, self.obstacles, self.max_outline_vertices),
            layout.take_back(self.link_bytes),
        )
    }
}

/// How full each part of a streamer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct StreamerUsage {
    /// Slots for tiles.
    pub tiles: Usage,
    /// Slots for obstacles.
    pub obstacles: Usage,
    /// The bytes of the baker's scratch.
    pub scratch: Usage,
}
