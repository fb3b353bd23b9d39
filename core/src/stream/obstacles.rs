//! The table of obstacles and volumes that are added at run time, and the source that gives them to
//! the baker.

use core::cell::Cell;

use bytemuck::{Pod, Zeroable};

use crate::{
    bake::{Chunk, Cursor, PackedVolume, Source, Supply, Volume, VolumeList, next_volume_after},
    error::{Buffer, Error, Result, require},
    math::{Aabb, Vec3},
    memory::{Extent, Handle, Layout, Pool, TaggedWriter, Usage},
    tile::{TileCoord, TileRange},
};

/// Names an obstacle or a volume in a [`Streamer`](super::Streamer).
pub type ObstacleHandle = Handle<Volume<'static>>;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct StoredObstacle {
    volume: PackedVolume,
    /// The tiles that the volume reaches.
    tiles: TileRange,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ObstacleTable {
    slots: Pool<StoredObstacle>,
    /// The outlines of prisms, with room for `max_vertices` for each slot.
    outlines: Extent<Vec3>,
    max_vertices: usize,
}

impl ObstacleTable {
    pub(super) const fn new(layout: &mut Layout, capacity: usize, max_vertices: usize) -> Self {
        let slots = Pool::new(Buffer::Obstacles, layout, capacity);
        Self { slots, outlines: layout.take(capacity.saturating_mul(max_vertices)), max_vertices }
    }

    pub(super) fn usage(&self) -> Usage {
        self.slots.usage()
    }

    /// Adds a volume that reaches `tiles`. On an error the table is unchanged.
    pub(super) fn insert(
        &mut self,
        bytes: &mut [u8],
        volume: &Volume<'_>,
        tiles: TileRange,
    ) -> Result<ObstacleHandle> {
        self.check_outline(volume)?;
        let handle = self.slots.insert(bytes, StoredObstacle::zeroed())?;
        self.store(bytes, handle.slot(), volume, tiles);
        Ok(handle)
    }

    /// Replaces a volume, and returns the tiles that the old one reached, or `None` if nothing
    /// changed.
    pub(super) fn replace(
        &mut self,
        bytes: &mut [u8],
        handle: ObstacleHandle,
        volume: &Volume<'_>,
        tiles: TileRange,
    ) -> Result<Option<TileRange>> {
        let old = self.slots.get(bytes, handle)?.tiles;
        self.check_outline(volume)?;
        if old == tiles && self.volume(bytes, handle.slot()) == Some(*volume) {
            return Ok(None);
        }
        self.store(bytes, handle.slot(), volume, tiles);
        Ok(Some(old))
    }

    fn check_outline(&self, volume: &Volume<'_>) -> Result<()> {
        Buffer::ObstacleCorners.check(self.max_vertices, volume.outline().len())
    }

    fn store(&self, bytes: &mut [u8], slot: u32, volume: &Volume<'_>, tiles: TileRange) {
        if let Some(stored) = self.slots.values_mut(bytes).get_mut(slot as usize) {
            *stored = StoredObstacle { volume: PackedVolume::new(volume), tiles };
        }
        let room =
            self.outlines.slice_mut(bytes).iter_mut().skip(slot as usize * self.max_vertices);
        debug_assert!(room.len() >= self.max_vertices, "a slot has no room for its outline");
        room.zip(volume.outline()).for_each(|(copy, vertex)| *copy = *vertex);
    }

    /// Removes a volume, and returns the tiles that it reached.
    pub(super) fn remove(&mut self, bytes: &mut [u8], handle: ObstacleHandle) -> Result<TileRange> {
        self.slots.remove(bytes, handle).map(|removed| removed.tiles)
    }

    pub(super) fn any_reaches(&self, bytes: &[u8], tile: TileCoord) -> bool {
        self.slots.iter::<()>(bytes).any(|(_, stored)| stored.tiles.contains(tile))
    }

    /// Becomes a copy of another table, or fails and changes nothing.
    pub(super) fn copy_from(
        &mut self,
        bytes: &mut [u8],
        from: &Self,
        from_bytes: &[u8],
    ) -> Result<()> {
        self.slots.check_room_for(&from.slots)?;
        from.iter(from_bytes).try_for_each(|(_, volume)| self.check_outline(&volume))?;
        self.slots.copy_from(bytes, &from.slots, from_bytes);
        for (handle, volume) in from.iter(from_bytes) {
            self.store(bytes, handle.slot(), &volume, from.slots.get(from_bytes, handle)?.tiles);
        }
        Ok(())
    }

    /// Writes a set's section with every slot that has been filled, and its generation.
    pub(super) fn write(&self, writer: &mut TaggedWriter<'_>, bytes: &[u8]) {
        let in_slot = |slot: u32| {
            let generation = self.slots.generation(bytes, slot)?;
            Some((generation, self.volume(bytes, slot).unwrap_or(Volume::NOTHING)))
        };
        VolumeList::write_obstacles(writer, in_slot);
    }

    /// Fills a new table from such a section. On an error the table is unchanged.
    pub(super) fn restore(
        &mut self,
        bytes: &mut [u8],
        saved: VolumeList<'_>,
        tiles_reached_by: impl Fn(&Volume<'_>) -> Result<TileRange>,
    ) -> Result<()> {
        let Usage { high_water, capacity, .. } = self.usage();
        require(high_water == 0, "a streamer that restores obstacles", "one that has had none")?;
        Buffer::Obstacles.check(capacity, saved.len())?;
        let mut restored = *self;
        for (slot, (generation, volume)) in (0..).zip(saved.iter()) {
            restored.check_outline(&volume)?;
            restored.slots.restore_slot(bytes, generation);
            restored.store(bytes, slot, &volume, tiles_reached_by(&volume)?);
        }
        *self = restored;
        Ok(())
    }

    pub(super) fn get<'a>(&self, bytes: &'a [u8], handle: ObstacleHandle) -> Result<Volume<'a>> {
        self.slots.get(bytes, handle)?;
        self.volume(bytes, handle.slot()).ok_or(Error::StaleHandle)
    }

    pub(super) fn iter<'a>(
        &self,
        bytes: &'a [u8],
    ) -> impl Iterator<Item = (ObstacleHandle, Volume<'a>)> {
        self.slots
            .iter(bytes)
            .filter_map(move |(handle, _)| Some((handle, self.get(bytes, handle).ok()?)))
    }

    fn volume<'a>(&self, bytes: &'a [u8], slot: u32) -> Option<Volume<'a>> {
        self.slots.handle_at::<()>(bytes, slot)?;
        let outline = self.outlines.slice(bytes).get(slot as usize * self.max_vertices..)?;
        self.slots.values(bytes).get(slot as usize)?.volume.unpack(outline)
    }
}

/// A source with the streamer's obstacles added to its volumes. The streamer watches both for
/// edits, so this source reports none to the baker.
pub(super) struct SourceWithObstacles<'a, W> {
    source: &'a W,
    obstacles: &'a ObstacleTable,
    bytes: &'a [u8],
    last_supply: Cell<Supply>,
}

impl<'a, W> SourceWithObstacles<'a, W> {
    pub(super) fn new(source: &'a W, obstacles: &'a ObstacleTable, bytes: &'a [u8]) -> Self {
        Self { source, obstacles, bytes, last_supply: Cell::new(Supply::Done) }
    }

    /// Whether the baker has begun a pass over the triangles, and has yet to pull the last.
    pub(super) fn is_within_pass(&self) -> bool {
        self.last_supply.get() == Supply::More
    }
}

impl<W: Source> Source for SourceWithObstacles<'_, W> {
    fn pull(&self, bounds: &Aabb, cursor: &mut Cursor, chunk: &mut Chunk) -> Result<Supply> {
        self.source.pull(bounds, cursor, chunk).inspect(|&supply| self.last_supply.set(supply))
    }

    /// Every obstacle slot has an index, filled or not, so that adding or removing one obstacle
    /// moves no cursor.
    fn volume(&self, index: u32) -> Option<Volume<'_>> {
        match index.checked_sub(self.obstacles.usage().capacity as u32) {
            Some(source_index) => self.source.volume(source_index),
            None => Some(self.obstacles.volume(self.bytes, index).unwrap_or(Volume::NOTHING)),
        }
    }

    fn next_volume(&self, first: u32, bounds: &Aabb) -> u32 {
        next_volume_after(self.obstacles.usage().capacity, self.source, first, bounds)
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::{
        bake::WithVolumes,
        geometry::{Area, Triangle},
    };

    const SQUARE: [Vec3; 4] =
        [Vec3::ZERO, Vec3::new(0., 0., 1.), Vec3::new(1., 0., 1.), Vec3::new(1., 0., 0.)];

    fn table(capacity: usize, max_vertices: usize) -> (ObstacleTable, Vec<u8>) {
        let bytes = vec![0xff; 1024];
        let mut layout = Layout::over(Buffer::StreamerStorage, &bytes, 0).unwrap();
        (ObstacleTable::new(&mut layout, capacity, max_vertices), bytes)
    }

    fn column(x: i32) -> TileRange {
        TileRange::of(TileCoord::new(x, 0))
    }

    #[test]
    fn every_kind_of_volume_reads_back_as_it_was_added() {
        let volumes = [
            Volume::prism(&SQUARE, -1.0, 2.0).with_area(Area::BLOCKED),
            Volume::prism(&SQUARE[1..], 0.0, 3.0).with_area(Area::GROUND),
            Volume::cuboid(Aabb::new([1., 2., 3.], [4., 5., 6.])).with_tag(7).grown(),
            Volume::cylinder([1., 2., 3.], 4.0, 5.0),
        ];
        let (mut table, mut bytes) = table(4, 4);
        let added =
            volumes.map(|volume| (table.insert(&mut bytes, &volume, column(0)).unwrap(), volume));
        assert!(table.iter(&bytes).eq(added));
    }

    #[test]
    fn edits_report_the_tiles_that_the_old_volume_reached() {
        let (mut table, mut bytes) = table(1, 0);
        let [here, there] = [0., 9.].map(|x| Volume::cylinder([x, 0., 0.], 1.0, 1.0));
        let handle = table.insert(&mut bytes, &here, column(0)).unwrap();
        assert_eq!(table.replace(&mut bytes, handle, &here, column(0)), Ok(None));
        assert_eq!(table.replace(&mut bytes, handle, &there, column(1)), Ok(Some(column(0))));
        assert_eq!([0, 1].map(|x| table.any_reaches(&bytes, TileCoord::new(x, 0))), [false, true]);
        assert_eq!(table.remove(&mut bytes, handle), Ok(column(1)));
        assert_eq!(table.remove(&mut bytes, handle), Err(Error::StaleHandle));
        assert!(!table.any_reaches(&bytes, TileCoord::new(1, 0)));
    }

    #[test]
    fn an_outline_that_does_not_fit_is_refused_and_takes_no_slot() {
        let (mut table, mut bytes) = table(1, 3);
        let full = Error::Full { buffer: Buffer::ObstacleCorners, had: 3, needed: 4 };
        assert_eq!(
            table.insert(&mut bytes, &Volume::prism(&SQUARE, 0.0, 1.0), column(0)),
            Err(full)
        );
        assert_eq!(table.usage().used, 0);
    }

    #[test]
    fn removing_an_obstacle_renumbers_no_other_volume() {
        let (mut table, mut bytes) = table(2, 0);
        let [removed, kept, own] =
            [1., 2., 3.].map(|radius| Volume::cylinder([0.0; 3], radius, 1.0));
        let handle = table.insert(&mut bytes, &removed, column(0)).unwrap();
        table.insert(&mut bytes, &kept, column(0)).unwrap();
        table.remove(&mut bytes, handle).unwrap();
        let own_volumes = [own];
        let source = WithVolumes::<[Triangle]>::new(&[], &own_volumes);
        let source = SourceWithObstacles::new(&source, &table, &bytes);
        assert_eq!(
            [0, 1, 2, 3].map(|index| source.volume(index)),
            [Some(Volume::NOTHING), Some(kept), Some(own), None]
        );
    }
}
