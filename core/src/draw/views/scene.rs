//! Shapes as triangles in their local space, so that moving a shape changes only a transform.

use super::{AnyScene, revision_of};
use crate::{
    draw::{Color, Extract, Extractor, extract::hash_pair},
    error::Result,
    geometry::Convex,
    math::{Transform, Vec3},
    memory::Storage,
    scene::{Geometry, Mesh, Scene, Shape},
};

/// The shapes of a scene, with an output for each.
#[derive(Clone, Copy)]
#[must_use]
pub struct SceneView<'a> {
    scene: &'a dyn AnyScene,
    color_of: &'a dyn Fn(&Shape) -> Option<Color>,
}

impl<'a> SceneView<'a> {
    /// Every shape, in [`Color::LEVEL`].
    pub fn new(scene: &'a Scene<impl Storage, impl Storage>) -> Self {
        Self { scene, color_of: &|_| Some(Color::LEVEL) }
    }

    /// Colours each shape with `color_of`, and hides those for which it returns `None`.
    pub fn with_colors(self, color_of: &'a dyn Fn(&Shape) -> Option<Color>) -> Self {
        Self { color_of, ..self }
    }
}

impl Extract for SceneView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let scene = self.scene.get();
        out.group(scene.shapes().map(|(handle, shape)| (handle.to_bits(), shape)), |out, shape| {
            if let Some(color) = (self.color_of)(&shape) {
                // This can't fail: a scene holds only valid shapes, and their meshes and hulls.
                out.with_transform(shape.transform, |out| {
                    _ = geometry(out, &scene, shape.geometry, color);
                });
            }
        });
    }
}

fn geometry(
    out: &mut Extractor<'_>,
    scene: &Scene<&[u8], &[u8]>,
    geometry: Geometry,
    color: Color,
) -> Result<()> {
    match geometry {
        Geometry::Mesh(handle) => mesh(out, &scene.mesh(handle)?, color),
        Geometry::Hull(handle) => {
            solid(out, &Convex::hull(Transform::IDENTITY, &scene.hull(handle)?)?, color);
        }
        Geometry::Cuboid { half_extents } => {
            solid(out, &Convex::cuboid(Vec3::ZERO, half_extents)?, color);
        }
        Geometry::Sphere { radius } => solid(out, &Convex::sphere(Vec3::ZERO, radius)?, color),
        Geometry::Capsule { radius, half_length } => {
            let end = Vec3::new(0.0, half_length, 0.0);
            solid(out, &Convex::capsule(-end, end, radius)?, color);
        }
    }
    Ok(())
}

fn mesh(out: &mut Extractor<'_>, mesh: &Mesh<impl Storage>, color: Color) {
    out.with_revision(
        hash_pair(revision_of(mesh.as_bytes()), u32::from_le_bytes(color.0).into()),
        |out| {
            out.triangles(|writer| {
                mesh.triangles().for_each(|(_, vertices)| writer.add(vertices, color));
            });
        },
    );
}

pub(super) fn solid(out: &mut Extractor<'_>, solid: &Convex<'_>, color: Color) {
    let centered = Convex { center: Vec3::ZERO, ..*solid };
    out.with_transform(solid.center, |out| {
        out.triangles(|writer| {
            centered.triangles().for_each(|vertices| writer.add(vertices, color));
        });
    });
}

impl<S: Storage, R: Storage> Extract for Scene<S, R> {
    fn extract(&self, out: &mut Extractor<'_>) {
        SceneView::new(self).extract(out);
    }
}

impl<S: Storage> Extract for Mesh<S> {
    fn extract(&self, out: &mut Extractor<'_>) {
        mesh(out, self, Color::LEVEL);
    }
}

impl Extract for Convex<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        solid(out, self, Color::LEVEL);
    }
}
