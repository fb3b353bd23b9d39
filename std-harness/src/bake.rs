//! Bakes a whole level: finds its tiles, and shares them among threads.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use indicatif::ProgressBar;
use trailcast::{
    Aabb, BakeError, Baker, Buffer, Error, Ground, Limit, NavFilter, NavPoint, Observer, Settings,
    Source, Tile, TileCoord, TileSet, Vec3,
};

use crate::{
    bins::{Bin, bins},
    level::Level,
    markup::Markup,
    read::{LoadedNavMesh, load_all},
    site::Site,
    threads::{on_threads, thread_count},
};

/// A baker's own struct, which scratch figures count.
pub const BAKER_BYTES: usize = size_of::<Baker<Vec<u8>>>();

/// How to bake, apart from what changes the result.
#[derive(Clone, Debug)]
pub struct Options {
    /// Scratch for each thread, [`BAKER_BYTES`] included. Without it the scratch grows as needed.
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
    /// The most scratch that any tile needed, [`BAKER_BYTES`] included.
    pub scratch_peak_bytes: usize,
    /// From the level's triangles to the finished set.
    pub time: Duration,
    /// The ids of the links that have an end with no ground.
    pub loose_links: Vec<u32>,
}

/// Bakes a level with no markup.
pub fn bake(level: &Level, settings: &Settings, options: &Options) -> Result<Baked> {
    bake_site(&Site::new(level, &Markup::default())?, settings, options)
}

/// Bakes a level with its markup.
pub fn bake_site(site: &Site<'_>, settings: &Settings, options: &Options) -> Result<Baked> {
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
pub(crate) fn check_settings(settings: &Settings) -> trailcast::Result<()> {
    let mut tiled = *settings;
    tiled.tile_cells = settings.tile_cells.max(1);
    tiled.grid().map(drop)
}

/// With a tile size of 0 and no bounds, the bounds are the level's.
pub(crate) fn settings_for(site: &Site<'_>, settings: &Settings) -> Result<Settings> {
    let mut settings = *settings;
    if settings.bounds.is_none() {
        check_reach(&site.bounds, &settings)?;
    }
    if settings.tile_cells == 0 {
        settings.bounds = settings.bounds.or(Some(site.bounds));
    }
    Ok(settings)
}

/// The point of a navmesh that a path from `point` would start at.
pub(crate) fn snap(navmesh: &LoadedNavMesh, point: Vec3) -> trailcast::Result<Option<NavPoint>> {
    let grid = navmesh.grid();
    navmesh.nearest(point, (grid.up().vector() + 1.0) * grid.agent_height())
}

/// Only what can be reached from the points, if there are any.
pub(crate) fn keep_reachable(
    navmesh: &LoadedNavMesh,
    points: &[Vec3],
) -> Result<Option<TileSet<Vec<u8>>>> {
    if points.is_empty() {
        return Ok(None);
    }
    let on_mesh = |&point: &Vec3| {
        let Vec3 { x, y, z } = point;
        let advice = "`trailcast explain` without it says why";
        snap(navmesh, point)?.with_context(|| {
            format!("the point to keep, {x},{y},{z}, is not on the navmesh; {advice}")
        })
    };
    let (points, navigator) =
        (points.iter().map(on_mesh).collect::<Result<Vec<_>>>()?, navmesh.navigator_with(Anywhere));
    let mut scratch = vec![0; navigator.reachable_scratch_bytes()];
    Ok(Some(navigator.write_reachable(
        &points,
        &mut scratch,
        vec![0; navigator.reachable_set_bytes()],
    )?))
}

/// A link that is shut now may be opened at run time.
struct Anywhere;

impl NavFilter for Anywhere {
    fn passes(&self, _: &Ground<'_>) -> bool {
        true
    }
}

/// Bakes every tile, whether or not it can be reached.
pub(crate) fn bake_everything(
    site: &Site<'_>,
    settings: &Settings,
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
    let set = TileSet::write(&grid, &tiles, &links, vec![0; TileSet::bytes_for(&tiles, &links)])?;
    let scratch_peak_bytes = BAKER_BYTES + peaks.into_iter().flatten().max().unwrap_or(0);
    Ok(Baked {
        set,
        scratch_peak_bytes,
        time: site.time + started.elapsed(),
        loose_links: Vec::new(),
    })
}

/// No tile lies beyond the grid's reach, so nothing else would notice geometry out there.
fn check_reach(bounds: &Aabb, settings: &Settings) -> Result<()> {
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
        settings: &Settings,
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

pub(crate) struct Worker<'a> {
    settings: &'a Settings,
    baker: Baker<Vec<u8>>,
    may_grow: bool,
    peak: usize,
}

impl<'a> Worker<'a> {
    pub(crate) fn new(settings: &'a Settings, memory: Option<usize>) -> Result<Self> {
        let bytes = memory.map_or_else(
            || settings.scratch_bytes(1),
            |memory| Ok(memory.saturating_sub(BAKER_BYTES)),
        )?;
        Ok(Self {
            settings,
            baker: new_baker(settings, bytes)?,
            may_grow: memory.is_none(),
            peak: 0,
        })
    }

    /// A tile's bytes, unless it is empty.
    pub(crate) fn bake(
        &mut self,
        coord: TileCoord,
        source: &impl Source,
        observer: &mut impl Observer,
    ) -> Result<Option<Vec<u8>>> {
        self.baker.start(coord);
        loop {
            match self.baker.step(source, u32::MAX, observer).map(|step| step.tile) {
                Ok(None) => {}
                Ok(Some(tile)) => {
                    let bytes = (!tile.is_empty()).then(|| tile.as_bytes().to_vec());
                    self.peak = self.peak.max(self.baker.scratch_usage().high_water);
                    return Ok(bytes);
                }
                Err(BakeError {
                    cause: Error::Full { buffer: Buffer::BakeScratch, had, needed },
                    stage,
                    ..
                }) => {
                    if !self.may_grow || had >= MAX_SCRATCH {
                        let needed = needed + BAKER_BYTES;
                        bail!(
                            "tile {coord}, while {stage}: the baker's scratch is too small: it needs at least {needed} bytes; \
                             raise --memory, leave it out, or lower --tile-size"
                        );
                    }
                    self.baker = new_baker(self.settings, needed.max(had.saturating_mul(2)))?;
                    self.baker.start(coord);
                }
                Err(error) => return Err(anyhow!(error)),
            }
        }
    }
}

/// All that a baker can address.
const MAX_SCRATCH: usize = u32::MAX as usize;

fn new_baker(settings: &Settings, bytes: usize) -> Result<Baker<Vec<u8>>> {
    Ok(Baker::new(settings, vec![0; bytes.min(MAX_SCRATCH)])?)
}
