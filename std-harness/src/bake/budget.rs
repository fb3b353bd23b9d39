//! The memory that a level needs on a device, found by doing here what the device will do.
//!
//! The baker's need depends on the order in which triangles come, so it is measured on the mesh
//! that the device will hold. No size depends on the platform.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use trailcast::{
    Aabb, BakeError, BakeSettings, Baker, Buffer, Error, Mesh, NavMeshSize, Obstacle, Polygon,
    Source, Tile, TileCoord, Vec3, Volume, WithVolumes,
};

use super::{bins::bins, markup::Markup, site::Site};
use crate::level::Level;

/// The most places at which an obstacle is tried: all over the level, and again in the tile that
/// needs the most scratch.
const TRIALS: usize = 256;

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
    /// Bakes a level from its `mesh`. The sizes are exact, but for the room for `obstacles`.
    pub fn measure(
        level: &Level,
        mesh: &Mesh<Vec<u8>>,
        settings: &BakeSettings,
        obstacles: usize,
    ) -> Result<Self> {
        let markup = Markup::default();
        let site = Site::new(level, &markup)?;
        let coords: Vec<TileCoord> =
            bins(&site, settings, 1)?.iter().map(|bin| bin.coord).collect();

        let mut oven = Oven { settings, scratch_bytes: 0, hungriest: TileCoord::default() };
        // Strips are planned by the room that there is, so only a pass at the final size is proof.
        let (baked, scratch_bytes) = loop {
            let before = oven.scratch_bytes;
            let baked =
                coords.iter().map(|&coord| oven.bake(coord, mesh)).collect::<Result<Vec<_>>>()?;
            if oven.scratch_bytes == before {
                break (baked, before);
            }
        };
        let tiles =
            baked.iter().map(|bytes| Tile::from_bytes(bytes).map(|tile| (tile.coord(), tile)));
        let tiles: Tiles<'_> = tiles.collect::<Result<_, _>>()?;
        let contents = || tiles.values().map(Contents::of);

        let growth =
            if obstacles > 0 { oven.try_obstacles(mesh, &tiles)? } else { Contents::default() };
        // One that has moved may still be in its old tiles when its new ones are baked, and
        // the trials may have missed the worst place.
        let with_obstacles = |level: usize, each: usize| {
            level.saturating_add(each.saturating_mul(2 * obstacles + 1))
        };
        Ok(Self {
            scratch_bytes: with_obstacles(scratch_bytes, oven.scratch_bytes - scratch_bytes),
            tile_slots: settings.grid()?.tiles_in(&mesh.bounds()).count().try_into()?,
            contents: contents()
                .fold(Contents::default(), Contents::plus)
                .combine(growth, with_obstacles),
            largest_tile_bytes: contents().map(|tile| tile.bytes).max().unwrap_or(0),
        })
    }

    /// Room for a copy of every tile, and for their islands.
    pub fn navmesh(&self) -> NavMeshSize {
        NavMeshSize::new(self.tile_slots, self.contents.bytes).with_islands(self.contents.polygons)
    }
}

type Tiles<'a> = BTreeMap<TileCoord, Tile<'a>>;

/// Bakes tiles in a scratch that grows only as far as it must.
struct Oven<'a> {
    settings: &'a BakeSettings,
    scratch_bytes: usize,
    /// The last tile that made it grow.
    hungriest: TileCoord,
}

impl Oven<'_> {
    /// A tile's bytes.
    fn bake(&mut self, coord: TileCoord, source: &impl Source) -> Result<Vec<u8>> {
        let bake_in =
            |bytes: usize| match Baker::new(self.settings, vec![0; bytes])?.bake(coord, source) {
                Ok(tile) => anyhow::Ok(Some(tile.as_bytes().to_vec())),
                Err(BakeError {
                    cause: Error::Full { buffer: Buffer::BakeScratch, .. }, ..
                }) => Ok(None),
                Err(error) => Err(error.into()),
            };
        let mut short = self.scratch_bytes;
        let mut enough = self.scratch_bytes;
        let tile = loop {
            if let Some(tile) = bake_in(enough)? {
                break tile;
            }
            (short, enough, self.hungriest) = (enough, (2 * enough).max(4096), coord);
            if u32::try_from(enough).is_err() {
                bail!(
                    "tile {coord} needs more scratch than a baker can address; lower --tile-size"
                );
            }
        };
        // Buffers are used in whole words.
        while enough - short > 4 {
            let between = short.midpoint(enough) & !3;
            if bake_in(between)?.is_some() { enough = between } else { short = between }
        }
        self.scratch_bytes = enough;
        Ok(tile)
    }

    /// The most that the tiles grow by, when something the size of the agent stands here or there.
    fn try_obstacles(&mut self, mesh: &Mesh<Vec<u8>>, tiles: &Tiles<'_>) -> Result<Contents> {
        let grid = self.settings.grid()?;
        let radius = grid.agent_radius().max(grid.cell_size());
        // It is grown by the agent's radius, and a tile looks that far beyond itself again.
        let reach = Vec3::splat(3.0 * (radius + grid.cell_size()));
        let mut most = Contents::default();
        for spot in [spots(tiles.values()), spots(tiles.get(&self.hungriest))].concat() {
            let obstacle = [Volume::from(Obstacle::cylinder(spot, radius, grid.agent_height()))];
            let mut growth = Contents::default();
            for before in grid
                .tiles_in(&Aabb::centered(spot, reach))
                .iter()
                .filter_map(|coord| tiles.get(&coord))
            {
                let after = self.bake(before.coord(), &WithVolumes::new(mesh, &obstacle))?;
                let after = Contents::of(&Tile::from_bytes(&after)?);
                growth = growth.plus(after.combine(Contents::of(before), usize::saturating_sub));
            }
            most = most.combine(growth, usize::max);
        }
        Ok(most)
    }
}

/// Points spread over some tiles: from the middle of each polygon, part of the way to each corner.
fn spots<'a>(tiles: impl IntoIterator<Item = &'a Tile<'a>>) -> Vec<Vec3> {
    let within = |polygon: Polygon<'a>| {
        let count = polygon.corners().len() as f32;
        let middle = polygon.corners().fold(Vec3::ZERO, |sum, corner| sum + corner / count);
        polygon.corners().flat_map(move |corner| [0.3, 0.7].map(|part| middle.lerp(corner, part)))
    };
    let all: Vec<Vec3> = tiles.into_iter().flat_map(Tile::polygons).flat_map(within).collect();
    all.iter().copied().step_by(all.len().div_ceil(TRIALS).max(1)).collect()
}
