//! The filter of a move's queries: the caller's filter, less what the character is passing through.
//!
//! Under back-face culling a character can enter a triangle from behind, as when it jumps up into a
//! one-way platform. That surface must not block until the capsule is clear of it. Otherwise it
//! would push the character out at its front, and the seams between its triangles would be walls.

use crate::{
    geometry::Convex,
    math::{Aabb, Vec3},
    memory::Storage,
    scene::{
        Filter, Geometry, Hit, Response, Scene, Shape, ShapeHandle, filter::BorrowedFilter,
        posed::PosedGeometry,
    },
};

/// The cosine of the widest angle between two triangles of one surface.
const SAME_SURFACE_COS: f32 = 0.7;

/// A contact whose normal makes a lesser cosine than this with its triangle's is on an edge.
const FACE_CONTACT_COS: f32 = 0.99;

/// The plane of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct FacePlane {
    point: Vec3,
    /// The unit normal of the triangle's front.
    normal: Vec3,
}

impl FacePlane {
    /// The plane of a hit's triangle, which must touch `near`. A solid has none.
    pub(super) fn of(
        scene: &Scene<impl Storage, impl Storage>,
        hit: &Hit,
        near: &Aabb,
    ) -> Option<Self> {
        let shape = scene.shape(hit.shape).ok()?;
        let PosedGeometry::Mesh(mesh) = scene.pose(&shape.geometry, &shape.transform) else {
            return None;
        };
        let [a, b, c] = mesh.triangle_near(hit.triangle, near)?;
        Some(Self { point: a, normal: (b - a).cross(c - a).normalized()? })
    }
}

pub(super) struct MoveFilter<'a, S, R, F> {
    pub(super) caller: BorrowedFilter<'a, F>,
    pub(super) scene: &'a Scene<S, R>,
    /// The up axis, if back faces are culled.
    pub(super) one_way_up: Option<Vec3>,
    pub(super) radius: f32,
    pub(super) skin: f32,
    /// The one-way surface that the capsule is passing through.
    pub(super) passing: Option<FacePlane>,
    /// Ground that has moved since the last move. If it overlaps the capsule, it came from the
    /// front.
    pub(super) moved_ground: Option<ShapeHandle>,
    /// Whether the character is moving with `moved_ground`, which therefore can't be in its way.
    pub(super) is_carried: bool,
}

impl<S: Storage, R: Storage, F> MoveFilter<'_, S, R, F> {
    /// Whether a hit is on a one-way surface that the capsule is entering or passing through.
    #[inline(never)]
    fn is_passed(&self, hit: &Hit, up: Vec3) -> bool {
        let face = || {
            let near = Convex { radius: self.skin, ..Convex::point(hit.position) }.bounds();
            FacePlane::of(self.scene, hit, &near)
        };
        let Some(surface) = &self.passing else {
            // Culling keeps a triangle that a sweep runs parallel to, even from behind.
            return hit.normal.dot(up) < -SAME_SURFACE_COS
                && face().is_some_and(|face| face.normal.dot(hit.normal) < -SAME_SURFACE_COS);
        };
        if hit.depth > self.skin {
            let shape = self.scene.shape(hit.shape);
            return shape.is_ok_and(|shape| matches!(shape.geometry, Geometry::Mesh(_)));
        }
        (hit.position - surface.point).dot(surface.normal).abs() < self.radius
            && face().is_some_and(|face| {
                face.normal.dot(surface.normal) > SAME_SURFACE_COS
                    && face.normal.dot(hit.normal) < FACE_CONTACT_COS
            })
    }
}

impl<S: Storage, R: Storage, F: Filter> Filter for MoveFilter<'_, S, R, F> {
    #[inline]
    fn before(&self, shape: &Shape) -> Response {
        self.caller.before(shape)
    }

    #[inline]
    fn after(&self, hit: &Hit, response: Response) -> Response {
        let is_ignored = if self.moved_ground == Some(hit.shape) {
            self.is_carried
        } else {
            self.one_way_up.is_some_and(|up| self.is_passed(hit, up))
        };
        if is_ignored { Response::Ignore } else { self.caller.after(hit, response) }
    }
}
