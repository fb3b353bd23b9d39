//! Probes: places in a tile where the heightfield is too coarse, and the triangles are read again.
//!
//! Each probe is filed under one column, and looks at that column's cell or at one that touches it.
//! Probes are few, so a pass over the triangles costs little more than pulling them.

use core::ops::Range;

use bytemuck::Pod;

use crate::{
    bake::{
        context::{BakeContext, TileWindow, WorkMeter},
        input::{BakeConfig, Chunk, Cursor, Source, Supply},
        raster::{CellTriangle, CompactHeightfield},
    },
    error::Result,
    geometry::Area,
    math::{Aabb, Vec3, lanes, lanes::to_f32x4},
    memory::Extent,
};

/// The most probes that are visited between two looks at the meter.
const MAX_RUN: usize = 16;

pub(super) trait Probe: Pod {
    /// The x of the column that the probe is filed under.
    fn x(&self) -> usize;
}

/// Where a tile's probes lie in the scratch. They are sorted by row, and then by x.
#[derive(Clone, Copy, Debug)]
pub(super) struct ProbeTable<T> {
    pub(super) probes: Extent<T>,
    /// The index of each row's first probe, followed by the total number of probes.
    pub(super) rows: Extent<u32>,
}

impl<T: Probe> ProbeTable<T> {
    /// An empty table, whose probes can grow at the front of the scratch.
    pub(super) fn new(context: &mut BakeContext<'_>) -> Result<Self> {
        let rows = context.arena.take(context.window.depth + 1)?;
        rows.slice_mut(context.bytes).fill(0);
        context.meter.charge(rows.len() / 16);
        Ok(Self { rows, probes: context.arena.take(0)? })
    }

    /// Frees the table, and whatever was allocated after it at the front.
    pub(super) fn release(mut self, context: &mut BakeContext<'_>) -> Result<()> {
        context.arena.resize(&mut self.rows, 0)
    }
}

/// The indices of a row's probes.
#[inline(always)]
pub(super) fn row_probes(rows: &[u32], row: usize) -> Range<usize> {
    rows[row] as usize..rows[row + 1] as usize
}

/// The position of a scan over the probes that may look at a box of cells.
#[derive(Clone, Debug)]
pub(super) struct ProbeCursor {
    xs: Range<usize>,
    rows: Range<usize>,
    /// The probes that remain in the first of `rows`, once they have been found.
    in_row: Option<Range<usize>>,
}

impl ProbeCursor {
    /// For a box in the window's cells, whose heights don't matter.
    #[inline]
    pub(super) fn new(Aabb { min, max }: &Aabb, window: &TileWindow) -> Self {
        // One cell for where probes are filed, and a little for those that only touch the box.
        const MARGIN: f32 = 1.0 + 1.0 / 64.0;
        let first = lanes::floor(to_f32x4(*min) - MARGIN).to_array();
        let end = lanes::floor(to_f32x4(*max) + (MARGIN + 1.0)).to_array();
        let within = |axis: usize, len: usize| {
            first[axis].clamp(0, len as i32) as usize..end[axis].clamp(0, len as i32) as usize
        };
        Self { xs: within(0, window.width), rows: within(2, window.depth), in_row: None }
    }

    /// The next row and a run of its probes, which may be empty, or `None` after the last row.
    #[inline(always)]
    pub(super) fn next_run(
        &mut self,
        rows: &[u32],
        probes: &[impl Probe],
        meter: &mut WorkMeter,
    ) -> Option<(usize, Range<usize>)> {
        let row = self.rows.clone().next()?;
        let remaining = self.in_row.take().unwrap_or_else(|| {
            let all = row_probes(rows, row);
            all.start + probes[all.clone()].partition_point(|probe| probe.x() < self.xs.start)
                ..all.end
        });
        let candidates = probes[remaining.clone()].iter().take(MAX_RUN);
        let len = candidates.take_while(|probe| probe.x() < self.xs.end).count();
        meter.charge(2 + len / 2);
        if len == MAX_RUN {
            self.in_row = Some(remaining.start + len..remaining.end);
        } else {
            self.rows.start += 1;
        }
        Some((row, remaining.start..remaining.start + len))
    }
}

/// A triangle in the window's cells, with heights in the units of span heights.
#[derive(Clone, Copy, Debug)]
pub(super) struct WindowTriangle {
    pub(super) shape: CellTriangle,
    pub(super) area: Area,
    pub(super) bounds: Aabb,
}

/// A pass that shows each of the source's triangles to the probes near it.
#[derive(Clone, Debug)]
pub(super) struct TriangleScan {
    /// The box in world space that is pulled.
    bounds: Aabb,
    chunk: Chunk,
    cursor: Cursor,
    supply: Supply,
    /// The grid's position of the window's first cell at height 0, and the units in a cell height.
    origin: Vec3,
    height_units: f32,
    /// No probe looks at heights outside this range.
    heights: [f32; 2],
    current: Option<(WindowTriangle, ProbeCursor)>,
}

impl TriangleScan {
    pub(super) fn new(
        field: &CompactHeightfield,
        rows: Range<usize>,
        heights: [i32; 2],
        context: &BakeContext<'_>,
    ) -> Self {
        let [x, z] = context.window.first_cell;
        Self {
            bounds: context.window.world_bounds(context.config, rows),
            chunk: Chunk::default(),
            cursor: Cursor::default(),
            supply: Supply::More,
            origin: Vec3::new(x as f32, field.base as f32, z as f32),
            height_units: field.scale.cell_height() as f32,
            heights: heights.map(|height| height as f32),
            current: None,
        }
    }

    /// Works for one batch, and returns whether the pass is finished. `visit` gets a triangle, a
    /// row and some of that row's probes, and returns the work that it did.
    #[inline(always)]
    pub(super) fn advance<T: Probe>(
        &mut self,
        source: &(impl Source + ?Sized),
        (config, window, meter): (&BakeConfig, &TileWindow, &mut WorkMeter),
        (rows, probes): (&[u32], &mut [T]),
        mut visit: impl FnMut(&WindowTriangle, usize, &mut [T]) -> usize,
    ) -> Result<bool> {
        while meter.has_room() {
            if let Some((triangle, cursor)) = &mut self.current {
                match cursor.next_run(rows, probes, meter) {
                    Some((_, run)) if run.is_empty() => {}
                    Some((row, run)) => meter.charge(visit(triangle, row, &mut probes[run])),
                    None => self.current = None,
                }
            } else if let Some(triangle) = self.chunk.triangles.pop() {
                meter.charge(4);
                let units = to_f32x4(Vec3::new(1.0, self.height_units, 1.0));
                let vertices @ [a, b, c] = CellTriangle::snap(&triangle, config)
                    .map(|vertex| (vertex - to_f32x4(self.origin)) * units);
                let bounds = Aabb {
                    min: lanes::to_vec3(a.fast_min(b).fast_min(c)),
                    max: lanes::to_vec3(a.fast_max(b).fast_max(c)),
                };
                if bounds.max.y >= self.heights[0] && bounds.min.y <= self.heights[1] {
                    let shape = CellTriangle::new(&triangle, vertices, config);
                    let cursor = ProbeCursor::new(&bounds, window);
                    self.current =
                        Some((WindowTriangle { shape, area: triangle.area, bounds }, cursor));
                }
            } else if self.supply == Supply::More {
                self.supply = source.pull(&self.bounds, &mut self.cursor, &mut self.chunk)?;
                meter
                    .charge((1 + core::mem::take(&mut self.chunk.work) as usize).saturating_mul(3));
            } else {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
