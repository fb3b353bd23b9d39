//! The read-only view of a navmesh that every query works on, whatever its storage.

use core::any::Any;

use super::{
    adjacency::PolygonSummary,
    portal_table::PortalTableView,
    reference::{PolygonIndex, PolygonRef},
    tables::{NavTables, TileSlot},
};
use crate::{
    error::{Error, Result, require},
    math::{Aabb, Vec2, Vec3},
    memory::{Extent, Handle, HeapBlocks, NONE},
    tile::{Grid, Polygon, SetDirectory, StoredPolygon, Tile, TileCoord, TileRange},
};

/// The error for a tile whose polygons don't fit together, or that changed during a query, which
/// only a faulty `Storage` can cause.
pub(crate) const DAMAGED_TILE: Error = Error::Damaged("its polygons don't join up");

/// A navmesh's tables and tiles, borrowed. Other files add lookups to it: portals, links, flags,
/// islands and snapping.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoadedTiles<'a> {
    pub(super) tables: &'a NavTables,
    pub(super) bytes: &'a [u8],
    pub(super) slots: &'a [TileSlot],
    copies: HeapBlocks<'a>,
    pub(crate) portal_table: PortalTableView<'a>,
    set: Option<SetDirectory<'a>>,
}

/// A stored polygon, with its index and its tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PolygonView<'a> {
    pub(crate) index: PolygonIndex,
    pub(crate) tile: Tile<'a>,
    pub(crate) stored: &'a StoredPolygon,
}

impl<'a> PolygonView<'a> {
    #[inline]
    pub(crate) fn polygon(&self) -> Polygon<'a> {
        self.tile.polygon(self.stored)
    }
}

impl<'a> LoadedTiles<'a> {
    #[inline]
    pub(super) fn new(
        tables: &'a NavTables,
        bytes: &'a [u8],
        set: Option<SetDirectory<'a>>,
    ) -> Self {
        let slots = tables.slots.values(bytes);
        let copies = tables.tile_pool.blocks(bytes);
        Self { tables, bytes, slots, copies, portal_table: tables.portals.view(bytes), set }
    }

    #[inline]
    pub(crate) fn grid(&self) -> &'a Grid {
        &self.tables.grid
    }

    #[inline]
    pub(crate) fn slot(&self, slot: u32) -> Option<&'a TileSlot> {
        self.slots.get(slot as usize)
    }

    /// A number that every edit changes.
    #[inline]
    pub(crate) fn revision(&self) -> u32 {
        self.tables.revision
    }

    /// Whether the paths through or out of a tile slot have changed since the navmesh had this
    /// revision.
    #[inline]
    pub(crate) fn has_changed_since(&self, slot: u32, revision: u32) -> bool {
        let edits = self.revision().wrapping_sub(revision);
        self.slot(slot)
            .is_some_and(|slot| (1..=edits).contains(&slot.revision.wrapping_sub(revision)))
    }

    /// One more than the highest tile slot that has ever been filled.
    pub(crate) fn slot_count(&self) -> usize {
        self.tables.slots.usage().high_water
    }

    /// The slots, free ones too, that last held a tile of `range`. It looks at every slot.
    pub(crate) fn slots_ever_in(&self, range: TileRange) -> impl Iterator<Item = u32> {
        let slots =
            (0..).zip(self.slots).take(if range.count() > 0 { self.slot_count() } else { 0 });
        slots.filter(move |(_, slot)| range.contains(slot.coord)).map(|(index, _)| index)
    }

    /// Whether a tile is loaded on every side of the one in a filled slot.
    pub(crate) fn has_all_neighbors(&self, slot: u32) -> bool {
        self.slot(slot).is_some_and(|slot| !slot.neighbors.contains(&NONE))
    }

    /// The navmesh's room for its guide, which is empty if it uses none.
    pub(crate) fn guide_store(&self) -> &'a [u8] {
        self.tables.guide.code.0.map_or(&[], |_| self.tables.guide.store.slice(self.bytes))
    }

    #[inline]
    pub(crate) fn guide_planner(&self) -> Option<&'static dyn Any> {
        Some(self.tables.guide.code.0?.planner)
    }

    /// The slot of the tile at `coord`, if it is loaded.
    #[inline]
    pub(crate) fn find(&self, coord: TileCoord) -> Option<u32> {
        let is_there = |slot| self.slot(slot).is_some_and(|slot| slot.coord == coord);
        self.tables.by_coord.find(self.bytes, coord.key(), is_there)
    }

    /// The tile in a filled slot, or `None` for an empty tile.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn tile(&self, slot: u32) -> Option<Tile<'a>> {
        Tile::view(match *self.slot(slot)? {
            TileSlot { set_offset: NONE, .. } => self.copies.get(slot),
            TileSlot { set_offset, len, .. } => {
                Extent::new(set_offset as usize, len as usize).slice(self.set?.bytes)
            }
        })
    }

    /// The polygon at `index`, or `None` for a link.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn polygon(&self, index: PolygonIndex) -> Option<PolygonView<'a>> {
        let tile = self.tile(index.slot())?;
        Some(PolygonView { index, tile, stored: tile.polygons.get(index.in_tile())? })
    }

    /// What a filter most often asks about the polygon at `index`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn summary(&self, index: PolygonIndex) -> Option<PolygonSummary> {
        Some(PolygonSummary::of(index, self.polygon(index)?.stored))
    }

    /// The coordinates of a polygon's tile.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn coord_of(&self, polygon: PolygonIndex) -> TileCoord {
        self.slot(polygon.slot()).map_or_else(TileCoord::default, |slot| slot.coord)
    }

    /// The polygons of the tile in a filled slot.
    pub(crate) fn polygons_in(
        &self,
        slot: u32,
    ) -> impl Iterator<Item = PolygonView<'a>> + Clone + use<'a> {
        let tile = self.tile(slot);
        (0..u16::MAX).map_while(move |in_tile| {
            let stored = tile?.polygons.get(usize::from(in_tile))?;
            Some(PolygonView { index: PolygonIndex::new(slot, in_tile), tile: tile?, stored })
        })
    }

    /// The filled slots, sorted by their tiles' coordinates.
    pub(crate) fn order(&self) -> &'a [u32] {
        self.tables.order.slice(self.bytes)
    }

    /// How many loaded tiles sort before `coord`.
    pub(super) fn rank(&self, coord: TileCoord) -> usize {
        self.order().partition_point(|&slot| self.slot(slot).is_some_and(|slot| slot.coord < coord))
    }

    /// The slots of the loaded tiles in `range`, in order. Coordinates with no loaded tile are
    /// skipped, not visited one by one.
    pub(crate) fn slots_in(&self, range: TileRange) -> impl Iterator<Item = u32> {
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
    pub(crate) fn is_missing(&self, coord: TileCoord) -> bool {
        self.tables.extent.contains(coord)
            && self.find(coord).is_none()
            && (self.is_listed(coord) || self.tables.unlisted.may_lie_in(coord))
    }

    /// Whether the tile set has a tile here. With no set, every tile counts as listed.
    pub(crate) fn is_listed(&self, coord: TileCoord) -> bool {
        self.set.is_none_or(|set| set.locate(coord).is_some())
    }

    pub(crate) fn set(&self) -> Option<SetDirectory<'a>> {
        self.set
    }

    /// Whether the tile under `point`, or one of its eight neighbours within `reach`, is missing.
    /// Both vectors have y up.
    ///
    /// A neighbour that the set doesn't list is taken to be empty. Otherwise a link at the edge of
    /// a level would wait for ever for the void beyond it.
    pub(crate) fn is_missing_near(&self, point: Vec3, reach: Vec3) -> bool {
        let own = self.grid().tile_at_y_up(point);
        let in_reach = self.grid().tiles_in_y_up(&Aabb::centered(point, reach));
        let mut near = in_reach.intersection(&TileRange::of(own).grown(1)).iter();
        near.any(|coord| self.is_missing(coord) && (coord == own || self.is_listed(coord)))
    }

    /// The origin of polygon `of`'s tile, in the units of polygon `from`'s tile.
    #[inline]
    pub(crate) fn tile_origin(&self, of: PolygonIndex, from: PolygonIndex) -> [i64; 2] {
        let [width, depth] = self.grid().tile_subcells();
        let of = self.coord_of(of);
        let from = self.coord_of(from);
        let ahead =
            |of: i32, from: i32, side: u16| (i64::from(of) - i64::from(from)) * i64::from(side);
        [ahead(of.x, from.x, width), ahead(of.z, from.z, depth)]
    }

    /// [`Self::tile_origin`] as a vector. Queries measure in the current tile's units, so that they
    /// are as precise far from the world's origin as near it.
    #[inline]
    pub(crate) fn tile_offset(&self, of: PolygonIndex, from: PolygonIndex) -> Vec2 {
        let [x, z] = self.tile_origin(of, from).map(|units| units as f32);
        Vec2 { x, z }
    }

    /// The reference to a polygon or link, or [`PolygonRef::NONE`] if its slot is free.
    #[inline]
    pub(crate) fn reference(&self, index: PolygonIndex) -> PolygonRef {
        let handle: Option<Handle<()>> = match index.link() {
            Some((slot, _)) => self.tables.links.slots.handle_at(self.bytes, slot),
            None => self.tables.slots.handle_at(self.bytes, index.slot()),
        };
        handle.map_or(PolygonRef::NONE, |handle| PolygonRef {
            index,
            generation: handle.generation(),
        })
    }

    /// The index that a reference names, unless the reference is stale.
    #[inline]
    pub(crate) fn resolve(&self, reference: PolygonRef) -> Result<PolygonIndex> {
        let is_current =
            reference != PolygonRef::NONE && self.reference(reference.index) == reference;
        is_current.then_some(reference.index).ok_or(Error::StaleHandle)
    }

    /// The polygon that a reference names, unless it is stale.
    pub(crate) fn checked_polygon(&self, reference: PolygonRef) -> Result<PolygonView<'a>> {
        let index = self.resolve(reference)?;
        require(!reference.is_link(), "the reference", "to a polygon, not a link")?;
        self.polygon(index).ok_or(Error::StaleHandle)
    }
}
