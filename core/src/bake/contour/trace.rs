//! The `Trace` stage. Regions come in; their raw contours go out, holes included.
//!
//! A contour is walked one cell side at a time, with its region on the left. Only the vertices that
//! can matter are kept: where the contour turns, where its neighbour changes, and at intervals
//! along a wall.

use bytemuck::{Pod, Zeroable};

use super::vertex_fan::VertexFan;
use crate::{
    bake::{
        context::{BakeContext, TileWindow},
        field::InnerSpans,
        raster::{CompactHeightfield, OpenSpan, region},
    },
    error::{Limit, Result},
    memory::{Extent, SplitBorrow},
    tile::{Side, TilePoint},
};

/// What lies beyond an edge of a contour.
pub(crate) mod beyond {
    pub(crate) const WALL: u8 = 0;
    pub(crate) const NEXT_TILE: u8 = 1;
    /// Another region of the same area class.
    pub(crate) const SAME_CLASS: u8 = 2;
    /// A region of another area class.
    pub(crate) const OTHER_CLASS: u8 = 3;
}

/// A vertex of a raw contour, on the cell grid.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RawVertex {
    /// The position in whole cells from the tile's origin.
    pub(crate) position: TilePoint,
    /// What lies [`beyond`] the edge that starts here.
    pub(crate) beyond: u8,
    /// Not zero if the neighbouring region changes here, so that simplification must keep the
    /// vertex.
    pub(crate) is_junction: u8,
}

/// One closed loop around a region or a hole in it, like Recast's `rcContour`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Contour {
    pub(crate) first_raw_vertex: u32,
    pub(crate) raw_vertex_count: u32,
    pub(crate) region: u16,
    pub(crate) area_class: u16,
    // The remaining fields are filled in when the contour is simplified.
    /// Any one of the ring of kept vertices.
    pub(crate) any_vertex: u16,
    pub(crate) vertex_count: u16,
    /// The index of the region's next contour.
    pub(crate) next: u32,
}

impl Contour {
    pub(crate) fn raw_vertices<'a>(&self, all: &'a [RawVertex]) -> &'a [RawVertex] {
        &all[self.first_raw_vertex as usize..][..self.raw_vertex_count as usize]
    }
}

/// The `Trace` stage's output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawContours {
    pub(crate) field: CompactHeightfield,
    pub(crate) region_count: usize,
    pub(crate) raw_vertices: Extent<RawVertex>,
    pub(crate) contours: Extent<Contour>,
}

impl RawContours {
    /// Whether the contours are of known regions, and account for all raw vertices. For assertions.
    fn is_consistent(&self, bytes: &[u8]) -> bool {
        let contours = self.contours.slice(bytes);
        let total: usize = contours.iter().map(|contour| contour.raw_vertex_count as usize).sum();
        total == self.raw_vertices.len()
            && contours.iter().all(|contour| usize::from(contour.region) < self.region_count)
    }
}

/// The state of a walk around one contour.
#[derive(Clone, Copy, Debug)]
struct ContourWalk {
    /// The span and the side at which the contour began.
    start: (usize, Side),
    first_raw_vertex: usize,
    span: usize,
    side: Side,
    /// The span's cell, counted from the tile's origin.
    cell: [i32; 2],
    /// The edge last passed: its side, and the region beyond.
    previous: (Side, u16),
}

#[derive(Clone, Debug)]
pub(crate) struct TraceStage {
    raw_contours: RawContours,
    cursor: InnerSpans,
    walk: Option<ContourWalk>,
}

/// The region beyond a span's side. Everything unwalkable counts as [`region::REMOVED`].
#[inline(always)]
fn region_beyond(spans: &[OpenSpan], index: usize, side: Side) -> u16 {
    let region = spans[index]
        .neighbor(index, side)
        .map_or(region::REMOVED, |neighbor| spans[neighbor].region);
    if region == region::SMALL_ISLAND { region::REMOVED } else { region }
}

impl TraceStage {
    pub(crate) fn new(
        field: CompactHeightfield,
        region_count: usize,
        context: &mut BakeContext<'_>,
    ) -> Result<Self> {
        debug_assert!(context.scratch_ends_at(field.area_tags.end()), "the basins are released");
        let raw_contours = RawContours {
            field,
            region_count,
            raw_vertices: context.arena.take(0)?,
            contours: context.arena.take_back(0)?,
        };
        Ok(Self { raw_contours, cursor: InnerSpans::default(), walk: None })
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Result<Option<RawContours>> {
        if let Some(walk) = self.walk.take() {
            self.walk = self.walk_contour(walk, context)?;
            return Ok(None);
        }
        let columns = self.raw_contours.field.columns.slice(context.bytes);
        let spans = self.raw_contours.field.spans.slice(context.bytes);
        let starts_contour = |index: usize, side: Side| {
            let span = &spans[index];
            let neighbor = span.neighbors(index)[side as usize];
            let on_edge = (neighbor == index) | (spans[neighbor].region != span.region);
            on_edge
                & (span.region < region::PENDING)
                & (span.distance & OpenSpan::TRACED[side as usize] == 0)
        };
        // Every contour has a west side, except a slit along x. Any erosion widens a slit to a
        // hole.
        let may_have_slits = context.config.radius_cells == 0;
        let contour_start_at = |index: usize| {
            let side = if may_have_slits && !starts_contour(index, Side::West) {
                Side::South
            } else {
                Side::West
            };
            starts_contour(index, side).then_some((index, side))
        };
        while context.meter.has_room() {
            let Some(mut run) = self.cursor.next_run(&context.window, columns, &mut context.meter)
            else {
                debug_assert!(self.raw_contours.is_consistent(context.bytes));
                return Ok(Some(self.raw_contours));
            };
            if let Some(start @ (span, side)) = run.find_map(contour_start_at) {
                self.cursor.next = span;
                self.walk = Some(ContourWalk {
                    start,
                    first_raw_vertex: self.raw_contours.raw_vertices.len(),
                    span,
                    side: side.turned(1),
                    cell: cell_of(span, self.cursor.row, columns, &context.window),
                    previous: (side, region_beyond(spans, span, side)),
                });
                break;
            }
        }
        Ok(None)
    }

    /// Walks on for one batch, and returns the walk unless the contour has closed.
    fn walk_contour(
        &mut self,
        mut walk: ContourWalk,
        context: &mut BakeContext<'_>,
    ) -> Result<Option<ContourWalk>> {
        let (spans, slots) = (
            self.raw_contours.field.spans,
            context.arena.with_free_space(self.raw_contours.raw_vertices),
        )
            .split(context.bytes);
        let mut raw_vertices = context.arena.slice_vec(self.raw_contours.raw_vertices, slots);
        let OpenSpan { region: own_region, area_class, .. } = spans[walk.start.0];
        // A straight wall keeps a vertex every `stride` cells, so that a long edge can be split.
        let stride =
            (context.config.max_edge_cells / 4).checked_ilog2().map_or(1, |bits| 1 << bits);
        let mut is_closed = false;
        while !is_closed && context.meter.has_room() {
            let ContourWalk { span, side, cell, previous, .. } = walk;
            context.meter.charge(2);
            debug_assert_eq!(spans[span].region, own_region, "the walk has left its region");
            let other_region = region_beyond(spans, span, side);
            let neighbor = spans[span].neighbors(span)[side as usize];
            if other_region == own_region {
                walk.cell = [cell[0] + side.step()[0], cell[1] + side.step()[1]];
                walk.span = neighbor;
                walk.side = side.turned(3);
                continue;
            }

            let beyond = match other_region {
                region::REMOVED => beyond::WALL,
                region::OUTSIDE => beyond::NEXT_TILE,
                _ if spans[neighbor].area_class == area_class => beyond::SAME_CLASS,
                _ => beyond::OTHER_CLASS,
            };
            let [x, z] = side.start();
            let position = TilePoint { x: (cell[0] + x) as u16, y: 0, z: (cell[1] + z) as u16 };
            let turns = side != previous.0;
            let is_split_point = beyond == beyond::WALL
                && context.config.max_edge_cells > 0
                && side.along(position) & (stride - 1) == 0;
            if turns || is_split_point || other_region != previous.1 || beyond >= beyond::SAME_CLASS
            {
                let fan = VertexFan::around(spans, span, side);
                context.meter.charge(fan.len);
                // Both regions at a border must agree on its junctions, so that test is symmetric.
                let is_junction = other_region != previous.1
                    || (beyond == beyond::NEXT_TILE && turns)
                    || (beyond >= beyond::SAME_CLASS && !fan.is_plain_border);
                if turns || is_split_point || is_junction {
                    raw_vertices.push(RawVertex {
                        position: TilePoint { y: fan.height(context.config), ..position },
                        beyond,
                        is_junction: is_junction.into(),
                    })?;
                }
            }
            spans[span].distance |= OpenSpan::TRACED[side as usize];
            is_closed = (span, side) == walk.start;
            walk.previous = (side, other_region);
            walk.side = side.turned(1);
        }

        let len = raw_vertices.len();
        context.arena.resize(&mut self.raw_contours.raw_vertices, len)?;
        if !is_closed {
            return Ok(Some(walk));
        }
        let first_raw_vertex = walk.first_raw_vertex as u32;
        let raw_vertex_count = (len - walk.first_raw_vertex) as u32;
        debug_assert!(raw_vertex_count >= 2, "even a slit has two ends");
        let slot = context.arena.take_back(1)?;
        slot.slice_mut(context.bytes).fill(Contour {
            first_raw_vertex,
            raw_vertex_count,
            region: own_region,
            area_class: area_class.into(),
            ..Contour::zeroed()
        });
        self.raw_contours.contours =
            slot.with_len(Limit::TileVertices.check(self.raw_contours.contours.len() + 1)?);
        Ok(None)
    }
}

/// The cell of a span in one of the tile's rows.
fn cell_of(span: usize, row: usize, columns: &[u32], window: &TileWindow) -> [i32; 2] {
    let starts = &columns[(row + window.border) * window.width..][..window.width];
    let x = starts.partition_point(|&start| start as usize <= span) - 1;
    [(x - window.border) as i32, row as i32]
}
