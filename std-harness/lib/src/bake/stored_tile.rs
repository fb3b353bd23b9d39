//! A copy of a tile, until it goes into a set.

use trailcast::Tile;

/// It is held as words, since an allocator needn't align bytes.
pub struct StoredTile(Vec<u32>);

impl StoredTile {
    pub(crate) fn new(tile: &Tile<'_>) -> Self {
        Self(bytemuck::pod_collect_to_vec(tile.as_bytes()))
    }

    pub fn view(&self) -> trailcast::Result<Tile<'_>> {
        Tile::from_bytes(bytemuck::cast_slice(&self.0))
    }
}
