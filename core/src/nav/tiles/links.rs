//! Off-mesh links: adding and removing them, attaching their ends to polygons, and looking them up.
//!
//! An end snaps again whenever a tile within its reach is loaded or removed. So where it is
//! attached depends on which tiles are loaded, and not on their load order.

use super::{
    link_table::{AttachedEnd, LinkAttachment, LinkSlot},
    loaded::LoadedTiles,
    navmesh::NavMesh,
    point::{Anchor, NavPoint},
    reference::PolygonIndex,
    snap_region::SnapRegion,
    tables::NavTables,
};
use crate::{
    error::{Error, Result},
    math::{Aabb, Vec3},
    memory::{Handle, Storage, StorageMut},
    tile::{Grid, Link, StoredLink, TileRange},
};

/// How far from a link's end, on each axis with y up, the navmesh may be.
fn reach(link: &StoredLink, grid: &Grid) -> Vec3 {
    Vec3::new(link.radius, link.radius + grid.agent_climb, link.radius) + grid.cell() * 0.01
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// Adds an off-mesh link. Paths can take it whenever the tiles at both its ends are loaded.
    ///
    /// # Errors
    /// No link slot is free, the id is taken, or [`Link::validate`] refuses the link.
    pub fn add_link(&mut self, link: &Link) -> Result<()> {
        link.validate()?;
        if self.loaded_tiles().find_link(link.id).is_some() {
            return Err(Error::DuplicateId(link.id));
        }
        let link = StoredLink::new(link);
        let grid = self.grid();
        let ends = link.ends.map(|end| {
            // One more cell covers the margin that a snap allows for rounding.
            let around = Aabb::centered(grid.up().to_y_up(end), reach(&link, grid) + grid.cell());
            AttachedEnd {
                anchor: Anchor::NONE,
                awaits_tile: 0,
                tiles_in_reach: grid.tiles_in_y_up(&around),
            }
        });
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        let slot = tables.links.insert::<Link>(bytes, LinkSlot { link, ends })?.slot();
        tables.links_by_id.insert(bytes, link.id.into(), slot);
        tables.mark_changed(bytes, []);
        self.reattach(slot, 0);
        self.reattach(slot, 1);
        Ok(())
    }

    /// Removes a link and returns it, if there is one with this id.
    pub fn remove_link(&mut self, id: u32) -> Option<Link> {
        let slot = self.loaded_tiles().find_link(id)?;
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        tables.attach(bytes, slot, 0, Anchor::NONE, false);
        tables.attach(bytes, slot, 1, Anchor::NONE, false);
        tables.links_by_id.remove(bytes, id.into(), slot);
        tables.mark_changed(bytes, []);
        let handle: Handle<Link> = tables.links.handle_at(bytes, slot)?;
        tables.links.remove(bytes, handle).ok().map(|removed| removed.link.unpack())
    }

    /// Changes a link's flags, and returns whether there is one with this id.
    pub fn set_link_flags(&mut self, id: u32, flags: u32) -> bool {
        let slot = self.loaded_tiles().find_link(id);
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        let Some(found) =
            slot.and_then(|slot| tables.links.values_mut(bytes).get_mut(slot as usize))
        else {
            return false;
        };
        if core::mem::replace(&mut found.link.flags, flags) != flags {
            let slots = found.ends.map(|end| end.anchor.polygon.slot());
            tables.mark_changed(bytes, slots);
        }
        true
    }

    /// Snaps again every link end that has one of the `changed` tiles within reach.
    pub(super) fn reattach_links(&mut self, changed: TileRange) {
        for slot in 0..self.tables.links.usage().high_water as u32 {
            let bytes = self.storage.bytes();
            let is_filled = self.tables.links.handle_at::<Link>(bytes, slot).is_some();
            let link = self.tables.links.values(bytes).get(slot as usize).filter(|_| is_filled);
            let reaches = |end: &AttachedEnd| end.tiles_in_reach.intersection(&changed).count() > 0;
            let reaching = link.map_or([false; 2], |link| link.ends.each_ref().map(reaches));
            for (end, _) in reaching.into_iter().enumerate().filter(|&(_, reaches)| reaches) {
                self.reattach(slot, end);
            }
        }
    }

    /// Detaches the link ends in a tile that is about to be removed.
    pub(super) fn detach_links(&mut self, tile_slot: u32) {
        while let Some((slot, end)) =
            self.loaded_tiles().attachments_in(tile_slot).last().and_then(|last| last.link.link())
        {
            self.tables.attach(self.storage.bytes_mut(), slot, end, Anchor::NONE, false);
        }
    }

    fn reattach(&mut self, slot: u32, end: usize) -> Option<()> {
        let tiles = self.loaded_tiles();
        let link = &tiles.link(slot)?.link;
        let point = tiles.grid().up().to_y_up(*link.ends.get(end)?);
        let reach = reach(link, tiles.grid());
        let found = tiles.snap_unfiltered(point, SnapRegion::within(reach, tiles.grid()));
        // A missing tile that is nearer than the point found may hold a nearer point.
        let nearer =
            found.map_or(reach, |found| reach.min(Vec3::splat(found.position.distance(point))));
        let awaits_tile = tiles.is_missing_near(point, nearer);
        let anchor = found.filter(|_| !awaits_tile).unwrap_or(Anchor::NONE);
        self.tables.attach(self.storage.bytes_mut(), slot, end, anchor, awaits_tile)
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
        let on_ground = |end: AttachedEnd| {
            (end.anchor.polygon != PolygonIndex::NONE).then(|| tiles.point(&end.anchor))
        };
        tiles
            .find_link(id)
            .and_then(|slot| tiles.link(slot))
            .map_or([None; 2], |link| link.ends.map(on_ground))
    }
}

impl NavTables {
    /// Moves a link's end to `anchor`, and updates the attachments. Returns `None` if nothing
    /// changed.
    fn attach(
        &mut self,
        bytes: &mut [u8],
        slot: u32,
        end: usize,
        anchor: Anchor,
        awaits_tile: bool,
    ) -> Option<()> {
        let link = self.links.values_mut(bytes).get_mut(slot as usize)?;
        let id = link.link.id;
        let [_, other] = link.ends_from(end).map(|end| end.anchor.polygon);
        let stored = link.ends.get_mut(end)?;
        let new = AttachedEnd { anchor, awaits_tile: awaits_tile.into(), ..*stored };
        let old = Some(core::mem::replace(stored, new)).filter(|old| *old != new)?.anchor.polygon;
        for (polygon, change) in [(old, -1), (anchor.polygon, 1)] {
            let Some(tile) = self.slots.values_mut(bytes).get_mut(polygon.slot() as usize) else {
                continue;
            };
            tile.link_ends = tile.link_ends.wrapping_add_signed(change);
            let attachment = LinkAttachment { polygon, id, link: PolygonIndex::of_link(slot, end) };
            let found = self.attachments.slice(bytes).binary_search(&attachment);
            debug_assert_eq!(found.is_ok(), change < 0, "an end is listed just while attached");
            match found {
                Ok(index) => self.attachments.remove(bytes, index),
                Err(index) => self.attachments.insert(bytes, index, attachment).ok()?,
            }
        }
        debug_assert!(self.attachments.usage().used <= 2 * self.links.usage().used);
        self.mark_changed(bytes, [old, anchor.polygon, other].map(PolygonIndex::slot));
        self.islands.invalidate();
        Some(())
    }

    /// [Marks as changed](Self::mark_changed) the tiles at the far ends of one tile's links.
    pub(super) fn mark_linked_tiles_changed(&mut self, bytes: &mut [u8], tile_slot: u32) {
        for index in 0.. {
            let tiles = LoadedTiles::new(self, bytes, None);
            let attachment = tiles.attachments_in(tile_slot).get(index);
            let Some((link, end)) =
                attachment.and_then(|attachment| tiles.link_at(attachment.link))
            else {
                break;
            };
            let [_, far] = link.ends_from(end).map(|end| end.anchor.polygon.slot());
            self.mark_changed(bytes, [far]);
        }
    }
}

impl<'a> LoadedTiles<'a> {
    pub(crate) fn find_link(&self, id: u32) -> Option<u32> {
        let has_id = |slot| self.link(slot).is_some_and(|slot| slot.link.id == id);
        self.tables.links_by_id.find(self.bytes, id.into(), has_id)
    }

    #[inline]
    fn link(&self, slot: u32) -> Option<&'a LinkSlot> {
        self.tables.links.values(self.bytes).get(slot as usize)
    }

    /// The link that `index` names and the end from which it is taken, or `None` for a polygon.
    #[inline]
    pub(crate) fn link_at(&self, index: PolygonIndex) -> Option<(&'a LinkSlot, usize)> {
        let (slot, end) = index.link()?;
        Some((self.link(slot)?, end))
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = &'a LinkSlot> + Clone + use<'a> {
        self.tables.links.iter::<Link>(self.bytes).map(|(_, slot)| slot)
    }

    /// The point at which an agent that takes `link` lands.
    pub(crate) fn far_end(&self, link: PolygonIndex) -> Option<&'a Anchor> {
        self.link_at(link).map(|(link, end)| &link.ends_from(end)[1].anchor)
    }

    /// The links that have an end in a polygon, in either direction.
    #[inline]
    pub(crate) fn attachments(&self, polygon: PolygonIndex) -> &'a [LinkAttachment] {
        match self.slot(polygon.slot()) {
            Some(slot) if slot.link_ends > 0 => self.attachments_between(polygon, polygon),
            _ => &[],
        }
    }

    fn attachments_in(&self, tile_slot: u32) -> &'a [LinkAttachment] {
        self.attachments_between(
            PolygonIndex::new(tile_slot, 0),
            PolygonIndex::new(tile_slot, 0x7fff),
        )
    }

    fn attachments_between(&self, first: PolygonIndex, last: PolygonIndex) -> &'a [LinkAttachment] {
        let all = self.tables.attachments.slice(self.bytes);
        let range = all.partition_point(|it| it.polygon < first)
            ..all.partition_point(|it| it.polygon <= last);
        all.get(range).unwrap_or_default()
    }
}
