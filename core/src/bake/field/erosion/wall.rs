//! A wall: whatever stands in the agent's way within one cell.
//!
//! Its shape is kept as [`Supports`], in a byte each, and is at most a seventh of a cell too large.

use core::f32::consts::FRAC_1_SQRT_2;

use bytemuck::{Pod, Zeroable};
use wide::{f32x4, i16x8, i32x4, u8x16};

use super::{
    clip::{HALF_SIDE, supports_in_cell},
    supports::Supports,
};
use crate::{
    bake::{
        field::probes::Probe,
        input::{Clearance, clip_to_square},
        raster::HeightScale,
    },
    math::{
        Vec2,
        batch::HAS_SIMD,
        ceil,
        lanes::{narrow, round},
        nearest_integer,
    },
    tile::Side,
};

/// Only this many of a column's walls, from the lowest, can hide others. That bounds the search.
const MAX_OCCLUDERS: usize = 16;

/// A stored support is in these units of a cell, from one cell behind the cell's centre.
const UNITS: f32 = 64.0;

/// Makes a support count from there, and round up, except by as little as [`HALF_SIDE`]'s margin.
const ROUNDING_UP: f32 = UNITS + 0.2;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Wall {
    /// All zero if nothing was found in the cell, but for two flags.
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
    /// No support is as great as this, so each has room for a flag.
    const FLAG: u8 = 0x80;
    const STAMPED: usize = 1;
    const TOO_HIGH_TO_HIDE: usize = 3;

    /// `rank` is how many walls come before this one in its column.
    #[inline(always)]
    pub(super) fn new(x: usize, side: Side, kind: WallKind, ground: i32, rank: usize) -> Self {
        let mut supports = [0; 16];
        supports[Self::TOO_HIGH_TO_HIDE] = if rank < MAX_OCCLUDERS { 0 } else { Self::FLAG };
        Self {
            supports,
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
        self.supports[Self::STAMPED] & Self::FLAG != 0
    }

    pub(super) fn set_stamped(&mut self) {
        self.supports[Self::STAMPED] |= Self::FLAG;
    }

    #[inline(always)]
    pub(super) fn may_hide_others(&self) -> bool {
        self.supports[Self::TOO_HIGH_TO_HIDE] & Self::FLAG == 0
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

    #[inline(always)]
    pub(super) fn is_measured(&self) -> bool {
        self.supports[0] != 0
    }

    /// Enlarges the wall by the part of a convex outline that is in its cell, which has this
    /// centre.
    #[inline(always)]
    pub(super) fn include(&mut self, outline: &[Vec2], center: Vec2) {
        if !HAS_SIMD {
            return self.include_plainly(outline, center);
        }
        let Some([a, b, c, d]) = supports_in_cell(outline, center) else { return };
        let units = |supports: f32x4| -> i32x4 { round(supports * UNITS + ROUNDING_UP) };
        let halves: [i16x8; 2] = [narrow(units(a), units(b)), narrow(units(c), units(d))];
        let stored = u8x16::from_array(self.supports);
        let found = u8x16::narrow_i16x8(halves[0], halves[1]) | stored & Self::FLAG;
        self.supports = stored.max(found).to_array();
    }

    fn include_plainly(&mut self, outline: &[Vec2], center: Vec2) {
        let mut shape = Supports::EMPTY;
        clip_to_square(outline, center, HALF_SIDE, |point| shape.add_point(point));
        if shape.is_empty() {
            return;
        }
        for (stored, &support) in self.supports.iter_mut().zip(&shape.0) {
            let units = nearest_integer(support * UNITS + ROUNDING_UP);
            *stored = (units as u8 | *stored & Self::FLAG).max(*stored);
        }
    }

    /// The wall's shape around its cell's centre, grown by the clearance. If nothing was found
    /// beyond a missing connection, as at a ledge, the whole cell is in the way.
    #[inline(always)]
    pub(super) fn grown(&self, clearance: &Clearance) -> Option<Supports> {
        let mut shape = Supports::WHOLE_CELL;
        if self.is_measured() {
            for (support, &stored) in shape.0.iter_mut().zip(&self.supports) {
                *support = f32::from(stored & !Self::FLAG) * (1.0 / UNITS) - 1.0;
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

    /// The most by which a floor within the clearance can differ from a wall's ground, and still
    /// be kept away from the wall. The margin of a ledge spares the floor below it.
    #[inline]
    pub(super) fn storey_reach(
        is_measured: bool,
        clearance: &Clearance,
        scale: &HeightScale,
    ) -> i32 {
        let slope = ceil(clearance.erosion_cells * scale.max_rise as f32);
        let reach = if is_measured { scale.climb + slope } else { scale.climb.max(slope) };
        reach.min(scale.headroom - 1)
    }

    /// Whether a wall that hides this one has just its shape and ground, so one stamp serves both.
    #[inline(always)]
    pub(super) fn continues(&self, other: &Self) -> bool {
        const FLAGS: u128 = (Wall::FLAG as u128) << (8 * Wall::TOO_HIGH_TO_HIDE);
        let shape = |wall: &Self| u128::from_le_bytes(wall.supports) & !FLAGS;
        (shape(self) == shape(other)) & (self.packed_ground == other.packed_ground)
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
            && support(other, 2) >= corner
            && support(other, 14) >= corner
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_twins_find_the_same_part_of_an_outline() {
        let mut rng = fastrand::Rng::with_seed(2);
        let center = Vec2 { x: 7.5, z: 30.5 };
        let mut found = 0;
        for _ in 0..20_000 {
            // Points on a circle are convex. A coarse grid makes edges parallel to the cell's.
            let mut angles: std::vec::Vec<f32> =
                (0..rng.usize(..6)).map(|_| 6.0 * rng.f32()).collect();
            angles.sort_by(f32::total_cmp);
            let [x, z, radius] = [(); 3].map(|()| 3.0 * rng.f32() - 1.5);
            let steps = if rng.bool() { 2.0 } else { 256.0 };
            let snap = |at: f32| (at * steps).round() / steps;
            let point = |angle: f32| Vec2 {
                x: snap(x + radius * angle.cos()),
                z: snap(z + radius * angle.sin()),
            };
            let outline: std::vec::Vec<Vec2> =
                angles.into_iter().map(|at| center + point(at)).collect();
            let [mut fast, mut plain] =
                [Wall::new(1, Side::West, WallKind::Side, 0, rng.usize(..30)); 2];
            fast.include(&outline, center);
            plain.include_plainly(&outline, center);
            assert_eq!(fast.supports, plain.supports, "{outline:?}");
            found += usize::from(plain.is_measured());
        }
        assert!(found > 3000, "{found}");
    }

    #[test]
    fn a_grown_wall_holds_its_margin_and_little_more() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let ends = [(); 2].map(|()| [rng.f32() - 0.5, rng.f32() - 0.5]);
            let mut wall = Wall::new(1, Side::West, WallKind::Side, 0, 0);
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
