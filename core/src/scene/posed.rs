//! A shape's geometry posed in world space, as the exact tests take it.

use super::Geometry;
use crate::{
    bvh::{Leaf, MeshTree, Probe},
    error::{Result, require},
    geometry::{Convex, ConvexCore, HalfSpace, HullView},
    math::{Aabb, MAX_COORDINATE, PreparedTransform, Transform, Vec3, lanes::LaneIndices},
};

/// The whole range of coordinates.
pub(super) const EVERYWHERE: Aabb =
    Aabb { min: Vec3::splat(-MAX_COORDINATE), max: Vec3::splat(MAX_COORDINATE) };

/// Queries tell only these cases apart, whatever the shape's [`Geometry`].
pub(super) enum PosedGeometry<'a> {
    Solid(Convex<'a>),
    Mesh(MeshInstance<'a>),
    Plane(HalfSpace),
}

/// A mesh's tree, with the transform that one shape gives it.
#[derive(Clone, Copy)]
pub(super) struct MeshInstance<'a> {
    pub(super) tree: MeshTree<'a>,
    /// `None` for the identity transform, so that a mesh given in world space suffers no rounding.
    pub(super) frame: Option<PreparedTransform>,
}

impl<'a> MeshInstance<'a> {
    #[inline]
    pub(super) fn new(tree: MeshTree<'a>, transform: &Transform) -> Self {
        Self { tree, frame: (!transform.is_identity()).then(|| transform.prepared()) }
    }

    pub(super) fn triangle_to_world(&self, vertices: [Vec3; 3]) -> [Vec3; 3] {
        self.frame.map_or(vertices, |frame| frame.triangle_to_world(vertices))
    }

    /// The map from the mesh's vertices to the world's axes, relative to `center`.
    #[inline(always)]
    pub(super) fn to_query_space(self, center: Vec3) -> impl Fn(Vec3) -> Vec3 {
        let frame = self.frame.map(|frame| (frame.scaled_axes(), frame.position - center));
        move |vertex| match &frame {
            Some((scaled_axes, offset)) => vertex.combine_axes(scaled_axes) + *offset,
            None => vertex - center,
        }
    }

    #[inline]
    pub(super) fn box_to_world(&self, local: &Aabb) -> Aabb {
        self.frame.filter(|_| !local.is_empty()).map_or(*local, |frame| frame.box_to_world(local))
    }

    /// A triangle's vertices in world space, if its box overlaps `near`.
    pub(super) fn triangle_near(&self, triangle: u32, near: &Aabb) -> Option<[Vec3; 3]> {
        let mut found = None;
        self.for_each_triangle_near(near, |index, vertices| {
            found = found.or((index == triangle).then_some(vertices));
        });
        found.map(|vertices| self.triangle_to_world(vertices))
    }

    /// Visits the index and the local vertices of each triangle whose box overlaps a world box.
    pub(super) fn for_each_triangle_near(
        &self,
        near: &Aabb,
        mut visit: impl FnMut(u32, [Vec3; 3]),
    ) {
        let near = self.frame.map_or(*near, |frame| frame.box_to_local(near));
        self.tree.for_each_leaf(&near, 0.0, |Leaf { block, lanes }, cutoff| {
            let reached = near.test_boxes(&block.vertices.boxes(lanes), cutoff).lanes() & lanes;
            for (triangle, vertices) in LaneIndices(reached).map(|index| block.get(index)) {
                visit(triangle, vertices);
            }
            cutoff
        });
    }
}

impl<'a> PosedGeometry<'a> {
    /// `asset` is the bytes of the geometry's mesh or hull, and is ignored for other geometry.
    #[inline(always)]
    pub(super) fn new(geometry: &Geometry, transform: &Transform, asset: &'a [u8]) -> Self {
        let round = |core, radius: f32| Convex {
            center: transform.position,
            core,
            radius: radius * transform.scale.x.abs(),
        };
        Self::Solid(match *geometry {
            Geometry::Sphere { radius } => round(ConvexCore::Point, radius),
            Geometry::Capsule { radius, half_length } => round(
                ConvexCore::Segment(transform.prepared().scaled_axes()[1] * half_length),
                radius,
            ),
            Geometry::Cuboid { half_extents } => {
                Convex::box_in(&transform.prepared(), half_extents)
            }
            Geometry::Hull(_) => {
                Convex::hull_in(&transform.prepared(), HullView::from_checked_bytes(asset))
            }
            Geometry::Cylinder { radius, half_length } => {
                Convex::cylinder_in(&transform.prepared(), radius, half_length)
            }
            Geometry::Plane { normal } => return Self::Plane(posed_plane(normal, transform)),
            Geometry::Mesh(_) => {
                return Self::Mesh(MeshInstance::new(
                    MeshTree::from_checked_bytes(asset),
                    transform,
                ));
            }
        })
    }

    /// The shape's box in the scene's tree. It is empty if the shape has no leaf.
    #[inline(always)]
    pub(super) fn bounds(&self) -> Aabb {
        match self {
            Self::Solid(solid) => solid.bounds(),
            Self::Mesh(mesh) => mesh.box_to_world(&mesh.tree.bounds()),
            Self::Plane(_) => Aabb::EMPTY,
        }
    }
}

#[inline(never)]
fn posed_plane(normal: Vec3, transform: &Transform) -> HalfSpace {
    let unit = |vector: Vec3| vector.normalized().unwrap_or_default();
    let normal = unit(transform.prepared().normal_to_world(unit(normal))) + 0.0;
    HalfSpace { origin: transform.position, normal }
}

/// Refuses a shape whose bounding box leaves the supported range of coordinates.
#[inline]
pub(super) fn check_range(bounds: &Aabb) -> Result<()> {
    require(
        bounds.is_empty() || bounds.max_abs() <= 1.01 * MAX_COORDINATE,
        "a shape",
        "within 1e9 of the origin",
    )
}
