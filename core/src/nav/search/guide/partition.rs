//! Divides a set's tiles into blocks of about equal numbers of polygons, by k-d splits.

use super::format::BlockEntry;
use crate::{
    nav::tiles::LoadedTiles,
    tile::{TileCoord, TileRange},
};

/// The polygons that a block should have. A search holds a node for each gate that it reaches, and
/// one for each polygon of a block, so a larger world is best served by larger blocks.
fn block_polygons(total: usize) -> usize {
    (total / 200).clamp(500, 800)
}

/// The most blocks that [`partition`] makes for so many polygons.
pub(super) fn most_blocks(total: usize) -> usize {
    (2 * total / block_polygons(total) + 1).min(u16::MAX.into())
}

/// Writes the blocks' ranges, which cover the grid. Returns how many there are, and the range round
/// the tiles.
pub(super) fn partition(tiles: &LoadedTiles<'_>, blocks: &mut [BlockEntry]) -> (usize, TileRange) {
    let whole = tiles.grid().range;
    let (total, extent) = contents(tiles, whole);
    blocks.fill(BlockEntry { range: whole, record_end: 0 });
    let mut count = 1;
    let mut block = 0;
    while let Some((made, [unused, ..])) = blocks.split_at_mut_checked(count)
        && let Some(entry) = made.get_mut(block)
    {
        match split(tiles, entry.range, block_polygons(total)) {
            Some([low, high]) => {
                entry.range = low;
                unused.range = high;
                count += 1;
            }
            None => block += 1,
        }
    }
    (count, extent)
}

/// How many polygons a range has, and the range round their tiles.
fn contents(tiles: &LoadedTiles<'_>, range: TileRange) -> (usize, TileRange) {
    tiles.known_tiles(range).fold((0, TileRange::EMPTY), |(polygons, extent), tile| {
        (polygons + tile.polygons.len(), extent.union(&TileRange::of(tile.coord())))
    })
}

/// Splits a range across its longer side, so that each half has a whole number of blocks' polygons.
/// Returns `None` if the range is one block or one tile.
fn split(
    tiles: &LoadedTiles<'_>,
    range: TileRange,
    block_polygons: usize,
) -> Option<[TileRange; 2]> {
    let (polygons, TileRange { first, last }) = contents(tiles, range);
    let parts = (polygons + block_polygons / 2) / block_polygons;
    (parts > 1 && first != last).then_some(())?;
    let is_wide = last.x.abs_diff(first.x) >= last.z.abs_diff(first.z);
    let with = |coord: TileCoord, at: i32| {
        if is_wide { TileCoord { x: at, ..coord } } else { TileCoord { z: at, ..coord } }
    };
    let up_to = |at: i32| TileRange { last: with(range.last, at), ..range };

    let wanted = polygons / parts * (parts / 2);
    let [mut low, mut high] = if is_wide { [first.x, last.x - 1] } else { [first.z, last.z - 1] };
    let lowest = low;
    while low < high {
        let middle = low + (high.abs_diff(low) / 2) as i32;
        if contents(tiles, up_to(middle)).0 < wanted { low = middle + 1 } else { high = middle }
    }
    let miss = |&at: &i32| contents(tiles, up_to(at)).0.abs_diff(wanted);
    let at = [low, lowest.max(low.saturating_sub(1))].into_iter().min_by_key(miss)?;
    Some([up_to(at), TileRange { first: with(range.first, at + 1), ..range }])
}
