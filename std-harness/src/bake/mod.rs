//! Bakes a whole level on several threads.
//!
//! A [`Level`], its annotations and the settings come in, and a [`TileSet`] goes out. Triangles are
//! binned by tile, and each thread takes bins from a shared queue. Links are generated after that.

pub mod annotations;
mod bins;
pub mod budget;
pub(crate) mod diagnose;
mod links;
mod reachable;
mod rule_matcher;
mod rules;
mod scratch_search;
pub mod source;
mod threads;
mod worker;

pub(crate) use bins::bin_by_tile;
pub(crate) use reachable::keep_reachable;
pub(crate) use worker::GrowingBaker;

use std::{
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use trailcast::{
    Aabb, BakeSettings, Baker, Grid, Limit, Link, Split, Stage, Tile, TileSet, TileSetData, Vec3,
    VolumeIndex, WithVolumes,
};

use crate::{
    level::Level,
    navmesh::{load_all, with_guide},
};
use annotations::Annotations;
use bins::TileBin;
use links::generate_links;
use scratch_search::ScratchSearch;
use source::LevelSource;
use threads::{run_on_threads, thread_count};
use worker::ScratchTooSmall;

/// The size of the `Baker` struct itself, which the command's scratch figures include.
pub(crate) const BAKER_BYTES: usize = size_of::<Baker<Vec<u8>>>();

/// Options that affect how a bake runs, but not its result.
#[derive(Clone, Debug)]
pub struct BakeOptions {
    /// Bytes of scratch for each thread, the `Baker` struct included. With `None` the scratch grows
    /// as needed.
    pub memory: Option<usize>,
    /// The number of threads. Zero means one for each core.
    pub threads: usize,
    /// Advances by one for each baked tile.
    pub progress: ProgressBar,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self { memory: None, threads: 0, progress: ProgressBar::hidden() }
    }
}

/// A level's tile set, with the time and the memory that baking it took.
#[derive(Debug)]
pub struct BakedLevel {
    /// The tiles. There may be none.
    pub set: TileSet<Vec<u8>>,
    /// The most scratch that any tile needed, the `Baker` struct included.
    pub scratch_peak_bytes: usize,
    /// The time from the level's triangles to the finished tile set.
    pub time: Duration,
    /// The ids of the links that have an end off the navmesh.
    pub(crate) unattached_links: Vec<u32>,
}

/// Bakes a level with no annotations.
pub fn bake(level: &Level, settings: &BakeSettings, options: &BakeOptions) -> Result<BakedLevel> {
    bake_source(&LevelSource::new(level, &Annotations::default())?, settings, options)
}

/// Bakes an annotated level, prunes what its seed points can't reach, and adds any guide.
pub fn bake_source(
    source: &LevelSource<'_>,
    settings: &BakeSettings,
    options: &BakeOptions,
) -> Result<BakedLevel> {
    let mut baked = bake_unpruned(source, settings, options)?;
    let started = Instant::now();
    if !source.annotations.links.is_empty() || !source.annotations.keep_reachable.is_empty() {
        let navmesh = load_all(baked.set.clone())?;
        let ids = baked.set.links().map(|link| link.id);
        baked.unattached_links = ids.filter(|&id| navmesh.link_ends(id).contains(&None)).collect();
        baked.set =
            keep_reachable(&navmesh, &source.annotations.keep_reachable)?.unwrap_or(baked.set);
    }
    if source.annotations.has_guide {
        baked.set = with_guide(&baked.set)?;
    }
    Ok(BakedLevel { time: baked.time + started.elapsed(), ..baked })
}

/// Validates the settings without a level. A tile size of 0 needs the level's bounds, so it is
/// checked as 1.
pub(crate) fn check_settings(settings: &BakeSettings) -> trailcast::Result<()> {
    let mut tiled = *settings;
    tiled.tile_cells = settings.tile_cells.max(1);
    tiled.grid().map(drop)
}

/// Completes the settings for a level: a single tile with no bounds takes the level's. Fails if the
/// settings have no bounds and the level extends beyond the grid's range.
pub(crate) fn settings_for(
    source: &LevelSource<'_>,
    settings: &BakeSettings,
) -> Result<BakeSettings> {
    let mut settings = *settings;
    if settings.bounds.is_none() {
        check_grid_range(&source.bounds, &settings)?;
    }
    if settings.tile_cells == 0 {
        settings.bounds = settings.bounds.or(Some(source.bounds));
    }
    Ok(settings)
}

/// Bakes every tile, without pruning unreachable polygons.
pub(crate) fn bake_unpruned(
    source: &LevelSource<'_>,
    settings: &BakeSettings,
    options: &BakeOptions,
) -> Result<BakedLevel> {
    bake_tiles(source, settings, options, None)
}

/// As [`bake_unpruned`], but for only the tiles that overlap a box, if one is given.
pub(crate) fn bake_tiles(
    source: &LevelSource<'_>,
    settings: &BakeSettings,
    options: &BakeOptions,
    within: Option<&Aabb>,
) -> Result<BakedLevel> {
    let started = Instant::now();
    let settings = settings_for(source, settings)?;
    let grid = settings.grid()?;
    let threads = thread_count(options.threads);
    let mut bins = bin_by_tile(source, &settings, threads)?;
    if let Some(range) = within.map(|bounds| grid.tiles_in(bounds)) {
        bins.retain(|bin| range.contains(bin.coord));
    }
    options.progress.reset();
    options.progress.set_length(bins.len() as u64);

    let volumes: Vec<_> = source.volumes().collect();
    let mut index_storage = vec![0; VolumeIndex::storage_bytes(volumes.len())];
    let volumes = VolumeIndex::new(&volumes, &grid, &mut index_storage)?;
    let queue = TileQueue {
        bins: &bins,
        grid,
        volumes,
        next: AtomicUsize::new(0),
        tiles: Mutex::default(),
    };
    let peaks = run_on_threads(threads.min(bins.len()), |_| queue.drain(&settings, options));
    options.progress.finish_and_clear();

    // Threads take tiles in order, so the earliest failure is the same with any number of threads.
    if let Some((index, failure)) =
        peaks.iter().filter_map(|peak| peak.as_ref().err()).min_by_key(|(index, _)| index)
    {
        if let Some(too_small) = failure.downcast_ref::<ScratchTooSmall>() {
            let needed = queue.least_memory(*index, &settings, too_small.needed)?;
            bail!(
                "{failure}: it needs at least {needed} bytes for the whole level; raise --memory, leave it out, or lower --tile-size"
            );
        }
        bail!("{failure}");
    }
    let stored = queue.tiles.into_inner()?;
    let tiles =
        stored.iter().map(|bytes| Tile::from_bytes(bytes)).collect::<Result<Vec<_>, _>>()?;
    let set_with = |links: &[Link]| {
        let data = TileSetData::new(&settings, source, &tiles).with_links(links);
        TileSet::build(&data, vec![0; data.storage_bytes()])
    };
    let mut links = source.annotations.resolve_links(&grid);
    if settings.generates_links() {
        let set = set_with(&[])?;
        let mesh = source.level.mesh_with_object_ids(|data| data.with_split(Split::Center))?;
        links.extend(generate_links(&set, &settings, &set.source(&mesh)?, threads)?.concat());
    }
    let set = set_with(&links)?;
    let scratch_peak_bytes = BAKER_BYTES + peaks.into_iter().flatten().max().unwrap_or(0);
    Ok(BakedLevel {
        set,
        scratch_peak_bytes,
        time: source.time + started.elapsed(),
        unattached_links: Vec::new(),
    })
}

/// Refuses geometry beyond the grid's range, which no tile covers and which would otherwise be
/// dropped silently.
fn check_grid_range(bounds: &Aabb, settings: &BakeSettings) -> Result<()> {
    let mut tiled = *settings;
    tiled.tile_cells = 1;
    let grid = tiled.grid()?;
    let farthest = (bounds.min - settings.origin).abs().max((bounds.max - settings.origin).abs());
    let cell =
        settings.up.to_world(Vec3::new(grid.cell_size(), grid.cell_height(), grid.cell_size()));
    let limit = Limit::GridReach.maximum();
    if !bounds.is_empty() && (farthest / cell.abs()).max_element() > limit as f32 {
        let [x, y, z] = bounds.center().to_array();
        // The baker refuses these coordinates wherever the origin is.
        let largest = bounds.min.abs().max(bounds.max.abs());
        let steps = Vec3::from(largest.to_array().map(|value| value.next_up() - value));
        if (steps / cell.abs()).max_element() > 0.5 {
            bail!(
                "the level is too far from 0,0,0 for f32 to resolve half a cell; remove any stray vertex, \
                 subtract {x},{y},{z} from its vertices when you export it and from every query, \
                 or raise --cell-size and --cell-height"
            );
        }
        bail!(
            "the level reaches more than {limit} cells from the grid's origin; remove any stray vertex, \
             move the origin with --origin {x},{y},{z}, or raise --cell-size and --cell-height"
        );
    }
    Ok(())
}

/// The bins that the threads share, and the tiles that they have baked.
struct TileQueue<'a> {
    bins: &'a [TileBin<'a>],
    grid: Grid,
    volumes: VolumeIndex<'a>,
    next: AtomicUsize,
    tiles: Mutex<Vec<Vec<u8>>>,
}

impl TileQueue<'_> {
    /// Bakes tiles until none is left. Returns this thread's peak scratch, or the index of the bin
    /// that failed with its error.
    fn drain(
        &self,
        settings: &BakeSettings,
        options: &BakeOptions,
    ) -> Result<usize, (usize, anyhow::Error)> {
        let mut worker = GrowingBaker::new(settings, options.memory).map_err(|error| (0, error))?;
        let mut gathered = Vec::new();
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(bin) = self.bins.get(index) else { return Ok(worker.peak_scratch_bytes) };
            let triangles = bin.gather(&self.grid, &mut gathered);
            match worker.bake(bin.coord, &WithVolumes::indexed(&triangles, &self.volumes), &mut ())
            {
                Ok(tile) => {
                    self.tiles.lock().unwrap_or_else(|poison| poison.into_inner()).push(tile);
                }
                Err(error) => {
                    self.next.store(self.bins.len(), Ordering::Relaxed);
                    return Err((index, error));
                }
            }
            options.progress.inc(1);
        }
    }

    /// The least memory, of `at_least` or more, in which the bins from `first` on all bake.
    fn least_memory(
        &self,
        first: usize,
        settings: &BakeSettings,
        at_least: usize,
    ) -> Result<usize> {
        let mut search = ScratchSearch::new(settings, at_least - BAKER_BYTES);
        let mut gathered = Vec::new();
        for bin in &self.bins[first..] {
            let triangles = bin.gather(&self.grid, &mut gathered);
            search.bake(bin.coord, &WithVolumes::indexed(&triangles, &self.volumes))?;
        }
        Ok(search.scratch_bytes + BAKER_BYTES)
    }
}

/// A stage as the command line spells it.
pub(crate) fn stage_name(stage: Stage) -> String {
    format!("{stage:?}").to_lowercase()
}

pub(crate) fn stage_named(name: &str) -> Option<Stage> {
    Stage::ALL.iter().copied().find(|&stage| stage_name(stage).eq_ignore_ascii_case(name))
}
