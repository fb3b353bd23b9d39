//! Portals. Edges on the tile's border come in; [`Portal`]s go out, side by side.
//!
//! Each edge is walked cell by cell, and cut wherever its crossings come to span half the agent's
//! height.

use super::{field::column, polygons::Draft, workshop::Workshop};
use crate::{
    error::{Error, Limit, Result},
    memory::Split,
    tile::{Edge, Neighbor, Portal, Side, StoredPolygon},
};

#[derive(Clone, Debug)]
pub(super) struct Portals {
    draft: Draft,
    side: usize,
    polygon: usize,
    /// The stretch that is being lengthened.
    open: Option<Portal>,
}

impl Portals {
    pub(super) fn new(draft: Draft, shop: &mut Workshop<'_>) -> Result<Self> {
        Ok(Self {
            draft: Draft { portals: shop.arena.take(0)?, ..draft },
            side: 0,
            polygon: 0,
            open: None,
        })
    }

    pub(super) fn advance(&mut self, shop: &mut Workshop<'_>) -> Result<Option<Draft>> {
        let Draft { field, header, polygons, portals, .. } = self.draft;
        let frame = shop.frame;
        let extents = (field.columns, field.spans, header, polygons, shop.arena.stretch(portals));
        let (columns, spans, header, polygons, room) = extents.split(shop.bytes);
        let mut portals = shop.arena.vector(portals, room);
        let size = shop.rules.grid.tile_subcells();
        let bits = shop.rules.grid.subcell_bits();

        while shop.meter.has_room()
            && let Some(&side) = Side::ALL.get(self.side)
        {
            shop.meter.charge(2);
            let Some(polygon) = polygons.get_mut(self.polygon) else {
                header[0].portal_ends[self.side] = Limit::TilePolygons.check(portals.len())? as u16;
                (self.side, self.polygon) = (self.side + 1, 0);
                continue;
            };
            let Some(open) = &mut self.open else {
                self.open = open_portal(polygon, self.polygon, side, size, portals.len());
                self.polygon += usize::from(self.open.is_none());
                continue;
            };
            if open.stretch[1] == open.edge[1] {
                portals.push(*open)?;
                (self.open, self.polygon) = (None, self.polygon + 1);
                continue;
            }

            let along = frame.border + usize::from(open.stretch[1] >> bits);
            let (x, z) = match side {
                Side::West => (frame.border, along),
                Side::North => (along, frame.depth - frame.border - 1),
                Side::East => (frame.width - frame.border - 1, along),
                Side::South => (along, frame.border),
            };
            let mut candidates = column(columns, z * frame.width + x);
            shop.meter.charge(candidates.len());
            let inside = candidates
                .find(|&span| spans[span].region == polygon.region)
                .ok_or(Error::Triangulation)?;
            let crossing = spans[inside]
                .floor()
                .min(spans[spans[inside].neighbors(inside)[side as usize]].floor());
            let mut heights = [open.heights[0].min(crossing), open.heights[1].max(crossing)];
            if 2 * i32::from(heights[1] - heights[0]) >= shop.rules.height {
                portals.push(*open)?;
                (open.stretch[0], heights) = (open.stretch[1], [crossing; 2]);
            }
            (open.stretch[1], open.heights) = (open.stretch[1] + (1 << bits), heights);
        }
        let len = portals.len();
        shop.arena.resize(&mut self.draft.portals, len)?;
        Ok((self.side == Side::ALL.len()).then_some(self.draft))
    }
}

/// An empty stretch at the start of a polygon's edge on one side, if it has such an edge. That edge
/// then leads to the portals from `first` on.
#[inline]
fn open_portal(
    polygon: &mut StoredPolygon,
    number: usize,
    side: Side,
    size: [u16; 2],
    first: usize,
) -> Option<Portal> {
    let is_on_side = |edge: &Edge| {
        matches!(edge.beyond, Neighbor::Border(_))
            && side.holds(edge.from, size)
            && side.holds(edge.to, size)
    };
    let (index, edge) = polygon.edges().enumerate().find(|(_, edge)| is_on_side(edge))?;
    polygon.neighbors[index] = Neighbor::Border(first as u16).pack();
    let from = side.along(edge.from);
    let to = side.along(edge.to);
    let polygon = number as u16;
    let side = side as u16;
    let edge = [from.min(to), from.max(to)];
    Some(Portal { polygon, side, edge, stretch: [edge[0]; 2], heights: [u16::MAX, 0] })
}
