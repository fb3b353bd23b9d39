//! `trailcast mesh`.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use serde::Serialize;
use trailcast::{Mesh, MeshData, Split};

use super::{
    flags::LevelFlags,
    output::{Output, warn},
};
use crate::{level::Level, write};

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
    /// How to cut the mesh's tree
    #[arg(long, default_value = "sah")]
    split: SplitFlag,
    /// The most triangles in one of its leaves
    #[arg(long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u8).range(1..=8))]
    leaf_size: u8,
    /// The depth of its deepest leaf, where the root's is 1
    #[arg(long, value_name = "N", default_value = "19", value_parser = clap::value_parser!(u8).range(2..=19))]
    max_depth: u8,
    /// Store each vertex once, in about half the bytes; rays take longer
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
        level.numbered_mesh(|data| self.configure(data))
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
        let level = self.level.read()?;
        let mesh =
            self.mesh.build(&level).with_context(|| self.level.path.display().to_string())?;
        write::file(&self.output, mesh.as_bytes())?;
        output.print(&Report {
            triangles: mesh.triangle_count(),
            bytes: mesh.as_bytes().len(),
            objects: level.objects.iter().map(|object| &*object.name).collect(),
        })
    }
}

#[derive(Serialize)]
struct Report<'a> {
    triangles: usize,
    bytes: usize,
    /// A hit's material is a place in this list.
    objects: Vec<&'a str>,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "triangles      {} in {} objects", self.triangles, self.objects.len())?;
        writeln!(out, "mesh bytes     {}", self.bytes)
    }
}
