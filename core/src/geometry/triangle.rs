//! The baker's input triangle and its area type, and the padded box of a triangle in a BVH.

use bytemuck::NoUninit;
use wide::f32x4;

use crate::{
    error::{Result, require},
    math::{
        Aabb, IntoVec3, Vec3,
        lanes::{to_f32x4, to_vec3, yzx},
    },
};

/// The kind of ground, such as road or water: one of 64, or [`Area::BLOCKED`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, NoUninit)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Area(pub(crate) u8);

impl Area {
    /// Area 0: the default.
    pub const GROUND: Self = Self(0);
    /// Never walkable, whatever the slope.
    pub const BLOCKED: Self = Self(u8::MAX);
    pub(crate) const COUNT: u8 = 64;

    /// The walkable area with this number.
    ///
    /// # Errors
    /// The number is over 63.
    pub const fn new(id: u8) -> Result<Self> {
        match require(id < Self::COUNT, "an area", "from 0 to 63") {
            Ok(()) => Ok(Self(id)),
            Err(error) => Err(error),
        }
    }

    /// The area of which this is the [`Self::id`].
    pub(crate) fn from_id(id: u8) -> Option<Self> {
        (id < Self::COUNT || id == Self::BLOCKED.0).then_some(Self(id))
    }

    /// The area's number: 255 for [`Area::BLOCKED`].
    pub const fn id(self) -> u8 {
        self.0
    }
}

/// A world-space triangle, with what the baker needs to know about it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Triangle {
    /// The corners, anticlockwise when seen from the front. Only a front that faces up is walkable.
    pub corners: [Vec3; 3],
    /// The area type of the ground that the triangle forms.
    pub area: Area,
    /// Whether the triangle is part of a closed solid's surface. Nothing is walkable inside a
    /// solid.
    pub solid: bool,
    /// Its material in the mesh that it came from, for a tile set's rules.
    pub(crate) material: u16,
}

impl Triangle {
    pub(crate) const NO_MATERIAL: u16 = u16::MAX;

    /// A triangle of [`Area::GROUND`] that isn't part of a solid.
    #[inline]
    pub fn new(corners: [impl IntoVec3; 3]) -> Self {
        let corners = corners.map(IntoVec3::into_vec3);
        Self { corners, area: Area::GROUND, solid: false, material: Self::NO_MATERIAL }
    }

    /// The same triangle with another area.
    #[must_use]
    pub fn with_area(self, area: Area) -> Self {
        Self { area, ..self }
    }

    /// The same triangle, marked as part of a solid or not.
    #[must_use]
    pub fn with_solid(self, solid: bool) -> Self {
        Self { solid, ..self }
    }

    /// The triangle's bounding box.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.corners)
    }
}

/// Each edge's start, and the vector to its end.
#[inline(always)]
pub(crate) fn edges(&[a, b, c]: &[Vec3; 3]) -> [(Vec3, Vec3); 3] {
    [(a, b - a), (b, c - b), (c, a - c)]
}

/// The triangle's box, grown by the most that rounding can move its edges in the ray test.
///
/// That error grows with the distance to the farthest vertex. A ray that starts close to a long
/// edge can thus be assigned to the triangle on the edge's other side, and would leak if that
/// triangle's box ended exactly at the edge.
#[inline]
pub(crate) fn padded_bounds(vertices: [Vec3; 3]) -> Aabb {
    let [low, high] = padded_min_max(vertices.map(to_f32x4));
    Aabb::new(to_vec3(low), to_vec3(high))
}

/// The low and the high corner of [`padded_bounds`].
#[inline(always)]
pub(crate) fn padded_min_max([first, second, third]: [f32x4; 3]) -> [f32x4; 2] {
    let low = first.fast_min(second).fast_min(third);
    let high = first.fast_max(second).fast_max(third);
    let size = (high - low) * (8.0 * f32::EPSILON);
    let size_padding = size.fast_max(yzx(size)).fast_max(yzx(yzx(size)));
    // The padding is at least one unit in the last place, or adding it would change nothing.
    let padding = size_padding + low.abs().fast_max(high.abs()) * f32::EPSILON;
    [low - padding, high + padding]
}
