//! All the tiles of a level in one run of bytes: a navmesh file.
//!
//! The bytes are a [`Header`], a directory sorted by coordinate, links sorted by id, and the tiles.
//! The envelope covers all but the tiles. Each has its own, and is checked when it is asked for.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::{Grid, Link, StoredLink, StoredPolygon, Tile, TileCoord};
use crate::{
    error::{Buffer, Error, Result, intact, require},
    memory::{Arena, Envelope, Extent, Format, Reader, Split, Storage, StorageMut, sort_by},
};

const FORMAT: Format =
    Format { magic: *b"TCNV", version: 1, other_kind: "it is not a Trailcast navmesh" };

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Header {
    envelope: Envelope,
    grid: Grid,
    tiles: u32,
    links: u32,
    /// Of all the tiles together.
    polygons: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    coord: TileCoord,
    /// From the start of the set.
    offset: u32,
    len: u32,
}

const _: () = assert!(size_of::<Header>() == 96 && size_of::<Entry>() == 16);

/// A whole navmesh, stored. A tile that it doesn't list is known to be empty.
#[derive(Clone, Debug)]
pub struct TileSet<S> {
    storage: S,
    grid: Grid,
    directory: Extent<Entry>,
    links: Extent<StoredLink>,
    polygons: u32,
    len: usize,
}

impl TileSet<()> {
    /// The bytes that a set of these tiles and links takes.
    pub fn storage_bytes(tiles: &[Tile<'_>], links: &[Link]) -> usize {
        SetWriter::bytes_for(tiles.iter().copied(), links.len())
    }
}

impl<S: StorageMut> TileSet<S> {
    /// Writes tiles and links into `storage`, leaving out empty tiles. Their order doesn't change
    /// the bytes.
    ///
    /// # Errors
    /// The storage is too small or misaligned, a tile is of another grid, two are in one place, a
    /// link is unsound, or two have one id.
    pub fn write(grid: &Grid, tiles: &[Tile<'_>], links: &[Link], mut storage: S) -> Result<Self> {
        let bytes = storage.bytes_mut();
        Arena::new(Buffer::TileSet, bytes)?.check_room(TileSet::storage_bytes(tiles, links))?;
        if tiles.iter().any(|tile| tile.grid() != grid) {
            return Err(Error::OtherSettings);
        }
        let stored = (0..).zip(tiles).filter(|(_, tile)| !tile.is_empty());
        let coords = stored.map(|(key, tile)| (key, tile.coord()));
        let links = links.iter().copied();
        SetWriter::new(bytes, coords, links)?.finish(grid, |key, room| {
            let tile = tiles.get(key as usize).map(Tile::as_bytes).unwrap_or_default();
            room.iter_mut().zip(tile).for_each(|(copy, byte)| *copy = *byte);
            Ok(tile.len())
        })?;
        Self::from_bytes(storage)
    }
}

/// A set that has its directory and its links, in bytes that are known to have room for its tiles.
pub(crate) struct SetWriter<'a> {
    bytes: &'a mut [u8],
    /// Until its tile is written, an entry's offset is the key that it was listed with.
    directory: Extent<Entry>,
    links: Extent<StoredLink>,
}

impl<'a> SetWriter<'a> {
    pub(crate) fn bytes_for<'b>(tiles: impl Iterator<Item = Tile<'b>>, links: usize) -> usize {
        let size = |tile: Tile<'_>| size_of::<Entry>() + tile.as_bytes().len();
        let fixed =
            links.saturating_mul(size_of::<StoredLink>()).saturating_add(size_of::<Header>());
        tiles.filter(|tile| !tile.is_empty()).map(size).fold(fixed, usize::saturating_add)
    }

    pub(crate) fn new(
        bytes: &'a mut [u8],
        tiles: impl Iterator<Item = (u32, TileCoord)> + Clone,
        given_links: impl Iterator<Item = Link> + Clone,
    ) -> Result<Self> {
        let mut arena = Arena::new(Buffer::TileSet, bytes)?;
        arena.take::<Header>(1)?;
        let directory = arena.take::<Entry>(tiles.clone().count())?;
        let links = arena.take::<StoredLink>(given_links.clone().count())?;
        let (entries, stored_links) = (directory, links).split(bytes);
        for (entry, (offset, coord)) in entries.iter_mut().zip(tiles) {
            *entry = Entry { coord, offset, len: 0 };
        }
        sort_by(entries, |left, right| left.coord < right.coord);
        require(is_ordered(entries), "each tile of a set", "in a place of its own")?;
        for (stored, link) in stored_links.iter_mut().zip(given_links) {
            *stored = link.validate().map(|()| StoredLink::new(&link))?;
        }
        sort_by(stored_links, |left, right| left.id < right.id);
        match stored_links.iter().zip(stored_links.iter().skip(1)).find(|(a, b)| a.id == b.id) {
            Some((twin, _)) => Err(Error::DuplicateId(twin.id)),
            None => Ok(Self { bytes, directory, links }),
        }
    }

    /// A set with no links, of so many tiles that lie in order after the room for its directory.
    pub(crate) fn before_tiles(bytes: &'a mut [u8], tiles: usize) -> Self {
        let directory = Extent::new(size_of::<Header>(), tiles);
        Self { bytes, directory, links: Extent::new(directory.end(), 0) }
    }

    /// That room.
    pub(crate) fn directory_bytes(tiles: usize) -> usize {
        size_of::<Header>() + tiles * size_of::<Entry>()
    }

    /// `write_tile` is given each key and the room that is left, and returns the tile's length.
    pub(crate) fn finish(
        self,
        grid: &Grid,
        mut write_tile: impl FnMut(u32, &mut [u8]) -> Result<usize>,
    ) -> Result<()> {
        let mut end = self.links.end();
        let mut polygons = 0_u32;
        let (tables, mut room) = self.bytes.split_at_mut_checked(end).unwrap_or_default();
        for entry in self.directory.of_mut(tables) {
            let len = write_tile(entry.offset, room)?;
            let header = Tile::view(room).ok_or(Error::Misaligned)?.header;
            polygons += header.polygons;
            *entry = Entry { coord: header.coord, offset: end as u32, len: len as u32 };
            (end, room) = (end + len, room.get_mut(len..).unwrap_or_default());
        }
        let tiles = self.directory.len() as u32;
        let links = self.links.len() as u32;
        let header = Header { envelope: Envelope::BLANK, grid: *grid, tiles, links, polygons };
        Extent::new(0, 1).of_mut(tables).fill(header);
        FORMAT.seal(tables);
        Ok(())
    }
}

impl<S: Storage> TileSet<S> {
    /// Checks a set's directory, and uses the bytes where they are.
    ///
    /// # Errors
    /// The bytes are misaligned, cut short, damaged or of another kind or version.
    pub fn from_bytes(storage: S) -> Result<Self> {
        const MISFIT: Error = Error::Damaged("its directory doesn't fit in it");
        let mut reader = Reader(FORMAT.open(storage.bytes())?);
        let Header { grid, tiles, links, polygons, .. } = *reader.one().ok_or(MISFIT)?;
        let entries: &[Entry] = reader.many(tiles).ok_or(MISFIT)?;
        let links: &[StoredLink] = reader.many(links).ok_or(MISFIT)?;
        grid.check()?;
        let in_order = links.is_sorted_by(|left, right| left.id < right.id);
        let are_sound = links.iter().all(|link| link.unpack().validate().is_ok());
        intact(in_order && are_sound, "its links are impossible")?;
        intact(is_ordered(entries), "its directory is out of order")?;
        let directory = Extent::new(size_of::<Header>(), entries.len());
        let links = Extent::new(directory.end(), links.len());
        let len = entries.iter().try_fold(links.end(), |end, entry| {
            end.checked_add(entry.len as usize).filter(|_| entry.offset as usize == end)
        });
        let len = len.ok_or(Error::Damaged("its directory has gaps"))?;
        intact(len <= storage.bytes().len(), "it is cut short")?;
        intact(polygons as usize <= len / size_of::<StoredPolygon>(), "it has too many polygons")?;
        Ok(Self { storage, grid, directory, links, polygons, len })
    }

    /// The set as bytes, to store.
    pub fn as_bytes(&self) -> &[u8] {
        self.storage.bytes().get(..self.len).unwrap_or_default()
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    /// The grid that its tiles were baked on.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The places of its tiles, in order.
    pub fn coords(&self) -> impl ExactSizeIterator<Item = TileCoord> {
        self.entries().iter().map(|entry| entry.coord)
    }

    /// Checks and returns the tile in a place, unless that place is empty.
    ///
    /// # Errors
    /// The tile is damaged.
    pub fn tile(&self, coord: TileCoord) -> Result<Option<Tile<'_>>> {
        self.directory().locate(coord).map(|place| self.check_tile(coord, place)).transpose()
    }

    /// Checks and returns each tile, in order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = Result<Tile<'_>>> {
        self.entries().iter().map(|entry| self.check_tile(entry.coord, entry.place()))
    }

    /// Its links, in order of id.
    pub fn links(&self) -> impl ExactSizeIterator<Item = Link> {
        self.links.of(self.storage.bytes()).iter().map(StoredLink::unpack)
    }

    /// How many polygons its tiles have in all.
    pub fn polygon_count(&self) -> usize {
        self.polygons as usize
    }

    pub(crate) fn borrowed(&self) -> TileSet<&[u8]> {
        let Self { grid, directory, links, polygons, len, .. } = *self;
        TileSet { storage: self.storage.bytes(), grid, directory, links, polygons, len }
    }

    #[inline]
    pub(crate) fn directory(&self) -> Directory<'_> {
        Directory { entries: self.entries(), bytes: self.storage.bytes() }
    }

    pub(crate) fn coord(&self, index: usize) -> Option<TileCoord> {
        self.entries().get(index).map(|entry| entry.coord)
    }

    pub(crate) fn check_tile(&self, coord: TileCoord, place: Extent<u8>) -> Result<Tile<'_>> {
        let tile = Tile::from_bytes(place.of(self.storage.bytes()))?;
        intact(tile.coord() == coord, "a tile isn't the one that the directory lists")?;
        if *tile.grid() == self.grid { Ok(tile) } else { Err(Error::OtherSettings) }
    }

    fn entries(&self) -> &[Entry] {
        self.directory.of(self.storage.bytes())
    }
}

/// Where a set's tiles are, whatever its storage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directory<'a> {
    entries: &'a [Entry],
    pub(crate) bytes: &'a [u8],
}

impl Directory<'_> {
    pub(crate) fn locate(&self, coord: TileCoord) -> Option<Extent<u8>> {
        let index = self.entries.binary_search_by_key(&coord, |entry| entry.coord).ok()?;
        self.entries.get(index).map(Entry::place)
    }
}

impl Entry {
    fn place(&self) -> Extent<u8> {
        Extent::new(self.offset as usize, self.len as usize)
    }
}

fn is_ordered(entries: &[Entry]) -> bool {
    entries.is_sorted_by(|left, right| left.coord < right.coord)
}
