//! The `Trace` stage. Regions come in; their raw contours go out, holes included.
//!
//! A contour is walked one cell side at a time, with its region on the left. Along another region
//! or tile it follows the sides of cells. Along a wall it runs through them, from the end of one
//! gate to the start of the next, and so around the hull of each cell's gates. Those ends stay a
//! unit away from the corners of cells, so no two walls touch.

use bytemuck::Zeroable;

use super::{
    raw::{Contour, RawContours},
    walk::{ContourWalk, ContourWriter, region_beyond},
};
use crate::{
    bake::{
        context::BakeContext,
        field::{Gates, InnerSpans, PackedGateReader},
        raster::{CompactHeightfield, OpenSpan, SpanGraph, region},
    },
    error::{Limit, Result},
    memory::SplitBorrow,
    tile::Side,
};

#[derive(Clone, Debug)]
pub(crate) struct TraceStage {
    raw_contours: RawContours,
    cursor: InnerSpans,
    walk: Option<ContourWalk>,
}

/// The side on which a contour that isn't traced yet passes a span, if there is one. Every contour
/// has a west side, except a slit along x.
#[inline(always)]
fn contour_start(graph: SpanGraph<'_>, regions: &[u16], index: usize) -> Option<Side> {
    let span = &graph[index];
    let region = regions[index];
    let is_new = |side: Side| span.state & OpenSpan::TRACED[side as usize] == 0;
    if region >= region::PENDING {
        None
    } else if (!span.is_connected(Side::West) || regions[graph.toward(index, Side::West)] != region)
        && is_new(Side::West)
    {
        Some(Side::West)
    } else {
        (!span.is_connected(Side::South) && is_new(Side::South)).then_some(Side::South)
    }
}

impl TraceStage {
    pub(crate) fn new(
        field: CompactHeightfield,
        region_count: usize,
        context: &mut BakeContext<'_>,
    ) -> Result<Self> {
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
        let field = &self.raw_contours.field;
        let columns = field.columns(context.bytes);
        let graph = field.graph(context.bytes);
        let regions = &field.regions.slice(context.bytes)[..graph.spans.len()];
        let border = context.window.border;
        while context.meter.has_room() {
            let Some(mut run) = self.cursor.next_run(&context.window, columns, &mut context.meter)
            else {
                debug_assert!(self.raw_contours.is_consistent(context.bytes));
                return Ok(Some(self.raw_contours));
            };
            if let Some(start @ (span, side)) =
                run.find_map(|span| Some((span, contour_start(graph, regions, span)?)))
            {
                let x = columns.row(self.cursor.row + border).x_of(span);
                self.cursor.next = span;
                self.walk = Some(ContourWalk {
                    start,
                    first_raw_vertex: self.raw_contours.raw_vertices.len(),
                    span,
                    side: side.turned(1),
                    cell: [(x - border) as i32, self.cursor.row as i32],
                    previous: (side, region_beyond(regions, [span, graph.toward(span, side)])),
                    has_turned: true,
                    last_vertex: (span, [0; 2]),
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
        let RawContours { field, raw_vertices, .. } = self.raw_contours;
        let slots = context.arena.with_free_space(raw_vertices);
        let area_class = field.class_of(context.bytes, walk.start.0);
        let CompactHeightfield { spans, far, classes, regions, gates, .. } = field;
        let (spans, far, classes, regions, groups, gates, slots) =
            (spans, far, classes, regions, gates.groups, gates.gates, slots).split(context.bytes);
        let own_region = regions[walk.start.0];
        let vertices = context.arena.slice_vec(raw_vertices, slots);
        let mut writer = ContourWriter::new(vertices, (regions, classes), &field, context.config);
        let lookup = PackedGateReader { groups, gates };
        let side_length = 1 << context.config.gate_bits();
        let mut is_closed = false;
        while !is_closed && context.meter.has_room() {
            let ContourWalk { span, side, .. } = walk;
            debug_assert_eq!(regions[span], own_region, "the walk has left its region");
            let gates = Gates { graph: SpanGraph { spans, far }, lookup, side_length };
            writer.step(&mut walk, &gates, &mut context.meter)?;
            if walk.has_turned {
                spans[span].state |= OpenSpan::TRACED[side as usize];
                is_closed = (span, side) == walk.start;
            }
        }

        if is_closed {
            writer.set_last_height(&walk, SpanGraph { spans, far });
        }
        let len = writer.vertices.len();
        context.arena.resize(&mut self.raw_contours.raw_vertices, len)?;
        if !is_closed {
            return Ok(Some(walk));
        }
        let first_raw_vertex = walk.first_raw_vertex as u32;
        let raw_vertex_count = (len - walk.first_raw_vertex) as u32;
        debug_assert!(raw_vertex_count >= 3, "every contour has an area");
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
