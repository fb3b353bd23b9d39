//! Writing a guide into a tile set: a new one for a baked level, or a navmesh's own for a saved game.

use super::{
    format::{BlockEntry, BlockRecord, Blocks, GuideHeader, RecordHeader, StoredGuide},
    gates::Workspace,
    partition::{most_blocks, partition},
    store::Guide,
};
use crate::{
    error::{Buffer, Error, Result},
    memory::{
        Arena, Extent, Held, SLACK, SplitBorrow, Storage, StorageMut, TaggedWriter, aligned,
        with_slack,
    },
    nav::tiles::{LoadedTiles, NavMesh, NavMeshSize},
    tile::{SetWriter, TileSet, tag},
};

impl<S: Storage> TileSet<S> {
    /// How many of the set's bytes are its guide, or 0 if it has none.
    pub fn guide_bytes(&self) -> usize {
        self.sections().find(tag::GUIDE).map_or(0, <[u8]>::len)
    }

    /// Storage in which [`Self::write_with_guide`] nearly always has room. If a level needs more,
    /// the error says exactly how much.
    pub fn guided_storage_bytes(&self) -> usize {
        self.as_bytes().len() + 16 * self.polygon_count() + 256 * self.links().len() + 4096
    }

    /// The bytes of scratch that [`Self::write_with_guide`] needs.
    pub fn guide_scratch_bytes(&self) -> usize {
        let set = self.directory();
        let tiles = set.coords().filter_map(|coord| set.peek(coord));
        let largest_tile = tiles.map(|tile| tile.polygons.len()).max().unwrap_or(0);
        let block_nodes = 2048 + 2 * largest_tile + 2 * self.links().len();
        self.size_without_tiles().storage_bytes()
            + most_blocks(self.polygon_count()) * size_of::<BlockEntry>()
            + with_slack(Workspace::bytes_for(block_nodes))
    }

    /// Writes a copy of the set that has a guide, in place of any that it had. With that, a navmesh
    /// finds paths of any length in a few thousand nodes, and knows the way across tiles that
    /// aren't loaded. [`NavMeshSize::with_guide`] turns it on.
    ///
    /// # Errors
    /// A buffer is too small or misaligned, or a tile is damaged.
    pub fn write_with_guide<T: StorageMut>(
        &self,
        storage: T,
        scratch: &mut [u8],
    ) -> Result<TileSet<T>> {
        let mut storage = Held::new(storage);
        self.tiles().try_for_each(|tile| tile.map(drop))?;
        let scratch = aligned(scratch);
        Arena::new(Buffer::SearchScratch, scratch)?
            .check_room(self.guide_scratch_bytes() - SLACK)?;
        let bytes = storage.bytes_mut();
        let arena = Arena::new(Buffer::TileSet, bytes)?;
        // The guide is built where it will lie, so its section needs only a header.
        let sections = |guide_len: usize, writer: &mut TaggedWriter<'_>| {
            writer.copy_all_but(tag::GUIDE, self.sections());
            writer.add::<u8>(tag::GUIDE, guide_len);
        };
        let set = self.directory();
        let tiles = || set.coords().filter_map(|coord| set.peek(coord));
        let links = self.links().len();
        let others = SetWriter::bytes_for(tiles(), links, &|writer| sections(0, writer));
        let tile_bytes: usize =
            tiles().filter(|it| !it.is_empty()).map(|it| it.as_bytes().len()).sum();

        let size = self.size_without_tiles();
        let (tables, scratch) = scratch.split_at_mut(size.storage_bytes());
        let navmesh = NavMesh::with_tile_set(self.borrowed(), &size, tables)?;
        let room = bytes.get_mut(others - tile_bytes..).unwrap_or_default();
        let guide_len = build(&navmesh.loaded_tiles(), self.polygon_count(), room, scratch)?;
        arena.check_room(others.saturating_add(guide_len))?;

        let coords = tiles().filter(|tile| !tile.is_empty()).map(|tile| (0, tile.coord()));
        SetWriter::new(bytes, coords, navmesh.links())?.finish(
            self.grid(),
            &|writer| sections(guide_len, writer),
            |_, coord, room| Ok(set.peek(coord).ok_or(Error::Misaligned)?.copy_to(room)),
        )?;
        TileSet::open(storage)
    }

    /// The guide reads tiles from the set, so its builder needs only the links and the flags.
    fn size_without_tiles(&self) -> NavMeshSize {
        NavMeshSize::of(self).without_tiles()
    }
}

/// Builds a guide in `room`, if it fits. Returns its length either way.
fn build(
    tiles: &LoadedTiles<'_>,
    polygons: usize,
    room: &mut [u8],
    scratch: &mut [u8],
) -> Result<usize> {
    let entries = Extent::<BlockEntry>::new(0, most_blocks(polygons));
    let rest = Extent::<u8>::new(entries.end(), (scratch.len() - entries.end()).min(1 << 30));
    let (entries, rest) = (entries, rest).split(scratch);
    let mut workspace = Workspace::new(rest)?;
    let (count, extent) = partition(tiles, entries);
    let entries = entries.get_mut(..count).unwrap_or_default();

    let mut writer = GuideWriter::new(room, &Blocks { extent, entries });
    for block in 0..count as u16 {
        let blocks = Blocks { extent, entries };
        workspace.place_gates(tiles, &blocks, block)?;
        while workspace.record()?.is_unfinished() {
            workspace.measure_next_gate(tiles, blocks.range(block))?;
        }
        writer.add_record(block, workspace.record_bytes()?, false);
    }
    Ok(writer.len)
}

/// Writes a guide's section while it fits, and counts its bytes regardless.
struct GuideWriter<'a> {
    bytes: &'a mut [u8],
    entries: Extent<BlockEntry>,
    len: usize,
}

impl<'a> GuideWriter<'a> {
    fn new(bytes: &'a mut [u8], blocks: &Blocks<'_>) -> Self {
        let header = GuideHeader { extent: blocks.extent, blocks: blocks.entries.len() as u32 };
        let entries = Extent::new(size_of::<GuideHeader>(), blocks.entries.len());
        let mut writer = Self { bytes, entries, len: 0 };
        writer.append(bytemuck::bytes_of(&header));
        writer.append(bytemuck::cast_slice(blocks.entries));
        writer
    }

    fn append(&mut self, bytes: &[u8]) {
        let start = self.len;
        self.len += bytes.len();
        self.bytes
            .get_mut(start..self.len)
            .into_iter()
            .for_each(|room| room.copy_from_slice(bytes));
    }

    fn add_record(&mut self, block: u16, record: &[u8], is_stale: bool) {
        let header = Extent::<RecordHeader>::new(self.len, 1);
        self.append(record);
        for header in header.slice_mut(self.bytes) {
            header.flags |= if is_stale { RecordHeader::IS_STALE } else { 0 };
        }
        if let Some(entry) = self.entries.slice_mut(self.bytes).get_mut(usize::from(block)) {
            entry.record_end = (self.len - self.entries.end()) as u32;
        }
    }
}

impl<S: Storage, R: Storage> NavMesh<S, R> {
    /// Writes the guide's section as it now stands, if the set has one. A navmesh that doesn't use
    /// its guide hasn't kept track of changes, so then every block is written as stale.
    pub(crate) fn write_guide(&self, writer: &mut TaggedWriter<'_>) {
        let section = self.tile_set().and_then(|set| set.sections().find(tag::GUIDE));
        let Some(stored) = section.and_then(StoredGuide::read) else { return };
        let guide = Guide::of(&self.loaded_tiles());
        let write = |room: &mut [u8]| {
            let mut writer = GuideWriter::new(room, &stored.blocks);
            for (block, _) in stored.blocks.iter() {
                let record = guide.map_or(stored.record_bytes(block), |it| it.record_bytes(block));
                // An edited tile that has since been unloaded isn't saved.
                let is_stale = guide
                    .and_then(|guide| guide.state(block))
                    .is_none_or(|state| state.is_stale != 0 || state.edited.count() > 0);
                writer.add_record(block, record, is_stale && BlockRecord::read(record).is_some());
            }
            writer.len
        };
        let len = write(&mut []);
        write(writer.add(tag::GUIDE, len));
    }
}
