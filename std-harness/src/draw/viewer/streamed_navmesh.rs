//! The viewer's navmesh, which a streamer rebakes as obstacles are added and removed.

use anyhow::Result;
use trailcast::{
    BakeSettings, Focus, LiveSize, Mesh, Obstacle, Streamer, Tile, Vec3, Volume,
    draw::{Color, Extract, Extractor},
};

use trailcast_std::{
    BakeOptions, LoadedNavMesh,
    bake::{bake_source, settings_for, source::LevelSource},
};

const MAX_OBSTACLES: usize = 64;

/// The tint of a tile that differs from its original bake.
pub(super) const REBAKED: Color = Color([120, 235, 90, 110]);

pub(super) struct StreamedNavMesh {
    pub(super) settings: BakeSettings,
    pub(super) navmesh: LoadedNavMesh,
    pub(super) streamer: Streamer<Vec<u8>>,
    /// The level's bare triangles. The navmesh's set has their areas, and the volumes.
    mesh: Mesh<Vec<u8>>,
    /// How many tiles are out of date, or `None` once the streamer has settled.
    pub(super) due_tiles: Option<usize>,
}

impl StreamedNavMesh {
    pub(super) fn new(source: &LevelSource<'_>, settings: &BakeSettings) -> Result<Self> {
        let settings = settings_for(source, settings)?;
        let baked = bake_source(source, &settings, &BakeOptions::default())?;
        let scratch = 2 * baked.scratch_peak_bytes.max(settings.scratch_bytes(1));
        // Each obstacle may be in its old tiles and its new ones at once.
        let tiles = baked.set.grid().tiles_in(&source.bounds).count().try_into()?;
        let size = LiveSize::new((8 * MAX_OBSTACLES).min(tiles), MAX_OBSTACLES);
        let (navmesh, streamer) =
            baked.set.into_live(&size.with_scratch_bytes(scratch), |bytes| vec![0; bytes])?;
        let mesh = source.level.mesh_with_object_ids(|data| data)?;
        Ok(Self { settings, navmesh, streamer, mesh, due_tiles: None })
    }

    /// Adds a cylindrical obstacle that is as tall as the agent.
    pub(super) fn drop_obstacle(&mut self, position: Vec3) -> Result<()> {
        let height = self.settings.agent_height;
        self.add(Obstacle::cylinder(position, 0.5 * height, height).into())
    }

    pub(super) fn add(&mut self, obstacle: Volume<'_>) -> Result<()> {
        self.streamer.add_obstacle(obstacle)?;
        self.due_tiles.get_or_insert(0);
        Ok(())
    }

    pub(super) fn clear_obstacles(&mut self) -> Result<()> {
        let handles: Vec<_> = self.streamer.obstacles().map(|(handle, _)| handle).collect();
        self.due_tiles.get_or_insert(0);
        Ok(handles.into_iter().try_for_each(|handle| self.streamer.remove_obstacle(handle))?)
    }

    pub(super) fn obstacles(&self) -> Vec<Volume<'_>> {
        self.streamer.obstacles().map(|(_, obstacle)| obstacle).collect()
    }

    /// Steps the streamer until one more tile is baked, so that tiles appear one at a time.
    pub(super) fn step(&mut self) -> Result<()> {
        while self.due_tiles.take().is_some() {
            let progress = self.streamer.step(
                &mut self.navmesh,
                &self.mesh,
                &[Focus::over(self.mesh.bounds())],
                20_000,
            )?;
            self.due_tiles = (!progress.is_settled).then_some(progress.due);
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
            !is_in_place(tile)
                && original(tile).is_none_or(|other| other.as_bytes() != tile.as_bytes())
        })
    }
}

/// Tints the tiles that have been rebaked.
impl Extract for StreamedNavMesh {
    fn extract(&self, out: &mut Extractor<'_>) {
        let grid = self.navmesh.grid();
        out.with_transform(grid.up().vector() * grid.cell_height(), |out| {
            out.triangles(|writer| {
                let polygons = self.rebaked().flat_map(|tile| tile.polygons());
                polygons
                    .flat_map(|polygon| polygon.surface())
                    .for_each(|vertices| writer.add(vertices, REBAKED));
            });
        });
    }
}
