//! A further pass over a tile's triangles, which shows each to the probes that it reaches.

use core::ops::Range;

use wide::f32x4;

use super::probes::{ProbeIndex, ProbeSearch};
use crate::{
    bake::{
        context::{BakeContext, TileWindow, WorkMeter},
        input::{BakeConfig, Chunk, Cursor, Source, Supply},
        raster::{CellTriangle, CompactHeightfield},
    },
    error::Result,
    geometry::{Area, Triangle},
    math::{
        Aabb, Vec3,
        lanes::{to_f32x4, to_vec3},
    },
};

/// What a scan does with the triangles.
pub(super) trait TriangleVisitor {
    /// The least and greatest height above its ground at which a probe can meet such a triangle.
    fn band(&self, area: Area) -> [f32; 2];

    /// Takes the next triangle. It is in the window's cells, with heights in the units of spans'.
    fn prepare(&mut self, triangle: &CellTriangle, area: Area);

    /// Shows that triangle to a probe that looks at `cell`, and returns the work done.
    fn visit(&mut self, probe: usize, cell: [i32; 2]) -> usize;
}

#[derive(Clone, Debug)]
pub(super) struct TriangleScan {
    /// The box in world space that is pulled.
    bounds: Aabb,
    /// The last triangle is the current one.
    chunk: Chunk,
    cursor: Cursor,
    supply: Supply,
    /// The grid's position of the window's first cell at height 0, and the units in a cell height.
    origin: Vec3,
    height_units: f32,
    /// The lowest and highest ground of any probe.
    grounds: [f32; 2],
    /// The current triangle's search, if a batch ended within it.
    search: Option<ProbeSearch>,
}

impl TriangleScan {
    /// A scan of the triangles in some of the window's rows, for probes on a range of grounds.
    pub(super) fn new(
        field: &CompactHeightfield,
        rows: Range<usize>,
        grounds: [i32; 2],
        context: &BakeContext<'_>,
    ) -> Self {
        let [x, z] = context.window.first_cell;
        Self {
            bounds: context.window.world_bounds(context.config, rows),
            chunk: Chunk::for_tile(context.window.for_planes(context.config)),
            cursor: Cursor::default(),
            supply: Supply::More,
            origin: Vec3::new(x as f32, field.base as f32, z as f32),
            height_units: field.scale.cell_height() as f32,
            grounds: grounds.map(|ground| ground as f32),
            search: None,
        }
    }

    /// Works for one batch, and returns whether the pass is finished.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        (config, window, meter): (&BakeConfig, &TileWindow, &mut WorkMeter),
        index: ProbeIndex<'_>,
        visitor: &mut impl TriangleVisitor,
    ) -> Result<bool> {
        while meter.has_room() {
            if !self.chunk.triangles.is_empty() {
                self.visit_chunk((config, window, meter), index, visitor);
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

    /// Shows the chunk's triangles to their probes, until it is empty or the batch is full.
    #[inline(never)]
    fn visit_chunk(
        &mut self,
        (config, window, meter): (&BakeConfig, &TileWindow, &mut WorkMeter),
        index: ProbeIndex<'_>,
        visitor: &mut impl TriangleVisitor,
    ) {
        let origin = to_f32x4(self.origin);
        let units = to_f32x4(Vec3::new(1.0, self.height_units, 1.0));
        let upwards = |height: f32| to_f32x4(Vec3::new(0.0, height, 0.0));
        let mut resumed = self.search.take();
        meter.charge(2 * self.chunk.triangles.len());
        while let Some(triangle) = self.chunk.triangles.last() {
            let [a, b, c] = CellTriangle::snap(triangle, config);
            let vertices @ [a, b, c] =
                [(a - origin) * units, (b - origin) * units, (c - origin) * units];
            // The box of the grounds from which a probe can meet the triangle.
            let [bottom, top] = visitor.band(triangle.area);
            let min = a.fast_min(b).fast_min(c) - upwards(top);
            let max = a.fast_max(b).fast_max(c) - upwards(bottom);
            if to_vec3(max).y >= self.grounds[0] && to_vec3(min).y <= self.grounds[1] {
                let mut search =
                    resumed.take().unwrap_or_else(|| ProbeSearch::touching([min, max], window));
                // Most triangles reach no probe, and need no normal.
                let mut is_prepared = false;
                let is_finished = search.advance(
                    index,
                    meter,
                    #[inline(always)]
                    |probe| {
                        if !core::mem::replace(&mut is_prepared, true) {
                            prepare(visitor, triangle, &vertices, config);
                        }
                        visitor.visit(probe, index.cell(probe))
                    },
                );
                if !is_finished {
                    self.search = Some(search);
                    return;
                }
            }
            self.chunk.triangles.pop();
        }
    }
}

/// Out of line, or the compiler hoists this work to every triangle.
#[inline(never)]
fn prepare(
    visitor: &mut impl TriangleVisitor,
    triangle: &Triangle,
    vertices: &[f32x4; 3],
    config: &BakeConfig,
) {
    visitor.prepare(&CellTriangle::new(triangle, *vertices, config), triangle.area);
}
