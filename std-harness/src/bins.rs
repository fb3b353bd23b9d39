//! Sorts a site's triangles by the tiles that they affect, in one pass.
//!
//! A level that is baked once needs no tree: this takes a tenth of the time of building one.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use trailcast::{
    Aabb, Baker, Chunk, Cursor, Limit, Settings, Source, Supply, TileCoord, TileRange, Volume,
};

use crate::site::Site;

/// The part of a site that one tile needs.
pub(crate) struct Bin<'a> {
    site: &'a Site<'a>,
    pub(crate) coord: TileCoord,
    triangles: Vec<u32>,
    /// Whether any triangle's box reaches the tile itself, and not just its border.
    is_covered: bool,
}

/// A bin for each tile under a triangle's box, in the order of their coordinates. Space between
/// distant parts costs nothing.
pub(crate) fn bins<'a>(site: &'a Site<'a>, settings: &Settings) -> Result<Vec<Bin<'a>>> {
    let (baker, limit) = (Baker::new(settings, Vec::new())?, Limit::NavMeshTiles.maximum());
    let (mut bins, mut places, mut covered) = (Vec::<Bin<'a>>::new(), BTreeMap::new(), 0);
    // One triangle mostly affects the same tiles as the last, whose bins are kept at hand.
    let (mut range, mut at_hand) = (TileRange::EMPTY, Vec::new());
    for index in 0..site.triangle_count() {
        let bounds = site.triangle(index).bounds();
        let affected = baker.tiles_affected(&bounds);
        if std::mem::replace(&mut range, affected) != affected {
            if baker.grid().tiles_in(&bounds).count() > limit as u64 {
                return too_many_tiles(site);
            }
            let mut new_bin = |coord| {
                bins.push(Bin { site, coord, triangles: Vec::new(), is_covered: false });
                bins.len() - 1
            };
            at_hand.clear();
            at_hand.extend(
                range.iter().map(|coord| *places.entry(coord).or_insert_with(|| new_bin(coord))),
            );
        }
        for &place in &at_hand {
            let bin = &mut bins[place];
            bin.triangles.push(index as u32);
            if !bin.is_covered && baker.grid().tiles_in(&bounds).contains(bin.coord) {
                (bin.is_covered, covered) = (true, covered + 1);
            }
        }
        if covered > limit {
            return too_many_tiles(site);
        }
    }
    bins.retain(|bin| bin.is_covered);
    bins.sort_unstable_by_key(|bin| bin.coord);
    Ok(bins)
}

fn too_many_tiles<T>(site: &Site<'_>) -> Result<T> {
    let ([x, y, z], limit) = (site.level.bounds().size().to_array(), Limit::NavMeshTiles.maximum());
    bail!(
        "the level is {x} by {y} by {z} units, which is over {limit} tiles; if its units are smaller \
         than the agent's, use --scale, and otherwise raise --tile-size or --cell-size"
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
