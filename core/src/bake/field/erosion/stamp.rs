//! Narrows the gates around a wall, until they keep the erosion's distance from it.
//!
//! A grown wall is convex, so it covers one chord of each grid line. The chord shuts the sides that
//! it covers, and narrows the two at its ends. A chord that covers neither end of a side is left
//! out, as contours cut such chords anyway.

use core::ops::Range;

use wide::{f32x4, i16x8, i32x4};

use super::supports::{Chords, Supports};
use crate::{
    bake::{
        context::WorkMeter,
        raster::{Columns, OpenSpan, SpanGates},
    },
    math::{
        batch::HAS_SIMD,
        lanes::{LaneIndices, narrow, round},
        nearest_integer,
    },
};

/// A chord's ends are moved out by this much of an inset's unit, and then rounded.
const OUTWARDS: f32 = 0.45;

/// A grown wall or a run of them, and where it applies.
#[derive(Clone, Debug)]
pub(super) struct Stamp {
    /// Around the centre of `cell`.
    pub(super) shape: Supports,
    pub(super) cell: [i32; 2],
    /// The cells, on x and on z, in which no other wall is sure to be nearer: those in front of the
    /// wall or level with it, and not in front of a wall that hides it.
    pub(super) cells: [Range<i32>; 2],
    pub(super) floors: Range<i32>,
    /// The x and z at which stamping goes on.
    pub(super) resume: [i32; 2],
}

pub(super) struct Stamper<'a> {
    pub(super) columns: Columns<'a>,
    /// The spans that have gates, which start at the span `first_gated`.
    pub(super) spans: &'a [OpenSpan],
    pub(super) gates: &'a mut [SpanGates],
    pub(super) first_gated: usize,
    /// The window's width and depth.
    pub(super) size: [i32; 2],
    pub(super) gate_bits: u32,
}

/// What a stamp covers, on x and on z.
struct Reach {
    /// The grid lines that it crosses, and the cells that it enters.
    lines: [Range<i32>; 2],
    cells: [Range<i32>; 2],
    chords: [Chords; 2],
}

impl Reach {
    /// The cells that own the sides on those lines and in those cells.
    #[inline(always)]
    fn along(&self, axis: usize) -> Range<i32> {
        self.cells[axis].start..self.cells[axis].end.max(self.lines[axis].end)
    }
}

/// A stamp's chords on four grid lines, as their lower ends and then their upper ones. They are in
/// the units of insets, and count from the first of four cells along the lines.
type FourChords = i16x8;

impl Stamper<'_> {
    /// Stamps what remains, in patches of four cells by four. Returns false if the batch ended first.
    #[inline(always)]
    pub(super) fn apply(&mut self, stamp: &mut Stamp, meter: &mut WorkMeter) -> bool {
        self.apply_with::<HAS_SIMD>(stamp, meter)
    }

    #[inline(always)]
    fn apply_with<const SIMD: bool>(&mut self, stamp: &mut Stamp, meter: &mut WorkMeter) -> bool {
        let extent = |axis: usize| {
            let [ahead, behind] = [stamp.shape.0[4 * axis], stamp.shape.0[4 * axis + 8]];
            self.cells_under(stamp, axis, self.rounded(stamp, axis, [-behind, ahead]))
        };
        let reach = Reach {
            lines: [self.lines(stamp, 0), self.lines(stamp, 1)],
            cells: [extent(0), extent(1)],
            chords: [stamp.shape.chords(0), stamp.shape.chords(1)],
        };
        let [xs, zs] = [reach.along(0), reach.along(1)];
        let mut z = zs.start.max(stamp.resume[1]);
        while z < zs.end {
            let mut x = xs.start.max(core::mem::take(&mut stamp.resume[0]));
            while x < xs.end {
                if !meter.has_room() {
                    stamp.resume = [x, z];
                    return false;
                }
                meter.charge(16);
                if SIMD {
                    self.stamp_patch(stamp, &reach, [x, z]);
                } else {
                    self.stamp_patch_plainly(stamp, &reach, [x, z]);
                }
                x += 4;
            }
            z += 4;
        }
        true
    }

    /// The grid lines that a stamp crosses, of those where x (0) or z (1) is constant.
    #[inline(always)]
    fn lines(&self, stamp: &Stamp, axis: usize) -> Range<i32> {
        let [ahead, behind] = [stamp.shape.0[4 * axis], stamp.shape.0[4 * axis + 8]];
        let first = (stamp.cell[axis] - nearest_integer(behind - 1.0)).max(stamp.cells[axis].start);
        let last = (stamp.cell[axis] + nearest_integer(ahead)).min(stamp.cells[axis].end);
        first..(last + 1).min(self.size[axis])
    }

    /// The centre of a stamp's cell on one axis, in the units of insets.
    #[inline(always)]
    fn center(&self, stamp: &Stamp, axis: usize) -> i32 {
        (2 * stamp.cell[axis] + 1) << self.gate_bits >> 1
    }

    /// The cells on one axis that a chord enters, of those where the stamp applies.
    #[inline(always)]
    fn cells_under(&self, stamp: &Stamp, axis: usize, [low, high]: [i32; 2]) -> Range<i32> {
        let allowed = &stamp.cells[axis];
        (low >> self.gate_bits).max(allowed.start)
            ..(((high - 1) >> self.gate_bits) + 1).min(allowed.end)
    }

    /// A chord along an axis, from cells around the stamp's centre to the units of insets.
    #[inline(always)]
    fn rounded(&self, stamp: &Stamp, axis: usize, [low, high]: [f32; 2]) -> [i32; 2] {
        let side = (1 << self.gate_bits) as f32;
        let center = self.center(stamp, axis);
        [
            center + nearest_integer(low * side - OUTWARDS),
            center + nearest_integer(high * side + OUTWARDS),
        ]
    }

    /// The plain twin of [`Self::stamp_patch`], a line at a time.
    fn stamp_patch_plainly(&mut self, stamp: &Stamp, reach: &Reach, corner: [i32; 2]) {
        let side = 1 << self.gate_bits;
        let in_patch = |axis: usize, all: &Range<i32>| {
            all.start.max(corner[axis])..all.end.min(corner[axis] + 4)
        };
        for axis in 0..2 {
            for line in in_patch(axis, &reach.lines[axis]) {
                let chord = reach.chords[axis].at((line - stamp.cell[axis]) as f32 - 0.5);
                let chord = self.rounded(stamp, 1 - axis, chord);
                for cell in in_patch(1 - axis, &self.cells_under(stamp, 1 - axis, chord)) {
                    let [from, to] = chord.map(|end| end - cell * side);
                    let mut gates = SpanGates::WIDE_OPEN;
                    gates.0[axis] = [
                        if from <= 0 { to.min(side) as u8 } else { 0 },
                        if to >= side { (side - from).min(side) as u8 } else { 0 },
                    ];
                    let [x, z] = if axis == 0 { [line, cell] } else { [cell, line] };
                    self.narrow_column(
                        self.columns.spans(x as usize, z as usize),
                        &stamp.floors,
                        gates,
                    );
                }
            }
        }
    }

    /// Stamps the patch that starts at a corner. Each of its rows is one vector, in which the cells'
    /// west and south sides alternate as they do in [`SpanGates`].
    #[inline(always)]
    fn stamp_patch(&mut self, stamp: &Stamp, reach: &Reach, corner @ [x, z]: [i32; 2]) {
        let four_chords = |axis: usize| {
            let ends = reach.chords[axis].at_four((corner[axis] - stamp.cell[axis]) as f32 - 0.5);
            self.in_insets(
                ends,
                self.center(stamp, 1 - axis) - (corner[1 - axis] << self.gate_bits),
            )
        };
        let masks = |axis: usize| {
            let at = i32x4::from_array([0, 1, 2, 3]) + corner[axis];
            let only = |range: &Range<i32>| !at.simd_lt(range.start) & at.simd_lt(range.end);
            narrow(only(&reach.lines[axis]), only(&reach.cells[axis]))
        };
        let patch =
            Patch::new([four_chords(0), four_chords(1)], [masks(0), masks(1)], self.gate_bits);
        for row in 0..(reach.along(1).end - z).min(4) {
            let (gates, touched) = patch.row(row as usize);
            if touched != 0 {
                let start = self.columns.four_columns(x as usize, (z + row) as usize);
                self.narrow_row(core::array::from_fn(start), touched, &stamp.floors, &gates);
            }
        }
    }

    /// As [`Self::rounded`], given where the stamp's centre is.
    #[inline(always)]
    fn in_insets(&self, [lows, highs]: [f32x4; 2], center: i32) -> FourChords {
        let side = (1 << self.gate_bits) as f32;
        narrow(round(lows * side - OUTWARDS) + center, round(highs * side + OUTWARDS) + center)
    }

    /// [`Self::narrow_column`] for four columns, given their starts and the last one's end.
    #[inline(always)]
    fn narrow_row(
        &mut self,
        starts: [usize; 5],
        touched: u32,
        floors: &Range<i32>,
        by: &[SpanGates; 4],
    ) {
        if starts[4] - starts[0] > 16 {
            for cell in LaneIndices(touched).map(|cell| cell % 4) {
                self.narrow_column(starts[cell]..starts[cell + 1], floors, by[cell]);
            }
            return;
        }
        // One loop over all their spans is mispredicted far less than one for each column.
        let first = starts[touched.trailing_zeros() as usize % 4];
        let end = starts[touched.ilog2() as usize % 4 + 1];
        let gated = first - self.first_gated..end - self.first_gated;
        for (index, (span, gates)) in
            (first..).zip(self.spans[gated.clone()].iter().zip(&mut self.gates[gated]))
        {
            let is_from = |cell: usize| usize::from(index >= starts[cell]);
            narrow_if_within(gates, span, floors, by[is_from(1) + is_from(2) + is_from(3)]);
        }
    }

    /// Narrows the gates of those of a column's spans that are on the stamp's storey.
    #[inline(never)]
    fn narrow_column(&mut self, column: Range<usize>, floors: &Range<i32>, by: SpanGates) {
        let gated = column.start - self.first_gated..column.end - self.first_gated;
        let spans = &self.spans[gated.clone()];
        // Floors are sorted, and at most two are in reach.
        let first = if spans.len() > 2 {
            spans.partition_point(|span| i32::from(span.floor()) < floors.start)
        } else {
            0
        };
        for (span, gates) in spans.iter().zip(&mut self.gates[gated]).skip(first).take(2) {
            narrow_if_within(gates, span, floors, by);
        }
    }
}

#[inline(always)]
fn narrow_if_within(gates: &mut SpanGates, span: &OpenSpan, floors: &Range<i32>, by: SpanGates) {
    let above_lowest = i32::from(span.floor()) - floors.start;
    let is_within = (above_lowest as u32) < (floors.end - floors.start) as u32;
    gates.narrow(core::hint::select_unpredictable(is_within, by, SpanGates::WIDE_OPEN));
}

/// The chords over the sides of four cells by four, each split into what its column gives and what
/// its row gives. The sum of the two parts is an end of the chord, counted from the side's start.
struct Patch {
    /// The parts of the lower ends and of the upper ones, by column.
    by_column: [i16x8; 2],
    /// The same by row: a pair of lanes for each.
    by_row: [[u32; 4]; 2],
    side: i16x8,
}

impl Patch {
    /// Each of `masks` says, for x or z, which four lines are stamped and then which four cells.
    #[inline(always)]
    fn new([across_x, across_z]: [FourChords; 2], masks: [i16x8; 2], gate_bits: u32) -> Self {
        let starts = i16x8::from_array([0, -1, -2, -3, 0, -1, -2, -3]) << gate_bits;
        // Pairs four lanes of one vector, from `FIRST`, with four of another.
        fn pair<const FIRST: usize, const SECOND: usize>(first: i16x8, second: i16x8) -> i16x8 {
            let [first, second] = [first.to_array(), second.to_array()];
            let lane = |lane: usize| [first[FIRST + lane / 2], second[SECOND + lane / 2]][lane % 2];
            i16x8::from_array(core::array::from_fn(lane))
        }
        // A chord that ends before its side starts leaves the side alone.
        let only = |mask: i16x8, ends: i16x8| mask.select(ends, i16::MIN.into());
        let [x_mask, z_mask] = masks;
        Self {
            by_column: [
                pair::<0, 0>(across_x, starts),
                only(pair::<0, 4>(x_mask, x_mask), pair::<4, 4>(across_x, starts)),
            ],
            by_row: bytemuck::cast([
                pair::<0, 0>(starts, across_z),
                only(pair::<4, 0>(z_mask, z_mask), pair::<4, 4>(starts, across_z)),
            ]),
            side: i16x8::splat(1 << gate_bits),
        }
    }

    /// What a row's four cells are narrowed to, and a bit for each that is narrowed at all.
    #[inline(always)]
    fn row(&self, row: usize) -> ([SpanGates; 4], u32) {
        let end = |end: usize| {
            self.by_column[end].saturating_add(bytemuck::cast([self.by_row[end][row % 4]; 4]))
        };
        let [from, to] = [end(0), end(1)];
        let within_side = |length: i16x8| length.max(i16x8::ZERO).min(self.side);
        let lower = !from.simd_gt(0) & within_side(to);
        let upper = !self.side.simd_gt(to) & within_side(self.side.saturating_sub(from));
        let gates = lower | upper << 8_u32;
        let untouched = bytemuck::cast::<_, i32x4>(gates).simd_eq(0).to_bitmask();
        (bytemuck::cast(gates), untouched ^ 0xf)
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use bytemuck::Zeroable;

    use super::*;
    use crate::{bake::raster::ColumnTable, math::Vec2};

    #[test]
    fn both_twins_narrow_the_same_gates() {
        const SIDE: usize = 24;
        let mut rng = fastrand::Rng::with_seed(4);
        let table = ColumnTable::at_start(SIDE, SIDE);
        let mut words = vec![0; table.words.len()];
        let mut spans = Vec::new();
        for z in 0..SIDE {
            let first = spans.len();
            for end in table.write_row(&mut words, z, first) {
                let storeys = rng.u16(..if z % 4 == 0 { 12 } else { 3 });
                spans.extend((0..storeys).map(|at| OpenSpan::new(100 * at, Zeroable::zeroed())));
                *end = (spans.len() - first) as u16;
            }
        }

        let mut narrowed = 0;
        for _ in 0..3000 {
            let mut shape = Supports::EMPTY;
            (0..3).for_each(|_| shape.add_point(Vec2 { x: rng.f32() - 0.5, z: rng.f32() - 0.5 }));
            let radius = 6.0 * rng.f32();
            shape.0.iter_mut().for_each(|support| *support += radius);
            shape.stretch(rng.usize(..2), rng.u8(..4).into());
            let lowest = rng.i32(-50..300);
            let stamp = Stamp {
                shape,
                cell: [(); 2].map(|()| rng.i32(0..SIDE as i32)),
                cells: [(); 2].map(|()| rng.i32(0..8)..rng.i32(8..=SIDE as i32)),
                floors: lowest..lowest + 150,
                resume: [0; 2],
            };
            let gate_bits = rng.u32(2..=6);
            let [fast, plain] = [true, false].map(|in_patches| {
                let mut gates = vec![SpanGates::WIDE_OPEN; spans.len()];
                let columns = table.view(&words);
                let size = [SIDE as i32; 2];
                let mut stamper = Stamper {
                    columns,
                    spans: &spans,
                    gates: &mut gates,
                    first_gated: 0,
                    size,
                    gate_bits,
                };
                let mut stamp = stamp.clone();
                let apply = if in_patches {
                    Stamper::apply_with::<true>
                } else {
                    Stamper::apply_with::<false>
                };
                while !apply(&mut stamper, &mut stamp, &mut WorkMeter { work: 490 }) {}
                gates
            });
            assert!(fast == plain, "{stamp:?}");
            narrowed += plain.iter().filter(|gates| !gates.are_wide_open()).count();
        }
        assert!(narrowed > 20_000, "{narrowed}");
    }
}
