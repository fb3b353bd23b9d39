//! `trailcast inspect`.

use std::fmt;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Serialize;
use trailcast::{Aabb, Mesh, MeshData, Split, UpAxis};

use super::{
    flags::LevelFlags,
    output::{Output, number, vector},
};
use crate::{
    level::{Level, build_mesh},
    read::{Input, LoadedNavMesh},
    survey::Survey,
};

#[derive(Args)]
#[command(mut_arg("path", |path| path.value_name("LEVEL|NAV").help("A level (OBJ, glTF, GLB, STL or .gset) or a navmesh")))]
pub(super) struct Inspect {
    #[command(flatten)]
    file: LevelFlags,
    /// How to cut the tree that is described
    #[arg(long, default_value = "sah")]
    split: SplitFlag,
    /// The most triangles in one of its leaves
    #[arg(long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u8).range(1..=8))]
    leaf_size: u8,
    /// The depth of its deepest leaf, where the root's is 1
    #[arg(long, value_name = "N", default_value = "19", value_parser = clap::value_parser!(u8).range(2..=19))]
    max_depth: u8,
    /// Store each vertex once, in about half the bytes
    #[arg(long)]
    compact: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum SplitFlag {
    Center,
    Average,
    Sah,
}

impl Inspect {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let level = match self.file.read_any()? {
            Input::NavMesh(navmesh) => return output.print(&NavMeshReport::new(&navmesh)),
            Input::Level(level) => level,
        };
        let mesh = self.build(&level)?;
        output.print(&LevelReport {
            triangles: mesh.triangle_count(),
            vertices: level.vertices.len(),
            surface_area: level.surface_area(),
            bounds: level.bounds().into(),
            survey: Survey::new(&level, &mesh),
            shapes: level.objects.iter().map(|object| &*object.name).collect(),
            materials: level.materials.iter().map(String::as_str).collect(),
            tree: TreeReport::new(&mesh),
        })
    }

    fn build(&self, level: &Level) -> Result<Mesh<Vec<u8>>> {
        let split = match self.split {
            SplitFlag::Center => Split::Center,
            SplitFlag::Average => Split::Average,
            SplitFlag::Sah => Split::SurfaceArea,
        };
        let indices: Vec<[u32; 3]> = level.indices().collect();
        let data = MeshData::new(&level.vertices, &indices).with_split(split).compact(self.compact);
        Ok(build_mesh(
            &data.with_leaf_size(self.leaf_size.into()).with_max_depth(self.max_depth.into()),
        )?)
    }
}

/// One tree over all of a level's triangles.
#[derive(Serialize)]
struct TreeReport {
    nodes: usize,
    leaves: usize,
    leaves_by_size: [usize; 8],
    min_depth: u32,
    max_depth: u32,
    sah_cost: f32,
    bytes: usize,
    bytes_per_triangle: f64,
}

impl TreeReport {
    fn new(mesh: &Mesh<Vec<u8>>) -> Self {
        let stats = mesh.stats();
        Self {
            nodes: stats.nodes,
            leaves: stats.leaves,
            leaves_by_size: stats.leaves_by_size,
            min_depth: stats.min_depth,
            max_depth: stats.max_depth,
            sah_cost: stats.surface_area_cost,
            bytes: stats.bytes,
            bytes_per_triangle: stats.bytes as f64 / mesh.triangle_count().max(1) as f64,
        }
    }
}

impl fmt::Display for TreeReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            nodes, leaves, min_depth, max_depth, sah_cost, bytes, bytes_per_triangle, ..
        } = self;
        let sizes = (1..).zip(self.leaves_by_size).filter(|&(_, count)| count > 0);
        let sizes: Vec<String> = sizes.map(|(size, count)| format!("{count} of {size}")).collect();
        writeln!(
            out,
            "tree           {nodes} nodes, {leaves} leaves at depths {min_depth} to {max_depth}"
        )?;
        writeln!(out, "leaf sizes     {}", sizes.join(", "))?;
        writeln!(out, "tree cost      {sah_cost:.2} nodes and leaves for a random line")?;
        writeln!(out, "tree bytes     {bytes} ({bytes_per_triangle:.1} a triangle)")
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
    #[serde(flatten)]
    survey: Survey,
    shapes: Vec<&'a str>,
    materials: Vec<&'a str>,
    tree: TreeReport,
}

impl fmt::Display for LevelReport<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;
        writeln!(out, "triangles      {}", self.triangles)?;
        writeln!(out, "vertices       {}", self.vertices)?;
        writeln!(out, "surface area   {}", number(self.surface_area))?;
        write!(out, "{}{}", self.bounds, self.survey)?;
        for (title, names) in [("shapes", &self.shapes), ("materials", &self.materials)] {
            let more = if names.len() > SHOWN { ", ..." } else { "" };
            if !names.is_empty() {
                writeln!(
                    out,
                    "{title:15}{}: {}{more}",
                    names.len(),
                    names[..names.len().min(SHOWN)].join(", ")
                )?;
            }
        }
        write!(out, "{}", self.tree)
    }
}

#[derive(Serialize)]
pub(super) struct NavMeshReport {
    pub(super) tiles: usize,
    pub(super) polygons: usize,
    pub(super) walkable_area: f64,
    pub(super) tile_bytes: usize,
    links: usize,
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
            links: navmesh.links().count(),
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
        if self.links > 0 {
            writeln!(out, "links          {}", self.links)?;
        }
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
