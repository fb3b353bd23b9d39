//! A tile comes in; a copy goes out with only some of its polygons.
#![deny(clippy::indexing_slicing)]

use super::{FORMAT, GROUP_SIZE, Group, Header, Neighbor, Point, Portal, StoredPolygon, Tile};
use crate::{
    error::{Buffer, Result},
    memory::{Arena, Extent, Split},
};

/// What a polygon has in place of a new number if it is left out.
pub(crate) const LEFT_OUT: u16 = u16::MAX;

impl Tile<'_> {
    /// Writes the copy at the start of `bytes`, which has room for the whole tile, and returns its
    /// length. `numbers` counts the polygons that stay from zero, in their order.
    pub(crate) fn write_subset(&self, numbers: &[u16], bytes: &mut [u8]) -> Result<usize> {
        let number = |polygon: u16| numbers.get(usize::from(polygon)).copied().unwrap_or(LEFT_OUT);
        let kept = || self.polygons.iter().zip(0..).filter(|&(_, at)| number(at) != LEFT_OUT);
        let kept_portals = |before: usize| {
            self.portals().iter().take(before).filter(|portal| number(portal.polygon) != LEFT_OUT)
        };
        let detail_of = |polygon: &StoredPolygon| {
            let len = usize::from(polygon.detail_vertices) + usize::from(polygon.detail_triangles);
            self.details().iter().skip(polygon.detail_start as usize).take(len)
        };
        let detail_len: usize = kept().map(|(polygon, _)| detail_of(polygon).len()).sum();

        let mut arena = Arena::new(Buffer::TileSet, bytes)?;
        let (header, polygons, portals, details, groups) = (
            arena.take::<Header>(1)?,
            arena.take::<StoredPolygon>(kept().count())?,
            arena.take::<Portal>(kept_portals(usize::MAX).count())?,
            arena.take::<Point>(detail_len.next_multiple_of(2))?,
            arena.take::<Group>(kept().count().div_ceil(GROUP_SIZE))?,
        )
            .split(bytes);
        header.fill(Header {
            polygons: polygons.len() as u32,
            portal_ends: self.header.portal_ends.map(|end| kept_portals(end.into()).count() as u16),
            details: details.len() as u32,
            ..*self.header
        });
        for (copy, portal) in portals.iter_mut().zip(kept_portals(usize::MAX)) {
            *copy = Portal { polygon: number(portal.polygon), ..*portal };
        }
        let mut detail_start = 0;
        for (copy, (polygon, _)) in polygons.iter_mut().zip(kept()) {
            *copy = StoredPolygon { detail_start, ..*polygon };
            detail_start += detail_of(polygon).len() as u32;
            for (packed, edge) in copy.neighbors.iter_mut().zip(polygon.edges()) {
                *packed = match edge.beyond {
                    Neighbor::Polygon(other) if number(other) != LEFT_OUT => number(other),
                    Neighbor::Border(first) => {
                        Neighbor::Border(kept_portals(first.into()).count() as u16).pack()
                    }
                    _ => Neighbor::Wall.pack(),
                };
            }
        }
        let mut entries = kept().flat_map(|(polygon, _)| detail_of(polygon).copied());
        details.fill_with(|| entries.next().unwrap_or_default());
        for (group, members) in groups.iter_mut().zip(polygons.chunks(GROUP_SIZE)) {
            *group = Group::around(members);
        }
        FORMAT.seal(Extent::new(0, arena.used()).of_mut(bytes));
        Ok(arena.used())
    }
}
