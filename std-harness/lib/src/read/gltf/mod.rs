//! Reads glTF 2.0 and GLB into a level. Each use of a mesh in the scene becomes an object, in world
//! coordinates.
//!
//! The scene is traversed twice. The first pass only counts triangles, since a few nodes that share
//! their children can expand to billions.

mod accessor;
mod buffers;
mod container;
mod document;
mod double_sided;
mod mesh;
mod nodes;
mod pose;

use std::path::Path;

use anyhow::{Context, Result};

use super::builder::{LevelBuilder, check_triangles};
use crate::level::Level;
use buffers::Buffers;
use document::Document;
use double_sided::turn_floors_up;
use mesh::{MeshCache, add_counts};
use nodes::MeshInstance;
use pose::Poser;

/// Reads a glTF or GLB file's bytes, with its coordinates multiplied by `scale`. Buffers that are
/// files of their own must lie under `folder`.
pub fn parse(bytes: &[u8], folder: Option<&Path>, scale: f64) -> Result<Level> {
    let (document, embedded) = Document::open(bytes)?;
    let buffers = Buffers::new(&document, embedded, folder);
    let mut meshes = MeshCache::new(&buffers);
    let mut counts = [0; 2];
    nodes::traverse(&buffers, &mut |instance| {
        counts = add_counts(counts, meshes.counts(instance.mesh)?);
        check_triangles(counts[1])
    })?;

    let mut builder = LevelBuilder::new(scale);
    builder.reserve(counts[0], counts[1])?;
    document.unknown_extensions().iter().for_each(|warning| builder.warn(warning));
    let mut poser = Poser::new(&buffers);
    nodes::traverse(&buffers, &mut |instance| {
        add_instance(&instance, &mut meshes, &mut poser, &mut builder)
    })?;
    let level = builder.finish().with_context(|| document.emptiness())?;
    Ok(Level { files: buffers.files.take(), ..level })
}

/// Adds one use of a mesh to the level, as an object.
fn add_instance(
    instance: &MeshInstance,
    meshes: &mut MeshCache<'_>,
    poser: &mut Poser<'_>,
    builder: &mut LevelBuilder,
) -> Result<()> {
    let object = builder.add_object(instance.name.clone(), instance.group.clone());
    let mut is_double_sided = Vec::new();
    for primitive in meshes.primitives(instance.mesh, builder)? {
        let first = builder.vertices().len() as u32;
        let (vertices, is_mirrored) = poser.pose(instance, primitive)?;
        for vertex in vertices {
            builder.add_vertex(vertex.into())?;
        }
        // A mirroring transform reverses the winding, and glTF requires the front face to stay the
        // front.
        let wound = |&[a, b, c]: &[u32; 3]| {
            if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|vertex| first + vertex)
        };
        builder.add_triangles(object, primitive.material, primitive.triangles.iter().map(wound))?;
        is_double_sided.extend(primitive.triangles.iter().map(|_| primitive.is_double_sided));
    }
    let (triangles, vertices) = builder.triangles_mut(object);
    turn_floors_up(triangles, &is_double_sided, vertices);
    Ok(())
}
