//! Bakes a whole level on several threads.
//!
//! A [`Level`], its annotations and the settings come in, and a [`TileSet`] goes out. Triangles are
//! binned by tile, and each thread takes bins from a shared queue. Links are generated after that.

mod bins;
pub mod budget;
mod diagnose;
mod idle_volumes;
mod links;
mod reachable;
mod rule_matcher;
mod rules;
mod scratch_search;
pub mod source;
mod stored_tile;
mod threads;
mod worker;

pub use bins::bin_by_tile;
pub use reachable::keep_reachable;
pub use stored_tile::StoredTile;
pub use worker::GrowingBaker;

pub(crate) use threads::{run_on_threads, thread_count};

use std::{
    fmt,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use crate::memory;
use anyhow::{Result, bail};
use trailcast::{
    Aabb, BakeError, BakeSettings, Baker, Error, Grid, Limit, Link, Split, Stage, TileSet,
    TileSetData, Vec3, VolumeIndex, WithVolumes,
};

use crate::annotations::Annotations;
use crate::{
    level::Level,
    navmesh::{copy_of, load_all, unattached_links, with_guide},
};
use bins::TileBin;
use links::generate_links;
use scratch_search::ScratchSearch;
use source::LevelSource;
use worker::ScratchTooSmall;

/// The size of the `Baker` struct itself, which the command's scratch figures include.
pub const BAKER_BYTES: usize = size_of::<Baker<Vec<u8>>>();

/// Options that affect how a bake runs, but not its result.
#[derive(Clone, Default)]
pub struct BakeOptions {
    /// The most bytes of scratch for each thread, the `Baker` struct included. With `None` the scratch
    /// grows as needed.
    pub memory: Option<usize>,
    /// The most threads. Zero means one for each core, and there are never more.
    pub threads: usize,
    /// Set by [`Self::with_progress`].
    pub progress: Option<Arc<ProgressCallback>>,
}

type ProgressCallback = dyn Fn(usize, usize) + Send + Sync;

impl BakeOptions {
    /// Has `callback` told how many tiles are done, and how many there are: once at the start, and
    /// then after each tile. The calls come from any of the bake's threads, one at a time and in order.
    #[must_use]
    pub fn with_progress(self, callback: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(callback)), ..self }
    }

    fn report(&self, done: usize, total: usize) {
        self.progress.iter().for_each(|callback| callback(done, total));
    }
}

impl fmt::Debug for BakeOptions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("BakeOptions");
        fields.field("memory", &self.memory).field("threads", &self.threads).finish_non_exhaustive()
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
    /// What may not be as the user meant it, such as a link with an end off the navmesh.
    pub warnings: Vec<String>,
}

/// Bakes a level with no annotations.
pub fn bake(level: &Level, settings: &BakeSettings, options: &BakeOptions) -> Result<BakedLevel> {
    bake_source(&LevelSource::new(level, &Annotations::default())?, settings, options)
}

/// As [`bake_source`], but fails with the likely cause if nothing is walkable.
pub fn bake_nonempty(
    source: &LevelSource<'_>,
    settings: &BakeSettings,
    options: &BakeOptions,
) -> Result<BakedLevel> {
    let mut baked = bake_source(source, settings, options)?;
    let settings = &settings_for(source, settings)?;
    if baked.set.coords().len() > 0 {
        baked.warnings.extend(diagnose::wrong_up_axis(source.level, settings));
        return Ok(baked);
    }
    if source.annotations.affects_polygons()
        && bake(source.level, settings, options)?.set.coords().len() > 0
    {
        bail!(
            "nothing is walkable: blocked areas, volumes or solids take away all the ground that there is"
        );
    }
    bail!("nothing is walkable{}", diagnose::empty_bake(source, settings));
}

/// Bakes an annotated level, prunes what its seed points can't reach, and adds any guide.
pub fn bake_source(
    source: &LevelSource<'_>,
    settings: &BakeSettings,
    options: &BakeOptions,
) -> Result<BakedLevel> {
    source.annotations.check(&settings_for(source, settings)?).map_err(anyhow::Error::msg)?;
    let mut baked = bake_unpruned(source, settings, options)?;
    let started = Instant::now();
    if !source.annotations.links.is_empty() || !source.annotations.keep_reachable.is_empty() {
        let navmesh = load_all(copy_of(&baked.set)?)?;
        baked.warnings.extend(unattached_links(&navmesh));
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
pub fn check_settings(settings: &BakeSettings) -> trailcast::Result<()> {
    let mut tiled = *settings;
    tiled.tile_cells = settings.tile_cells.max(1);
    tiled.grid().map(drop)
}

/// Completes the settings for a level: a map adapts them, and a single tile with no bounds takes the
/// level's. Fails if the settings have no bounds and the level extends beyond the grid's range.
pub fn settings_for(source: &LevelSource<'_>, settings: &BakeSettings) -> Result<BakeSettings> {
    let mut settings = source.level.map.map_or(*settings, |map| map.adapt(settings));
    if settings.bounds.is_none() {
        check_grid_range(&source.bounds, &settings)?;
    }
    if settings.tile_cells == 0 {
        settings.bounds = settings.bounds.or(Some(source.bounds));
    }
    Ok(settings)
}

/// Bakes every tile, without pruning unreachable polygons.
pub fn bake_unpruned(
    source: &LevelSource<'_>,
    settings: &BakeSettings,
    options: &BakeOptions,
) -> Result<BakedLevel> {
    bake_tiles(source, settings, options, None)
}

/// As [`bake_unpruned`], but for only the tiles that overlap a box, if one is given.
pub fn bake_tiles(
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
    options.report(0, bins.len());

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

    // Threads take tiles in order, so the earliest failure is the same with any number of threads.
    if let Some((index, failure)) =
        peaks.iter().filter_map(|peak| peak.as_ref().err()).min_by_key(|(index, _)| index)
    {
        if let Some(too_small) = failure.downcast_ref::<ScratchTooSmall>() {
            let needed = queue.least_memory(*index, &settings, too_small.needed)?;
            bail!(
                "{failure}: it needs at least {needed} bytes for the whole level; raise \
                 `BakeOptions::memory`, leave it out, or lower `BakeSettings::tile_cells`"
            );
        }
        if let Some(BakeError { cause: Error::Limit(Limit::TileHeight), .. }) =
            failure.downcast_ref()
        {
            bail!(diagnose::tall_tile(&bins[*index], &grid));
        }
        bail!("{failure}");
    }
    let stored = queue.tiles.into_inner()?;
    let tiles = stored.iter().map(StoredTile::view).collect::<Result<Vec<_>, _>>()?;
    let set_with = |links: &[Link]| {
        let data = TileSetData::new(&settings, source, &tiles).with_links(links);
        anyhow::Ok(TileSet::build(&data, memory::zeroed(data.storage_bytes(), "hold its tiles")?)?)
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
        warnings: idle_volumes::warnings(source, &bins, &grid),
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
                 or raise `BakeSettings::cell_size` and `BakeSettings::cell_height`"
            );
        }
        bail!(
            "the level reaches more than {limit} cells from the grid's origin; remove any stray vertex, \
             move the origin with `BakeSettings::origin` {x},{y},{z}, or raise `BakeSettings::cell_size` and `BakeSettings::cell_height`"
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
    tiles: Mutex<Vec<StoredTile>>,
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
                    let mut tiles = self.tiles.lock().unwrap_or_else(|poison| poison.into_inner());
                    tiles.push(tile);
                    options.report(tiles.len(), self.bins.len());
                }
                Err(error) => {
                    self.next.store(self.bins.len(), Ordering::Relaxed);
                    return Err((index, error));
                }
            }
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
pub fn stage_name(stage: Stage) -> String {
    format!("{stage:?}").to_lowercase()
}

pub fn stage_named(name: &str) -> Option<Stage> {
    Stage::ALL.iter().copied().find(|&stage| stage_name(stage).eq_ignore_ascii_case(name))
}
