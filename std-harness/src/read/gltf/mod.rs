//! glTF 2.0 and GLB. Each use of a mesh in the scene is an object, in the world's coordinates.
//!
//! The scene is walked twice: first only to count, since a few nodes that share their children can
//! stand for billions of triangles.

mod accessor;
mod buffers;
mod document;
mod mesh;
mod nodes;

use std::path::Path;

use anyhow::{Context, Result};

use super::builder::{Builder, check_triangles};
use crate::level::Level;
use buffers::Buffers;
use document::Document;
use mesh::Meshes;
use nodes::Placement;

/// Reads a glTF or GLB file's bytes, with its coordinates multiplied by `scale`. Buffers that are
/// files of their own must lie under `folder`.
pub fn parse(bytes: &[u8], folder: Option<&Path>, scale: f64) -> Result<Level> {
    let (document, embedded) = Document::open(bytes)?;
    let buffers = Buffers::new(&document, embedded, folder);
    let mut meshes = Meshes::new(&buffers);
    let mut triangles = 0_usize;
    nodes::walk(&buffers, &mut |placement| {
        triangles = triangles.saturating_add(meshes.triangle_count(placement.mesh)?);
        check_triangles(triangles)
    })?;

    let mut builder = Builder::new(scale);
    nodes::walk(&buffers, &mut |placement| place(placement, &mut meshes, &mut builder))?;
    builder.finish().context("its scene has no triangles")
}

fn place(placement: Placement, meshes: &mut Meshes<'_>, builder: &mut Builder) -> Result<()> {
    let Placement { mesh, matrix, name, group, is_skinned } = placement;
    let object = builder.add_object(name, group);
    let is_mirrored = matrix.matrix3.determinant() < 0.0;
    for part in meshes.parts(mesh, builder)? {
        let first = builder.vertices().len() as u32;
        for &vertex in &part.vertices {
            builder.add_vertex(matrix.transform_point3(vertex).into())?;
        }
        // A mirror turns a triangle over, and glTF says that its front stays its front.
        let placed = |&[a, b, c]: &[u32; 3]| {
            if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| first + vertex)
        };
        builder.add_triangles(object, part.material, part.triangles.iter().map(placed))?;
    }
    if is_skinned {
        builder.warn("skinned meshes are placed by their own nodes, and not by their joints");
    }
    Ok(())
}
