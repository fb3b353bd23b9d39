//! Samples the height of the ground under a polygon, choosing among the storeys of the compact
//! heightfield.
//!
//! A region has at most one span in a column, so the region nearly always identifies the storey.
//! But simplification can carry a polygon a little past its region, and on a spiral that is over
//! the region's other end. So a height far from the polygon's surface counts only if it can be
//! walked to from that surface.

use core::ops::{Range, RangeInclusive};

use crate::{
    bake::{
        context::{TileWindow, WorkMeter},
        contour::VertexFan,
        input::BakeConfig,
        raster::{Columns, HeightScale, SpanGraph},
    },
    math::batch::HAS_SIMD,
    tile::{Side, TilePoint},
};

/// A walk that lasts this many cells counts as arriving, since no polygon reaches so far past its
/// region.
const MAX_WALK_CELLS: usize = 128;

pub(super) struct GroundSampler<'a> {
    pub(super) columns: Columns<'a>,
    pub(super) graph: SpanGraph<'a>,
    pub(super) regions: &'a [u16],
    pub(super) window: &'a TileWindow,
    pub(super) config: &'a BakeConfig,
    pub(super) scale: HeightScale,
    /// The unit of span heights, in cell heights.
    pub(super) height_unit: f32,
}

/// What is known of the ground at a grid vertex before it is sampled.
pub(super) struct HeightHint<'a> {
    /// The regions of the polygon, and of the polygon across the edge being sampled.
    pub(super) regions: [u16; 2],
    /// The ends of the edge, or the vertices of the triangle, being sampled. Their heights are
    /// correct.
    pub(super) known_points: &'a [TilePoint],
    /// The height of that edge or triangle at the grid vertex.
    pub(super) estimate: f32,
    /// The heights that won't be used, and so need no check.
    pub(super) ignored: RangeInclusive<f32>,
}

/// A span that touches a grid vertex.
#[derive(Clone, Copy)]
struct SpanAtVertex {
    span: usize,
    /// The span's side that starts at the vertex.
    side: Side,
}

impl GroundSampler<'_> {
    /// The first of a row's vertices at which the ground may fail a test, which is given the
    /// vertex's x and the ground's height in cell heights. It follows the connections east from the
    /// floor that is at `first_height`, which is far quicker than asking for each [`Self::height`].
    #[inline(always)]
    pub(super) fn find_in_row(
        &self,
        (xs, z): (Range<i32>, i32),
        first_height: f32,
        fails: impl Fn(i32, f32) -> bool,
    ) -> Option<i32> {
        // The second copy is free of tests for far offsets.
        match self.graph.far {
            [] if HAS_SIMD => {
                self.follow_row(SpanGraph { far: &[], ..self.graph }, (xs, z), first_height, fails)
            }
            _ => self.follow_row(self.graph, (xs, z), first_height, fails),
        }
    }

    #[inline(always)]
    fn follow_row(
        &self,
        spans: SpanGraph<'_>,
        (xs, z): (Range<i32>, i32),
        first_height: f32,
        fails: impl Fn(i32, f32) -> bool,
    ) -> Option<i32> {
        let first = xs.clone().next()?;
        let least = first_height - 0.5 * self.config.height_cells as f32;
        let mut column = self
            .columns
            .spans(first as usize + self.window.border, z as usize + self.window.border);
        let is_high_enough =
            |&span: &usize| f32::from(spans[span].floor()) * self.height_unit > least;
        let Some(mut own) = column.find(is_high_enough) else { return Some(first) };
        // The lower floor of a span and of its neighbour to the south.
        let lower =
            |span: usize| spans[span].floor().min(spans[spans.toward(span, Side::South)].floor());
        let mut west = lower(spans.toward(own, Side::West));
        for x in xs {
            let east = lower(own);
            if fails(x, f32::from(west.min(east)) * self.height_unit)
                || !spans[own].is_connected(Side::East)
            {
                return Some(x);
            }
            west = east;
            own = spans.toward(own, Side::East);
        }
        None
    }

    /// The ground's height at a grid vertex, in cell heights, unless the polygon has no ground
    /// there.
    pub(super) fn height(
        &self,
        vertex: [u16; 2],
        hint: &HeightHint<'_>,
        meter: &mut WorkMeter,
    ) -> Option<f32> {
        let error = |height: f32| (height - hint.estimate).abs();
        let height = |found: SpanAtVertex| {
            let ground = VertexFan::around(self.graph, found.span, found.side)
                .ground(self.graph, &self.scale);
            self.scale.in_cell_heights(ground.into())
        };
        for found in self.candidates(vertex) {
            meter.charge(2);
            if hint.regions.contains(&self.regions[found.span]) {
                let height = height(found);
                let mut known_points = hint.known_points.iter();
                if hint.ignored.contains(&height)
                    || error(height) <= 0.5 * self.config.height_cells as f32
                    || known_points
                        .any(|&known_point| self.walk_reaches(found, vertex, known_point, meter))
                {
                    return Some(height);
                }
            }
        }
        // No span of these regions will do, so take any within the agent's climb of the estimate.
        let is_near = |found: &SpanAtVertex| {
            error(self.scale.round_up(self.graph[found.span].floor()).into())
                <= self.config.climb_cells as f32
        };
        self.candidates(vertex).find(is_near).map(height)
    }

    /// The spans of the four columns that touch a vertex.
    #[inline]
    fn candidates(&self, vertex: [u16; 2]) -> impl Iterator<Item = SpanAtVertex> {
        let [x, z] = vertex.map(|at| usize::from(at) + self.window.border);
        Side::ALL.into_iter().flat_map(move |side| {
            let [before_x, before_z] = side.start().map(|corner| corner as usize);
            self.columns
                .spans(x - before_x, z - before_z)
                .map(move |span| SpanAtVertex { span, side })
        })
    }

    /// Whether walking straight from a span to a known point's x and z arrives at that point's
    /// height.
    fn walk_reaches(
        &self,
        start: SpanAtVertex,
        vertex: [u16; 2],
        known_point: TilePoint,
        meter: &mut WorkMeter,
    ) -> bool {
        let bits = self.config.grid.subcell_bits();
        let goal =
            [known_point.x, known_point.z].map(|at| (i32::from(at) + (1 << bits) / 2) >> bits);
        let mut cell = [0, 1].map(|axis| i32::from(vertex[axis]) - start.side.start()[axis]);
        let mut span = start.span;
        for _ in 0..MAX_WALK_CELLS {
            meter.charge(1);
            // Any of the four cells at the goal will do.
            let [east, north] =
                [0, 1].map(|axis| cell[axis].clamp(goal[axis] - 1, goal[axis]) - cell[axis]);
            if [east, north] == [0, 0] {
                let floor = self.scale.round_up(self.graph[span].floor());
                let rise = i32::from(floor) - i32::from(known_point.y);
                return rise.abs() <= self.config.height_cells / 2;
            }
            let mut directions = [
                (east.abs(), if east > 0 { Side::East } else { Side::West }),
                (north.abs(), if north > 0 { Side::North } else { Side::South }),
            ];
            if directions[0].0 < directions[1].0 {
                directions.reverse();
            }
            let mut useful = directions.into_iter().filter(|&(cells, _)| cells > 0);
            let step =
                useful.find_map(|(_, side)| Some((self.graph.neighbor(span, side)?, side.step())));
            let Some((next, step)) = step else { return false };
            span = next;
            cell = [cell[0] + step[0], cell[1] + step[1]];
        }
        // A walk that is still connected after this many cells is trusted.
        true
    }
}
