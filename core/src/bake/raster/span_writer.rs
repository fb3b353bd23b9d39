//! The rows being rasterised, and the way into them for four cells' spans at a time.

use core::ops::Range;

use wide::i32x4;

use super::{
    pending::Pending,
    solids::{FIRST_COLUMN, Levels, Overflow, Solids, Surface},
    workshop::Meter,
};
use crate::math::Vec3;

pub(super) struct Canvas<'a> {
    pub(super) solids: Solids<'a>,
    pub(super) pending: &'a mut Pending,
    pub(super) meter: &'a mut Meter,
    pub(super) levels: Levels,
    /// For the triangle in hand, its lowest and highest y over each column's x, by fours.
    pub(super) side_view: [&'a mut [f32]; 2],
    /// The grid's cells that may be written, on x and on z.
    pub(super) cells: [Range<i32>; 2],
    /// The grid's cell in the first column.
    pub(super) first_cell: [i32; 2],
    pub(super) width: i32,
}

/// What a triangle puts in each span besides its heights.
#[derive(Clone, Debug)]
pub(super) struct Brush {
    /// In cells.
    pub(super) corners: [Vec3; 3],
    /// All ones if it is walkable.
    pub(super) walkable: i32,
    pub(super) area: u8,
    pub(super) solid: bool,
    /// Whether it isn't solid, and all its levels fit as they are.
    pub(super) is_plain: bool,
}

/// Up to four cells in a line.
#[derive(Clone, Copy)]
pub(super) struct Stroke {
    pub(super) first: [i32; 2],
    /// The axis that they run along: 0 for x, 1 for z.
    pub(super) axis: usize,
    pub(super) count: i32,
    /// The levels of their spans' bottoms and tops.
    pub(super) levels: [i32x4; 2],
}

impl Canvas<'_> {
    /// Makes room for a stroke, unless the batch is full first.
    #[inline(always)]
    pub(super) fn is_ready(&mut self) -> Result<bool, Overflow> {
        if !self.pending.is_full() {
            return Ok(self.meter.has_room());
        }
        self.solids.drain(self.pending, self.meter)?;
        Ok(self.meter.has_room() && !self.pending.is_full())
    }

    #[inline(always)]
    pub(super) fn paint(&mut self, brush: &Brush, stroke: Stroke) -> Result<(), Overflow> {
        if !brush.is_plain {
            return self.paint_with_care(brush, stroke);
        }
        let bottoms = stroke.levels[0] - self.levels.zero;
        let tops = stroke.levels[1] - self.levels.zero;
        let surfaces = Surface::four(tops & brush.walkable, brush.area);
        self.pending.push(stroke.count as usize, self.columns(&stroke), [bottoms, tops], surfaces);
        Ok(())
    }

    /// Cuts each span to the bounds, and gives it its winding.
    #[inline(never)]
    fn paint_with_care(&mut self, brush: &Brush, stroke: Stroke) -> Result<(), Overflow> {
        let mut cell = stroke.first;
        let mut kept = [[0; 4]; 4];
        let mut count = 0;
        let [bottoms, tops] = stroke.levels.map(i32x4::to_array);
        for (lane, column) in
            self.columns(&stroke).to_array().into_iter().enumerate().take(stroke.count as usize)
        {
            if let Some(levels) = self.levels.cut_to_fit(bottoms[lane], tops[lane])? {
                let [bottom, top] = levels.map(|level| level - self.levels.zero);
                let winding = if brush.solid { winding_at(&brush.corners, cell) } else { 0 };
                kept[count] = [column, bottom, top, i32::from(winding as u8)];
                count += 1;
            }
            cell[stroke.axis] += 1;
        }
        let [columns, bottoms, tops, windings] = i32x4::transpose(kept.map(i32x4::from_array));
        let surfaces = Surface::four(tops & brush.walkable, brush.area) | windings;
        self.meter.charge(stroke.count as usize);
        self.pending.push(count, columns, [bottoms, tops], surfaces);
        Ok(())
    }

    #[inline(always)]
    fn columns(&self, stroke: &Stroke) -> i32x4 {
        let [x, z] = [0, 1].map(|axis| stroke.first[axis] - self.first_cell[axis]);
        let step = if stroke.axis == 0 { 1 } else { self.width };
        i32x4::from_array([0, step, 2 * step, 3 * step])
            + (z * self.width + x + FIRST_COLUMN as i32)
    }
}

/// +1 if the triangle faces up over the middle of a cell, -1 if down, 0 if it isn't there. The test
/// is exact, and gives a point on an edge to one side, so a closed skin always sums to zero.
fn winding_at(corners: &[Vec3; 3], [x, z]: [i32; 2]) -> i8 {
    let from_middle =
        |coordinate: f32, cell: i32| (coordinate * 256.0) as i64 - (i64::from(cell) * 256 + 128);
    let [a, b, c] = corners.map(|corner| (from_middle(corner.x, x), from_middle(corner.z, z)));
    let side = |from: (i64, i64), to: (i64, i64)| {
        (from.1 * to.0).cmp(&(from.0 * to.1)).then(from.cmp(&to)) as i8
    };
    (side(a, b) + side(b, c) + side(c, a)) / 3
}
