//! Off-mesh links, and the polygons that their ends are attached to.
//!
//! An end is looked for anew whenever a tile within its reach comes or goes. So where it is
//! attached depends on the tiles that are loaded, and not on the order in which they were.

use bytemuck::{Pod, Zeroable};

use super::{NavMesh, map::Map, navigator::Anchor, place::Place, tables::Tables};
use crate::{
    error::{Error, Result},
    math::{Aabb, Vec3},
    memory::{Handle, Storage, StorageMut},
    tile::{Grid, Link, StoredLink, TileRange},
};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LinkSlot {
    pub(super) link: StoredLink,
    pub(super) ends: [End; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct End {
    /// Its place is [`Place::NONE`] if there is no ground there.
    pub(super) anchor: Anchor,
    /// Not zero if that is for want of a tile.
    pub(super) is_waiting: u32,
    /// The tiles within its reach.
    tiles: TileRange,
}

/// Sorted, so that a polygon's links lie together, in an order that their slots don't affect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Attachment {
    pub(super) polygon: Place,
    id: u32,
    /// The link, as it is taken from that polygon.
    pub(super) link: Place,
}

impl LinkSlot {
    /// Its ends in the order in which they are passed, when it is taken from one of them.
    #[inline]
    pub(super) fn ends_from(&self, end: usize) -> [&End; 2] {
        let [start, finish] = &self.ends;
        if end == 0 { [start, finish] } else { [finish, start] }
    }

    pub(super) fn can_be_taken_from(&self, end: usize) -> bool {
        end == 0 || self.link.is_two_way != 0
    }
}

fn reach(link: &StoredLink, grid: &Grid) -> Vec3 {
    Vec3::new(link.radius, link.radius + grid.agent_climb, link.radius) + grid.cell() * 0.01
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// Adds a link. Paths take it whenever the tiles at both its ends are loaded.
    ///
    /// # Errors
    /// There is no slot for it, its id is taken, or it is unsound.
    pub fn add_link(&mut self, link: &Link) -> Result<()> {
        link.validate()?;
        if self.map().find_link(link.id).is_some() {
            return Err(Error::DuplicateId(link.id));
        }
        let link = StoredLink::new(link);
        let grid = self.grid();
        let ends = link.ends.map(|end| {
            // A cell more covers all that a snap allows for rounding.
            let around = Aabb::centered(grid.up().to_y_up(end), reach(&link, grid) + grid.cell());
            End { anchor: Anchor::NONE, is_waiting: 0, tiles: grid.tiles_in_y_up(&around) }
        });
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        let slot = tables.links.insert::<Link>(bytes, LinkSlot { link, ends })?.slot();
        tables.links_by_id.insert(bytes, link.id.into(), slot);
        tables.touch(bytes, []);
        self.reattach(slot, 0);
        self.reattach(slot, 1);
        Ok(())
    }

    /// Removes a link and returns it, if there is one with this id.
    pub fn remove_link(&mut self, id: u32) -> Option<Link> {
        let slot = self.map().find_link(id)?;
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        tables.attach(bytes, slot, 0, Anchor::NONE, false);
        tables.attach(bytes, slot, 1, Anchor::NONE, false);
        tables.links_by_id.remove(bytes, id.into(), slot);
        tables.touch(bytes, []);
        let handle: Handle<Link> = tables.links.handle_at(bytes, slot)?;
        tables.links.remove(bytes, handle).ok().map(|removed| removed.link.unpack())
    }

    /// Changes a link's flags, and returns whether there is one with this id.
    pub fn set_link_flags(&mut self, id: u32, flags: u32) -> bool {
        let slot = self.map().find_link(id);
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        let Some(found) =
            slot.and_then(|slot| tables.links.values_mut(bytes).get_mut(slot as usize))
        else {
            return false;
        };
        if core::mem::replace(&mut found.link.flags, flags) != flags {
            let tiles = found.ends.map(|end| end.anchor.place.slot());
            tables.touch(bytes, tiles);
        }
        true
    }

    /// Looks anew for the ground at every end that reaches into these tiles.
    pub(super) fn reattach_links(&mut self, changed: TileRange) {
        for slot in 0..self.tables.links.usage().high_water as u32 {
            let bytes = self.storage.bytes();
            let is_filled = self.tables.links.handle_at::<Link>(bytes, slot).is_some();
            let link = self.tables.links.values(bytes).get(slot as usize).filter(|_| is_filled);
            let reaches = |end: &End| end.tiles.intersection(&changed).count() > 0;
            let reaching = link.map_or([false; 2], |link| link.ends.each_ref().map(reaches));
            for (end, _) in reaching.into_iter().enumerate().filter(|&(_, reaches)| reaches) {
                self.reattach(slot, end);
            }
        }
    }

    /// Lets go of the ends in a tile that is about to leave.
    pub(super) fn detach_links(&mut self, tile: u32) {
        while let Some((slot, end)) =
            self.map().attachments_in(tile).last().and_then(|last| last.link.link())
        {
            self.tables.attach(self.storage.bytes_mut(), slot, end, Anchor::NONE, false);
        }
    }

    fn reattach(&mut self, slot: u32, end: usize) -> Option<()> {
        let map = self.map();
        let link = &map.link(slot)?.link;
        let point = map.grid().up().to_y_up(*link.ends.get(end)?);
        let reach = reach(link, map.grid());
        let found = map.snap(point, reach, |_, _| true);
        // A missing tile that is nearer than the ground that was found may hold better.
        let nearer =
            found.map_or(reach, |found| reach.min(Vec3::splat(found.position.distance(point))));
        let is_waiting = map.is_missing_near(point, nearer);
        let anchor = found.filter(|_| !is_waiting).unwrap_or(Anchor::NONE);
        self.tables.attach(self.storage.bytes_mut(), slot, end, anchor, is_waiting)
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// The link with this id.
    pub fn link(&self, id: u32) -> Option<Link> {
        let map = self.map();
        Some(map.link(map.find_link(id)?)?.link.unpack())
    }

    /// Every link, in no set order.
    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.map().links().map(|slot| slot.link.unpack())
    }

    /// Where a link's start and end stand on the loaded tiles. It can't be taken without both.
    pub fn link_ends(&self, id: u32) -> [Option<super::NavPoint>; 2] {
        let map = self.map();
        let on_ground =
            |end: End| (end.anchor.place != Place::NONE).then(|| map.point(&end.anchor));
        map.find_link(id)
            .and_then(|slot| map.link(slot))
            .map_or([None; 2], |link| link.ends.map(on_ground))
    }
}

impl Tables {
    fn attach(
        &mut self,
        bytes: &mut [u8],
        slot: u32,
        end: usize,
        anchor: Anchor,
        is_waiting: bool,
    ) -> Option<()> {
        let link = self.links.values_mut(bytes).get_mut(slot as usize)?;
        let id = link.link.id;
        let [_, other] = link.ends_from(end).map(|end| end.anchor.place);
        let stored = link.ends.get_mut(end)?;
        let new = End { anchor, is_waiting: is_waiting.into(), ..*stored };
        let old = Some(core::mem::replace(stored, new)).filter(|old| *old != new)?.anchor.place;
        for (polygon, change) in [(old, -1), (anchor.place, 1)] {
            let Some(tile) = self.slots.values_mut(bytes).get_mut(polygon.slot() as usize) else {
                continue;
            };
            tile.link_ends = tile.link_ends.wrapping_add_signed(change);
            let attachment = Attachment { polygon, id, link: Place::of_link(slot, end) };
            match self.attachments.of(bytes).binary_search(&attachment) {
                Ok(index) => self.attachments.remove(bytes, index),
                Err(index) => self.attachments.insert(bytes, index, attachment).ok()?,
            }
        }
        self.touch(bytes, [old, anchor.place, other].map(Place::slot));
        self.islands.forget();
        Some(())
    }

    /// [Touches](Self::touch) the tiles at the far ends of a tile's links.
    pub(super) fn touch_tiles_linked_to(&mut self, bytes: &mut [u8], tile: u32) {
        for index in 0.. {
            let map = Map::new(self, bytes, None);
            let attachment = map.attachments_in(tile).get(index);
            let Some((link, end)) = attachment.and_then(|attachment| map.link_at(attachment.link))
            else {
                break;
            };
            let [_, far] = link.ends_from(end).map(|end| end.anchor.place.slot());
            self.touch(bytes, [far]);
        }
    }
}

impl<'a> Map<'a> {
    fn find_link(&self, id: u32) -> Option<u32> {
        let has_id = |slot| self.link(slot).is_some_and(|slot| slot.link.id == id);
        self.tables.links_by_id.find(self.bytes, id.into(), has_id)
    }

    #[inline]
    fn link(&self, slot: u32) -> Option<&'a LinkSlot> {
        self.tables.links.values(self.bytes).get(slot as usize)
    }

    /// The link that a place stands for, and the end from which it is taken.
    #[inline]
    pub(super) fn link_at(&self, place: Place) -> Option<(&'a LinkSlot, usize)> {
        let (slot, end) = place.link()?;
        Some((self.link(slot)?, end))
    }

    pub(super) fn links(&self) -> impl Iterator<Item = &'a LinkSlot> + Clone + use<'a> {
        self.tables.links.iter::<Link>(self.bytes).map(|(_, slot)| slot)
    }

    /// The links that have an end in a polygon, whichever way they lead.
    #[inline]
    pub(super) fn attachments(&self, polygon: Place) -> &'a [Attachment] {
        match self.slot(polygon.slot()) {
            Some(slot) if slot.link_ends > 0 => self.attachments_between(polygon, polygon),
            _ => &[],
        }
    }

    fn attachments_in(&self, tile: u32) -> &'a [Attachment] {
        self.attachments_between(Place::new(tile, 0), Place::new(tile, 0x7fff))
    }

    fn attachments_between(&self, first: Place, last: Place) -> &'a [Attachment] {
        let all = self.tables.attachments.of(self.bytes);
        let range = all.partition_point(|it| it.polygon < first)
            ..all.partition_point(|it| it.polygon <= last);
        all.get(range).unwrap_or_default()
    }
}
