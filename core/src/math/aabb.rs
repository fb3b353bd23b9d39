//! An axis-aligned box.

use bytemuck::{Pod, Zeroable};

use super::{IntoVec3, Vec3};

/// An axis-aligned box, faces included.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Aabb {
    /// The corner with the smallest coordinates.
    pub min: Vec3,
    /// The corner with the largest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing. Its union with another box is that box.
    pub const EMPTY: Self =
        Self { min: Vec3::splat(f32::INFINITY), max: Vec3::splat(f32::NEG_INFINITY) };

    /// The box between two corners, the smaller first.
    #[inline]
    pub fn new(min: impl IntoVec3, max: impl IntoVec3) -> Self {
        Self { min: min.into_vec3(), max: max.into_vec3() }
    }

    /// The smallest box that holds every point.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = impl IntoVec3>) -> Self {
        points
            .into_iter()
            .map(IntoVec3::into_vec3)
            .fold(Self::EMPTY, |bounds, point| bounds.union(&Self::new(point, point)))
    }

    /// The smallest box that holds both boxes.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// Whether the box holds no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.overlaps(self)
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let ordered =
            |low: Vec3, high: Vec3| (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z);
        ordered(self.min, other.max) & ordered(other.min, self.max)
    }

    /// Whether every point of `other` is in this box.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        self.union(other) == *self
    }

    /// The point halfway between the corners.
    #[inline]
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The lengths of the sides.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The box with this centre and these half extents.
    #[inline]
    pub fn centered(center: impl IntoVec3, half_extents: impl IntoVec3) -> Self {
        let center = center.into_vec3();
        let half_extents = half_extents.into_vec3();
        Self::new(center - half_extents, center + half_extents)
    }

    /// Bits 0, 1 and 2 of a corner's index are set if it is at the maximum on x, y and z.
    #[inline]
    pub(crate) fn corner(&self, index: usize) -> Vec3 {
        let side = |bit: usize| if index & bit == 0 { self.min } else { self.max };
        Vec3::new(side(1).x, side(2).y, side(4).z)
    }

    /// The box grown by more than the rounding error of the sums that gave its faces.
    #[inline]
    pub(crate) fn padded(&self) -> Self {
        let padding = self.min.abs().max(self.max.abs()) * (2.0 * f32::EPSILON);
        Self::new(self.min - padding + 0.0, self.max + padding + 0.0)
    }

    /// The largest magnitude among the box's coordinates.
    #[inline]
    pub(crate) fn max_abs(&self) -> f32 {
        self.min.abs().max(self.max.abs()).max_element()
    }

    /// Half the surface area, which is proportional to the chance that a random ray hits the box.
    #[inline]
    pub(crate) fn half_area(&self) -> f32 {
        let size = self.size();
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}
