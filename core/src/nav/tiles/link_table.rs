//! The table in which a navmesh keeps its off-mesh links, and finds their ends by polygon and by
//! place.

use bytemuck::{Pod, Zeroable};

use super::{point::Anchor, reference::PolygonIndex};
use crate::{
    error::{Buffer, Result},
    memory::{Handle, HashIndex, Layout, Pool, Treaps},
    tile::{Link, LooseCell, StoredLink, TileRange},
};

/// An off-mesh link, and where its two ends are attached.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LinkSlot {
    pub(crate) link: StoredLink,
    /// The points that the ends snapped to. An unattached end's polygon is [`PolygonIndex::NONE`].
    pub(crate) anchors: [Anchor; 2],
    /// Where the tiles within each end's reach are filed.
    cells: [LooseCell; 2],
    /// Not zero for an end that is unattached because a tile within its reach is missing.
    awaits_tile: [u16; 2],
}

impl LinkSlot {
    /// A link whose ends are unattached.
    pub(super) fn new(link: StoredLink, cells: [LooseCell; 2]) -> Self {
        Self { link, anchors: [Anchor::NONE; 2], cells, awaits_tile: [0; 2] }
    }

    /// The near and far anchors, for an agent that takes the link from `end`.
    #[inline]
    pub(crate) fn anchors_from(&self, end: usize) -> [&Anchor; 2] {
        from_end(&self.anchors, end)
    }

    /// Whether the end opposite `end` is unattached because a tile is missing.
    #[inline]
    pub(crate) fn leads_to_missing_tile(&self, end: usize) -> bool {
        *from_end(&self.awaits_tile, end)[1] != 0
    }

    pub(crate) fn can_be_taken_from(&self, end: usize) -> bool {
        end == 0 || self.link.is_two_way != 0
    }
}

/// What a link has for its near and far ends, for an agent that takes it from `end`.
#[inline]
fn from_end<T>([start, finish]: &[T; 2], end: usize) -> [&T; 2] {
    if end == 0 { [start, finish] } else { [finish, start] }
}

/// An end of a link, by number: twice the link's slot, plus one for its second end.
type EndNumber = u32;

/// The end that a link is taken from.
fn number_of(link: PolygonIndex) -> Option<EndNumber> {
    link.link().map(|(slot, end)| 2 * slot + end as u32)
}

fn link_from(end: EndNumber) -> PolygonIndex {
    PolygonIndex::of_link(end / 2, end as usize % 2)
}

/// Adding, attaching, finding and removing a link each take logarithmic time.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinkTable {
    pub(super) slots: Pool<LinkSlot>,
    by_id: HashIndex,
    /// For each tile slot, a tree of the ends that are attached there.
    by_polygon: Treaps,
    /// One tree of all the ends, attached or not.
    by_place: Treaps,
}

impl LinkTable {
    /// The table must be [cleared](Self::clear) before use.
    pub(super) const fn new(layout: &mut Layout, tiles: usize, links: usize) -> Self {
        let ends = links.saturating_mul(2);
        Self {
            slots: Pool::new(Buffer::Links, layout, links),
            by_id: HashIndex::new(layout, links),
            by_polygon: Treaps::new(layout, tiles, ends),
            by_place: Treaps::new(layout, if links > 0 { 1 } else { 0 }, ends),
        }
    }

    pub(super) fn clear(&self, bytes: &mut [u8]) {
        self.by_id.clear(bytes);
        self.by_polygon.clear(bytes);
        self.by_place.clear(bytes);
    }

    /// Becomes a copy of a table that it has room for.
    pub(super) fn copy_from(&mut self, bytes: &mut [u8], from: &Self, from_bytes: &[u8]) {
        self.slots.copy_from(bytes, &from.slots, from_bytes);
        self.by_id.rebuild(bytes, &self.slots, |slot| slot.link.id.into());
        self.by_polygon.copy_from(bytes, &from.by_polygon, from_bytes);
        self.by_place.copy_from(bytes, &from.by_place, from_bytes);
    }

    /// Adds a link whose ends are unattached, and returns its slot.
    pub(super) fn insert(&mut self, bytes: &mut [u8], link: LinkSlot) -> Result<u32> {
        let slot = self.slots.insert::<Link>(bytes, link)?.slot();
        self.by_id.insert(bytes, link.link.id.into(), slot);
        for end in 2 * slot..2 * slot + 2 {
            self.by_place.insert(bytes, 0, end, &self.is_before_in_place(end));
        }
        Ok(slot)
    }

    /// Removes a link whose ends are unattached.
    pub(super) fn remove(&mut self, bytes: &mut [u8], slot: u32) -> Option<StoredLink> {
        let handle: Handle<Link> = self.slots.handle_at(bytes, slot)?;
        for end in 2 * slot..2 * slot + 2 {
            self.by_place.remove(bytes, 0, end, &self.is_before_in_place(end));
        }
        let removed = self.slots.remove(bytes, handle).ok()?;
        debug_assert!(removed.anchors.iter().all(|anchor| anchor.polygon == PolygonIndex::NONE));
        self.by_id.remove(bytes, removed.link.id.into(), slot);
        Some(removed.link)
    }

    /// The slot of the link with this id.
    pub(super) fn find(&self, bytes: &[u8], id: u32) -> Option<u32> {
        let slots = self.slots.values(bytes);
        let has_id = |slot| slots.get(slot as usize).is_some_and(|slot| slot.link.id == id);
        self.by_id.find(bytes, id.into(), has_id)
    }

    /// Moves the end that `link` is taken from. Returns the polygons of its old anchor and of the
    /// far one, or `None` if nothing changed.
    pub(super) fn attach(
        &self,
        bytes: &mut [u8],
        link: PolygonIndex,
        anchor: Anchor,
        awaits_tile: bool,
    ) -> Option<[PolygonIndex; 2]> {
        let number = number_of(link)?;
        let (slot, end) = self.slot_of(bytes, number)?;
        let [&old, &far] = slot.anchors_from(end);
        (old != anchor || slot.leads_to_missing_tile(1 - end) != awaits_tile).then_some(())?;

        let is_before =
            |bytes: &[u8], other| self.polygon_key(bytes, other) < self.polygon_key(bytes, number);
        if old.polygon != PolygonIndex::NONE {
            self.by_polygon.remove(bytes, old.polygon.slot(), number, &is_before);
        }
        let slot = self.slots.values_mut(bytes).get_mut(number as usize / 2)?;
        *slot.anchors.get_mut(end)? = anchor;
        *slot.awaits_tile.get_mut(end)? = awaits_tile.into();
        if anchor.polygon != PolygonIndex::NONE {
            self.by_polygon.insert(bytes, anchor.polygon.slot(), number, &is_before);
        }
        Some([old.polygon, far.polygon])
    }

    /// Whether any end is attached to the tile in a slot.
    #[inline]
    pub(super) fn has_ends_in(&self, bytes: &[u8], tile_slot: u32) -> bool {
        self.by_polygon.root(bytes, tile_slot).is_some()
    }

    /// Of the links that are attached to `polygon` or a later one of its tile, the first after
    /// `last`; and the polygon that it is taken from.
    #[inline(never)]
    pub(super) fn next_in_tile(
        &self,
        bytes: &[u8],
        polygon: PolygonIndex,
        last: Option<PolygonIndex>,
    ) -> Option<(PolygonIndex, PolygonIndex)> {
        let last = last.and_then(number_of).map(|last| self.polygon_key(bytes, last));
        let is_before = |other| {
            let key = self.polygon_key(bytes, other);
            key.0 < polygon || Some(key) <= last
        };
        let end = self.by_polygon.lower_bound(bytes, polygon.slot(), is_before)?;
        Some((link_from(end), self.polygon_key(bytes, end).0))
    }

    /// Of the links whose near end may reach `tiles`, the first after `last`.
    pub(super) fn next_near(
        &self,
        bytes: &[u8],
        tiles: TileRange,
        last: Option<PolygonIndex>,
    ) -> Option<PolygonIndex> {
        let after = |last| (self.place_key(bytes, last).0, last + 1);
        let mut least = last.and_then(number_of).map_or((LooseCell::FIRST, 0), after);
        loop {
            let is_before = |other| self.place_key(bytes, other) < least;
            let (cell, end) =
                self.place_key(bytes, self.by_place.lower_bound(bytes, 0, is_before)?);
            least = (cell.skip_to_near(tiles), 0);
            if least.0 == cell {
                return Some(link_from(end));
            }
        }
    }

    /// An end's link, and which of its two ends it is.
    fn slot_of<'a>(&self, bytes: &'a [u8], end: EndNumber) -> Option<(&'a LinkSlot, usize)> {
        Some((self.slots.values(bytes).get(end as usize / 2)?, end as usize % 2))
    }

    /// A polygon's links are in order of id, since their slots depend on the order of edits.
    fn polygon_key(&self, bytes: &[u8], number: EndNumber) -> (PolygonIndex, u32, EndNumber) {
        self.slot_of(bytes, number).map_or((PolygonIndex::NONE, 0, number), |(slot, end)| {
            (slot.anchors_from(end)[0].polygon, slot.link.id, number)
        })
    }

    fn place_key(&self, bytes: &[u8], number: EndNumber) -> (LooseCell, EndNumber) {
        let cell = self.slot_of(bytes, number).map(|(slot, end)| *from_end(&slot.cells, end)[0]);
        (cell.unwrap_or(LooseCell::EVERYWHERE), number)
    }

    fn is_before_in_place(&self, end: EndNumber) -> impl Fn(&[u8], EndNumber) -> bool {
        move |bytes, other| self.place_key(bytes, other) < self.place_key(bytes, end)
    }
}
