//! `trailcast inspect`.

use std::fmt;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use trailcast::{Aabb, UpAxis};

use super::{
    flags::LevelFlags,
    output::{Output, number, vector},
};
use crate::read::{self, Input, LoadedNavMesh};

#[derive(Args)]
#[command(mut_arg("path", |path| path.value_name("LEVEL|NAV").help("A level (a Wavefront OBJ file) or a navmesh")))]
pub(super) struct Inspect {
    #[command(flatten)]
    file: LevelFlags,
}

impl Inspect {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        match read::input(&self.file.path, self.file.scale)? {
            Input::NavMesh(navmesh) => output.print(&NavMeshReport::new(&navmesh)),
            Input::Level(level) => output.print(&LevelReport {
                triangles: level.indices().count(),
                vertices: level.vertices.len(),
                surface_area: level.surface_area(),
                bounds: level.bounds().into(),
                shapes: level.objects.iter().map(|object| &*object.name).collect(),
            }),
        }
    }
}

#[derive(Serialize)]
struct Bounds {
    min: [f32; 3],
    max: [f32; 3],
}

impl From<Aabb> for Bounds {
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "bounds         {} to {}", vector(self.min), vector(self.max))
    }
}

#[derive(Serialize)]
struct LevelReport<'a> {
    triangles: usize,
    vertices: usize,
    surface_area: f64,
    bounds: Bounds,
    shapes: Vec<&'a str>,
}

impl fmt::Display for LevelReport<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;
        writeln!(out, "triangles      {}", self.triangles)?;
        writeln!(out, "vertices       {}", self.vertices)?;
        writeln!(out, "surface area   {}", number(self.surface_area))?;
        write!(out, "{}", self.bounds)?;
        let (names, more) = (
            &self.shapes[..self.shapes.len().min(SHOWN)],
            if self.shapes.len() > SHOWN { ", ..." } else { "" },
        );
        writeln!(out, "shapes         {}: {}{more}", self.shapes.len(), names.join(", "))
    }
}

#[derive(Serialize)]
pub(super) struct NavMeshReport {
    pub(super) tiles: usize,
    pub(super) polygons: usize,
    pub(super) walkable_area: f64,
    pub(super) tile_bytes: usize,
    bounds: Bounds,
    up: &'static str,
    agent_radius: f32,
    agent_height: f32,
    agent_climb: f32,
    cell_size: f32,
    cell_height: f32,
}

impl NavMeshReport {
    pub(super) fn new(navmesh: &LoadedNavMesh) -> Self {
        let (grid, polygons) =
            (navmesh.grid(), || navmesh.tiles().flat_map(|tile| tile.polygons()));
        Self {
            tiles: navmesh.tiles().count(),
            polygons: polygons().count(),
            walkable_area: navmesh.tiles().map(|tile| f64::from(tile.walkable_area())).sum(),
            tile_bytes: navmesh.tiles().map(|tile| tile.as_bytes().len()).sum(),
            bounds: Aabb::around(polygons().flat_map(|polygon| polygon.surface().flatten())).into(),
            up: if grid.up() == UpAxis::Y { "y" } else { "z" },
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
        writeln!(out, "walkable area  {:.2}", self.walkable_area)?;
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
