//! `trailcast mesh`: writes a level as a stored mesh. `inspect` and `budget` share its tree flags.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use serde::Serialize;
use trailcast::{Mesh, MeshData, Split};

use super::{
    flags::LevelFlags,
    output::{Output, warn},
};
use crate::write;
use trailcast_std::Level;

#[derive(Args)]
pub(super) struct WriteMesh {
    #[command(flatten)]
    level: LevelFlags,
    /// The mesh file to write
    #[arg(short, long, value_name = "MESH")]
    output: PathBuf,
    #[command(flatten)]
    mesh: MeshFlags,
}

#[derive(Args)]
pub(super) struct MeshFlags {
    /// How to split the nodes of the mesh's tree
    #[arg(long, default_value = "sah")]
    split: SplitFlag,
    /// The most triangles in a leaf of the tree
    #[arg(long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u8).range(1..=8))]
    leaf_size: u8,
    /// The greatest depth of a leaf, counting the root as 1
    #[arg(long, value_name = "N", default_value = "19", value_parser = clap::value_parser!(u8).range(2..=19))]
    max_depth: u8,
    /// Store each vertex once, which about halves the size but makes rays slower
    #[arg(long)]
    compact: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum SplitFlag {
    Center,
    Average,
    Sah,
}

impl MeshFlags {
    pub(super) fn build(&self, level: &Level) -> Result<Mesh<Vec<u8>>> {
        if level.objects.len() > 1 << u16::BITS {
            warn(
                "the level has more than 65536 objects, so a hit's material won't say which it is on",
            );
        }
        level.mesh_with_object_ids(|data| self.configure(data))
    }

    pub(super) fn configure<'a>(&self, data: MeshData<'a>) -> MeshData<'a> {
        let split = match self.split {
            SplitFlag::Center => Split::Center,
            SplitFlag::Average => Split::Average,
            SplitFlag::Sah => Split::SurfaceArea,
        };
        data.with_split(split)
            .with_leaf_size(self.leaf_size.into())
            .with_max_depth(self.max_depth.into())
            .compact(self.compact)
    }
}

impl WriteMesh {
    pub(super) fn run(&self, output: &mut Output) -> Result<()> {
        write::claim(&self.output)?;
        let level = self.level.read()?;
        let mesh =
            self.mesh.build(&level).with_context(|| self.level.path.display().to_string())?;
        write::file(&self.output, mesh.as_bytes())?;
        output.print(&MeshReport {
            triangles: mesh.triangle_count(),
            bytes: mesh.as_bytes().len(),
            objects: level.objects.iter().map(|object| &*object.name).collect(),
        })
    }
}

#[derive(Serialize)]
struct MeshReport<'a> {
    triangles: usize,
    bytes: usize,
    /// The objects' names. A hit's material is an index into this list.
    objects: Vec<&'a str>,
}

impl fmt::Display for MeshReport<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "triangles      {} in {} objects", self.triangles, self.objects.len())?;
        writeln!(out, "mesh bytes     {}", self.bytes)
    }
}
