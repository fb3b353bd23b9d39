//! Measures the memory that a device needs to bake a level, by running the same bakes here.
//!
//! The baker's scratch depends on the order of the triangles, so it is measured on the mesh that
//! the device will hold. No size depends on the platform.

use std::collections::BTreeMap;

use anyhow::Result;
use trailcast::{
    Aabb, BakeSettings, Mesh, NavMeshSize, Obstacle, Polygon, Source, StreamerSize, Tile,
    TileCoord, TileSet, TileSetData, Vec3, Volume, WithVolumes,
};

use super::{
    bins::bin_by_tile, links::generate_links, scratch_search::ScratchSearch, source::LevelSource,
};
use crate::annotations::Annotations;
use crate::level::Level;

/// The most positions at which an obstacle is tried, in each of two passes: over the whole level,
/// and over the tile that needs the most scratch.
const MAX_OBSTACLE_SAMPLES: usize = 256;

/// The allowance for the links that an obstacle adds, by being jumped over or by shutting a walk.
const LINKS_PER_OBSTACLE: usize = 8;

/// The memory needed to bake a whole level on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceBakeBudget {
    /// The smallest scratch in which every tile bakes.
    pub scratch_bytes: usize,
    /// The number of tiles under the level's bounding box. A streamer keeps a slot for empty tiles
    /// too.
    pub tile_slots: usize,
    /// The number of tiles that have triangles.
    pub covered_tiles: usize,
    /// The totals over all the tiles, with the allowance for obstacles.
    pub totals: TileTotals,
    /// The bytes of that allowance.
    pub obstacle_bytes: usize,
    /// The bytes of the largest tile.
    pub largest_tile_bytes: usize,
    /// The generated links, with the allowance for obstacles.
    pub links: usize,
    /// The most of them that start in one tile, or `None` if the settings generate none.
    pub links_per_tile: Option<usize>,
}

/// The bytes and polygons of a set of tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TileTotals {
    /// The bytes that the tiles take in a navmesh's pool.
    pub bytes: usize,
    /// The number of polygons.
    pub polygons: usize,
}

impl TileTotals {
    fn of(tile: &Tile<'_>) -> Self {
        let bytes = if tile.is_empty() { 0 } else { tile.as_bytes().len() };
        Self { bytes, polygons: tile.polygons().len() }
    }

    fn combine(self, other: Self, each: impl Fn(usize, usize) -> usize) -> Self {
        Self { bytes: each(self.bytes, other.bytes), polygons: each(self.polygons, other.polygons) }
    }

    fn plus(self, other: Self) -> Self {
        self.combine(other, usize::saturating_add)
    }
}

impl DeviceBakeBudget {
    /// Bakes a level from its `mesh`. The sizes are exact, except that the allowance for
    /// `obstacles` is an estimate.
    pub fn measure(
        level: &Level,
        mesh: &Mesh<Vec<u8>>,
        settings: &BakeSettings,
        obstacles: usize,
    ) -> Result<Self> {
        Self::measure_source(level, (mesh, &mesh.bounds()), settings, obstacles)
    }

    /// As [`Self::measure`], for any source of the level's triangles and its bounds.
    pub fn measure_source(
        level: &Level,
        (source, bounds): (&(impl Source + Sync), &Aabb),
        settings: &BakeSettings,
        obstacles: usize,
    ) -> Result<Self> {
        let annotations = Annotations::default();
        let bare = LevelSource::new(level, &annotations)?;
        let coords: Vec<TileCoord> =
            bin_by_tile(&bare, settings, 1)?.iter().map(|bin| bin.coord).collect();

        let mut search = ScratchSearch::new(settings, 0);
        // The baker sizes its raster strips to fit its scratch, so only a whole pass at the final
        // size proves that the size suffices.
        let (baked, scratch_bytes) = loop {
            let before = search.scratch_bytes;
            let baked = coords
                .iter()
                .map(|&coord| search.bake(coord, source))
                .collect::<Result<Vec<_>>>()?;
            if search.scratch_bytes == before {
                break (baked, before);
            }
        };
        let tiles = baked.iter().map(|stored| stored.view().map(|tile| (tile.coord(), tile)));
        let tiles: TilesByCoord<'_> = tiles.collect::<Result<_, _>>()?;
        let contents = || tiles.values().map(TileTotals::of);

        let growth = if obstacles > 0 {
            search.max_obstacle_growth(source, &tiles)?
        } else {
            TileTotals::default()
        };
        // Allow twice for each obstacle, since a moved one may still be in its old tiles when its
        // new tiles are baked. Allow once more, since the samples may have missed the worst
        // position.
        let with_obstacles = |level: usize, each: usize| {
            level.saturating_add(each.saturating_mul(2 * obstacles + 1))
        };
        let link_counts = count_links(settings, source, &tiles)?;
        let with_links_of_obstacles = |links: usize| links + 2 * obstacles * LINKS_PER_OBSTACLE;
        Ok(Self {
            links: link_counts.map_or(0, |[all, _]| with_links_of_obstacles(all)),
            links_per_tile: link_counts.map(|[_, most]| with_links_of_obstacles(most).max(1)),
            scratch_bytes: with_obstacles(scratch_bytes, search.scratch_bytes - scratch_bytes),
            tile_slots: settings.grid()?.tiles_in(bounds).count().try_into()?,
            totals: contents()
                .fold(TileTotals::default(), TileTotals::plus)
                .combine(growth, with_obstacles),
            covered_tiles: coords.len(),
            obstacle_bytes: with_obstacles(0, growth.bytes),
            largest_tile_bytes: contents().map(|tile| tile.bytes).max().unwrap_or(0),
        })
    }

    /// How many stored tiles so many obstacles can change at a time, and the pool for their
    /// replacements. A moved obstacle may be in four old tiles and four new ones.
    pub fn changed_tiles(&self, obstacles: usize) -> (usize, usize) {
        let tiles = (8 * obstacles).min(self.covered_tiles);
        (tiles, (tiles * self.largest_tile_bytes + self.obstacle_bytes).min(self.totals.bytes))
    }

    /// The capacity of a navmesh that holds a copy of every tile, and tracks islands.
    pub fn navmesh(&self) -> NavMeshSize {
        let tiles = NavMeshSize::new(self.tile_slots, self.totals.bytes);
        tiles.with_links(self.links).with_islands(self.totals.polygons)
    }

    /// The capacity of a streamer that keeps so many tiles and obstacles.
    pub fn streamer(&self, tiles: usize, obstacles: usize) -> StreamerSize {
        let size = StreamerSize::new(tiles, obstacles);
        self.links_per_tile.map_or(size, |links| size.with_generated_links(links))
    }
}

/// The links that the settings generate, if any: all of them, and the most in one tile.
fn count_links(
    settings: &BakeSettings,
    source: &(impl Source + Sync),
    tiles: &TilesByCoord<'_>,
) -> Result<Option<[usize; 2]>> {
    if !settings.generates_links() {
        return Ok(None);
    }
    let tiles: Vec<Tile<'_>> = tiles.values().copied().collect();
    let data = TileSetData::new(settings, source, &tiles);
    let set = TileSet::build(&data, vec![0; data.storage_bytes()])?;
    let links = generate_links(&set, settings, source, 1)?;
    let counts = links.iter().map(Vec::len);
    Ok(Some([counts.clone().sum(), counts.max().unwrap_or(0)]))
}

type TilesByCoord<'a> = BTreeMap<TileCoord, Tile<'a>>;

impl ScratchSearch<'_> {
    /// The most that one agent-sized obstacle adds to the tiles, over a sample of positions.
    fn max_obstacle_growth(
        &mut self,
        source: &impl Source,
        tiles: &TilesByCoord<'_>,
    ) -> Result<TileTotals> {
        let grid = self.settings.grid()?;
        let radius = grid.agent_radius().max(grid.cell_size());
        // The obstacle is grown by the agent's radius, and each tile's border adds that much again.
        let reach = Vec3::splat(3.0 * (radius + grid.cell_size()));
        let mut max_growth = TileTotals::default();
        for position in
            [sample_points(tiles.values()), sample_points(tiles.get(&self.peak_tile))].concat()
        {
            let obstacle =
                [Volume::from(Obstacle::cylinder(position, radius, grid.agent_height()))];
            let mut growth = TileTotals::default();
            for before in grid
                .tiles_in(&Aabb::centered(position, reach))
                .iter()
                .filter_map(|coord| tiles.get(&coord))
            {
                let after = self.bake(before.coord(), &WithVolumes::new(source, &obstacle))?;
                let after = TileTotals::of(&after.view()?);
                growth = growth.plus(after.combine(TileTotals::of(before), usize::saturating_sub));
            }
            max_growth = max_growth.combine(growth, usize::max);
        }
        Ok(max_growth)
    }
}

/// Points spread over the tiles' polygons, on the lines from each polygon's centroid to its
/// vertices.
fn sample_points<'a>(tiles: impl IntoIterator<Item = &'a Tile<'a>>) -> Vec<Vec3> {
    let within = |polygon: Polygon<'a>| {
        let count = polygon.corners().len() as f32;
        let centroid = polygon.corners().fold(Vec3::ZERO, |sum, vertex| sum + vertex / count);
        polygon
            .corners()
            .flat_map(move |vertex| [0.3, 0.7].map(|fraction| centroid.lerp(vertex, fraction)))
    };
    let all: Vec<Vec3> = tiles.into_iter().flat_map(Tile::polygons).flat_map(within).collect();
    all.iter().copied().step_by(all.len().div_ceil(MAX_OBSTACLE_SAMPLES).max(1)).collect()
}
