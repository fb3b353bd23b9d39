//! Bakes a whole level: finds its tiles, and shares them among threads.

mod bins;
pub mod budget;
pub(crate) mod diagnose;
pub mod markup;
mod reachable;
pub mod site;
mod threads;
mod worker;

pub(crate) use bins::bins;
pub(crate) use reachable::keep_reachable;
pub(crate) use worker::Worker;

use std::{
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use trailcast::{Aabb, BakeSettings, Baker, Limit, Stage, Tile, TileSet, Vec3};

use crate::{level::Level, navmesh::load_all};
use bins::Bin;
use markup::Markup;
use site::Site;
use threads::{on_threads, thread_count};

/// A baker's own struct, which scratch figures count.
pub(crate) const BAKER_BYTES: usize = size_of::<Baker<Vec<u8>>>();

/// How to bake, apart from what changes the result.
#[derive(Clone, Debug)]
pub struct Options {
    /// Scratch for each thread, the baker's own struct included. Without it the scratch grows as needed.
    pub memory: Option<usize>,
    /// How many threads bake. Zero is one for each core.
    pub threads: usize,
    /// Counts the tiles.
    pub progress: ProgressBar,
}

impl Default for Options {
    fn default() -> Self {
        Self { memory: None, threads: 0, progress: ProgressBar::hidden() }
    }
}

/// A level's navmesh, and what making it took.
#[derive(Debug)]
pub struct Baked {
    /// The tiles. There may be none.
    pub set: TileSet<Vec<u8>>,
    /// The most scratch that any tile needed, the baker's own struct included.
    pub scratch_peak_bytes: usize,
    /// From the level's triangles to the finished set.
    pub time: Duration,
    /// The ids of the links that have an end with no ground.
    pub(crate) loose_links: Vec<u32>,
}

/// Bakes a level with no markup.
pub fn bake(level: &Level, settings: &BakeSettings, options: &Options) -> Result<Baked> {
    bake_site(&Site::new(level, &Markup::default())?, settings, options)
}

/// Bakes a level with its markup.
pub fn bake_site(site: &Site<'_>, settings: &BakeSettings, options: &Options) -> Result<Baked> {
    let mut baked = bake_everything(site, settings, options)?;
    let started = Instant::now();
    if !site.markup.links.is_empty() || !site.markup.keep_reachable.is_empty() {
        let navmesh = load_all(baked.set.clone())?;
        let ids = baked.set.links().map(|link| link.id);
        baked.loose_links = ids.filter(|&id| navmesh.link_ends(id).contains(&None)).collect();
        baked.set = keep_reachable(&navmesh, &site.markup.keep_reachable)?.unwrap_or(baked.set);
    }
    Ok(Baked { time: baked.time + started.elapsed(), ..baked })
}

/// Checks all that can be checked without the level, whose bounds a single tile may take.
pub(crate) fn check_settings(settings: &BakeSettings) -> trailcast::Result<()> {
    let mut tiled = *settings;
    tiled.tile_cells = settings.tile_cells.max(1);
    tiled.grid().map(drop)
}

/// With a tile size of 0 and no bounds, the bounds are the level's.
pub(crate) fn settings_for(site: &Site<'_>, settings: &BakeSettings) -> Result<BakeSettings> {
    let mut settings = *settings;
    if settings.bounds.is_none() {
        check_reach(&site.bounds, &settings)?;
    }
    if settings.tile_cells == 0 {
        settings.bounds = settings.bounds.or(Some(site.bounds));
    }
    Ok(settings)
}

/// Bakes every tile, whether or not it can be reached.
pub(crate) fn bake_everything(
    site: &Site<'_>,
    settings: &BakeSettings,
    options: &Options,
) -> Result<Baked> {
    let started = Instant::now();
    let settings = settings_for(site, settings)?;
    let grid = settings.grid()?;
    let threads = thread_count(options.threads);
    let bins = bins(site, &settings, threads)?;
    options.progress.reset();
    options.progress.set_length(bins.len() as u64);

    let queue = Queue { bins: &bins, next: AtomicUsize::new(0), tiles: Mutex::default() };
    let peaks = on_threads(threads.min(bins.len()), |_| queue.drain(&settings, options));
    options.progress.finish_and_clear();

    // Tiles are taken in order, so the first failure is the same with any number of threads.
    if let Some((_, failure)) =
        peaks.iter().filter_map(|peak| peak.as_ref().err()).min_by_key(|(index, _)| index)
    {
        bail!("{failure}");
    }
    let stored = queue.tiles.into_inner()?;
    let tiles =
        stored.iter().map(|bytes| Tile::from_bytes(bytes)).collect::<Result<Vec<_>, _>>()?;
    let links = site.markup.links_on(&grid);
    let set =
        TileSet::write(&grid, &tiles, &links, vec![0; TileSet::storage_bytes(&tiles, &links)])?;
    let scratch_peak_bytes = BAKER_BYTES + peaks.into_iter().flatten().max().unwrap_or(0);
    Ok(Baked {
        set,
        scratch_peak_bytes,
        time: site.time + started.elapsed(),
        loose_links: Vec::new(),
    })
}

/// No tile lies beyond the grid's reach, so nothing else would notice geometry out there.
fn check_reach(bounds: &Aabb, settings: &BakeSettings) -> Result<()> {
    let mut tiled = *settings;
    tiled.tile_cells = 1;
    let grid = tiled.grid()?;
    let farthest = (bounds.min - settings.origin).abs().max((bounds.max - settings.origin).abs());
    let cell =
        settings.up.to_world(Vec3::new(grid.cell_size(), grid.cell_height(), grid.cell_size()));
    let limit = Limit::GridReach.maximum();
    if !bounds.is_empty() && (farthest / cell.abs()).max_element() > limit as f32 {
        let [x, y, z] = bounds.center().to_array();
        bail!(
            "the level reaches more than {limit} cells from the grid's origin; remove any stray vertex, \
             move the origin with --origin {x},{y},{z}, or raise --cell-size and --cell-height"
        );
    }
    Ok(())
}

struct Queue<'a> {
    bins: &'a [Bin<'a>],
    next: AtomicUsize,
    tiles: Mutex<Vec<Vec<u8>>>,
}

impl Queue<'_> {
    /// Bakes tiles until none is left. Returns the peak of scratch, or the failed tile's index.
    fn drain(
        &self,
        settings: &BakeSettings,
        options: &Options,
    ) -> Result<usize, (usize, anyhow::Error)> {
        let mut worker = Worker::new(settings, options.memory).map_err(|error| (0, error))?;
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(bin) = self.bins.get(index) else { return Ok(worker.peak) };
            match worker.bake(bin.coord, bin, &mut ()) {
                Ok(tile) => {
                    self.tiles.lock().unwrap_or_else(|poison| poison.into_inner()).extend(tile);
                }
                Err(error) => {
                    self.next.store(self.bins.len(), Ordering::Relaxed);
                    return Err((index, error));
                }
            }
            options.progress.inc(1);
        }
    }
}

/// A stage as the command line spells it.
pub(crate) fn stage_name(stage: Stage) -> String {
    format!("{stage:?}").to_lowercase()
}

pub(crate) fn stage_named(name: &str) -> Option<Stage> {
    Stage::ALL.iter().copied().find(|&stage| stage_name(stage).eq_ignore_ascii_case(name))
}
