//! Bins a level's triangles by the tiles that they affect, in one pass.
//!
//! A level that is baked once needs no BVH: binning takes a tenth of the time of building one.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use anyhow::{Result, bail, ensure};
use trailcast::{
    Aabb, BakeSettings, Baker, Chunk, Cursor, Grid, Limit, Source, Supply, TileCoord, TileRange,
    Triangle, UpAxis, Vec3,
};

use super::{source::LevelSource, threads::run_on_threads};
use crate::{limits, memory};

/// The indices of the triangles that affect one tile.
pub struct TileBin<'a> {
    source: &'a LevelSource<'a>,
    pub coord: TileCoord,
    triangles: Vec<u32>,
    /// Whether any triangle's box reaches the tile itself, and not just its border.
    is_covered: bool,
}

/// A thread isn't worth starting for fewer triangles than this.
const MIN_TRIANGLES_PER_THREAD: usize = 4000;

/// Makes a bin for each tile under some triangle's bounding box, so that empty space between
/// distant parts costs nothing. A bin that may be too tall comes first, so that it is refused at
/// once; and then the fullest, so that no thread starts a slow tile last.
pub fn bin_by_tile<'a>(
    source: &'a LevelSource<'a>,
    settings: &BakeSettings,
    threads: usize,
) -> Result<Vec<TileBin<'a>>> {
    let baker = Baker::new(settings, Vec::new())?;
    let count = source.triangle_count();
    check_bin_memory(source, &baker)?;
    let shares = threads.min(count / MIN_TRIANGLES_PER_THREAD).max(1);
    let bin_share = |share: usize| {
        bin_range(source, &baker, count * share / shares..count * (share + 1) / shares)
    };
    let mut bins: Vec<TileBin<'a>> = Vec::new();
    for share in run_on_threads(shares, bin_share) {
        bins.append(&mut share?);
    }
    bins.sort_by_key(|bin| bin.coord);
    bins.dedup_by(|later, earlier| {
        let is_same = later.coord == earlier.coord;
        if is_same {
            earlier.triangles.append(&mut later.triangles);
            earlier.is_covered |= later.is_covered;
        }
        is_same
    });
    bins.retain(|bin| bin.is_covered);
    let grid = baker.grid();
    let is_tall = |bounds: &Aabb| {
        let cells = grid.up().to_y_up(bounds.size()).y / grid.cell_height();
        cells > 0.99 * Limit::TileHeight.maximum() as f32
    };
    let may_be_tall = is_tall(&source.bounds);
    bins.sort_by_cached_key(|bin| {
        let corners = bin.triangles().flat_map(|triangle| triangle.corners);
        Reverse((may_be_tall && is_tall(&Aabb::around(corners)), bin.triangles.len()))
    });
    if bins.len() > limits::TILES {
        return too_many_tiles(source);
    }
    check_columns(bins.len(), baker.grid())?;
    Ok(bins)
}

/// Refuses a level whose bins would exhaust memory, as when many large triangles each span many
/// tiles.
fn check_bin_memory(source: &LevelSource<'_>, baker: &Baker<Vec<u8>>) -> Result<()> {
    let count = source.triangle_count();
    let limit = limits::TRIANGLES_IN_TILES;
    let tiles_of = |bounds: &Aabb| baker.tiles_affected(bounds).count().min(limits::TILES as u64);
    let exactly =
        || (0..count).map(|index| tiles_of(&source.triangle(index).bounds())).sum::<u64>();
    // Counting takes a pass over the triangles, which a level that is surely small can do without.
    if tiles_of(&source.bounds) * count as u64 <= limit / 16 {
        return Ok(());
    }
    let entries = exactly();
    ensure!(
        entries <= limit,
        "its triangles reach over {limit} tiles between them; if its units are smaller than the \
         agent's, use `LevelOptions::scale`, and otherwise raise `BakeSettings::tile_cells` or `BakeSettings::cell_size`"
    );
    memory::check(entries as usize, 12, "sort its triangles by tile; simplify the level")
}

/// Refuses a bake with so many heightfield columns that it would take hours.
fn check_columns(tiles: usize, grid: &Grid) -> Result<()> {
    let side =
        |length: f32| f64::from((length + 2.0 * grid.agent_radius()) / grid.cell_size()) + 4.0;
    let columns = grid.tile_size().map(side).iter().product::<f64>() * tiles as f64;
    let limit = limits::COLUMNS;
    ensure!(
        columns <= limit as f64,
        "its {tiles} tiles have {columns:.1e} cells with their borders, and the limit is {limit}; if its \
         units are smaller than the agent's, use `LevelOptions::scale`, and otherwise raise `BakeSettings::cell_size`"
    );
    Ok(())
}

/// Bins one thread's range of the triangles.
fn bin_range<'a>(
    source: &'a LevelSource<'a>,
    baker: &Baker<Vec<u8>>,
    triangles: Range<usize>,
) -> Result<Vec<TileBin<'a>>> {
    let mut bins = Vec::<TileBin<'a>>::new();
    let mut bin_indices = BTreeMap::new();
    let mut covered = 0;
    // Consecutive triangles usually affect the same tiles, so the last triangle's bins are cached.
    let mut range = TileRange::EMPTY;
    let mut cached_bins = Vec::new();
    let mut ground_tiles = None;
    for index in triangles {
        let bounds = source.triangle(index).bounds();
        let affected = baker.tiles_affected(&bounds);
        if std::mem::replace(&mut range, affected) != affected {
            let tiles_under = baker.grid().tiles_in(&bounds).count();
            if tiles_under > limits::TILES as u64 {
                return too_many_tiles(source);
            }
            let mut new_bin = |coord| {
                bins.push(TileBin { source, coord, triangles: Vec::new(), is_covered: false });
                bins.len() - 1
            };
            let mut bin_index_of =
                |coord: TileCoord| *bin_indices.entry(coord).or_insert_with(|| new_bin(coord));
            cached_bins.clear();
            if range.count() <= 9 * tiles_under.max(1) {
                cached_bins.extend(range.iter().map(&mut bin_index_of));
            } else {
                // A border wider than a tile could make millions of bins that have no ground, so
                // keep only the tiles under some triangle.
                let Some(ground_tiles) =
                    ground_tiles.get_or_insert_with(|| covered_tiles(source, baker.grid()))
                else {
                    return too_many_tiles(source);
                };
                let near = ground_tiles.range(range.first..=range.last).copied();
                cached_bins
                    .extend(near.filter(|&coord| range.contains(coord)).map(&mut bin_index_of));
            }
        }
        for &bin_index in &cached_bins {
            let bin = &mut bins[bin_index];
            bin.triangles.push(index as u32);
            if !bin.is_covered && baker.grid().tiles_in(&bounds).contains(bin.coord) {
                bin.is_covered = true;
                covered += 1;
            }
        }
        if covered > limits::TILES {
            return too_many_tiles(source);
        }
    }
    Ok(bins)
}

/// The tiles under the triangles' bounding boxes, or `None` if there are more than the limit.
fn covered_tiles(source: &LevelSource<'_>, grid: &Grid) -> Option<BTreeSet<TileCoord>> {
    (0..source.triangle_count()).try_fold(BTreeSet::new(), |mut tiles, index| {
        tiles
            .extend(grid.tiles_in(&source.triangle(index).bounds()).iter().take(limits::TILES + 1));
        (tiles.len() <= limits::TILES).then_some(tiles)
    })
}

fn too_many_tiles<T>(source: &LevelSource<'_>) -> Result<T> {
    let [x, y, z] = source.bounds.size().to_array();
    bail!(
        "the level is {x} by {y} by {z} units, which is over {} tiles; remove any stray vertex. If its \
         units are smaller than the agent's, use `LevelOptions::scale`, and otherwise raise \
         `BakeSettings::tile_cells` or `BakeSettings::cell_size`",
        limits::TILES
    )
}

impl TileBin<'_> {
    pub(super) fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.triangles.iter().map(|&index| self.source.triangle(index as usize))
    }

    /// Copies the triangles side by side, since a bake reads them several times.
    pub fn gather<'a>(&self, grid: &Grid, buffer: &'a mut Vec<Triangle>) -> TileTriangles<'a> {
        buffer.clear();
        buffer.extend(self.triangles());
        TileTriangles { triangles: buffer, tile: grid.footprint(self.coord), up: grid.up() }
    }
}

/// A bin's triangles, as a [`Source`] with no volumes.
pub struct TileTriangles<'a> {
    triangles: &'a [Triangle],
    tile: Aabb,
    up: UpAxis,
}

impl Source for TileTriangles<'_> {
    fn pull(
        &self,
        bounds: &Aabb,
        Cursor([next, _]): &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        // The baker asks for some or all of the tile's rows, so only that axis need be tested.
        let depth = |point: Vec3| if self.up == UpAxis::Y { point.z } else { point.y };
        let [near, far] = [depth(bounds.min), depth(bounds.max)];
        let wants_all = near <= depth(self.tile.min) && far >= depth(self.tile.max);
        let mut seen = 0;
        for triangle in self.triangles[*next as usize..].iter().take(256) {
            let is_wanted = wants_all || {
                let [a, b, c] = triangle.corners.map(depth);
                ((a >= near) | (b >= near) | (c >= near)) & ((a <= far) | (b <= far) | (c <= far))
            };
            if is_wanted && chunk.push(*triangle).is_err() {
                break;
            }
            seen += 1;
        }
        chunk.charge(seen / 2);
        *next += u64::from(seen);
        Ok(if (*next as usize) < self.triangles.len() { Supply::More } else { Supply::Done })
    }
}
