//! A navmesh that a streamer keeps current as obstacles are dropped in it.

use anyhow::Result;
use trailcast::{
    BakeSettings, Baker, Focus, NavMeshSize, Obstacle, Streamer, StreamerSize, Tile, Vec3, Volume,
    draw::{Color, Extract, Extractor},
};

use crate::{
    bake::{Options, bake_site, settings_for, site::Site},
    navmesh::{LoadedNavMesh, load_within},
};

const MOST_OBSTACLES: usize = 64;

/// A tile that is no longer the level's own.
pub(super) const REBAKED: Color = Color([120, 235, 90, 110]);

pub(super) struct Live {
    pub(super) settings: BakeSettings,
    pub(super) navmesh: LoadedNavMesh,
    pub(super) streamer: Streamer<Vec<u8>>,
    /// How many tiles are out of date, unless nothing is left to do.
    pub(super) due: Option<usize>,
}

impl Live {
    pub(super) fn new(site: &Site<'_>, settings: &BakeSettings) -> Result<Self> {
        let settings = settings_for(site, settings)?;
        let baked = bake_site(site, &settings, &Options::default())?;
        let scratch = 2 * baked.scratch_peak_bytes.max(settings.scratch_bytes(1));
        let baker = Baker::new(&settings, vec![0; scratch])?;
        let set = baked.set;
        let tiles = baker.grid().tiles_in(&site.bounds).count().try_into()?;
        // Obstacles cut polygons up, so there is room for all to be rebaked and to grow.
        let room = NavMeshSize::new(tiles, 2 * set.as_bytes().len() + MOST_OBSTACLES * 16_384)
            .with_links(set.links().len())
            .with_islands(
                set.tiles().flatten().map(|tile| 2 * tile.polygons().len()).sum::<usize>()
                    + MOST_OBSTACLES * 128,
            );
        let size = StreamerSize::new(tiles, MOST_OBSTACLES).with_corners(0);
        let streamer = Streamer::new(baker, &size, vec![0; size.storage_bytes()])?;
        Ok(Self { settings, navmesh: load_within(room, set)?, streamer, due: None })
    }

    /// Drops a barrel that is as high as the agent.
    pub(super) fn drop_obstacle(&mut self, at: Vec3) -> Result<()> {
        let height = self.settings.agent_height;
        self.add(Obstacle::cylinder(at, 0.5 * height, height).into())
    }

    pub(super) fn add(&mut self, obstacle: Volume<'_>) -> Result<()> {
        self.streamer.add_obstacle(obstacle)?;
        self.due.get_or_insert(0);
        Ok(())
    }

    pub(super) fn clear_obstacles(&mut self) -> Result<()> {
        let handles: Vec<_> = self.streamer.obstacles().map(|(handle, _)| handle).collect();
        self.due.get_or_insert(0);
        Ok(handles.into_iter().try_for_each(|handle| self.streamer.remove_obstacle(handle))?)
    }

    pub(super) fn obstacles(&self) -> Vec<Volume<'_>> {
        self.streamer.obstacles().map(|(_, obstacle)| obstacle).collect()
    }

    /// Works until one more tile is ready, so that each is seen to arrive.
    pub(super) fn step(&mut self, site: &Site<'_>) -> Result<()> {
        while self.due.take().is_some() {
            let progress =
                self.streamer.step(&mut self.navmesh, site, &[Focus::over(site.bounds)], 20_000)?;
            self.due = (!progress.is_settled).then_some(progress.due);
            if progress.baked > 0 {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn rebaked(&self) -> impl Iterator<Item = Tile<'_>> {
        let original = |tile: &Tile<'_>| self.navmesh.tile_set()?.tile(tile.coord()).ok()?;
        let is_in_place = |tile: &Tile<'_>| {
            self.navmesh.tile_set().is_some_and(|set| {
                set.as_bytes().as_ptr_range().contains(&tile.as_bytes().as_ptr())
            })
        };
        self.navmesh.tiles().filter(move |tile| {
            !is_in_place(tile) && original(tile).is_none_or(|it| it.as_bytes() != tile.as_bytes())
        })
    }
}

/// It tints the tiles that have been rebaked.
impl Extract for Live {
    fn extract(&self, out: &mut Extractor<'_>) {
        let grid = self.navmesh.grid();
        out.with_transform(grid.up().vector() * grid.cell_height(), |out| {
            out.triangles(|pen| {
                let polygons = self.rebaked().flat_map(|tile| tile.polygons());
                polygons.flat_map(|it| it.surface()).for_each(|corners| pen.add(corners, REBAKED));
            });
        });
    }
}
