//! The `Portals` stage. Polygon edges on the tile's border come in; border portals go out, grouped
//! by the tile's side.
//!
//! Each edge is walked cell by cell. A new portal starts wherever the heights at which agents cross
//! the edge would otherwise range over half the agent's height.

use super::draft::TileDraft;
use crate::{
    bake::{context::BakeContext, raster::SpanGraph},
    error::{Error, Limit, Result},
    memory::SplitBorrow,
    tile::{BorderPortal, Neighbor, PolygonEdge, Side, StoredPolygon},
};

#[derive(Clone, Debug)]
pub(crate) struct BorderPortalStage {
    draft: TileDraft,
    side: usize,
    polygon: usize,
    /// The border portal that is being extended.
    current: Option<BorderPortal>,
}

impl BorderPortalStage {
    pub(crate) fn new(draft: TileDraft, context: &mut BakeContext<'_>) -> Result<Self> {
        debug_assert!(
            context.scratch_ends_at(draft.polygons.end()),
            "the polygons end the scratch"
        );
        Ok(Self {
            draft: TileDraft { portals: context.arena.take(0)?, ..draft },
            side: 0,
            polygon: 0,
            current: None,
        })
    }

    pub(crate) fn advance(&mut self, context: &mut BakeContext<'_>) -> Result<Option<TileDraft>> {
        let TileDraft { field, header, polygons, portals, .. } = self.draft;
        let window = context.window;
        let slots = context.arena.with_free_space(portals);
        let (words, spans, far, regions, header, polygons, slots) =
            (field.columns.words, field.spans, field.far, field.regions, header, polygons, slots)
                .split(context.bytes);
        let mut portals = context.arena.slice_vec(portals, slots);
        let size = context.config.grid.tile_subcells();
        let bits = context.config.grid.subcell_bits();

        while context.meter.has_room()
            && let Some(&side) = Side::ALL.get(self.side)
        {
            context.meter.charge(2);
            let Some(polygon) = polygons.get_mut(self.polygon) else {
                header[0].portal_ends[self.side] = Limit::TilePolygons.check(portals.len())? as u16;
                self.side += 1;
                self.polygon = 0;
                continue;
            };
            let Some(current) = &mut self.current else {
                self.current = start_portal(polygon, self.polygon, side, size, portals.len());
                self.polygon += usize::from(self.current.is_none());
                continue;
            };
            if current.interval[1] == current.edge[1] {
                portals.push(*current)?;
                self.current = None;
                self.polygon += 1;
                continue;
            }

            let along = window.border + usize::from(current.interval[1] >> bits);
            let (x, z) = match side {
                Side::West => (window.border, along),
                Side::North => (along, window.depth - window.border - 1),
                Side::East => (window.width - window.border - 1, along),
                Side::South => (along, window.border),
            };
            let mut candidates = field.columns.view(words).spans(x, z);
            context.meter.charge(candidates.len());
            let inside = candidates
                .find(|&span| regions[span] == polygon.region)
                .ok_or(Error::Triangulation)?;
            let outside = SpanGraph { spans, far }.toward(inside, side);
            let height = field.scale.round_up(spans[inside].floor().min(spans[outside].floor()));
            let mut heights = [current.heights[0].min(height), current.heights[1].max(height)];
            if 2 * i32::from(heights[1] - heights[0]) >= context.config.height_cells {
                portals.push(*current)?;
                current.interval[0] = current.interval[1];
                heights = [height; 2];
            }
            let cell_end = ((current.interval[1] >> bits) + 1) << bits;
            current.interval[1] = cell_end.min(current.edge[1]);
            current.heights = heights;
        }
        let len = portals.len();
        context.arena.resize(&mut self.draft.portals, len)?;
        debug_assert!(self.side < Side::ALL.len() || self.draft.portals_are_valid(context.bytes));
        Ok((self.side == Side::ALL.len()).then_some(self.draft))
    }
}

/// An empty border portal at the start of a polygon's edge on one side of the tile, if the polygon
/// has such an edge. That edge is made to refer to the portals from index `first` on.
#[inline]
fn start_portal(
    polygon: &mut StoredPolygon,
    polygon_index: usize,
    side: Side,
    size: [u16; 2],
    first: usize,
) -> Option<BorderPortal> {
    let is_on_side = |edge: &PolygonEdge| {
        matches!(edge.neighbor, Neighbor::Border(_))
            && side.contains(edge.from, size)
            && side.contains(edge.to, size)
    };
    let (index, edge) = polygon.edges().enumerate().find(|(_, edge)| is_on_side(edge))?;
    polygon.neighbors[index] = Neighbor::Border(first as u16).pack();
    let from = side.along(edge.from);
    let to = side.along(edge.to);
    let polygon = polygon_index as u16;
    let side = side as u16;
    let edge = [from.min(to), from.max(to)];
    Some(BorderPortal { polygon, side, edge, interval: [edge[0]; 2], heights: [u16::MAX, 0] })
}
