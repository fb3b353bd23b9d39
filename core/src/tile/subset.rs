//! Copies a tile with only some of its polygons, for pruning. Edges to the polygons that are left
//! out become walls.
#![deny(clippy::indexing_slicing)]

use super::{
    BorderPortal, DigestSection, GROUP_SIZE, Neighbor, PolygonBounds, StoredPolygon, TILE_FORMAT,
    Tile, TileHeader, TilePoint,
};
use crate::{
    error::{Buffer, Result},
    memory::{Arena, Extent, SplitBorrow},
};

/// The new index of a polygon that is left out of the copy.
pub(crate) const LEFT_OUT: u16 = u16::MAX;

impl Tile<'_> {
    /// Writes the copy at the start of `bytes`, which has room for the whole tile, and returns the
    /// copy's length. `new_indices` has an entry for each polygon, and numbers those that stay from
    /// zero, in their order.
    pub(crate) fn write_subset(&self, new_indices: &[u16], bytes: &mut [u8]) -> Result<usize> {
        let new_index =
            |polygon: u16| new_indices.get(usize::from(polygon)).copied().unwrap_or(LEFT_OUT);
        let kept =
            || self.polygons.iter().zip(0..).filter(|&(_, index)| new_index(index) != LEFT_OUT);
        let kept_portals = |before: usize| {
            self.portals()
                .iter()
                .take(before)
                .filter(|portal| new_index(portal.polygon) != LEFT_OUT)
        };
        let detail_of = |polygon: &StoredPolygon| {
            let len = usize::from(polygon.detail_vertices) + usize::from(polygon.detail_triangles);
            self.details().iter().skip(polygon.detail_start as usize).take(len)
        };
        let detail_len: usize = kept().map(|(polygon, _)| detail_of(polygon).len()).sum();

        let mut arena = Arena::new(Buffer::TileSet, bytes)?;
        let (header, polygons, portals, details, groups) = (
            arena.take::<TileHeader>(1)?,
            arena.take::<StoredPolygon>(kept().count())?,
            arena.take::<BorderPortal>(kept_portals(usize::MAX).count())?,
            arena.take::<TilePoint>(detail_len.next_multiple_of(2))?,
            arena.take::<PolygonBounds>(kept().count().div_ceil(GROUP_SIZE))?,
        )
            .split(bytes);
        header.fill(TileHeader {
            polygons: polygons.len() as u32,
            portal_ends: self.header.portal_ends.map(|end| kept_portals(end.into()).count() as u16),
            details: details.len() as u32,
            ..*self.header
        });
        for (copy, portal) in portals.iter_mut().zip(kept_portals(usize::MAX)) {
            *copy = BorderPortal { polygon: new_index(portal.polygon), ..*portal };
        }
        let mut detail_start = 0;
        for (copy, (polygon, _)) in polygons.iter_mut().zip(kept()) {
            *copy = StoredPolygon { detail_start, ..*polygon };
            detail_start += detail_of(polygon).len() as u32;
            for (packed, edge) in copy.neighbors.iter_mut().zip(polygon.edges()) {
                *packed = match edge.neighbor {
                    Neighbor::Polygon(other) if new_index(other) != LEFT_OUT => new_index(other),
                    Neighbor::Border(first) => {
                        Neighbor::Border(kept_portals(first.into()).count() as u16).pack()
                    }
                    _ => Neighbor::Wall.pack(),
                };
            }
        }
        debug_assert_eq!(detail_start as usize, detail_len);
        let mut entries = kept().flat_map(|(polygon, _)| detail_of(polygon).copied());
        details.fill_with(|| entries.next().unwrap_or_default());
        for (group, members) in groups.iter_mut().zip(polygons.chunks(GROUP_SIZE)) {
            *group = PolygonBounds::around(members);
        }
        // With its digest, a pruned tile stays in use until an edit reaches it.
        if let Some(digest) = self.digest() {
            arena.take(1)?.slice_mut(bytes).fill(DigestSection::new(digest));
        }
        TILE_FORMAT.seal(Extent::new(0, arena.used()).slice_mut(bytes));
        Ok(arena.used())
    }
}

#[cfg(test)]
mod tests {
    use std::vec;

    use super::*;
    use crate::tile::{TileCoord, fixtures::two_halves};

    #[test]
    fn keeping_every_polygon_gives_the_same_bytes() {
        let bytes = two_halves(TileCoord::new(0, 0), |_| {});
        let mut copy = vec![0xff; bytes.len()];
        assert_eq!(
            Tile::from_bytes(&bytes).unwrap().write_subset(&[0, 1], &mut copy),
            Ok(bytes.len())
        );
        assert_eq!(copy, bytes);
    }

    #[test]
    fn a_dropped_neighbour_becomes_a_wall_and_portals_are_renumbered() {
        let bytes = two_halves(TileCoord::new(0, 0), |_| {});
        let mut copy = vec![0xff; bytes.len()];
        Tile::from_bytes(&bytes).unwrap().write_subset(&[LEFT_OUT, 0], &mut copy).unwrap();
        let tile = Tile::from_bytes(&copy).unwrap();
        assert_eq!(tile.validate(), Ok(()));
        assert_eq!(tile.header.portal_ends, [0, 0, 1, 1]);
        let neighbors = [Neighbor::Wall, Neighbor::Wall, Neighbor::Border(0), Neighbor::Wall];
        assert!(
            tile.polygons
                .iter()
                .flat_map(StoredPolygon::edges)
                .map(|edge| edge.neighbor)
                .eq(neighbors)
        );
    }
}
