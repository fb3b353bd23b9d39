//! The memory that a level needs on a device, found by doing here what the device will do.
//!
//! The baker's need depends on the order in which triangles come, so it is measured on the mesh
//! that the device will hold. No size depends on the platform.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use trailcast::{
    Aabb, BakeError, Baker, Buffer, Error, Grid, Mesh, NavMeshSize, Obstacle, Settings, Source,
    Tile, TileCoord, Vec3, Volume, WithVolumes,
};

use crate::{bins::bins, level::Level, markup::Markup, site::Site};

/// The most places at which an obstacle is tried.
const TRIALS: usize = 512;

/// What baking a whole level on a device takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Baking {
    /// The least scratch in which every tile bakes.
    pub scratch_bytes: usize,
    /// The tiles under the level's box. A streamer keeps a slot for the empty ones too.
    pub tile_slots: usize,
    /// What the tiles hold together.
    pub contents: Contents,
    /// The bytes of the largest tile.
    pub largest_tile_bytes: usize,
}

/// What some tiles hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    /// Their bytes in a navmesh's pool.
    pub bytes: usize,
    /// Their polygons.
    pub polygons: usize,
}

impl Contents {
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

impl Baking {
    /// Bakes a level from its `mesh`. The sizes are exact, but that each of `obstacles` adds the
    /// most that any trial obstacle did.
    pub fn measure(
        level: &Level,
        mesh: &Mesh<Vec<u8>>,
        settings: &Settings,
        obstacles: usize,
    ) -> Result<Self> {
        let (grid, markup) = (settings.grid()?, Markup::default());
        let site = Site::new(level, &markup)?;
        let coords: Vec<TileCoord> =
            bins(&site, settings, 1)?.iter().map(|bin| bin.coord).collect();

        // Strips are planned by the room that there is, so only a pass at the final size is proof.
        let mut oven = Oven { settings, scratch: Vec::new() };
        let (mut tiles, mut spots) = (BTreeMap::new(), Vec::new());
        let scratch_bytes = loop {
            let before = oven.scratch.len();
            spots.clear();
            for &coord in &coords {
                let bytes = oven.bake(coord, mesh)?;
                let tile = Tile::from_bytes(&bytes)?;
                spots.extend(tile.polygons().map(|polygon| middle(polygon.corners())));
                tiles.insert(coord, Contents::of(&tile));
            }
            if oven.scratch.len() == before {
                break before;
            }
        };

        let mut growth = Contents::default();
        let stride = spots.len().div_ceil(TRIALS).max(1);
        for &spot in spots.iter().step_by(stride).filter(|_| obstacles > 0) {
            growth = growth.combine(oven.try_obstacle(spot, &grid, mesh, &tiles)?, usize::max);
        }
        let allowance = |each: usize| each.saturating_mul(obstacles);
        let contents = tiles.values().copied().fold(Contents::default(), Contents::plus);
        Ok(Self {
            scratch_bytes: scratch_bytes
                .saturating_add(allowance(oven.scratch.len() - scratch_bytes)),
            tile_slots: grid.tiles_in(&mesh.bounds()).count().try_into()?,
            contents: contents.combine(growth, |level, each| level.saturating_add(allowance(each))),
            largest_tile_bytes: tiles.values().map(|tile| tile.bytes).max().unwrap_or(0),
        })
    }

    /// Room for a copy of every tile, and for their islands.
    pub fn navmesh(&self) -> NavMeshSize {
        NavMeshSize::new(self.tile_slots, self.contents.bytes).with_islands(self.contents.polygons)
    }
}

fn middle(corners: impl ExactSizeIterator<Item = Vec3>) -> Vec3 {
    let count = corners.len() as f32;
    corners.fold(Vec3::ZERO, |sum, corner| sum + corner / count)
}

/// Bakes tiles in a scratch that grows only as far as it must.
struct Oven<'a> {
    settings: &'a Settings,
    scratch: Vec<u8>,
}

impl Oven<'_> {
    /// A tile's bytes.
    fn bake(&mut self, coord: TileCoord, source: &impl Source) -> Result<Vec<u8>> {
        let mut short = self.scratch.len();
        if let Some(tile) = self.bake_in(short, coord, source)? {
            return Ok(tile);
        }
        let (mut enough, mut tile) = loop {
            let more = (2 * short).max(4096);
            if u32::try_from(more).is_err() {
                bail!(
                    "tile {coord} needs more scratch than a baker can address; lower --tile-size"
                );
            }
            match self.bake_in(more, coord, source)? {
                Some(tile) => break (more, tile),
                None => short = more,
            }
        };
        // Buffers are used in whole words.
        while enough - short > 4 {
            let between = short.midpoint(enough) & !3;
            match self.bake_in(between, coord, source)? {
                Some(same) => (enough, tile) = (between, same),
                None => short = between,
            }
        }
        self.scratch.resize(enough, 0);
        Ok(tile)
    }

    /// A tile's bytes, unless so many bytes of scratch are too few.
    fn bake_in(
        &mut self,
        bytes: usize,
        coord: TileCoord,
        source: &impl Source,
    ) -> Result<Option<Vec<u8>>> {
        self.scratch.resize(bytes, 0);
        match Baker::new(self.settings, &mut self.scratch[..])?.bake(coord, source) {
            Ok(tile) => Ok(Some(tile.as_bytes().to_vec())),
            Err(BakeError { cause: Error::Full { buffer: Buffer::BakeScratch, .. }, .. }) => {
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// How much the tiles grow when something the size of the agent stands on a spot.
    fn try_obstacle(
        &mut self,
        spot: Vec3,
        grid: &Grid,
        mesh: &Mesh<Vec<u8>>,
        tiles: &BTreeMap<TileCoord, Contents>,
    ) -> Result<Contents> {
        let radius = grid.agent_radius().max(grid.cell_size());
        let obstacle = [Volume::from(Obstacle::cylinder(spot, radius, grid.agent_height()))];
        // It is grown by the agent's radius, and a tile looks that far beyond itself again.
        let reach = Aabb::centered(spot, Vec3::splat(3.0 * (radius + grid.cell_size())));
        let mut growth = Contents::default();
        for coord in grid.tiles_in(&reach).iter() {
            let Some(&before) = tiles.get(&coord) else { continue };
            let bytes = self.bake(coord, &WithVolumes::new(mesh, &obstacle))?;
            let after = Contents::of(&Tile::from_bytes(&bytes)?);
            growth = growth.plus(after.combine(before, usize::saturating_sub));
        }
        Ok(growth)
    }
}
