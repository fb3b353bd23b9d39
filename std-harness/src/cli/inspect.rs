//! `trailcast inspect`: describes a level or a navmesh.

use std::fmt;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use trailcast::Mesh;

use super::{
    UsageError,
    flags::LevelFlags,
    mesh::MeshFlags,
    navmesh_report::{BoundsReport, NavMeshReport},
    output::{Output, escaped, number},
    stored_report::StoredReport,
};
use crate::level::analysis::LevelAnalysis;
use trailcast_std::read::LevelOrNavMesh;

#[derive(Args)]
#[command(mut_arg("path", |path| path.value_name("LEVEL|NAV").help("A level (OBJ, glTF, GLB, STL, .gset or a map's YAML) or a navmesh")))]
pub(super) struct Inspect {
    #[command(flatten)]
    file: LevelFlags,
    #[command(flatten)]
    mesh: MeshFlags,
}

impl Inspect {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        let level = match self.file.read_any()? {
            LevelOrNavMesh::NavMesh(_) if self.file.scale != 1.0 || self.file.up.is_some() => {
                let fault = "--scale and --up are for a level, and this is a navmesh";
                return Err(UsageError(fault.into()).into());
            }
            LevelOrNavMesh::NavMesh(navmesh) => {
                let stored = navmesh.tile_set().map(StoredReport::new).transpose();
                return output.print(&NavFileReport {
                    navmesh: NavMeshReport::new(&navmesh),
                    stored: stored.with_context(|| self.file.path.display().to_string())?,
                });
            }
            LevelOrNavMesh::Level(level) => level,
        };
        let mesh = level.mesh_with(|data| self.mesh.configure(data));
        let mesh = mesh.with_context(|| self.file.path.display().to_string())?;
        output.print(&LevelReport {
            triangles: mesh.triangle_count(),
            vertices: level.vertices.len(),
            surface_area: level.surface_area(),
            bounds: level.bounds().into(),
            analysis: LevelAnalysis::new(&level, &mesh, self.file.known_up(&level)),
            shapes: level.objects.iter().map(|object| &*object.name).collect(),
            materials: level.materials.iter().map(String::as_str).collect(),
            tree: TreeReport::new(&mesh),
        })
    }
}

#[derive(Serialize)]
struct NavFileReport {
    #[serde(flatten)]
    navmesh: NavMeshReport,
    #[serde(flatten)]
    stored: Option<StoredReport>,
}

impl fmt::Display for NavFileReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.navmesh)?;
        self.stored.iter().try_for_each(|stored| write!(out, "{stored}"))
    }
}

/// The statistics of one BVH over all of a level's triangles.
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
struct LevelReport<'a> {
    triangles: usize,
    vertices: usize,
    surface_area: f64,
    bounds: BoundsReport,
    #[serde(flatten)]
    analysis: LevelAnalysis,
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
        write!(out, "{}{}", self.bounds, self.analysis)?;
        for (title, names) in [("shapes", &self.shapes), ("materials", &self.materials)] {
            let more = if names.len() > SHOWN { ", ..." } else { "" };
            if !names.is_empty() {
                writeln!(
                    out,
                    "{title:15}{}: {}{more}",
                    names.len(),
                    escaped(&names[..names.len().min(SHOWN)].join(", "))
                )?;
            }
        }
        write!(out, "{}", self.tree)
    }
}
