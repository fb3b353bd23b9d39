//! Sorts finished polygons by tile, and has the core make each tile, on every core.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};
use trailcast::{
    Aabb, BakeSettings, Buffer, Error, Grid, Limit, Link, PolygonData, Tile, TileCoord, TileData,
    TileSet,
};

use crate::{
    annotations::Annotations,
    bake::{StoredTile, keep_reachable, run_on_threads, thread_count},
    limits, memory,
    navmesh::{copy_of, load_all, unattached_links, with_guide},
};

/// An imported navmesh.
#[derive(Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The tiles, for [`World::from_tiles`](crate::World::from_tiles) or to store.
    pub tiles: TileSet<Vec<u8>>,
    /// What was left out or changed, or may not be as you meant it.
    pub warnings: Vec<String>,
}

/// A navmesh in no particular format, in the level's own axes.
pub(super) struct ForeignNavMesh<'a> {
    pub(super) polygons: Vec<PolygonData<'a>>,
    /// The greatest difference in height at which two edges are joined.
    pub(super) step: f32,
    /// How near two corners are taken to be one. It is raised where `f32` is coarser.
    pub(super) weld_distance: f32,
    pub(super) links: Vec<Link>,
    /// Each tag whose flags aren't the default, with its flags.
    pub(super) flags: Vec<[u32; 2]>,
    pub(super) warnings: Vec<String>,
}

/// The cell height for an import: a 200th of the agent's height, unless the level is too tall for that.
pub(super) fn cell_height(settings: &BakeSettings, bounds: &Aabb) -> f32 {
    let height = |point| settings.up.to_y_up(point).y.abs();
    let reach = height(bounds.min - settings.origin).max(height(bounds.max - settings.origin));
    (settings.agent_height / 200.0)
        .max(1.01 * height(bounds.size()) / Limit::TileHeight.maximum() as f32)
        .max(1.01 * reach / Limit::GridReach.maximum() as f32)
}

impl ForeignNavMesh<'_> {
    /// Makes the tiles. Of the annotations, this applies the links, the seed points and the guide.
    pub(super) fn into_tiles(
        mut self,
        settings: &BakeSettings,
        annotations: &Annotations,
    ) -> Result<Imported> {
        let grid = settings.grid()?;
        annotations.check(settings).map_err(anyhow::Error::msg)?;
        if !(annotations.volumes.is_empty() && annotations.solids.is_empty()) {
            self.warnings.push("volumes and solids are left out, since nothing is baked".into());
        }
        self.links.splice(..0, annotations.resolve_links(&grid));
        self.renumber_links();

        let stored = self.make_tiles(&grid)?;
        let tiles = stored.iter().map(StoredTile::view).collect::<Result<Vec<_>, _>>()?;
        ensure!(
            tiles.iter().any(|tile| !tile.is_empty()),
            "it has no polygon with any area on the ground; check `BakeSettings::up`"
        );
        let storage =
            memory::zeroed(TileSet::storage_bytes(&tiles, &self.links), "hold its tiles")?;
        let mut set = TileSet::write(&grid, &tiles, &self.links, storage)?;
        if !(self.links.is_empty() && annotations.keep_reachable.is_empty()) {
            let navmesh = load_all(copy_of(&set)?)?;
            self.warnings.extend(unattached_links(&navmesh));
            set = keep_reachable(&navmesh, &annotations.keep_reachable)?.unwrap_or(set);
        }
        if !self.flags.is_empty() {
            set = set.write_with_flags(
                &self.flags,
                vec![0; set.flagged_storage_bytes(self.flags.len())],
            )?;
        }
        let tiles = if annotations.has_guide { with_guide(&set)? } else { set };
        Ok(Imported { tiles, warnings: self.warnings })
    }

    /// Gives each link whose id is taken the least that is free.
    fn renumber_links(&mut self) {
        let given: HashSet<u32> = self.links.iter().map(|link| link.id).collect();
        let mut free = (1..).filter(|id| !given.contains(id));
        let mut seen = HashSet::new();
        for link in self.links.iter_mut().filter(|link| !seen.insert(link.id)) {
            link.id = free.next().unwrap_or_default();
        }
        let changed = self.links.len() - given.len();
        self.warnings
            .extend((changed > 0).then(|| {
                format!("{changed} links had the id of another, and were given new ones")
            }));
    }

    fn make_tiles(&self, grid: &Grid) -> Result<Vec<StoredTile>> {
        let bounds = Aabb::around(self.polygons.iter().flat_map(PolygonData::points));
        let is_on_grid = |corner| grid.tiles_in(&Aabb::new(corner, corner)).count() > 0;
        ensure!(
            bounds.is_empty() || is_on_grid(bounds.min) && is_on_grid(bounds.max),
            "it reaches more than {} cells from the grid's origin; remove any stray vertex",
            Limit::GridReach.maximum()
        );
        let farthest = bounds.min.abs().max(bounds.max.abs()).max_element();
        let weld_distance =
            self.weld_distance.max(2.0 * f32::EPSILON * farthest).min(grid.cell_size());
        let bins: Vec<_> = self.bin_by_tile(grid)?.into_iter().collect();
        let threads = thread_count(0).min(bins.len()).max(1);
        let make_share = |share: usize| {
            let make = |(coord, members): &(TileCoord, Vec<u32>)| {
                let polygons: Vec<_> =
                    members.iter().map(|&it| self.polygons[it as usize]).collect();
                let data = TileData::new(grid, &polygons)
                    .with_step(self.step)
                    .with_weld_distance(weld_distance);
                make_tile(&data, *coord).with_context(|| format!("tile {coord}"))
            };
            bins[bins.len() * share / threads..bins.len() * (share + 1) / threads]
                .iter()
                .map(make)
                .collect()
        };
        let shares: Vec<Result<Vec<StoredTile>>> = run_on_threads(threads, make_share);
        Ok(shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The indices of the polygons whose boxes reach each tile.
    fn bin_by_tile(&self, grid: &Grid) -> Result<BTreeMap<TileCoord, Vec<u32>>> {
        const ADVICE: &str = "remove any stray vertex. If its units are smaller than the agent's, use \
                              `LevelOptions::scale`, and otherwise raise `BakeSettings::tile_cells`";
        let tiles_of = |polygon: &PolygonData<'_>| grid.tiles_in(&Aabb::around(polygon.points()));
        let entries =
            self.polygons.iter().map(|it| tiles_of(it).count()).fold(0, u64::saturating_add);
        let limit = limits::POLYGONS_IN_TILES;
        ensure!(entries <= limit, "its polygons reach over {limit} tiles between them; {ADVICE}");
        memory::check(self.polygons.len(), 300, "make its tiles; simplify it")?;
        let mut bins = BTreeMap::<TileCoord, Vec<u32>>::new();
        for (index, polygon) in (0..).zip(&self.polygons) {
            for coord in tiles_of(polygon).iter() {
                bins.entry(coord).or_default().push(index);
                ensure!(
                    bins.len() <= limits::TILES,
                    "it covers over {} tiles; {ADVICE}",
                    limits::TILES
                );
            }
        }
        Ok(bins)
    }
}

fn make_tile(data: &TileData<'_>, coord: TileCoord) -> Result<StoredTile> {
    let mut bytes = data.scratch_bytes();
    loop {
        match Tile::from_polygons(data, coord, &mut memory::zeroed(bytes, "make it")?) {
            Err(Error::Full { buffer: Buffer::BakeScratch, needed, .. }) if bytes < 1 << 30 => {
                bytes = needed.max(2 * bytes);
            }
            tile => return Ok(StoredTile::new(&tile?)),
        }
    }
}
