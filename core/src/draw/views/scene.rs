//! Shapes as triangles in their local space, so that moving a shape changes only a transform.

use super::{AnyScene, revision_of};
use crate::{
    draw::{Color, Extract, Extractor, extract::hash_pair},
    error::Result,
    geometry::Convex,
    math::Vec3,
    memory::Storage,
    scene::{Geometry, Mesh, Scene, Shape, ShapeHandle},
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
        let shapes = scene.shapes().map(|(handle, shape)| (handle.to_bits(), (handle, shape)));
        out.group(shapes, |out, (handle, shape)| {
            if let Some(color) = (self.color_of)(&shape) {
                // This can't fail: a scene holds only valid shapes, and their meshes and hulls.
                _ = draw_shape(out, &scene, (handle, &shape), color);
            }
        });
    }
}

fn draw_shape(
    out: &mut Extractor<'_>,
    scene: &Scene<&[u8], &[u8]>,
    (handle, shape): (ShapeHandle, &Shape),
    color: Color,
) -> Result<()> {
    let hull;
    let local = match shape.geometry {
        Geometry::Mesh(handle) => {
            let triangles = scene.mesh(handle)?;
            out.with_transform(shape.transform, |out| mesh(out, &triangles, color));
            return Ok(());
        }
        // How much of a plane is drawn depends on the other shapes, so it is in world space.
        Geometry::Plane { .. } => {
            out.triangles(|writer| {
                scene.triangles(handle).into_iter().flatten().for_each(|at| writer.add(at, color));
            });
            return Ok(());
        }
        Geometry::Hull(handle) => {
            hull = scene.hull(handle)?;
            Convex::hull(Vec3::ZERO, &hull)?
        }
        Geometry::Cuboid { half_extents } => Convex::cuboid(Vec3::ZERO, half_extents)?,
        Geometry::Sphere { radius } => Convex::sphere(Vec3::ZERO, radius)?,
        Geometry::Capsule { radius, half_length } => {
            let end = Vec3::new(0.0, half_length, 0.0);
            Convex::capsule(-end, end, radius)?
        }
        Geometry::Cylinder { radius, half_length } => {
            Convex::cylinder(Vec3::ZERO, radius, half_length)?
        }
    };
    out.with_transform(shape.transform, |out| solid(out, &local, color));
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
