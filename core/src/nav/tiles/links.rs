//! Off-mesh links: adding and removing them, attaching their ends to polygons, and looking them up.
//!
//! An end snaps again whenever a tile within its reach is loaded or removed. So where it is
//! attached depends on which tiles are loaded, and not on their load order.

use super::{
    guide_table::GuideEdit,
    link_table::LinkSlot,
    loaded::LoadedTiles,
    navmesh::NavMesh,
    point::{Anchor, NavPoint},
    reference::PolygonIndex,
    snap_region::SnapRegion,
    tables::NavTables,
};
use crate::{
    error::{Buffer, Error, Result},
    math::{Aabb, Vec3},
    memory::{Storage, StorageMut},
    tile::{Grid, Link, LinkKind, LooseCell, StoredLink, TileRange},
};

/// How far from a link's end, on each axis with y up, the navmesh may be.
fn reach(link: &StoredLink, grid: &Grid) -> Vec3 {
    SnapRegion::of_link(link.radius, grid).half_extents
}

/// The tiles whose loading or removal makes an end of a link snap again.
fn tiles_in_reach(link: &StoredLink, end: Vec3, grid: &Grid) -> TileRange {
    // One more cell covers the margin that a snap allows for rounding.
    let reach = reach(link, grid) + grid.cell();
    grid.tiles_under_y_up(&Aabb::centered(grid.up().to_y_up(end), reach))
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    #[inline]
    fn tell_guide_of(&mut self, link: &StoredLink) {
        self.tell_guide(|grid| {
            GuideEdit::Link(link.ends.map(|end| tiles_in_reach(link, end, grid)))
        });
    }

    /// Adds an off-mesh link. Paths can take it whenever the tiles at both its ends are loaded.
    ///
    /// # Errors
    /// No link slot is free, another of the caller's links has the id, or [`Link::validate`] refuses
    /// the link.
    pub fn add_link(&mut self, link: &Link) -> Result<()> {
        link.validate()?;
        let is_generated = |link: &Link| link.kind() != LinkKind::Custom;
        let displaced = self.link(link.id).filter(|old| is_generated(old) && !is_generated(link));
        if displaced.is_some() {
            let slots = self.usage().links;
            Buffer::Links.check(slots.capacity, slots.used + 1)?;
            self.remove_link(link.id);
        }
        self.insert_link(link)?;
        self.tell_guide_of(&StoredLink::new(link));
        displaced.map_or(Ok(()), |old| self.add_with_free_id(old))
    }

    /// Adds a generated link, under the first free id from its own on.
    pub(crate) fn add_with_free_id(&mut self, mut link: Link) -> Result<()> {
        while self.loaded_tiles().find_link(link.id).is_some() {
            link.id = Link::next_id(link.id);
        }
        self.insert_link(&link)?;
        self.tell_guide_of(&StoredLink::new(&link));
        Ok(())
    }

    /// As [`Self::add_link`], for a link that the guide knows.
    pub(super) fn insert_link(&mut self, link: &Link) -> Result<()> {
        link.validate()?;
        if self.loaded_tiles().find_link(link.id).is_some() {
            return Err(Error::DuplicateId(link.id));
        }
        let link = StoredLink::new(link);
        let grid = self.grid();
        let cells = link.ends.map(|end| LooseCell::of(tiles_in_reach(&link, end, grid)));
        let bytes = self.storage.bytes_mut();
        let slot = self.tables.links.insert(bytes, LinkSlot::new(link, cells))?;
        self.tables.mark_changed(bytes, []);
        for end in 0..2 {
            self.reattach(PolygonIndex::of_link(slot, end), None);
        }
        Ok(())
    }

    /// Removes a link and returns it, if there is one with this id.
    pub fn remove_link(&mut self, id: u32) -> Option<Link> {
        let slot = self.loaded_tiles().find_link(id)?;
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        for end in 0..2 {
            tables.attach(bytes, PolygonIndex::of_link(slot, end), Anchor::NONE, false);
        }
        tables.mark_changed(bytes, []);
        let removed = tables.links.remove(bytes, slot)?;
        self.tell_guide_of(&removed);
        Some(removed.unpack())
    }

    /// Changes a link's flags, and returns whether there is one with this id.
    pub fn set_link_flags(&mut self, id: u32, flags: u32) -> bool {
        let slot = self.loaded_tiles().find_link(id);
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        let Some(found) =
            slot.and_then(|slot| tables.links.slots.values_mut(bytes).get_mut(slot as usize))
        else {
            return false;
        };
        if core::mem::replace(&mut found.link.flags, flags) != flags {
            let slots = found.anchors.map(|anchor| anchor.polygon.slot());
            let link = found.link;
            tables.mark_changed(bytes, slots);
            self.tell_guide_of(&link);
        }
        true
    }

    /// Snaps again every link end that has one of the `changed` tiles within reach.
    pub(super) fn reattach_links(&mut self, changed: TileRange) {
        let mut last = None;
        while let Some(link) = self.tables.links.next_near(self.storage.bytes(), changed, last) {
            self.reattach(link, Some(changed));
            last = Some(link);
        }
    }

    /// Detaches the link ends in a tile that is about to be removed.
    pub(super) fn detach_links(&mut self, tile_slot: u32) {
        let bytes = self.storage.bytes_mut();
        let first = PolygonIndex::new(tile_slot, 0);
        while let Some((link, _)) = self.tables.links.next_in_tile(bytes, first, None) {
            self.tables.attach(bytes, link, Anchor::NONE, false);
        }
    }

    /// Snaps the end that a link is taken from, unless only tiles beyond its reach have `changed`.
    fn reattach(&mut self, index: PolygonIndex, changed: Option<TileRange>) -> Option<()> {
        let tiles = self.loaded_tiles();
        let (LinkSlot { link, .. }, end) = tiles.link_at(index)?;
        let end = *link.ends.get(end)?;
        let in_reach = tiles_in_reach(link, end, tiles.grid());
        changed.is_none_or(|changed| changed.intersection(&in_reach).count() > 0).then_some(())?;
        let point = tiles.grid().up().to_y_up(end);
        let reach = reach(link, tiles.grid());
        let found = tiles.snap_unfiltered(point, SnapRegion::within(reach, tiles.grid()));
        // A missing tile that is nearer than the point found may hold a nearer point.
        let nearer =
            found.map_or(reach, |found| reach.min(Vec3::splat(found.position.distance(point))));
        let awaits_tile = tiles.is_missing_near(point, nearer);
        let anchor = found.filter(|_| !awaits_tile).unwrap_or(Anchor::NONE);
        self.tables.attach(self.storage.bytes_mut(), index, anchor, awaits_tile)
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// The link with this id.
    pub fn link(&self, id: u32) -> Option<Link> {
        let tiles = self.loaded_tiles();
        Some(tiles.link(tiles.find_link(id)?)?.link.unpack())
    }

    /// Every link, in no set order.
    pub fn links(&self) -> impl Iterator<Item = Link> + Clone {
        self.loaded_tiles().links().map(|slot| slot.link.unpack())
    }

    /// The points of the loaded tiles to which a link's start and end are attached. The link can't
    /// be taken unless both are.
    pub fn link_ends(&self, id: u32) -> [Option<NavPoint>; 2] {
        let tiles = self.loaded_tiles();
        let on_ground =
            |anchor: Anchor| (anchor.polygon != PolygonIndex::NONE).then(|| tiles.point(&anchor));
        tiles
            .find_link(id)
            .and_then(|slot| tiles.link(slot))
            .map_or([None; 2], |link| link.anchors.map(on_ground))
    }
}

impl NavTables {
    /// Moves the end that a link is taken from to `anchor`. Returns `None` if nothing changed.
    fn attach(
        &mut self,
        bytes: &mut [u8],
        index: PolygonIndex,
        anchor: Anchor,
        awaits_tile: bool,
    ) -> Option<()> {
        let [old, far] = self.links.attach(bytes, index, anchor, awaits_tile)?;
        self.mark_changed(bytes, [old, anchor.polygon, far].map(PolygonIndex::slot));
        self.invalidate_connections();
        Some(())
    }

    /// [Marks as changed](Self::mark_changed) the tiles at the far ends of one tile's links.
    pub(super) fn mark_linked_tiles_changed(&mut self, bytes: &mut [u8], tile_slot: u32) {
        let first = PolygonIndex::new(tile_slot, 0);
        let mut last = None;
        while let Some((link, _)) = self.links.next_in_tile(bytes, first, last) {
            let far = LoadedTiles::new(self, bytes, None).far_end(link);
            self.mark_changed(bytes, far.map(|far| far.polygon.slot()));
            last = Some(link);
        }
    }
}

/// The links that have an end in one polygon, each as it is taken from there, in order of id.
pub(crate) struct PolygonLinks<'a> {
    tiles: &'a LoadedTiles<'a>,
    polygon: PolygonIndex,
    next: Option<PolygonIndex>,
}

impl PolygonLinks<'_> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.next.is_none()
    }
}

impl Iterator for PolygonLinks<'_> {
    type Item = PolygonIndex;

    #[inline]
    fn next(&mut self) -> Option<PolygonIndex> {
        let link = self.next?;
        self.next = self.tiles.next_link_from(self.polygon, self.next);
        Some(link)
    }
}

impl<'a> LoadedTiles<'a> {
    pub(crate) fn find_link(&self, id: u32) -> Option<u32> {
        self.tables.links.find(self.bytes, id)
    }

    #[inline]
    fn link(&self, slot: u32) -> Option<&'a LinkSlot> {
        self.tables.links.slots.values(self.bytes).get(slot as usize)
    }

    /// The link that `index` names and the end from which it is taken, or `None` for a polygon.
    #[inline]
    pub(crate) fn link_at(&self, index: PolygonIndex) -> Option<(&'a LinkSlot, usize)> {
        let (slot, end) = index.link()?;
        Some((self.link(slot)?, end))
    }

    /// The link with this id, as it is taken from `end`.
    pub(crate) fn link_by_id(&self, id: u32, end: usize) -> Option<(PolygonIndex, &'a LinkSlot)> {
        let slot = self.find_link(id)?;
        Some((PolygonIndex::of_link(slot, end), self.link(slot)?))
    }

    /// The point, with y up, and the region in which the end that a link is taken from snaps.
    pub(crate) fn link_snap(&self, link: PolygonIndex) -> Option<(Vec3, SnapRegion)> {
        let (LinkSlot { link, .. }, end) = self.link_at(link)?;
        let grid = self.grid();
        Some((grid.up().to_y_up(*link.ends.get(end)?), SnapRegion::within(reach(link, grid), grid)))
    }

    /// The links after `last` that are taken from an end which may reach these tiles, attached or
    /// not.
    pub(crate) fn links_near(
        &self,
        tiles: TileRange,
        last: Option<PolygonIndex>,
    ) -> impl Iterator<Item = PolygonIndex> {
        let next = move |last| self.tables.links.next_near(self.bytes, tiles, last);
        core::iter::successors(next(last), move |&link| next(Some(link)))
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = &'a LinkSlot> + Clone + use<'a> {
        self.tables.links.slots.iter::<Link>(self.bytes).map(|(_, slot)| slot)
    }

    /// The point at which an agent that takes `link` lands.
    pub(crate) fn far_end(&self, link: PolygonIndex) -> Option<&'a Anchor> {
        self.link_at(link).map(|(link, end)| link.anchors_from(end)[1])
    }

    /// The links that have an end in a polygon, in either direction.
    #[inline]
    pub(crate) fn links_from(&self, polygon: PolygonIndex) -> PolygonLinks<'_> {
        PolygonLinks { tiles: self, polygon, next: self.next_link_from(polygon, None) }
    }

    #[inline]
    pub(crate) fn has_links(&self) -> bool {
        self.tables.links.slots.usage().used > 0
    }

    /// Of the links that have an end in a polygon, the first after `last`.
    #[inline]
    pub(crate) fn next_link_from(
        &self,
        polygon: PolygonIndex,
        last: Option<PolygonIndex>,
    ) -> Option<PolygonIndex> {
        self.has_links().then_some(())?;
        let (link, from) = self.tables.links.next_in_tile(self.bytes, polygon, last)?;
        (from == polygon).then_some(link)
    }
}
