//! A shape's geometry, looked up and put in its place.

use super::{Geometry, Scene};
use crate::{
    bvh::MeshTree,
    geometry::{Convex, Core, HullView},
    math::{Aabb, Frame, Transform, Vec3},
    memory::Storage,
};

pub(super) enum Placed<'a> {
    Solid(Convex<'a>),
    Mesh(Instance<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    pub(super) tree: MeshTree<'a>,
    /// A mesh that is already in the world's coordinates has none, and so no rounding.
    pub(super) frame: Option<Frame>,
}

impl<'a> Instance<'a> {
    #[inline]
    pub(super) fn new(tree: MeshTree<'a>, transform: &Transform) -> Self {
        Self { tree, frame: (*transform != Transform::IDENTITY).then(|| transform.frame()) }
    }

    pub(super) fn triangle_to_world(&self, corners: [Vec3; 3]) -> [Vec3; 3] {
        self.frame.map_or(corners, |frame| frame.triangle_to_world(corners))
    }

    #[inline]
    pub(super) fn box_to_world(&self, local: &Aabb) -> Aabb {
        self.frame.filter(|_| !local.is_empty()).map_or(*local, |frame| frame.box_to_world(local))
    }
}

impl<'a> Placed<'a> {
    #[inline(always)]
    pub(super) fn new(geometry: &Geometry, transform: &Transform, asset: &'a [u8]) -> Self {
        let round = |core, radius: f32| Convex {
            center: transform.position,
            core,
            radius: radius * transform.scale.x.abs(),
        };
        Self::Solid(match *geometry {
            Geometry::Sphere { radius } => round(Core::Point, radius),
            Geometry::Capsule { radius, half_length } => {
                round(Core::Segment(transform.frame().steps()[1] * half_length), radius)
            }
            Geometry::Cuboid { half_extents } => Convex::box_in(&transform.frame(), half_extents),
            Geometry::Hull(_) => Convex::hull_in(&transform.frame(), HullView::of(asset)),
            Geometry::Mesh(_) => {
                return Self::Mesh(Instance::new(MeshTree::of(asset), transform));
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

impl<S: Storage, R: Storage> Scene<S, R> {
    /// The geometry's handle, if it has one, must be live.
    #[inline(always)]
    pub(super) fn place(&self, geometry: &Geometry, transform: &Transform) -> Placed<'_> {
        Placed::new(geometry, transform, self.asset_of(geometry))
    }

    /// The bytes of the geometry's mesh or hull, if it has one.
    #[inline(always)]
    pub(super) fn asset_of(&self, geometry: &Geometry) -> &[u8] {
        geometry.asset().map_or(&[], |slot| self.asset_bytes(slot))
    }
}
