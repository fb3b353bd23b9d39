//! The face under a hit: its triangle, and its own normal.

use super::{Hit, Scene, posed::PosedGeometry};
use crate::{
    error::Result,
    geometry::{Convex, ConvexCore},
    math::{Aabb, IntoVec3, Vec3},
    memory::Storage,
};

impl<S: Storage, R: Storage> Scene<S, R> {
    /// The vertices of a hit's triangle in world space, or `None` if the hit is on a solid. The
    /// search starts at the hit, so it is faster than [`Mesh::triangle`](super::Mesh::triangle).
    ///
    /// # Errors
    /// The hit's shape has been removed.
    pub fn hit_triangle(&self, hit: &Hit) -> Result<Option<[Vec3; 3]>> {
        let shape = self.shape(hit.shape)?;
        let posed @ PosedGeometry::Mesh(mesh) = &self.pose(&shape.geometry, &shape.transform)
        else {
            return Ok(None);
        };
        let near = surroundings(hit, &posed.bounds()).bounds();
        let anywhere = || Some(mesh.triangle_to_world(mesh.tree.triangle(hit.triangle)?));
        Ok(mesh.triangle_near(hit.triangle, &near).or_else(anywhere))
    }

    /// The normal of the face that a sweep along `direction` hit. At an edge, the hit's own normal
    /// is that of the contact, and this is that of the face there which most opposes `direction`.
    /// On a sphere, a capsule or a plane, and for a hit that has no contact point, they are equal.
    ///
    /// ```
    /// use trailcast::{Query, Scene, Vec3, prelude::*};
    ///
    /// let size = SceneSize::new(1, 0, 0);
    /// let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
    /// scene.add_shape(&Shape::new(0, Geometry::cuboid([1., 1., 1.])))?;
    ///
    /// let down = [0., -9., 0.];
    /// let fall = Sweep::by(Convex::sphere([1.3, 5., 0.], 0.5)?, down)?;
    /// let hit = scene.sweep_block(&fall, &Query::new()).expect("the edge is in the way");
    /// assert!(hit.normal.distance(Vec3::new(0.6, 0.8, 0.)) < 1e-5);
    /// assert_eq!(scene.face_normal(&hit, down)?, Vec3::new(0., 1., 0.));
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    ///
    /// # Errors
    /// The hit's shape has been removed, or the direction isn't finite.
    pub fn face_normal(&self, hit: &Hit, direction: impl IntoVec3) -> Result<Vec3> {
        let direction = direction.into_vec3().checked("a direction")?;
        let shape = self.shape(hit.shape)?;
        let posed = self.pose(&shape.geometry, &shape.transform);
        if matches!(posed, PosedGeometry::Plane(_)) {
            return Ok(hit.normal);
        }
        let contact = surroundings(hit, &posed.bounds());
        let normal_at_contact = |vertices @ [a, b, c]: [Vec3; 3]| {
            let is_touched = contact.overlaps(&Convex::triangle_from(contact.center, vertices));
            (b - a).cross(c - a).normalized().filter(|_| is_touched)
        };
        // Ties go by the normals themselves, so that the order of the triangles doesn't matter.
        let rank =
            |normal: Vec3| (normal.dot(direction), -normal.dot(hit.normal), normal.to_array());
        let mut best = None;
        let mut offer = |normal: Vec3| {
            if best.is_none_or(|best| rank(normal) < rank(best)) {
                best = Some(normal);
            }
        };
        match posed {
            PosedGeometry::Mesh(mesh) => mesh.for_each_triangle_near(&contact.bounds(), |_, at| {
                if let Some(front) = normal_at_contact(mesh.triangle_to_world(at)) {
                    offer(if front.dot(hit.normal) < 0.0 { -front } else { front });
                }
            }),
            PosedGeometry::Solid(Convex {
                center, core: ConvexCore::Cylinder(cylinder), ..
            }) => {
                let faces = cylinder.faces_at(contact.center - center).into_iter();
                faces.filter(|face| face.1.abs() <= contact.radius).for_each(|face| offer(face.0));
            }
            PosedGeometry::Solid(Convex {
                core: ConvexCore::Box { axes, half_extents },
                center,
                ..
            }) => {
                for (axis, half) in axes.into_iter().zip(half_extents.to_array()) {
                    let touched = |normal: &Vec3| {
                        (normal.dot(contact.center - center) - half).abs() <= contact.radius
                    };
                    [axis, -axis].into_iter().filter(touched).for_each(&mut offer);
                }
            }
            PosedGeometry::Solid(solid @ Convex { core: ConvexCore::Hull { .. }, .. }) => {
                solid.triangles().filter_map(normal_at_contact).for_each(offer);
            }
            _ => {}
        }
        Ok(best.map_or(hit.normal, |normal| normal + 0.0))
    }
}

/// A sphere about a hit's point, as wide as its rounding error on a shape with these bounds.
fn surroundings(hit: &Hit, bounds: &Aabb) -> Convex<'static> {
    let size = if bounds.is_empty() { 0.0 } else { bounds.size().max_element() };
    let radius = (4.0 * hit.position.max_abs() + 16.0 * (hit.distance + size)) * f32::EPSILON;
    Convex { radius, ..Convex::point(hit.position) }
}
