//! The tile under construction, and the checks that stages assert on its sections.

use crate::{
    bake::{context::BakeContext, raster::CompactHeightfield},
    memory::Extent,
    tile::{BorderPortal, Neighbor, StoredPolygon, TileHeader, TilePoint},
};

/// The tile so far. Its sections are written in order, at the front of the scratch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TileDraft {
    pub(crate) field: CompactHeightfield,
    pub(crate) header: Extent<TileHeader>,
    pub(crate) polygons: Extent<StoredPolygon>,
    pub(crate) portals: Extent<BorderPortal>,
    pub(crate) details: Extent<TilePoint>,
}

impl TileDraft {
    /// Whether each polygon has an allowed number of vertices, and neighbours that exist.
    pub(crate) fn polygons_are_valid(&self, context: &BakeContext<'_>) -> bool {
        let polygons = self.polygons.slice(context.bytes);
        let exists = |neighbor: Neighbor| match neighbor {
            Neighbor::Polygon(index) => usize::from(index) < polygons.len(),
            _ => true,
        };
        polygons.iter().all(|polygon| {
            (3..=context.config.max_polygon_vertices).contains(&polygon.len.into())
                && polygon.edges().all(|edge| exists(edge.neighbor))
        })
    }

    /// Whether the border portals are grouped by side, and each lies within an edge of a polygon.
    pub(crate) fn portals_are_valid(&self, bytes: &[u8]) -> bool {
        let portals = self.portals.slice(bytes);
        portals.is_sorted_by_key(|portal| portal.side)
            && portals.iter().all(|portal| {
                usize::from(portal.polygon) < self.polygons.len()
                    && [portal.edge[0], portal.interval[0], portal.interval[1], portal.edge[1]]
                        .is_sorted()
            })
    }

    /// Whether each polygon's detail mesh lies within the tile's detail section.
    pub(crate) fn details_are_valid(&self, bytes: &[u8]) -> bool {
        self.polygons.slice(bytes).iter().all(|polygon| {
            let len = usize::from(polygon.detail_vertices) + usize::from(polygon.detail_triangles);
            polygon.detail_start as usize + len <= self.details.len()
        })
    }

    /// Whether each section starts where the one before ends, as the tile's format requires.
    pub(crate) fn is_contiguous(&self) -> bool {
        self.header.end() == self.polygons.offset()
            && self.polygons.end() == self.portals.offset()
            && self.portals.end() == self.details.offset()
    }
}
