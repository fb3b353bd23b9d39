//! Points on the navmesh: [`NavPoint`] for callers, and [`Anchor`] within queries.

use bytemuck::{Pod, Zeroable};

use super::reference::{PolygonIndex, PolygonRef};
use crate::math::{Vec2, Vec3};

/// A point on the navmesh. It can be given wherever a position is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct NavPoint {
    /// The point in the world, at the height of the surface.
    pub position: Vec3,
    /// The polygon that contains the point.
    pub polygon: PolygonRef,
}

impl From<NavPoint> for [f32; 3] {
    fn from(point: NavPoint) -> Self {
        point.position.to_array()
    }
}

/// A [`NavPoint`] that has been checked, in both of the frames that queries work in.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Anchor {
    pub(crate) polygon: PolygonIndex,
    /// The point in its tile's units.
    pub(crate) local: Vec3,
    /// The point in the world, with y up.
    pub(crate) position: Vec3,
}

impl Anchor {
    pub(crate) const NONE: Self =
        Self { polygon: PolygonIndex::NONE, local: Vec3::ZERO, position: Vec3::ZERO };

    pub(crate) fn is_on_ground(&self) -> bool {
        self.polygon != PolygonIndex::NONE
    }

    #[inline]
    pub(crate) fn local_2d(&self) -> Vec2 {
        Vec2::from_xz(self.local)
    }
}
