//! Writes a tile set: its directory and links, then its tagged sections, then its tiles.
#![deny(clippy::indexing_slicing)]

use super::{
    EmptyTiles, Grid, Link, StoredLink, Tile, TileCoord, TileSet,
    set::{DirectoryEntry, SET_FORMAT, SetHeader, is_strictly_sorted},
    tag,
};
use crate::{
    error::{Buffer, Error, Result, require},
    math::Vec3,
    memory::{
        Arena, Envelope, Extent, Held, SLACK, SectionHeader, SplitBorrow, Storage, StorageMut,
        TaggedWriter, sort_by, with_slack,
    },
};

/// Writes a set's sections. It is called twice, first only to measure them.
pub(crate) type WriteSections<'a> = &'a dyn Fn(&mut TaggedWriter<'_>);

impl TileSet<()> {
    /// The bytes that [`TileSet::write`] takes for these tiles and links.
    pub fn storage_bytes(tiles: &[Tile<'_>], links: &[Link]) -> usize {
        let sections = |writer: &mut TaggedWriter<'_>| EmptyTiles::write_among(writer, tiles);
        with_slack(SetWriter::bytes_for(tiles.iter().copied(), links.len(), &sections))
    }
}

impl<S: StorageMut> TileSet<S> {
    /// Writes tiles and links alone into `storage`. Of an empty tile only the digest is kept. The
    /// order in which they are given doesn't change the bytes.
    ///
    /// For a level that will change, use [`TileSet::build`], which also stores the settings, the
    /// volumes and the rules that a rebake needs.
    ///
    /// # Errors
    /// The storage is too small or misaligned, a tile is of another grid, two tiles have the same
    /// coordinates, a link is invalid, or two links have the same id.
    pub fn write(grid: &Grid, tiles: &[Tile<'_>], links: &[Link], storage: S) -> Result<Self> {
        let sections = |writer: &mut TaggedWriter<'_>| EmptyTiles::write_among(writer, tiles);
        Self::write_with_sections(grid, tiles, links, &sections, storage)
    }

    pub(crate) fn write_with_sections(
        grid: &Grid,
        tiles: &[Tile<'_>],
        links: &[Link],
        sections: WriteSections<'_>,
        storage: S,
    ) -> Result<Self> {
        let mut storage = Held::new(storage);
        let bytes = storage.bytes_mut();
        let needed = SetWriter::bytes_for(tiles.iter().copied(), links.len(), sections);
        Arena::new(Buffer::TileSet, bytes)?.check_room(needed)?;
        tiles.iter().try_for_each(|tile| grid.check_same(tile.grid()))?;
        let stored = (0..).zip(tiles).filter(|(_, tile)| !tile.is_empty());
        let coords = stored.map(|(key, tile)| (key, tile.coord()));
        SetWriter::new(bytes, coords, links.iter().copied())?.finish(
            grid,
            sections,
            |key, _, room| Ok(tiles.get(key as usize).map_or(0, |tile| tile.copy_to(room))),
        )?;
        Self::open(storage)
    }
}

impl<S: Storage> TileSet<S> {
    /// The bytes that [`Self::write_with_flags`] takes for the flags of so many tags.
    pub fn flagged_storage_bytes(&self, tags: usize) -> usize {
        let section = tags.saturating_mul(size_of::<[u32; 2]>());
        with_slack(section.saturating_add(self.as_bytes().len() + size_of::<SectionHeader>()))
    }

    /// Writes a copy of the set in which tags start with other [flags](crate::NavMesh::set_flags)
    /// than the default. Each entry is a tag and its flags. Add a guide after this, not before.
    ///
    /// # Errors
    /// The storage is too small or misaligned, or a tile is damaged.
    pub fn write_with_flags<T: StorageMut>(
        &self,
        flags: &[[u32; 2]],
        storage: T,
    ) -> Result<TileSet<T>> {
        let mut storage = Held::new(storage);
        let needed = self.flagged_storage_bytes(flags.len()) - SLACK;
        Arena::new(Buffer::TileSet, storage.bytes())?.check_room(needed)?;
        let sections = |writer: &mut TaggedWriter<'_>| {
            writer.copy_all_but(tag::FLAGS, self.sections());
            writer.collect(tag::FLAGS, flags.iter().copied());
        };
        let coords = self.directory().coords().map(|coord| (0, coord));
        SetWriter::new(storage.bytes_mut(), coords, self.links())?.finish(
            self.grid(),
            &sections,
            |_, coord, room| Ok(self.tile(coord)?.map_or(0, |tile| tile.copy_to(room))),
        )?;
        TileSet::open(storage)
    }
}

/// Writes a set in two steps: first the directory and the links, then the sections and the tiles.
/// The caller must have checked that the bytes have room for it all.
pub(crate) struct SetWriter<'a> {
    bytes: &'a mut [u8],
    /// Until a tile is written, its entry's offset holds the caller's key for that tile.
    directory: Extent<DirectoryEntry>,
    links: Extent<StoredLink>,
}

impl<'a> SetWriter<'a> {
    /// The size of a set of these tiles, links and sections.
    pub(crate) fn bytes_for<'b>(
        tiles: impl Iterator<Item = Tile<'b>>,
        links: usize,
        sections: WriteSections<'_>,
    ) -> usize {
        let size = |tile: Tile<'_>| size_of::<DirectoryEntry>() + tile.as_bytes().len();
        let fixed = links.saturating_mul(size_of::<StoredLink>());
        let fixed = fixed.saturating_add(Self::bytes_before_tiles(0, sections));
        tiles.filter(|tile| !tile.is_empty()).map(size).fold(fixed, usize::saturating_add)
    }

    /// Where the first tile starts, in a set of `tiles` tiles and no links.
    pub(crate) fn bytes_before_tiles(tiles: usize, sections: WriteSections<'_>) -> usize {
        let mut measure = TaggedWriter::default();
        sections(&mut measure);
        measure.len().saturating_add(size_of::<SetHeader>() + tiles * size_of::<DirectoryEntry>())
    }

    /// Writes the sorted directory and links. Each of `tiles` comes with a key, which
    /// [`Self::finish`] hands back.
    pub(crate) fn new(
        bytes: &'a mut [u8],
        tiles: impl Iterator<Item = (u32, TileCoord)> + Clone,
        given_links: impl Iterator<Item = Link> + Clone,
    ) -> Result<Self> {
        let mut arena = Arena::new(Buffer::TileSet, bytes)?;
        arena.take::<SetHeader>(1)?;
        let directory = arena.take::<DirectoryEntry>(tiles.clone().count())?;
        let links = arena.take::<StoredLink>(given_links.clone().count())?;
        let (entries, stored_links) = (directory, links).split(bytes);
        for (entry, (offset, coord)) in entries.iter_mut().zip(tiles) {
            *entry = DirectoryEntry { coord, offset, len: 0 };
        }
        sort_by(entries, |left, right| left.coord < right.coord);
        require(is_strictly_sorted(entries), "each tile of a set", "in a place of its own")?;
        for (stored, link) in stored_links.iter_mut().zip(given_links) {
            *stored = link.validate().map(|()| StoredLink::new(&link))?;
        }
        sort_by_unique_id(stored_links)?;
        Ok(Self { bytes, directory, links })
    }

    /// Puts links into the set of `len` bytes at the start of `bytes`, which has none, and which has
    /// room after it for them.
    pub(crate) fn insert_links(
        bytes: &mut [u8],
        len: usize,
        links: &mut [StoredLink],
    ) -> Result<()> {
        sort_by_unique_id(links)?;
        let added = size_of_val(links);
        Buffer::TileSet.check(bytes.len(), len + added)?;
        let tables_len = Envelope::covered(bytes).len() + added;
        let header =
            Extent::<SetHeader>::new(0, 1).slice_mut(bytes).first_mut().ok_or(Error::Misaligned)?;
        header.links = links.len() as u32;
        let directory =
            Extent::<DirectoryEntry>::new(size_of::<SetHeader>(), header.tiles as usize);
        directory.slice_mut(bytes).iter_mut().for_each(|entry| entry.offset += added as u32);
        bytes.copy_within(directory.end()..len, directory.end() + added);
        Extent::new(directory.end(), links.len()).slice_mut(bytes).copy_from_slice(links);
        SET_FORMAT.seal(Extent::new(0, tables_len).slice_mut(bytes));
        Ok(())
    }

    /// A writer for a set with no links, whose `tiles` tiles already lie in order after the first
    /// [`Self::bytes_before_tiles`] bytes.
    pub(crate) fn before_tiles(bytes: &'a mut [u8], tiles: usize) -> Self {
        let directory = Extent::new(size_of::<SetHeader>(), tiles);
        Self { bytes, directory, links: Extent::new(directory.end(), 0) }
    }

    /// Writes the sections and the tiles, and seals the set. `write_tile` is given each tile's key,
    /// its coordinates and the bytes that are left, and returns the tile's length.
    pub(crate) fn finish(
        self,
        grid: &Grid,
        sections: WriteSections<'_>,
        mut write_tile: impl FnMut(u32, TileCoord, &mut [u8]) -> Result<usize>,
    ) -> Result<()> {
        let mut writer =
            TaggedWriter::new(self.bytes.get_mut(self.links.end()..).unwrap_or_default());
        sections(&mut writer);
        let mut end = self.links.end().saturating_add(writer.len());
        Buffer::TileSet.check(self.bytes.len(), end)?;
        let (tables, mut rest) = self.bytes.split_at_mut(end);
        let mut polygons = 0_u32;
        for entry in self.directory.slice_mut(tables) {
            let len = write_tile(entry.offset, entry.coord, rest)?;
            let header = Tile::view(rest).ok_or(Error::Misaligned)?.header;
            polygons += header.polygons;
            *entry = DirectoryEntry { coord: header.coord, offset: end as u32, len: len as u32 };
            debug_assert!(len <= rest.len(), "a tile overran the bytes that were reserved");
            end += len;
            rest = rest.get_mut(len..).unwrap_or_default();
        }
        debug_assert!(
            is_strictly_sorted(self.directory.slice(tables)),
            "tiles were written out of order"
        );
        let tiles = self.directory.len() as u32;
        let links = self.links.len() as u32;
        let header = SetHeader { envelope: Envelope::BLANK, grid: *grid, tiles, links, polygons };
        Extent::new(0, 1).slice_mut(tables).fill(header);
        SET_FORMAT.seal(tables);
        Ok(())
    }
}

/// Sorts links by id. A generated link whose id is taken moves on to the next, in an order that
/// doesn't depend on the one given.
fn sort_by_unique_id(links: &mut [StoredLink]) -> Result<()> {
    let key = |link: &StoredLink| (link.id, link.is_generated(), link.ends.map(Vec3::to_array));
    loop {
        sort_by(links, |left, right| key(left) < key(right));
        let mut taken = None;
        let mut has_moved_any = false;
        for link in links.iter_mut() {
            if taken.replace(link.id) == Some(link.id) {
                link.is_generated().then_some(()).ok_or(Error::DuplicateId(link.id))?;
                link.id = Link::next_id(link.id);
                has_moved_any = true;
            }
        }
        if !has_moved_any {
            return Ok(());
        }
    }
}
