//! A shape's geometry posed in world space, as the exact tests take it.

use super::Geometry;
use crate::{
    bvh::MeshTree,
    error::{Result, require},
    geometry::{Convex, ConvexCore, HullView},
    math::{Aabb, MAX_COORDINATE, PreparedTransform, Transform, Vec3},
};

/// Queries tell only these two cases apart, whatever the shape's [`Geometry`].
pub(super) enum PosedGeometry<'a> {
    Solid(Convex<'a>),
    Mesh(MeshInstance<'a>),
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
        Self { tree, frame: (*transform != Transform::IDENTITY).then(|| transform.prepared()) }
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
            Geometry::Mesh(_) => {
                return Self::Mesh(MeshInstance::new(
                    MeshTree::from_checked_bytes(asset),
                    transform,
                ));
            }
        })
    }

    #[inline(always)]
    pub(super) fn bounds(&self) -> Aabb {
        match self {
            Self::Solid(solid) => solid.bounds(),
            Self::Mesh(mesh) => mesh.box_to_world(&mesh.tree.bounds()),
        }
    }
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
