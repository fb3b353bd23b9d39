//! Points in whole tile units, on which a leg's path is string-pulled exactly.

use crate::{
    math::Vec2,
    nav::tiles::{Anchor, LoadedTiles, PolygonIndex},
};

/// A 2D point in tile units from the grid's origin. The coordinates wrap, so only differences mean
/// anything, and those are exact over 65,000 tiles however far from the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LegPoint(pub(super) [i32; 2]);

impl LegPoint {
    /// The vector from this point to `other`.
    #[inline(always)]
    pub(crate) fn to(self, other: Self) -> [i32; 2] {
        [other.0[0].wrapping_sub(self.0[0]), other.0[1].wrapping_sub(self.0[1])]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn to_2d(self, other: Self) -> Vec2 {
        let [x, z] = self.to(other);
        Vec2 { x: x as f32, z: z as f32 }
    }

    #[inline]
    pub(super) fn distance(self, other: Self) -> f32 {
        self.to_2d(other).distance(Vec2::default())
    }

    #[inline(always)]
    pub(super) fn moved(self, [x, z]: [i32; 2]) -> Self {
        Self([self.0[0].wrapping_add(x), self.0[1].wrapping_add(z)])
    }
}

/// The 2D cross product: positive if `second` points to the left of `first`.
#[inline(always)]
pub(super) fn cross(first: [i32; 2], second: [i32; 2]) -> i64 {
    i64::from(first[1]) * i64::from(second[0]) - i64::from(first[0]) * i64::from(second[1])
}

/// As [`crate::tile::orient_2d`]: positive if `c` is to the left of the line from `a` to `b`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn orient_2d(a: LegPoint, b: LegPoint, c: LegPoint) -> i64 {
    cross(a.to(b), a.to(c))
}

impl LoadedTiles<'_> {
    /// The origin of a polygon's tile.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn origin_of(&self, polygon: PolygonIndex) -> LegPoint {
        let coord = self.coord_of(polygon);
        let [width, depth] = self.grid().tile_subcells();
        LegPoint([coord.x.wrapping_mul(width.into()), coord.z.wrapping_mul(depth.into())])
    }

    pub(super) fn leg_point_of(&self, anchor: &Anchor) -> LegPoint {
        let rounded = [anchor.local.x, anchor.local.z].map(|units| (units + 0.5) as i32);
        self.origin_of(anchor.polygon).moved(rounded)
    }
}
