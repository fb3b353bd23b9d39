//! Reads glTF 2.0 and GLB into a level. Each use of a mesh in the scene becomes an object, in world
//! coordinates.
//!
//! The scene is traversed twice. The first pass only counts triangles, since a few nodes that share
//! their children can expand to billions.

mod accessor;
mod buffers;
mod document;
mod mesh;
mod nodes;

use std::path::Path;

use anyhow::{Context, Result};

use super::builder::{LevelBuilder, check_triangles};
use crate::level::Level;
use buffers::Buffers;
use document::Document;
use mesh::MeshCache;
use nodes::MeshInstance;

/// Reads a glTF or GLB file's bytes, with its coordinates multiplied by `scale`. Buffers that are
/// files of their own must lie under `folder`.
pub fn parse(bytes: &[u8], folder: Option<&Path>, scale: f64) -> Result<Level> {
    let (document, embedded) = Document::open(bytes)?;
    let buffers = Buffers::new(&document, embedded, folder);
    let mut meshes = MeshCache::new(&buffers);
    let mut triangles = 0_usize;
    nodes::traverse(&buffers, &mut |instance| {
        triangles = triangles.saturating_add(meshes.triangle_count(instance.mesh)?);
        check_triangles(triangles)
    })?;

    let mut builder = LevelBuilder::new(scale);
    nodes::traverse(&buffers, &mut |instance| add_instance(instance, &mut meshes, &mut builder))?;
    builder.finish().context("its scene has no triangles")
}

/// Adds one use of a mesh to the level, as an object.
fn add_instance(
    instance: MeshInstance,
    meshes: &mut MeshCache<'_>,
    builder: &mut LevelBuilder,
) -> Result<()> {
    let MeshInstance { mesh, matrix, name, group, is_skinned } = instance;
    let object = builder.add_object(name, group);
    let is_mirrored = matrix.matrix3.determinant() < 0.0;
    for primitive in meshes.primitives(mesh, builder)? {
        let first = builder.vertices().len() as u32;
        for &vertex in &primitive.vertices {
            builder.add_vertex(matrix.transform_point3(vertex).into())?;
        }
        // A mirroring transform reverses the winding, and glTF requires the front face to stay the
        // front.
        let wound = |&[a, b, c]: &[u32; 3]| {
            if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| first + vertex)
        };
        builder.add_triangles(object, primitive.material, primitive.triangles.iter().map(wound))?;
    }
    if is_skinned {
        builder.warn("skinned meshes are placed by their own nodes, and not by their joints");
    }
    Ok(())
}
