//! Polygon flags. They are stored by tag and not by polygon, so they survive a rebake or a reload.

use super::{
    guide_table::GuideEdit, loaded::LoadedTiles, navmesh::NavMesh, reference::PolygonIndex,
    tables::TagFlags,
};
use crate::{
    error::Result,
    memory::{Storage, StorageMut, TaggedWriter},
    tile::{DEFAULT_FLAGS, tag},
};

/// The bit that stands for `tag` in `TileSlot::tags`.
pub(super) fn tag_bit(tag: u32) -> u32 {
    if tag == 0 { 1 } else { 2 << (tag % 31) }
}

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// Gives flags to every polygon that has a [tag](crate::Volume::with_tag), loaded or not. Set
    /// them to 0 to shut a door, and to [`DEFAULT_FLAGS`] to open it again. Tag 0 is all the ground
    /// that no volume has tagged.
    ///
    /// # Errors
    /// No tag slot is free. A tag with the default flags needs no slot, and nor does tag 0.
    pub fn set_flags(&mut self, tag: u32, flags: u32) -> Result<()> {
        let before = self.flags(tag);
        if before == flags {
            return Ok(());
        }
        self.store_flags(tag, flags)?;
        if before == 0 || flags == 0 {
            self.tell_guide(|_| GuideEdit::Tag(tag));
        }
        let bytes = self.storage.bytes_mut();
        let tables = &mut self.tables;
        tables.mark_changed(bytes, []);
        for index in 0..tables.slots.usage().high_water {
            let slot = tables.slots.values(bytes).get(index).copied();
            if let Some(slot) = slot.filter(|slot| slot.tags & tag_bit(tag) != 0) {
                tables.mark_changed(bytes, slot.neighbors.into_iter().chain([index as u32]));
                tables.mark_linked_tiles_changed(bytes, index as u32);
            }
        }
        Ok(())
    }

    /// Sets a tag's flags without telling any tile.
    pub(super) fn store_flags(&mut self, tag: u32, flags: u32) -> Result<()> {
        let bytes = self.storage.bytes_mut();
        let table = &mut self.tables.flags;
        match table.slice(bytes).binary_search_by_key(&tag, |entry| entry.tag) {
            _ if tag == 0 => self.tables.untagged_flags = flags,
            Ok(index) if flags == DEFAULT_FLAGS => table.remove(bytes, index),
            Ok(index) => {
                table
                    .slice_mut(bytes)
                    .get_mut(index)
                    .into_iter()
                    .for_each(|entry| entry.flags = flags);
            }
            Err(index) => table.insert(bytes, index, TagFlags { tag, flags })?,
        }
        Ok(())
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// The flags of the polygons that have a tag.
    pub fn flags(&self, tag: u32) -> u32 {
        self.loaded_tiles().flags(tag)
    }

    /// Writes a set's section of the flags that aren't the default, if there are any.
    pub(crate) fn write_flags(&self, writer: &mut TaggedWriter<'_>) {
        let untagged = TagFlags { tag: 0, flags: self.tables.untagged_flags };
        let tagged = self.tables.flags.slice(self.storage.bytes()).iter().copied();
        let changed = [untagged].into_iter().chain(tagged).filter(|it| it.flags != DEFAULT_FLAGS);
        if changed.clone().next().is_some() {
            writer.collect(tag::FLAGS, changed);
        }
    }
}

impl LoadedTiles<'_> {
    #[inline]
    pub(crate) fn flags(&self, tag: u32) -> u32 {
        if tag == 0 { self.tables.untagged_flags } else { self.listed_flags(tag) }
    }

    /// The flags of a polygon that has a tag.
    #[inline(never)]
    pub(crate) fn flags_of_tagged(&self, polygon: PolygonIndex) -> u32 {
        self.flags(self.tag_of(polygon))
    }

    pub(crate) fn tag_of(&self, polygon: PolygonIndex) -> u32 {
        self.polygon(polygon).map_or(0, |view| view.stored.tag)
    }

    fn listed_flags(&self, tag: u32) -> u32 {
        let listed = self.tables.flags.slice(self.bytes);
        let index = listed.binary_search_by_key(&tag, |entry| entry.tag).ok();
        index.and_then(|index| listed.get(index)).map_or(DEFAULT_FLAGS, |entry| entry.flags)
    }
}
