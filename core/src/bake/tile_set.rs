//! A whole level comes in; a tile set goes out, in buffers that grow as far as it needs.

use core::iter::repeat_n;

use super::{BakeError, BakeSettings, Baker, Source};
use crate::{
    error::{Buffer, Error, Limit, Result, require},
    math::Aabb,
    memory::{StorageMut, addressable},
    tile::{Grid, SetWriter, Tile, TileRange, TileSet},
};

impl<S: StorageMut + Extend<u8>> TileSet<S> {
    /// Bakes every tile that `bounds` reaches, on this thread.
    ///
    /// Neither buffer's need can be known beforehand, so each is one that can grow, and an empty
    /// `Vec` will do. For fixed buffers, several threads or a budget, use a [`Baker`].
    ///
    /// # Errors
    /// A setting is out of range, the bounds cover more tiles than a navmesh holds, or a tile can't
    /// be baked.
    ///
    /// # Panics
    /// If a buffer does when it is extended, as a full vector of heapless would.
    pub fn bake(
        settings: &BakeSettings,
        source: &(impl Source + ?Sized),
        bounds: &Aabb,
        mut storage: S,
        scratch: &mut (impl StorageMut + Extend<u8>),
    ) -> Result<Self, BakeError> {
        let mut settings = *settings;
        if settings.tile_cells == 0 {
            settings.bounds = settings.bounds.or(Some(*bounds));
        }
        let grid = settings.grid()?;
        let mut pending = tiles_under(bounds, &grid, &settings)?.iter().peekable();
        let mut scratch_bytes = settings.scratch_bytes(1);
        let mut tiles = 0;
        let mut end = 0;
        while pending.peek().is_some() {
            let mut baker =
                Baker::new(&settings, grown(scratch, scratch_bytes, Buffer::BakeScratch)?)?;
            while let Some(&coord) = pending.peek() {
                match baker.bake(coord, source) {
                    Ok(tile) if tile.is_empty() => {}
                    Ok(tile) => (tiles, end) = (tiles + 1, append(&mut storage, end, &tile)?),
                    Err(BakeError {
                        cause: Error::Full { buffer: Buffer::BakeScratch, had, needed },
                        ..
                    }) if needed > had => {
                        scratch_bytes = needed.max(addressable(had.saturating_mul(2)));
                        break;
                    }
                    Err(error) => return Err(error),
                }
                pending.next();
            }
        }

        // The directory goes first, and only now is its size known.
        let start = SetWriter::directory_bytes(tiles);
        let bytes = grown(&mut storage, start.saturating_add(end), Buffer::TileSet)?;
        bytes.copy_within(..end, start);
        SetWriter::before_tiles(bytes, tiles)
            .finish(&grid, |_, rest| Ok(Tile::from_bytes(rest)?.as_bytes().len()))?;
        Ok(Self::from_bytes(storage)?)
    }
}

fn tiles_under(bounds: &Aabb, grid: &Grid, settings: &BakeSettings) -> Result<TileRange> {
    let corners = [bounds.min.to_array(), bounds.max.to_array()];
    require(!corners.as_flattened().iter().any(|value| value.is_nan()), "the bounds", "numbers")?;
    // No tile lies beyond the grid's reach, so nothing else would notice geometry out there.
    let is_reached =
        [bounds.min, bounds.max].iter().all(|&corner| grid.range.contains(grid.tile_at(corner)));
    if !is_reached && !bounds.is_empty() && settings.bounds.is_none() {
        return Err(Error::Limit(Limit::GridReach));
    }
    let tiles = grid.tiles_in(bounds);
    Limit::NavMeshTiles.check(tiles.count().try_into().unwrap_or(usize::MAX)).map(|_| tiles)
}

/// Copies a tile to `start`, and returns where it ends.
fn append(
    storage: &mut (impl StorageMut + Extend<u8>),
    start: usize,
    tile: &Tile<'_>,
) -> Result<usize> {
    let end = start.saturating_add(tile.as_bytes().len());
    grown(storage, end, Buffer::TileSet)?[start..end].copy_from_slice(tile.as_bytes());
    Ok(end)
}

/// A buffer's bytes, once it has at least so many.
fn grown(
    storage: &mut (impl StorageMut + Extend<u8>),
    needed: usize,
    buffer: Buffer,
) -> Result<&mut [u8]> {
    storage.extend(repeat_n(0, addressable(needed).saturating_sub(storage.bytes().len())));
    let bytes = storage.bytes_mut();
    buffer.check(bytes.len().min(u32::MAX as usize), needed).map(|()| bytes)
}
