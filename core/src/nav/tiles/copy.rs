//! Copies a navmesh into another's storage: to grow it, or for a snapshot.

use super::navmesh::NavMesh;
use crate::{
    error::{Result, require},
    memory::{Envelope, Storage, StorageMut},
};

impl<S: StorageMut, R: Storage> NavMesh<S, R> {
    /// Becomes a copy of another navmesh, of any size that fits. That one's polygon references mean
    /// the same here, so corridors, crowds and a streamer can go on with the copy.
    ///
    /// Both must have been made with the same grid, or the same tile set, and the same room for a
    /// guide. For rollback, copy a navmesh into a spare one, and later back; references that were
    /// taken in between must then be dropped.
    ///
    /// # Errors
    /// Those differ, there are fewer slots than the other's [high-water marks](Self::usage), or the
    /// tile pool is too small. The navmesh is then unchanged.
    pub fn copy_from(&mut self, other: &NavMesh<impl Storage, impl Storage>) -> Result<()> {
        self.grid().check_same(other.grid())?;
        // A set's tables list the place and the length of every tile, and the checksum covers them.
        let sets = [
            self.set.as_ref().map(|set| Envelope::checksum(set.as_bytes())),
            other.set.as_ref().map(|set| Envelope::checksum(set.as_bytes())),
        ];
        require(sets[0] == sets[1], "the tile set of a copy", "that of its original")?;
        let (own, from) = (&mut self.tables, &other.tables);
        let has_same_guide = own.guide.store.len() == from.guide.store.len();
        require(has_same_guide, "the room for a copy's guide", "that of its original")?;
        own.slots.check_room_for(&from.slots)?;
        own.links.slots.check_room_for(&from.links.slots)?;
        own.flags.check_room_for(&from.flags)?;
        own.tile_pool.check_room_for(&from.tile_pool)?;

        let (bytes, from_bytes) = (self.storage.bytes_mut(), other.storage.bytes());
        own.extent = from.extent;
        own.unlisted = from.unlisted;
        own.slots.copy_from(bytes, &from.slots, from_bytes);
        own.by_coord.rebuild(bytes, &own.slots, |slot| slot.coord.key());
        own.order.copy_from(bytes, &from.order, from_bytes);
        own.links.copy_from(bytes, &from.links, from_bytes);
        own.flags.copy_from(bytes, &from.flags, from_bytes);
        own.untagged_flags = from.untagged_flags;
        own.guide.store.copy_from(bytes, from.guide.store, from_bytes);
        own.guide.code = from.guide.code;
        own.islands.copy_from(bytes, &from.islands, from_bytes);
        own.portals.copy_from(bytes, (&from.portals, from_bytes), from.islands.usage().used);
        // The revision never goes back, so that searches and corridors see a rollback as an edit.
        own.revision = own.revision.max(from.revision);
        own.mark_changed(bytes, 0..from.slots.usage().high_water as u32);
        own.tile_pool.copy_from(bytes, &from.tile_pool, from_bytes)
    }
}
