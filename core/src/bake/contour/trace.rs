//! Trace. Regions come in; their outlines go out, holes included, as rings of corners.
//!
//! A ring is walked cell side by cell side with its region on the left. Only the corners that can
//! matter are kept: where it turns, where its neighbour changes, and now and then along a wall.

use bytemuck::{Pod, Zeroable};

use super::{
    field::{Fan, Field, InnerSpans, Span, region},
    workshop::{Frame, Workshop},
};
use crate::{
    error::{Limit, Result},
    memory::{Extent, Split},
    tile::{Point, Side},
};

/// What lies beyond an edge of a ring.
pub(super) mod beyond {
    pub(crate) const WALL: u8 = 0;
    /// The next tile.
    pub(crate) const BORDER: u8 = 1;
    /// A region of the same kind of ground.
    pub(crate) const SAME_KIND: u8 = 2;
    pub(crate) const OTHER_KIND: u8 = 3;
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Corner {
    /// In whole cells from the tile's corner.
    pub(super) at: Point,
    /// Of the edge that starts here.
    pub(super) beyond: u8,
    /// Not zero if the neighbour changes here, so that the corner must stay.
    pub(super) is_junction: u8,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ring {
    pub(super) first_corner: u32,
    pub(super) corners: u32,
    pub(super) region: u16,
    pub(super) kind: u16,
    // The rest is filled in when the ring is simplified.
    pub(super) first_vertex: u16,
    pub(super) vertices: u16,
    /// The region's next ring.
    pub(super) next: u32,
}

impl Ring {
    pub(super) fn corners<'a>(&self, all: &'a [Corner]) -> &'a [Corner] {
        &all[self.first_corner as usize..][..self.corners as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Outlines {
    pub(super) field: Field,
    pub(super) regions: usize,
    pub(super) corners: Extent<Corner>,
    pub(super) rings: Extent<Ring>,
}

/// A walk around one ring.
#[derive(Clone, Copy, Debug)]
struct Walk {
    /// The span and the side at which the ring began, and its first corner.
    start: (usize, Side),
    first_corner: usize,
    span: usize,
    side: Side,
    /// The span's cell, from the tile's corner.
    cell: [i32; 2],
    /// The edge last passed: its side, and the region beyond.
    previous: (Side, u16),
}

#[derive(Clone, Debug)]
pub(super) struct Trace {
    outlines: Outlines,
    cursor: InnerSpans,
    walk: Option<Walk>,
}

/// The region beyond a span's side. All that can't be walked on is one.
#[inline(always)]
fn region_beyond(spans: &[Span], index: usize, side: Side) -> u16 {
    let region = spans[index]
        .neighbor(index, side)
        .map_or(region::REMOVED, |neighbor| spans[neighbor].region);
    if region == region::STRANDED { region::REMOVED } else { region }
}

impl Trace {
    pub(super) fn new(field: Field, regions: usize, shop: &mut Workshop<'_>) -> Result<Self> {
        let outlines = Outlines {
            field,
            regions,
            corners: shop.arena.take(0)?,
            rings: shop.arena.take_back(0)?,
        };
        Ok(Self { outlines, cursor: InnerSpans::default(), walk: None })
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Result<Option<Outlines>> {
        if let Some(walk) = self.walk.take() {
            self.walk = self.follow(walk, shop)?;
            return Ok(None);
        }
        let columns = self.outlines.field.columns.of(shop.bytes);
        let spans = self.outlines.field.spans.of(shop.bytes);
        let starts_ring = |index: usize, side: Side| {
            let span = &spans[index];
            let neighbor = span.neighbors(index)[side as usize];
            let on_edge = (neighbor == index) | (spans[neighbor].region != span.region);
            on_edge
                & (span.region < region::PENDING)
                & (span.distance & Span::TRACED[side as usize] == 0)
        };
        // Every ring has a west side but a slit along x, and any erosion widens that to a hole.
        let may_have_slits = shop.rules.radius == 0;
        let ring_at = |index: usize| {
            let side = if may_have_slits && !starts_ring(index, Side::West) {
                Side::South
            } else {
                Side::West
            };
            starts_ring(index, side).then_some((index, side))
        };
        while shop.meter.has_room() {
            let Some(mut run) = self.cursor.next_run(&shop.frame, columns, &mut shop.meter) else {
                return Ok(Some(self.outlines));
            };
            if let Some(start @ (span, side)) = run.find_map(ring_at) {
                self.cursor.next = span;
                self.walk = Some(Walk {
                    start,
                    first_corner: self.outlines.corners.len(),
                    span,
                    side: side.turned(1),
                    cell: cell_of(span, self.cursor.row, columns, &shop.frame),
                    previous: (side, region_beyond(spans, span, side)),
                });
                break;
            }
        }
        Ok(None)
    }

    /// Walks on for one batch, and returns the walk unless the ring has closed.
    fn follow(&mut self, mut walk: Walk, shop: &mut Workshop<'_>) -> Result<Option<Walk>> {
        let (spans, room) = (self.outlines.field.spans, shop.arena.stretch(self.outlines.corners))
            .split(shop.bytes);
        let mut corners = shop.arena.vector(self.outlines.corners, room);
        let Span { region: own, kind, .. } = spans[walk.start.0];
        // Straight walls keep a corner this often, at which a long one can be split.
        let stride = (shop.rules.max_edge / 4).checked_ilog2().map_or(1, |bits| 1 << bits);
        let mut is_closed = false;
        while !is_closed && shop.meter.has_room() {
            let Walk { span, side, cell, previous, .. } = walk;
            shop.meter.charge(2);
            let other = region_beyond(spans, span, side);
            let neighbor = spans[span].neighbors(span)[side as usize];
            if other == own {
                walk.cell = [cell[0] + side.step()[0], cell[1] + side.step()[1]];
                (walk.span, walk.side) = (neighbor, side.turned(3));
                continue;
            }

            let beyond = match other {
                region::REMOVED => beyond::WALL,
                region::OUTSIDE => beyond::BORDER,
                _ if spans[neighbor].kind == kind => beyond::SAME_KIND,
                _ => beyond::OTHER_KIND,
            };
            let [x, z] = side.start();
            let at = Point { x: (cell[0] + x) as u16, y: 0, z: (cell[1] + z) as u16 };
            let turns = side != previous.0;
            let is_split_point = beyond == beyond::WALL
                && shop.rules.max_edge > 0
                && side.along(at) & (stride - 1) == 0;
            if turns || is_split_point || other != previous.1 || beyond >= beyond::SAME_KIND {
                let fan = Fan::around(spans, span, side);
                shop.meter.charge(fan.len);
                // Both regions at a border must agree on its junctions, so that test is symmetric.
                let is_junction = other != previous.1
                    || (beyond == beyond::BORDER && turns)
                    || (beyond >= beyond::SAME_KIND && !fan.is_plain_border);
                if turns || is_split_point || is_junction {
                    corners.push(Corner {
                        at: Point { y: fan.height(shop.rules), ..at },
                        beyond,
                        is_junction: is_junction.into(),
                    })?;
                }
            }
            spans[span].distance |= Span::TRACED[side as usize];
            is_closed = (span, side) == walk.start;
            (walk.previous, walk.side) = ((side, other), side.turned(1));
        }

        let len = corners.len();
        shop.arena.resize(&mut self.outlines.corners, len)?;
        if !is_closed {
            return Ok(Some(walk));
        }
        let first_corner = walk.first_corner as u32;
        let corners = (len - walk.first_corner) as u32;
        let slot = shop.arena.take_back(1)?;
        slot.of_mut(shop.bytes).fill(Ring {
            first_corner,
            corners,
            region: own,
            kind: kind.into(),
            ..Ring::zeroed()
        });
        self.outlines.rings =
            slot.with_len(Limit::TileVertices.check(self.outlines.rings.len() + 1)?);
        Ok(None)
    }
}

/// The cell of a span in one of the tile's rows.
fn cell_of(span: usize, row: usize, columns: &[u32], frame: &Frame) -> [i32; 2] {
    let starts = &columns[(row + frame.border) * frame.width..][..frame.width];
    let x = starts.partition_point(|&start| start as usize <= span) - 1;
    [(x - frame.border) as i32, row as i32]
}
