//! Finds the least scratch in which tiles bake. A tile that fits in some scratch fits in any larger.

use anyhow::{Result, bail};
use trailcast::{BakeError, BakeSettings, Buffer, Error, Source, TileCoord};

use super::{stored_tile::StoredTile, worker::new_baker};

/// Bakes tiles while searching for the smallest scratch that suffices for all of them.
pub(super) struct ScratchSearch<'a> {
    pub(super) settings: &'a BakeSettings,
    pub(super) scratch_bytes: usize,
    /// The last tile that raised `scratch_bytes`.
    pub(super) peak_tile: TileCoord,
}

impl<'a> ScratchSearch<'a> {
    /// A search that starts from this many bytes.
    pub(super) fn new(settings: &'a BakeSettings, bytes: usize) -> Self {
        Self { settings, scratch_bytes: bytes.next_multiple_of(4), peak_tile: TileCoord::default() }
    }

    /// Returns a tile. If the scratch is too small, doubles it until the tile bakes, then
    /// bisects for the smallest size.
    pub(super) fn bake(&mut self, coord: TileCoord, source: &impl Source) -> Result<StoredTile> {
        let bake_in = |bytes: usize| match new_baker(self.settings, bytes)?.bake(coord, source) {
            Ok(tile) => anyhow::Ok(Some(StoredTile::new(&tile))),
            Err(BakeError { cause: Error::Full { buffer: Buffer::BakeScratch, .. }, .. }) => {
                Ok(None)
            }
            Err(error) => Err(error.into()),
        };
        let mut too_small = self.scratch_bytes;
        let mut enough = self.scratch_bytes;
        let tile = loop {
            if let Some(tile) = bake_in(enough)? {
                break tile;
            }
            too_small = enough;
            enough = (2 * enough).max(4096);
            self.peak_tile = coord;
            if u32::try_from(enough).is_err() {
                bail!(
                    "tile {coord} needs more scratch than a baker can address; lower `BakeSettings::tile_cells`"
                );
            }
        };
        // The baker uses its scratch in 4-byte words, so a finer search gains nothing.
        while enough - too_small > 4 {
            let between = too_small.midpoint(enough) & !3;
            if bake_in(between)?.is_some() { enough = between } else { too_small = between }
        }
        self.scratch_bytes = enough;
        Ok(tile)
    }
}
