//! Bakes all of a level's tiles into a set, in buffers that may grow as far as it needs.

use super::data::{check_volumes, write_recipe};
use crate::{
    bake::{
        baker::Baker,
        error::BakeError,
        input::{
            BakeSettings, Chunk, Cursor, Source, Supply, Volume, VolumeIndex, VolumeOrder,
            volumes_of,
        },
    },
    error::{Buffer, Error, Limit, Result, require},
    math::Aabb,
    memory::{Arena, Extent, Growable, StorageMut, TaggedWriter, addressable_or_zero, with_slack},
    tile::{EmptyTile, EmptyTiles, Grid, SetWriter, Tile, TileDigest, TileRange},
};

/// The first part of `TileSet::bake`, which leaves a set with no links in `storage`.
pub(crate) fn bake_tiles(
    settings: &BakeSettings,
    source: &(impl Source + ?Sized),
    bounds: &Aabb,
    storage: &mut Growable<'_, impl StorageMut>,
    scratch: &mut Growable<'_, impl StorageMut>,
) -> Result<(), BakeError> {
    Arena::new(Buffer::TileSet, storage.bytes())?;
    let mut settings = *settings;
    if settings.tile_cells == 0 {
        settings.bounds = settings.bounds.or(Some(*bounds));
    }
    let grid = settings.grid()?;
    let coords = tiles_to_bake(bounds, &grid, &settings)?;
    let mut scratch_bytes = settings.scratch_bytes(1);
    // The scratch starts with the index of volumes. The empty tiles wait after that until their
    // section is written.
    let index_bytes = VolumeIndex::storage_bytes(volumes_of(source).count());
    let index = scratch.grow_to(index_bytes, Buffer::BakeScratch)?;
    VolumeOrder::sort(volumes_of(source), &grid, index)?;
    let mut empty_tiles = Extent::<EmptyTile>::new(index_bytes, 0);
    let mut tile_count = 0;
    let mut floors = 0;
    let mut end = 0;
    for coord in coords.iter() {
        loop {
            let front = empty_tiles.with_len(empty_tiles.len() + 1);
            scratch.grow_towards(front.end().saturating_add(scratch_bytes));
            let (front_bytes, rest) =
                scratch.grow_to(front.end(), Buffer::BakeScratch)?.split_at_mut(front.end());
            let order = VolumeOrder::resume(&grid, &front_bytes[..index_bytes]);
            match Baker::new(&settings, rest)?.bake(coord, &SortedVolumes { source, order }) {
                Ok(tile) if tile.digest() == Some(TileDigest::VOID) => {}
                Ok(tile) if tile.is_empty() => {
                    front.slice_mut(front_bytes)[empty_tiles.len()] = tile.as_empty();
                    empty_tiles = front;
                }
                Ok(tile) => {
                    end = append(storage, end, &tile)?;
                    tile_count += 1;
                    floors = floors.max(tile.floors());
                }
                Err(
                    error @ BakeError {
                        cause: Error::Full { buffer: Buffer::BakeScratch, had, needed },
                        ..
                    },
                ) if needed > had => {
                    scratch
                        .grow_to(front.end().saturating_add(needed), Buffer::BakeScratch)
                        .map_err(|cause| BakeError { cause, ..error })?;
                    scratch_bytes = needed.max(addressable_or_zero(had.saturating_mul(2)));
                    continue;
                }
                Err(error) => return Err(error),
            }
            break;
        }
    }

    check_volumes(source, &settings)?;
    let empty_tiles = empty_tiles.slice(scratch.bytes());
    let sections = |writer: &mut TaggedWriter<'_>| {
        write_recipe(writer, &settings, source, floors);
        EmptyTiles::write(writer, empty_tiles.iter().copied());
    };
    // The tables go before the tiles, but their size depends on how many weren't empty.
    let start = SetWriter::bytes_before_tiles(tile_count, &sections);
    // A clone of the set may need the slack.
    storage.grow_towards(with_slack(start.saturating_add(end)));
    let bytes = storage.grow_to(start.saturating_add(end), Buffer::TileSet)?;
    bytes.copy_within(..end, start);
    SetWriter::before_tiles(bytes, tile_count)
        .finish(&grid, &sections, |_, _, rest| Ok(Tile::from_bytes(rest)?.as_bytes().len()))?;
    Ok(())
}

/// A source that doesn't change, with its volumes sorted by place.
struct SortedVolumes<'a, W: ?Sized> {
    source: &'a W,
    order: VolumeOrder<'a>,
}

impl<W: Source + ?Sized> Source for SortedVolumes<'_, W> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        self.source.pull(bounds, cursor, chunk)
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        self.source.volume(self.order.index_at(index)?)
    }

    fn next_volume(&self, first: u32, bounds: &Aabb) -> u32 {
        self.order.next_near(first, bounds)
    }
}

fn tiles_to_bake(bounds: &Aabb, grid: &Grid, settings: &BakeSettings) -> Result<TileRange> {
    let corners = [bounds.min.to_array(), bounds.max.to_array()];
    require(!corners.as_flattened().iter().any(|value| value.is_nan()), "the bounds", "numbers")?;
    // No tile lies beyond the grid's reach, so nothing else would notice geometry out there.
    let is_on_grid =
        [bounds.min, bounds.max].iter().all(|&corner| grid.range.contains(grid.tile_at(corner)));
    if !is_on_grid && !bounds.is_empty() && settings.bounds.is_none() {
        return Err(Error::Limit(Limit::GridReach));
    }
    let tiles = grid.tiles_in(bounds);
    Limit::NavMeshTiles.check(tiles.count().try_into().unwrap_or(usize::MAX)).map(|_| tiles)
}

/// Copies a tile to `start`, and returns where it ends.
fn append(
    storage: &mut Growable<'_, impl StorageMut>,
    start: usize,
    tile: &Tile<'_>,
) -> Result<usize> {
    let end = start.saturating_add(tile.as_bytes().len());
    storage.grow_to(end, Buffer::TileSet)?[start..end].copy_from_slice(tile.as_bytes());
    Ok(end)
}
