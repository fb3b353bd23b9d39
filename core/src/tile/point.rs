//! Vertices in a tile's integer units, exact 2D predicates on them, and the four sides of a cell or
//! a tile.

use bytemuck::{Pod, Zeroable};

use crate::math::{Vec2, Vec3};

/// A position in a tile: x and z in subcells from the tile's origin, and y in cells above its base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TilePoint {
    pub(crate) x: u16,
    pub(crate) y: u16,
    pub(crate) z: u16,
}

impl TilePoint {
    /// The point's x and z packed into one key, which sorts by row and then by column.
    #[inline]
    pub(crate) fn key_2d(self) -> u32 {
        u32::from(self.z) << 16 | u32::from(self.x)
    }

    /// The 2D vector from this point to `other`.
    #[inline]
    pub(crate) fn to(self, other: Self) -> [i64; 2] {
        [i64::from(other.x) - i64::from(self.x), i64::from(other.z) - i64::from(self.z)]
    }

    /// The 2D dot product of the vectors from this point to `first` and to `second`.
    #[inline]
    pub(crate) fn dot(self, first: Self, second: Self) -> i64 {
        let first = self.to(first);
        let second = self.to(second);
        first[0] * second[0] + first[1] * second[1]
    }

    #[inline]
    pub(crate) fn to_vec3(self) -> Vec3 {
        Vec3::new(self.x.into(), self.y.into(), self.z.into())
    }

    #[inline]
    pub(crate) fn to_vec2(self) -> Vec2 {
        Vec2::from_xz(self.to_vec3())
    }
}

/// The 2D orientation test: twice the triangle's signed area, positive if it runs anticlockwise
/// seen from above.
#[inline]
pub(crate) fn orient_2d(a: TilePoint, b: TilePoint, c: TilePoint) -> i64 {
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

    /// The side that comes `quarters` quarter turns later.
    #[inline]
    pub(crate) const fn turned(self, quarters: usize) -> Self {
        Self::ALL[(self as usize + quarters) % 4]
    }

    /// The x and z offsets of the neighbour across this side.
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
    pub(crate) const fn along(self, point: TilePoint) -> u16 {
        if matches!(self, Self::West | Self::East) { point.z } else { point.x }
    }

    /// Whether a point lies on this side of a tile of the given size.
    pub(crate) const fn contains(self, point: TilePoint, size: [u16; 2]) -> bool {
        match self {
            Self::West => point.x == 0,
            Self::North => point.z == size[1],
            Self::East => point.x == size[0],
            Self::South => point.z == 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn at(x: u16, z: u16) -> TilePoint {
        TilePoint { x, y: 0, z }
    }

    #[test]
    fn orientation_is_the_shoelace_area_even_at_the_largest_coordinates() {
        let values = [0, 1, u16::MAX - 1, u16::MAX];
        let points = values.map(|x| values.map(|z| at(x, z))).concat();
        let term = |a: TilePoint, b: TilePoint| {
            i128::from(a.z) * i128::from(b.x) - i128::from(a.x) * i128::from(b.z)
        };
        for &a in &points {
            for &b in &points {
                for &c in &points {
                    assert_eq!(
                        i128::from(orient_2d(a, b, c)),
                        term(a, b) + term(b, c) + term(c, a)
                    );
                }
            }
        }
    }

    #[test]
    fn the_sides_run_anticlockwise_and_each_steps_outwards() {
        let start = |side: Side| at(side.start()[0] as u16, side.start()[1] as u16);
        for side in Side::ALL {
            let [from, to, next] = [0, 1, 2].map(|quarters| start(side.turned(quarters)));
            assert_eq!(orient_2d(from, to, next), 1);
            assert!(
                side.contains(from, [1, 1])
                    && side.contains(to, [1, 1])
                    && !side.contains(next, [1, 1])
            );
            assert_ne!(side.along(from), side.along(to));
            assert_eq!(next.to(to), side.step().map(i64::from));
        }
    }

    #[test]
    fn keys_sort_by_row_then_column_and_ignore_height() {
        let sorted = [at(0, 0), at(u16::MAX, 0), at(0, 1), at(1, 1)];
        assert!(sorted.is_sorted_by(|left, right| left.key_2d() < right.key_2d()));
        assert_eq!(TilePoint { x: 3, y: 9, z: 4 }.key_2d(), at(3, 4).key_2d());
    }
}
