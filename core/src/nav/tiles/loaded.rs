//! A navmesh as queries read it, whatever its storage.

use super::{
    PolygonRef,
    place::Place,
    tables::{Slot, Tables},
};
use crate::{
    error::{Error, Result},
    math::{Aabb, Vec2, Vec3},
    memory::{Blocks, Extent, Handle, NONE},
    tile::{Directory, Grid, Polygon, StoredPolygon, Tile, TileCoord, TileRange},
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Map<'a> {
    pub(super) tables: &'a Tables,
    pub(super) bytes: &'a [u8],
    pub(super) slots: &'a [Slot],
    copies: Blocks<'a>,
    set: Option<Directory<'a>>,
}

/// A polygon with its tile in hand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face<'a> {
    pub(super) place: Place,
    pub(super) tile: Tile<'a>,
    pub(super) stored: &'a StoredPolygon,
}

impl<'a> Face<'a> {
    #[inline]
    pub(super) fn polygon(&self) -> Polygon<'a> {
        self.tile.polygon(self.stored)
    }
}

impl<'a> Map<'a> {
    #[inline]
    pub(super) fn new(tables: &'a Tables, bytes: &'a [u8], set: Option<Directory<'a>>) -> Self {
        let slots = tables.slots.values(bytes);
        let copies = tables.tile_pool.blocks(bytes);
        Self { tables, bytes, slots, copies, set }
    }

    #[inline]
    pub(super) fn grid(&self) -> &'a Grid {
        &self.tables.grid
    }

    #[inline]
    pub(super) fn slot(&self, slot: u32) -> Option<&'a Slot> {
        self.slots.get(slot as usize)
    }

    #[inline]
    pub(super) fn find(&self, coord: TileCoord) -> Option<u32> {
        let is_there = |slot| self.slot(slot).is_some_and(|slot| slot.coord == coord);
        self.tables.by_coord.find(self.bytes, coord.key(), is_there)
    }

    /// The tile in a filled slot, unless it is empty.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn tile(&self, slot: u32) -> Option<Tile<'a>> {
        Tile::view(match *self.slot(slot)? {
            Slot { set_offset: NONE, .. } => self.copies.get(slot),
            Slot { set_offset, len, .. } => {
                Extent::new(set_offset as usize, len as usize).of(self.set?.bytes)
            }
        })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn face(&self, place: Place) -> Option<Face<'a>> {
        let tile = self.tile(place.slot())?;
        Some(Face { place, tile, stored: tile.polygons.get(place.polygon())? })
    }

    /// The polygons of the tile in a filled slot.
    pub(super) fn faces(&self, slot: u32) -> impl Iterator<Item = Face<'a>> + Clone + use<'a> {
        self.tile(slot).into_iter().flat_map(move |tile| {
            let places = (0..).map(move |index| Place::new(slot, index));
            tile.polygons.iter().zip(places).map(move |(stored, place)| Face {
                place,
                tile,
                stored,
            })
        })
    }

    /// The filled slots, by their tiles' coordinates.
    pub(super) fn order(&self) -> &'a [u32] {
        self.tables.order.of(self.bytes)
    }

    /// How many loaded tiles come before a place.
    pub(super) fn rank(&self, coord: TileCoord) -> usize {
        self.order().partition_point(|&slot| self.slot(slot).is_some_and(|slot| slot.coord < coord))
    }

    /// The filled slots within a range, in order. Empty space in it costs nothing.
    pub(super) fn slots_in(&self, range: TileRange) -> impl Iterator<Item = u32> {
        let mut next = self.rank(range.first);
        core::iter::from_fn(move || {
            loop {
                let slot = *self.order().get(next)?;
                let coord = Some(self.slot(slot)?.coord).filter(|coord| coord.x <= range.last.x)?;
                if range.contains(coord) {
                    next += 1;
                    return Some(slot);
                }
                let column = coord.x.checked_add((coord.z >= range.first.z).into())?;
                next = self.rank(TileCoord::new(column, range.first.z));
            }
        })
    }

    /// Whether a tile isn't loaded, and may hold ground.
    pub(super) fn is_missing(&self, coord: TileCoord) -> bool {
        self.tables.extent.contains(coord)
            && self.find(coord).is_none()
            && self.set.is_none_or(|set| {
                self.tables.doubted.contains(coord) || set.locate(coord).is_some()
            })
    }

    /// Whether the tile of a point with y up is missing, or one within reach around that tile.
    pub(super) fn is_missing_near(&self, point: Vec3, reach: Vec3) -> bool {
        let around = TileRange::of(self.grid().tile_at_y_up(point)).grown(1);
        let in_reach = self.grid().tiles_in_y_up(&Aabb::centered(point, reach));
        in_reach.intersection(&around).iter().any(|coord| self.is_missing(coord))
    }

    /// Where the corner of one polygon's tile is, in the units of another's.
    #[inline]
    pub(super) fn corner(&self, of: Place, from: Place) -> [i64; 2] {
        let coord = |place: Place| {
            self.slot(place.slot()).map_or_else(TileCoord::default, |slot| slot.coord)
        };
        let [width, depth] = self.grid().tile_subcells();
        let of = coord(of);
        let from = coord(from);
        let ahead =
            |of: i32, from: i32, side: u16| (i64::from(of) - i64::from(from)) * i64::from(side);
        [ahead(of.x, from.x, width), ahead(of.z, from.z, depth)]
    }

    /// As [`Self::corner`]. Queries measure in the units of the tile in hand, so that far from the
    /// origin is no worse than near it.
    #[inline]
    pub(super) fn offset(&self, of: Place, from: Place) -> Vec2 {
        let [x, z] = self.corner(of, from).map(|units| units as f32);
        Vec2 { x, z }
    }

    #[inline]
    pub(super) fn reference(&self, place: Place) -> PolygonRef {
        let handle: Option<Handle<()>> = match place.link() {
            Some((slot, _)) => self.tables.links.handle_at(self.bytes, slot),
            None => self.tables.slots.handle_at(self.bytes, place.slot()),
        };
        handle.map_or(PolygonRef::NONE, |handle| PolygonRef {
            place,
            generation: handle.generation(),
        })
    }

    /// The place that a reference names, unless it is stale.
    #[inline]
    pub(super) fn place(&self, reference: PolygonRef) -> Result<Place> {
        let is_current =
            reference != PolygonRef::NONE && self.reference(reference.place) == reference;
        is_current.then_some(reference.place).ok_or(Error::StaleHandle)
    }

    /// The polygon that a reference names, unless it is stale.
    pub(super) fn checked_face(&self, reference: PolygonRef) -> Result<Face<'a>> {
        let place = self.place(reference)?;
        crate::error::require(!reference.is_link(), "the reference", "to a polygon, not a link")?;
        self.face(place).ok_or(Error::StaleHandle)
    }
}
