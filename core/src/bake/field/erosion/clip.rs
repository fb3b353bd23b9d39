//! The [`Supports`](super::supports::Supports) of the part of a convex outline that is in one cell.
//! This is the SIMD twin of `clip_to_square` and `Supports::add_point`, with the same bits.
//!
//! A point is held twice over, as x, z, x, z. One division then finds where an edge crosses all four
//! sides of the cell.

use wide::f32x4;

use crate::math::{DIRECTIONS, Vec2, lanes::LaneIndices};

/// A wall's cell is taken to be this much of a cell from its centre each way, so that a triangle on
/// one of its sides is found.
pub(super) const HALF_SIDE: f32 = 0.5 + 1.0 / 256.0;

const SIDES: f32x4 = f32x4::from_array([-HALF_SIDE, -HALF_SIDE, HALF_SIDE, HALF_SIDE]);

/// The x and the z of the cell's corners.
const CORNERS: [f32x4; 2] =
    [SIDES, f32x4::from_array([-HALF_SIDE, HALF_SIDE, HALF_SIDE, -HALF_SIDE])];

/// The x and the z of the first eight directions, in fours. The rest are their opposites.
const AXES: [[f32x4; 2]; 2] = [four_directions(0), four_directions(4)];

const fn four_directions(first: usize) -> [f32x4; 2] {
    let [a, b, c, d] =
        [DIRECTIONS[first], DIRECTIONS[first + 1], DIRECTIONS[first + 2], DIRECTIONS[first + 3]];
    [f32x4::from_array([a.x, b.x, c.x, d.x]), f32x4::from_array([a.z, b.z, c.z, d.z])]
}

#[inline(always)]
fn shuffle<const A: usize, const B: usize, const C: usize, const D: usize>(lanes: f32x4) -> f32x4 {
    let lanes = lanes.to_array();
    f32x4::from_array([lanes[A], lanes[B], lanes[C], lanes[D]])
}

#[inline(always)]
fn twice(point: Vec2) -> f32x4 {
    f32x4::from_array([point.x, point.z, point.x, point.z])
}

/// The least and greatest position of some points along each of the first eight directions.
struct Extremes {
    least: [f32x4; 2],
    greatest: [f32x4; 2],
}

impl Extremes {
    #[inline(always)]
    fn of_point(x: f32x4, z: f32x4) -> Self {
        let along = [AXES[0][0] * x + AXES[0][1] * z, AXES[1][0] * x + AXES[1][1] * z];
        Self { least: along, greatest: along }
    }

    #[inline(always)]
    fn of_segment(ends: f32x4) -> Self {
        let [from_x, from_z, to_x, to_z] = ends.to_array();
        Self::of_point(from_x.into(), from_z.into()).union(Self::of_point(to_x.into(), to_z.into()))
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        let least = |half: usize| self.least[half].fast_min(other.least[half]);
        let greatest = |half: usize| self.greatest[half].fast_max(other.greatest[half]);
        Self { least: [least(0), least(1)], greatest: [greatest(0), greatest(1)] }
    }

    #[inline(always)]
    fn supports(self) -> [f32x4; 4] {
        [self.greatest[0], self.greatest[1], -self.least[0], -self.least[1]]
    }
}

/// The supports around the cell's `center`, in fours, unless the outline misses the cell. Two
/// points are a segment.
#[inline(always)]
pub(super) fn supports_in_cell(outline: &[Vec2], center: Vec2) -> Option<[f32x4; 4]> {
    let center = twice(center);
    let mut from = twice(*outline.last()?) - center;
    if outline.len() <= 2 {
        return Some(Extremes::of_segment(clip_edge(from, twice(outline[0]) - center)?).supports());
    }

    let mut found = Extremes { least: [f32x4::MAX; 2], greatest: [f32x4::MIN; 2] };
    // How far each corner is to the left of any edge, at least and at most.
    let mut turns = [f32x4::MAX, f32x4::MIN];
    for &vertex in outline {
        let to = twice(vertex) - center;
        if let Some(ends) = clip_edge(from, to) {
            found = found.union(Extremes::of_segment(ends));
        }
        let [run_x, run_z, ..] = (to - from).to_array();
        let [from_x, from_z, ..] = from.to_array();
        let turn = (CORNERS[0] - from_x) * run_z - (CORNERS[1] - from_z) * run_x;
        turns = [turns[0].fast_min(turn), turns[1].fast_max(turn)];
        from = to;
    }
    // A corner on both sides of every edge is only in line with an outline that has no area.
    for corner in LaneIndices((turns[0].simd_ge(0.0) ^ turns[1].simd_le(0.0)).to_bitmask()) {
        let own = |axis: usize| f32x4::splat(CORNERS[axis].as_array()[corner % 4]);
        found = found.union(Extremes::of_point(own(0), own(1)));
    }
    (found.least[0].as_array()[0] < f32::MAX).then(|| found.supports())
}

/// The x and z at which an edge enters the cell, and those at which it leaves.
#[inline(always)]
fn clip_edge(from: f32x4, to: f32x4) -> Option<f32x4> {
    let half_side = f32x4::splat(HALF_SIDE);
    if (from.fast_min(to).simd_gt(half_side) | from.fast_max(to).simd_lt(-half_side)).any() {
        return None;
    }
    let run = to - from;
    let crossings = (SIDES - from) / run;
    let opposite = shuffle::<2, 3, 0, 1>(crossings);
    // An axis that the edge doesn't move along sets no limit.
    let moves = from.simd_ne(to);
    let enter = (moves & crossings.fast_min(opposite)).fast_max(f32x4::ZERO);
    let leave = moves.select(crossings.fast_max(opposite), f32x4::ONE).fast_min(f32x4::ONE);
    let enter = enter.fast_max(shuffle::<1, 0, 3, 2>(enter));
    let leave = leave.fast_min(shuffle::<1, 0, 3, 2>(leave));
    let [enter, leave] = [enter.as_array()[0], leave.as_array()[0]];
    let ends = from + run * f32x4::from_array([enter, enter, leave, leave]);
    (enter <= leave).then(|| ends.fast_max(-half_side).fast_min(half_side))
}
