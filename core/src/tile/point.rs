//! Points in a tile's own small integers, and the sides of its cells.

use bytemuck::{Pod, Zeroable};

use crate::math::{Vec2, Vec3};

/// A place in a tile: x and z in fractions of a cell from its corner, y in cells above its base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Point {
    pub(crate) x: u16,
    pub(crate) y: u16,
    pub(crate) z: u16,
}

impl Point {
    /// The point on the ground plane. It orders as a scan of rows does.
    #[inline]
    pub(crate) fn plan(self) -> u32 {
        u32::from(self.z) << 16 | u32::from(self.x)
    }

    /// From here to `other`, on the ground plane.
    #[inline]
    pub(crate) fn to(self, other: Self) -> [i64; 2] {
        [i64::from(other.x) - i64::from(self.x), i64::from(other.z) - i64::from(self.z)]
    }

    /// On the ground plane, the dot product of the ways from here to two points.
    #[inline]
    pub(crate) fn dot(self, first: Self, second: Self) -> i64 {
        let first = self.to(first);
        let second = self.to(second);
        first[0] * second[0] + first[1] * second[1]
    }

    /// The same point, given that it is in whole cells.
    #[inline]
    pub(crate) fn in_subcells(self, bits: u32) -> Self {
        Self { x: self.x << bits, z: self.z << bits, ..self }
    }

    #[inline]
    pub(crate) fn to_vec3(self) -> Vec3 {
        Vec3::new(self.x.into(), self.y.into(), self.z.into())
    }

    #[inline]
    pub(crate) fn to_vec2(self) -> Vec2 {
        Vec2::of(self.to_vec3())
    }
}

/// Twice the triangle's area on the ground plane: positive if it runs anticlockwise seen from
/// above.
#[inline]
pub(crate) fn turn(a: Point, b: Point, c: Point) -> i64 {
    let ab = a.to(b);
    let ac = a.to(c);
    ab[1] * ac[0] - ab[0] * ac[1]
}

/// A side of a cell or a tile, in the order in which an anticlockwise walk passes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    /// Towards -x.
    West,
    /// Towards +z.
    North,
    /// Towards +x.
    East,
    /// Towards -z.
    South,
}

impl Side {
    pub(crate) const ALL: [Self; 4] = [Self::West, Self::North, Self::East, Self::South];

    /// The side that comes `quarters` later.
    #[inline]
    pub(crate) const fn turned(self, quarters: usize) -> Self {
        Self::ALL[(self as usize + quarters) % 4]
    }

    #[inline]
    pub(crate) const fn step(self) -> [i32; 2] {
        [[-1, 0], [0, 1], [1, 0], [0, -1]][self as usize]
    }

    /// The corner of a cell at which this side starts.
    #[inline]
    pub(crate) const fn start(self) -> [i32; 2] {
        [[0, 0], [0, 1], [1, 1], [1, 0]][self as usize]
    }

    /// A point's coordinate along this side.
    #[inline]
    pub(crate) const fn along(self, point: Point) -> u16 {
        if matches!(self, Self::West | Self::East) { point.z } else { point.x }
    }

    /// Whether a point lies on this side of a tile of the given size.
    pub(crate) const fn holds(self, point: Point, size: [u16; 2]) -> bool {
        match self {
            Self::West => point.x == 0,
            Self::North => point.z == size[1],
            Self::East => point.x == size[0],
            Self::South => point.z == 0,
        }
    }
}
