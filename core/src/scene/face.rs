//! The face under a hit: its triangle, and its own normal.

use super::{Hit, Scene, posed::PosedGeometry};
use crate::{
    error::Result,
    geometry::{Convex, ConvexCore},
    math::{Aabb, IntoVec3, Vec3, max},
    memory::Storage,
};

/// The error of a contact's normal, in radians.
const SAME_ANGLE: f32 = 2e-3;

impl<S: Storage, R: Storage> Scene<S, R> {
    /// The vertices of a hit's triangle in world space, or `None` if the hit is on a solid. They
    /// are in the order of [`Hit::barycentrics`], so on a mirrored shape they run clockwise. The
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
        let is_mirrored = mesh.frame.is_some_and(|frame| frame.mirrors());
        let found = mesh.triangle_near(hit.triangle, &near).or_else(anywhere);
        Ok(found.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }))
    }

    /// The normal of the face that a sweep along `direction` hit. At an edge, the hit's own normal
    /// is that of the contact, and this is that of the face there which most opposes `direction`.
    /// They are equal where a solid lands flat on a face, on a sphere, a capsule or a plane, and
    /// for a hit at distance 0 that has no depth.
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
        if matches!(posed, PosedGeometry::Plane(_)) || (hit.distance == 0.0 && hit.depth == 0.0) {
            return Ok(hit.normal);
        }
        let contact = surroundings(hit, &posed.bounds());
        let normal_at_contact = |vertices @ [a, b, c]: [Vec3; 3]| {
            let is_touched = contact.overlaps(&Convex::triangle_from(contact.center, vertices));
            (b - a).cross(c - a).normalized().filter(|_| is_touched)
        };
        // A contact over a face or along an edge may have its point at the end, where it touches
        // faces that it doesn't press on. Ties go by the normals themselves, so that the order of
        // the triangles doesn't matter.
        let rank = |normal: Vec3| {
            let agreement = normal.dot(hit.normal);
            let is_flat = agreement > 1.0 - 0.5 * SAME_ANGLE * SAME_ANGLE;
            let is_grazed = agreement.abs() < SAME_ANGLE;
            (!is_flat, is_grazed, normal.dot(direction), -agreement, normal.to_array())
        };
        let keep_better = |best: &mut Option<Vec3>, normal: Vec3| {
            if best.is_none_or(|best| rank(normal) < rank(best)) {
                *best = Some(normal);
            }
        };
        let mut best = None;
        let mut offer = |normal: Vec3| keep_better(&mut best, normal);
        match posed {
            PosedGeometry::Mesh(mesh) => {
                // At a sharp edge a face may be turned away from the contact's normal, so the one
                // that is most in line with it says which side of them all was hit.
                let mut sides = [(0.0, None); 2];
                mesh.for_each_triangle_near(&contact.bounds(), |_, at| {
                    let Some(front) = normal_at_contact(mesh.triangle_to_world(at)) else { return };
                    for ((agreement, best), normal) in sides.iter_mut().zip([front, -front]) {
                        *agreement = max(*agreement, normal.dot(hit.normal));
                        keep_better(best, normal);
                    }
                });
                let [(from_front, front), (from_behind, back)] = sides;
                best = if from_behind > from_front { back } else { front };
            }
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
