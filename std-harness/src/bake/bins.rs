//! Sorts a site's triangles by the tiles that they affect, in one pass.
//!
//! A level that is baked once needs no tree: this takes a tenth of the time of building one.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use anyhow::{Result, bail, ensure};
use trailcast::{
    Aabb, BakeSettings, Baker, Chunk, Cursor, Grid, Source, Supply, TileCoord, TileRange, Volume,
};

use super::{site::Site, threads::on_threads};
use crate::limits;

/// The part of a site that one tile needs.
pub(crate) struct Bin<'a> {
    site: &'a Site<'a>,
    pub(crate) coord: TileCoord,
    triangles: Vec<u32>,
    /// Whether any triangle's box reaches the tile itself, and not just its border.
    is_covered: bool,
}

/// Fewer triangles than this aren't worth starting a thread for.
const LEAST_SHARE: usize = 4000;

/// A bin for each tile under a triangle's box, so that space between distant parts costs
/// nothing. The fullest come first, which leaves no thread with a long one at the end.
pub(crate) fn bins<'a>(
    site: &'a Site<'a>,
    settings: &BakeSettings,
    threads: usize,
) -> Result<Vec<Bin<'a>>> {
    let baker = Baker::new(settings, Vec::new())?;
    let count = site.triangle_count();
    check_sorting(site, &baker)?;
    let shares = threads.min(count / LEAST_SHARE).max(1);
    let sort_share =
        |share: usize| sort(site, &baker, count * share / shares..count * (share + 1) / shares);
    let mut bins: Vec<Bin<'a>> = Vec::new();
    for share in on_threads(shares, sort_share) {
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
    bins.sort_by_key(|bin| Reverse(bin.triangles.len()));
    if bins.len() > limits::TILES {
        return too_many_tiles(site);
    }
    check_columns(bins.len(), baker.grid())?;
    Ok(bins)
}

/// Refuses a level whose bins would fill the memory, as many large triangles over many tiles do.
fn check_sorting(site: &Site<'_>, baker: &Baker<Vec<u8>>) -> Result<()> {
    let count = site.triangle_count();
    let most = limits::TRIANGLES_IN_TILES;
    let tiles_of = |bounds: &Aabb| baker.tiles_affected(bounds).count().min(limits::TILES as u64);
    let exactly = || (0..count).map(|index| tiles_of(&site.triangle(index).bounds())).sum::<u64>();
    ensure!(
        tiles_of(&site.bounds) * count as u64 <= most || exactly() <= most,
        "its triangles reach over {most} tiles between them; if its units are smaller than the \
         agent's, use --scale, and otherwise raise --tile-size or --cell-size"
    );
    Ok(())
}

/// Refuses a bake that would take hours.
fn check_columns(tiles: usize, grid: &Grid) -> Result<()> {
    let side =
        |length: f32| f64::from((length + 2.0 * grid.agent_radius()) / grid.cell_size()) + 4.0;
    let columns = grid.tile_size().map(side).iter().product::<f64>() * tiles as f64;
    let most = limits::COLUMNS;
    ensure!(
        columns <= most as f64,
        "its {tiles} tiles have {columns:.1e} cells with their borders, and the limit is {most}; if its \
         units are smaller than the agent's, use --scale, and otherwise raise --cell-size"
    );
    Ok(())
}

/// Sorts some of the triangles.
fn sort<'a>(
    site: &'a Site<'a>,
    baker: &Baker<Vec<u8>>,
    triangles: Range<usize>,
) -> Result<Vec<Bin<'a>>> {
    let mut bins = Vec::<Bin<'a>>::new();
    let mut places = BTreeMap::new();
    let mut covered = 0;
    // One triangle mostly affects the same tiles as the last, whose bins are kept at hand.
    let mut range = TileRange::EMPTY;
    let mut at_hand = Vec::new();
    let mut wanted = None;
    for index in triangles {
        let bounds = site.triangle(index).bounds();
        let affected = baker.tiles_affected(&bounds);
        if std::mem::replace(&mut range, affected) != affected {
            let under = baker.grid().tiles_in(&bounds).count();
            if under > limits::TILES as u64 {
                return too_many_tiles(site);
            }
            let mut new_bin = |coord| {
                bins.push(Bin { site, coord, triangles: Vec::new(), is_covered: false });
                bins.len() - 1
            };
            let mut place =
                |coord: TileCoord| *places.entry(coord).or_insert_with(|| new_bin(coord));
            at_hand.clear();
            if range.count() <= 9 * under.max(1) {
                at_hand.extend(range.iter().map(&mut place));
            } else {
                // A border that is wider than a tile could make millions of bins with no ground.
                let Some(wanted) = wanted.get_or_insert_with(|| covered_tiles(site, baker.grid()))
                else {
                    return too_many_tiles(site);
                };
                let near = wanted.range(range.first..=range.last).copied();
                at_hand.extend(near.filter(|&coord| range.contains(coord)).map(&mut place));
            }
        }
        for &place in &at_hand {
            let bin = &mut bins[place];
            bin.triangles.push(index as u32);
            if !bin.is_covered && baker.grid().tiles_in(&bounds).contains(bin.coord) {
                (bin.is_covered, covered) = (true, covered + 1);
            }
        }
        if covered > limits::TILES {
            return too_many_tiles(site);
        }
    }
    Ok(bins)
}

/// The tiles under the triangles' boxes, unless they are too many.
fn covered_tiles(site: &Site<'_>, grid: &Grid) -> Option<BTreeSet<TileCoord>> {
    (0..site.triangle_count()).try_fold(BTreeSet::new(), |mut tiles, index| {
        tiles.extend(grid.tiles_in(&site.triangle(index).bounds()).iter().take(limits::TILES + 1));
        (tiles.len() <= limits::TILES).then_some(tiles)
    })
}

fn too_many_tiles<T>(site: &Site<'_>) -> Result<T> {
    let [x, y, z] = site.bounds.size().to_array();
    bail!(
        "the level is {x} by {y} by {z} units, which is over {} tiles; remove any stray vertex. If its \
         units are smaller than the agent's, use --scale, and otherwise raise --tile-size or --cell-size",
        limits::TILES
    )
}

impl Source for Bin<'_> {
    fn pull(
        &self,
        bounds: &Aabb,
        cursor: &mut Cursor,
        chunk: &mut Chunk,
    ) -> trailcast::Result<Supply> {
        let own = (self.triangles.len(), |place: usize| self.triangles[place] as usize);
        Ok(self.site.pull_some(own, bounds, cursor, chunk))
    }

    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        self.site.volume(index)
    }
}
