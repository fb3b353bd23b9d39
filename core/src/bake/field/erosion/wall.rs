//! A wall: whatever stands in the agent's way within one cell.
//!
//! Its shape is a 16-DOP: how far it reaches in each of sixteen directions. Adding a point is a
//! maximum, so the order of triangles leaves no trace, and growing by the agent's radius is an
//! addition. The shape is at most a seventh of a cell too large.

use core::f32::consts::FRAC_1_SQRT_2;

use bytemuck::{Pod, Zeroable};
use wide::f32x8;

use crate::{
    bake::{
        field::probes::Probe,
        input::{Clearance, clip_to_square},
        raster::HeightScale,
    },
    math::{DIRECTIONS, Vec2, ceil, lanes::reduce_min, max, min, nearest_integer},
    tile::Side,
};

/// A stored support is in these units of a cell, from one cell behind the cell's centre.
const UNITS: f32 = 64.0;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Wall {
    /// All zero if nothing was found in the cell.
    supports: [u8; 16],
    /// The ground of the span that the wall is filed under, and the flag [`Wall::TOE`].
    packed_ground: u16,
    /// That span's x, times eight, plus the way that it faces the wall: a [`Side`], or 4 plus a
    /// side for the diagonal between that side and the next.
    place: u16,
}

/// Where a wall's cell is, from the span that it is filed under.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum WallKind {
    /// Beyond a missing connection.
    Side,
    /// Between two missing connections, where a slanted wall passes too.
    Diagonal,
    /// The span's own cell, which holds the foot of a steep bank.
    Toe,
}

impl Probe for Wall {
    #[inline(always)]
    fn cell(&self, row: usize) -> [i32; 2] {
        let [x, z] = if self.kind() == WallKind::Toe { [0; 2] } else { self.step() };
        [self.x() + x, row as i32 + z]
    }

    #[inline(always)]
    fn ground(&self) -> i32 {
        i32::from(self.packed_ground & !Self::TOE)
    }
}

impl Wall {
    const TOE: u16 = 0x8000;
    /// A flag in the second support. No support is as great.
    const STAMPED: u8 = 0x80;

    pub(super) fn new(x: usize, side: Side, kind: WallKind, ground: i32) -> Self {
        Self {
            supports: [0; 16],
            packed_ground: ground.max(0) as u16 | if kind == WallKind::Toe { Self::TOE } else { 0 },
            place: (x as u16) << 3 | u16::from(kind == WallKind::Diagonal) << 2 | side as u16,
        }
    }

    #[inline(always)]
    pub(super) fn kind(&self) -> WallKind {
        match (self.packed_ground & Self::TOE, self.place & 4) {
            (0, 0) => WallKind::Side,
            (0, _) => WallKind::Diagonal,
            _ => WallKind::Toe,
        }
    }

    /// The x of the span that the wall is filed under.
    #[inline(always)]
    pub(super) fn x(&self) -> i32 {
        i32::from(self.place >> 3)
    }

    /// Whether the stamp of an earlier wall has covered this one.
    #[inline(always)]
    pub(super) fn is_stamped(&self) -> bool {
        self.supports[1] & Self::STAMPED != 0
    }

    pub(super) fn set_stamped(&mut self) {
        self.supports[1] |= Self::STAMPED;
    }

    /// The direction in which the span faces the wall.
    #[inline(always)]
    pub(super) fn step(&self) -> [i32; 2] {
        const STEPS: [[i32; 2]; 8] =
            [[-1, 0], [0, 1], [1, 0], [0, -1], [-1, 1], [1, 1], [1, -1], [-1, -1]];
        STEPS[usize::from(self.place % 8)]
    }

    /// Whether a point, relative to the wall's centre, is in front of the wall's cell or level with
    /// it. What is a wall from the front may be the floor from behind.
    pub(super) fn faces(&self, point: Vec2) -> bool {
        let [x, z] = self.step();
        x as f32 * point.x <= 0.5 && z as f32 * point.z <= 0.5
    }

    fn is_measured(&self) -> bool {
        self.supports[0] != 0
    }

    /// Enlarges the wall by the part of a convex outline that is in its cell, which has this
    /// centre.
    #[inline(always)]
    pub(super) fn include(&mut self, outline: &[Vec2], center: Vec2) {
        let mut shape = Supports::EMPTY;
        // A little more than the cell, so that a wall on one of its sides is found.
        clip_to_square(outline, center, 0.5 + 1.0 / 256.0, |point| shape.add_point(point));
        if shape.is_empty() {
            return;
        }
        for (stored, &support) in self.supports.iter_mut().zip(&shape.0) {
            // Rounds up, except by as little as that margin.
            let units = nearest_integer(support * UNITS + (UNITS + 0.2));
            *stored = (units as u8).max(*stored);
        }
    }

    /// The wall's shape around its cell's centre, grown by the clearance. If nothing was found
    /// beyond a missing connection, as at a ledge, the whole cell is in the way.
    #[inline(always)]
    pub(super) fn grown(&self, clearance: &Clearance) -> Option<Supports> {
        let mut shape = Supports::WHOLE_CELL;
        if self.is_measured() {
            for (support, &stored) in shape.0.iter_mut().zip(&self.supports) {
                *support = f32::from(stored & !Self::STAMPED) * (1.0 / UNITS) - 1.0;
            }
        } else if self.kind() != WallKind::Side {
            return None;
        }
        let radius = if self.is_measured() {
            clearance.erosion_cells
        } else {
            clearance.ledge_erosion_cells
        };
        shape.0.iter_mut().for_each(|support| *support += radius);
        Some(shape)
    }

    /// The most by which a floor within the clearance can differ from the wall's ground, and still
    /// be kept away from the wall. The margin of a ledge spares the floor below it.
    #[inline]
    pub(super) fn storey_reach(&self, clearance: &Clearance, scale: &HeightScale) -> i32 {
        let slope = ceil(clearance.erosion_cells * scale.max_rise as f32);
        let reach = if self.is_measured() { scale.climb + slope } else { scale.climb.max(slope) };
        reach.min(scale.headroom - 1)
    }

    /// Whether a wall that hides this one has just its shape and ground, so one stamp serves both.
    #[inline(always)]
    pub(super) fn continues(&self, other: &Self) -> bool {
        (self.supports == other.supports) & (self.packed_ground == other.packed_ground)
    }

    /// Whether `other`, which stands in a line with this wall, hides it from its own column on. It
    /// does if it faces the same way on the same floor, is flat, and reaches at least as far.
    #[inline(always)]
    pub(super) fn is_occluded_by(&self, other: &Self, scale: &HeightScale) -> bool {
        let is_alike = self.place % 8 == other.place % 8
            && self.is_measured() == other.is_measured()
            && self.kind() == other.kind()
            && (self.ground() - other.ground()).abs() <= scale.max_rise;
        if !is_alike || !self.is_measured() {
            return is_alike;
        }
        let front = 4 * (4 - usize::from(self.place % 4));
        let support =
            |wall: &Self, turn: usize| f32::from(wall.supports[(front + turn) % 16]) - UNITS;
        let corner = (support(other, 0) + 0.5 * UNITS) * FRAC_1_SQRT_2 - 1.0;
        support(other, 0) >= support(self, 0)
            && min(support(other, 2), support(other, 14)) >= corner
    }
}

/// How far a convex shape reaches in each of the [`DIRECTIONS`], in cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Supports(pub(super) [f32; 16]);

impl Supports {
    const EMPTY: Self = Self([f32::MIN; 16]);

    const WHOLE_CELL: Self = {
        let mut supports = [0.0; 16];
        let mut index = 0;
        while index < 16 {
            supports[index] = 0.5 * (DIRECTIONS[index].x.abs() + DIRECTIONS[index].z.abs());
            index += 1;
        }
        Self(supports)
    };

    fn is_empty(&self) -> bool {
        self.0[0] == f32::MIN
    }

    #[inline(always)]
    fn add_point(&mut self, point: Vec2) {
        for (support, direction) in self.0.iter_mut().zip(DIRECTIONS) {
            *support = max(*support, direction.dot(point));
        }
    }

    /// Lengthens the shape towards +x (0) or +z (1).
    #[inline(always)]
    pub(super) fn stretch(&mut self, axis: usize, length: f32) {
        let offset =
            if axis == 0 { Vec2 { x: length, z: 0.0 } } else { Vec2 { x: 0.0, z: length } };
        for (support, direction) in self.0.iter_mut().zip(DIRECTIONS) {
            *support += max(direction.dot(offset), 0.0);
        }
    }

    /// Whether a point is inside the shape by more than rounding.
    #[inline]
    pub(super) fn contains(&self, point: Vec2) -> bool {
        let is_within = |(support, direction): (&f32, Vec2)| direction.dot(point) < support - 0.01;
        self.0.iter().zip(DIRECTIONS).fold(true, |all, pair| all & is_within(pair))
    }

    /// The shape's chords on the lines where x (0) or z (1) is constant.
    #[inline(always)]
    pub(super) fn chords(&self, axis: usize) -> Chords {
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = self.0;
        // Swapping x and z mirrors the directions about the third.
        let [lower, upper] = if axis == 0 {
            [[j, j, k, l, m, n, o, p], [b, b, c, d, e, f, g, h]]
        } else {
            [[l, l, k, j, i, h, g, f], [d, d, c, b, a, p, o, n]]
        };
        Chords {
            lower: f32x8::from_array(lower) * Chords::COSECANTS,
            upper: f32x8::from_array(upper) * Chords::COSECANTS,
        }
    }
}

/// Where the seven sides that bound a shape's chords, at each end, cross the line through zero. The
/// first is there twice, to fill eight lanes.
pub(super) struct Chords {
    lower: f32x8,
    upper: f32x8,
}

impl Chords {
    const COSECANTS: f32x8 = Self::over_sines(false);
    const COTANGENTS: f32x8 = Self::over_sines(true);

    const fn over_sines(is_cosine: bool) -> f32x8 {
        let mut lanes = [0.0; 8];
        let mut lane = 0;
        while lane < 8 {
            let Vec2 { x, z } = DIRECTIONS[if lane == 0 { 1 } else { lane }];
            lanes[lane] = if is_cosine { x } else { 1.0 } / z;
            lane += 1;
        }
        f32x8::from_array(lanes)
    }

    /// The lower and upper end of the chord on a line that crosses the shape.
    #[inline(always)]
    pub(super) fn at(&self, line: f32) -> [f32; 2] {
        let shift = Self::COTANGENTS * line;
        [-reduce_min(self.lower + shift), reduce_min(self.upper - shift)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(points: &[[f32; 2]]) -> Supports {
        let mut shape = Supports::EMPTY;
        points.iter().for_each(|&[x, z]| shape.add_point(Vec2 { x, z }));
        shape
    }

    #[test]
    fn a_triangle_with_sides_in_the_directions_has_its_own_chords() {
        let shape = around(&[[0.0, 0.0], [0.5, 0.0], [0.5, -0.5]]);
        for (axis, line, expected) in [(0, 0.2, [-0.2, 0.0]), (1, -0.1, [0.1, 0.5])] {
            let chord = shape.chords(axis).at(line);
            assert!((0..2).all(|end| (chord[end] - expected[end]).abs() < 1e-5), "{chord:?}");
        }
    }

    #[test]
    fn a_grown_wall_holds_its_margin_and_little_more() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let ends = [(); 2].map(|()| [rng.f32() - 0.5, rng.f32() - 0.5]);
            let mut wall = Wall::new(1, Side::West, WallKind::Side, 0);
            wall.include(&ends.map(|[x, z]| Vec2 { x, z }), Vec2::default());
            let grown = wall
                .grown(&Clearance {
                    erosion_cells: 2.0,
                    ledge_erosion_cells: 0.0,
                    tolerance_cells: 0.0,
                })
                .unwrap();
            for _ in 0..200 {
                let point = Vec2 { x: 6.0 * rng.f32() - 3.0, z: 6.0 * rng.f32() - 3.0 };
                let gap =
                    point.distance(point.closest_on_segment(ends.map(|[x, z]| Vec2 { x, z })));
                assert!(if grown.contains(point) { gap < 2.19 } else { gap > 1.98 }, "{gap}");
            }
        }
    }
}
