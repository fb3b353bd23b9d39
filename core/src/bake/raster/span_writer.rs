//! Writes a triangle's spans into the heightfield of the current strip, four cells at a time.

use core::ops::Range;

use wide::i32x4;

use super::{
    height_encoding::HeightEncoding,
    heightfield::{FIRST_COLUMN, RasterOverflow, SolidHeightfield},
    span_queue::SpanQueue,
    surface::{SpanSurface, SurfaceTemplate},
};
use crate::{bake::context::WorkMeter, math::Vec3};

/// Where the rasteriser's spans go: through a queue, into one strip's heightfield.
pub(super) struct SpanWriter<'a> {
    pub(super) heightfield: SolidHeightfield<'a>,
    pub(super) queue: &'a mut SpanQueue,
    pub(super) meter: &'a mut WorkMeter,
    pub(super) encoding: HeightEncoding,
    /// The current triangle's lowest and highest y over each column's x, in blocks of four.
    pub(super) side_view: [&'a mut [f32]; 2],
    /// The grid's cells that may be written, on x and on z.
    pub(super) cells: [Range<i32>; 2],
    /// The grid's cell in the first column.
    pub(super) first_cell: [i32; 2],
    pub(super) width: i32,
}

/// What a triangle puts in each span besides its heights.
#[derive(Clone, Debug)]
pub(super) struct SpanAttributes {
    /// The triangle's vertices, in cells.
    pub(super) vertices: [Vec3; 3],
    pub(super) surface: SurfaceTemplate,
    pub(super) is_solid: bool,
    /// Whether the spans need neither a winding nor clipping, and so take the fast path.
    pub(super) is_fast_path: bool,
}

/// The spans of up to four consecutive cells in a row or column.
#[derive(Clone, Copy)]
pub(super) struct SpanRun {
    pub(super) first: [i32; 2],
    /// The axis that the cells run along: 0 for x, 1 for z.
    pub(super) axis: usize,
    pub(super) count: i32,
    /// The levels of the spans' bottoms and tops.
    pub(super) levels: [i32x4; 2],
}

impl SpanWriter<'_> {
    /// Flushes the queue if it is full. Returns whether both the queue and the batch have room for
    /// another run.
    #[inline(always)]
    pub(super) fn make_room(&mut self) -> Result<bool, RasterOverflow> {
        if !self.queue.is_full() {
            return Ok(self.meter.has_room());
        }
        self.queue.flush(&mut self.heightfield, self.meter)?;
        Ok(self.meter.has_room() && !self.queue.is_full())
    }

    #[inline(always)]
    pub(super) fn write(
        &mut self,
        attributes: &SpanAttributes,
        run: SpanRun,
    ) -> Result<(), RasterOverflow> {
        debug_assert!((1..=4).contains(&run.count));
        if !attributes.is_fast_path {
            return self.write_clipped(attributes, run);
        }
        let [bottoms, tops] = self.heights(run.levels);
        let surfaces = attributes.surface.pack(tops);
        self.queue.push(run.count as usize, self.columns(&run), [bottoms, tops], surfaces);
        Ok(())
    }

    /// The slow path: clips each span to the bounds, and gives it its winding.
    #[inline(never)]
    fn write_clipped(
        &mut self,
        attributes: &SpanAttributes,
        run: SpanRun,
    ) -> Result<(), RasterOverflow> {
        let mut cell = run.first;
        let mut kept = [[0; 4]; 4];
        let mut count = 0;
        let [bottoms, tops] = run.levels.map(i32x4::to_array);
        for (lane, column) in
            self.columns(&run).to_array().into_iter().enumerate().take(run.count as usize)
        {
            if let Some([bottom, top]) = self.encoding.clip_span(bottoms[lane], tops[lane])? {
                let winding =
                    if attributes.is_solid { winding_at(&attributes.vertices, cell) } else { 0 };
                kept[count] =
                    [column, bottom, top, i32::from(winding) & SpanSurface::WINDING_MASK as i32];
                count += 1;
            }
            cell[run.axis] += 1;
        }
        let [columns, bottoms, tops, windings] = i32x4::transpose(kept.map(i32x4::from_array));
        let [bottoms, tops] = self.heights([bottoms, tops]);
        let surfaces = attributes.surface.pack(tops) | windings;
        self.meter.charge(run.count as usize);
        self.queue.push(count, columns, [bottoms, tops], surfaces);
        Ok(())
    }

    /// The heights to store for the levels of spans' bottoms and tops.
    #[inline(always)]
    fn heights(&self, [bottoms, tops]: [i32x4; 2]) -> [i32x4; 2] {
        let HeightEncoding { zero, scale, .. } = self.encoding;
        [bottoms - (zero + scale.cell_height()), tops - zero]
    }

    #[inline(always)]
    fn columns(&self, run: &SpanRun) -> i32x4 {
        let [x, z] = [0, 1].map(|axis| run.first[axis] - self.first_cell[axis]);
        let step = if run.axis == 0 { 1 } else { self.width };
        i32x4::from_array([0, step, 2 * step, 3 * step])
            + (z * self.width + x + FIRST_COLUMN as i32)
    }
}

/// +1 if the triangle faces up over the centre of a cell, -1 if it faces down, and 0 if it doesn't
/// cover the centre. The test is exact, and gives a point on an edge to one side, so a closed
/// surface always sums to zero.
fn winding_at(vertices: &[Vec3; 3], [x, z]: [i32; 2]) -> i8 {
    let from_center =
        |coordinate: f32, cell: i32| (coordinate * 256.0) as i64 - (i64::from(cell) * 256 + 128);
    let [a, b, c] = vertices.map(|vertex| (from_center(vertex.x, x), from_center(vertex.z, z)));
    let side = |from: (i64, i64), to: (i64, i64)| {
        (from.1 * to.0).cmp(&(from.0 * to.1)).then(from.cmp(&to)) as i8
    };
    (side(a, b) + side(b, c) + side(c, a)) / 3
}
