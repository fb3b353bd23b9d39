//! The ways out of a polygon: across its edges, and through portals into the next tile.

use super::NavMesh;
use crate::{
    memory::{NONE, Storage},
    tile::{Edge, Neighbor, Point, Side, Tile, TileCoord},
};

/// A polygon, by its tile's slot and its index there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place(pub(super) u32);

impl Place {
    #[inline]
    pub(super) fn new(slot: u32, polygon: u16) -> Self {
        Self(slot << 15 | u32::from(polygon))
    }

    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.0 >> 15
    }

    #[inline]
    pub(super) fn polygon(self) -> usize {
        self.0 as usize & 0x7fff
    }
}

/// An opening into another polygon.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub(super) into: Place,
    /// The opening's ends as seen on the way out, in the units of the tile that is left.
    pub(super) right: Point,
    pub(super) left: Point,
    /// What to add to a point of that tile to have it in the units of the tile entered.
    pub(super) shift: [i32; 3],
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Calls `visit` with each way out of a polygon of `tile`. Returns whether there is another way
    /// too, into a tile that isn't loaded.
    #[inline(always)]
    pub(super) fn for_each_crossing(
        &self,
        tile: &Tile<'_>,
        place: Place,
        mut visit: impl FnMut(Crossing),
    ) -> bool {
        let mut meets_missing_tile = false;
        for edge in
            tile.polygons.get(place.polygon()).into_iter().flat_map(|polygon| polygon.edges())
        {
            let first = match edge.beyond {
                Neighbor::Wall => continue,
                Neighbor::Polygon(index) => {
                    visit(Crossing {
                        into: Place::new(place.slot(), index),
                        right: edge.from,
                        left: edge.to,
                        shift: [0; 3],
                    });
                    continue;
                }
                Neighbor::Border(first) => first,
            };
            let portals = tile.portals_from(first);
            let Some(own) = portals.first() else { continue };
            let side = own.side();
            let slot = self
                .slot(place.slot())
                .and_then(|slot| slot.beside.get(side as usize))
                .map_or(NONE, |&slot| slot);
            let Some(other) = self.tile_in(slot) else {
                meets_missing_tile |= self.is_missing(TileCoord::beside(tile.coord(), side));
                continue;
            };

            let rise = other.header.base.wrapping_sub(tile.header.base);
            let ([width, depth], [x, z]) = (self.grid().tile_subcells(), side.step());
            let shift = [-x * i32::from(width), rise.wrapping_neg(), -z * i32::from(depth)];
            let mut last = u16::MAX;
            for facing in other.portals_on(side.turned(2)) {
                if facing.polygon != last && portals.iter().any(|portal| portal.meets(facing, rise))
                {
                    last = facing.polygon;
                    let [right, left] =
                        [edge.from, edge.to].map(|end| clamp_along(&edge, side, end, facing.edge));
                    visit(Crossing { into: Place::new(slot, last), right, left, shift });
                }
            }
        }
        meets_missing_tile
    }
}

/// An end of an edge on the tile's border, moved along it until it is within `range`.
#[inline]
fn clamp_along(edge: &Edge, side: Side, end: Point, range: [u16; 2]) -> Point {
    let along = side.along(end).max(range[0]).min(range[1]);
    if along == side.along(end) {
        return end;
    }
    let [from, to] = [edge.from, edge.to].map(|end| f32::from(side.along(end)));
    let rise = f32::from(edge.to.y) - f32::from(edge.from.y);
    let y = (f32::from(edge.from.y) + rise * (f32::from(along) - from) / (to - from) + 0.5) as u16;
    if matches!(side, Side::West | Side::East) {
        Point { y, z: along, ..end }
    } else {
        Point { x: along, y, ..end }
    }
}
