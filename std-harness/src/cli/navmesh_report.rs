//! The report on a navmesh that `inspect`, `bake` and `demo` print.

use std::fmt;

use serde::Serialize;
use trailcast::{Aabb, LinkKind, TileSet};

use super::output::vector;
use trailcast_std::{LoadedNavMesh, level::up_name, navmesh::island_areas};

#[derive(Serialize)]
pub(super) struct NavMeshReport {
    pub(super) tiles: usize,
    pub(super) polygons: usize,
    pub(super) walkable_area: f64,
    pub(super) tile_bytes: usize,
    links: usize,
    /// How many of the links are generated, of each kind.
    drops: usize,
    jumps: usize,
    guide_bytes: usize,
    islands: usize,
    largest_island_area: f64,
    bounds: BoundsReport,
    up: &'static str,
    agent_radius: f32,
    agent_height: f32,
    agent_climb: f32,
    cell_size: f32,
    cell_height: f32,
}

impl NavMeshReport {
    pub(super) fn new(navmesh: &LoadedNavMesh) -> Self {
        let grid = navmesh.grid();
        let polygons = || navmesh.tiles().flat_map(|tile| tile.polygons());
        let islands = island_areas(navmesh);
        let links_of = |kind: LinkKind| navmesh.links().filter(|link| link.kind() == kind).count();
        Self {
            tiles: navmesh.tiles().count(),
            polygons: polygons().count(),
            walkable_area: navmesh.tiles().map(|tile| f64::from(tile.walkable_area())).sum(),
            tile_bytes: navmesh.tiles().map(|tile| tile.as_bytes().len()).sum(),
            links: navmesh.links().count(),
            drops: links_of(LinkKind::Drop),
            jumps: links_of(LinkKind::Jump),
            guide_bytes: navmesh.tile_set().map_or(0, TileSet::guide_bytes),
            islands: islands.len(),
            largest_island_area: islands.first().map_or(0.0, |&(_, area)| area),
            bounds: Aabb::around(polygons().flat_map(|polygon| polygon.surface().flatten())).into(),
            up: up_name(grid.up()),
            agent_radius: grid.agent_radius(),
            agent_height: grid.agent_height(),
            agent_climb: grid.agent_climb(),
            cell_size: grid.cell_size(),
            cell_height: grid.cell_height(),
        }
    }
}

impl fmt::Display for NavMeshReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "tiles          {} ({} bytes)", self.tiles, self.tile_bytes)?;
        writeln!(out, "polygons       {}", self.polygons)?;
        if self.drops + self.jumps > 0 {
            let Self { links, drops, jumps, .. } = self;
            writeln!(out, "links          {links} (drops {drops}, jumps {jumps})")?;
        } else if self.links > 0 {
            writeln!(out, "links          {}", self.links)?;
        }
        if self.guide_bytes > 0 {
            writeln!(out, "guide          {} bytes", self.guide_bytes)?;
        }
        writeln!(out, "walkable area  {:.2}", self.walkable_area)?;
        writeln!(
            out,
            "islands        {}, the largest of area {:.2}",
            self.islands, self.largest_island_area
        )?;
        write!(out, "{}", self.bounds)?;
        writeln!(
            out,
            "agent          radius {}, height {}, climb {}",
            self.agent_radius, self.agent_height, self.agent_climb
        )?;
        writeln!(
            out,
            "cells          {} wide, {} high, {} up",
            self.cell_size, self.cell_height, self.up
        )
    }
}

#[derive(Serialize)]
pub(super) struct BoundsReport {
    min: [f32; 3],
    max: [f32; 3],
}

impl From<Aabb> for BoundsReport {
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

impl fmt::Display for BoundsReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "bounds         {} to {}", vector(self.min), vector(self.max))
    }
}
