//! All the tiles of a level in one run of bytes: a navmesh file.
//!
//! The bytes are a [`Header`], a directory sorted by coordinate, and the tiles. The envelope covers
//! the header and the directory only. Each tile has its own, and is checked when it is asked for.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::{Grid, Tile, TileCoord};
use crate::{
    error::{Buffer, Error, Result, intact, require},
    memory::{Arena, Envelope, Extent, Format, Reader, Storage, StorageMut, sort_by},
};

const FORMAT: Format =
    Format { magic: *b"TCNV", version: 1, other_kind: "it is not a Trailcast navmesh" };

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Header {
    envelope: Envelope,
    grid: Grid,
    tiles: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    coord: TileCoord,
    /// From the start of the set.
    offset: u32,
    len: u32,
}

const _: () = assert!(size_of::<Header>() == 88 && size_of::<Entry>() == 16);

/// A whole navmesh, stored. A tile that it doesn't list is known to be empty.
#[derive(Clone, Debug)]
pub struct TileSet<S> {
    storage: S,
    grid: Grid,
    directory: Extent<Entry>,
    len: usize,
}

impl TileSet<()> {
    /// The bytes that a set of these tiles takes.
    pub fn bytes_for(tiles: &[Tile<'_>]) -> usize {
        let stored = tiles.iter().filter(|tile| !tile.is_empty());
        let size = |tile: &Tile<'_>| size_of::<Entry>() + tile.as_bytes().len();
        stored.map(size).fold(size_of::<Header>(), usize::saturating_add)
    }
}

impl<S: StorageMut> TileSet<S> {
    /// Writes tiles into `storage`, leaving out empty ones. Their order doesn't change the bytes.
    ///
    /// # Errors
    /// The storage is too small or misaligned, a tile is of another grid, or two are in one place.
    pub fn write(grid: &Grid, tiles: &[Tile<'_>], mut storage: S) -> Result<Self> {
        let bytes = storage.bytes_mut();
        let mut arena = Arena::new(Buffer::TileSet, bytes)?;
        arena.check_room(TileSet::bytes_for(tiles))?;
        if tiles.iter().any(|tile| tile.grid() != grid) {
            return Err(Error::OtherSettings);
        }
        let stored = || (0..).zip(tiles).filter(|(_, tile)| !tile.is_empty());
        let (header, directory) = (arena.take(1)?, arena.take::<Entry>(stored().count())?);
        header.of_mut(bytes).fill(Header {
            grid: *grid,
            tiles: directory.len() as u32,
            ..Header::zeroed()
        });

        // Until its tile is copied, an entry's offset is that tile's place in `tiles`.
        for (entry, (offset, tile)) in directory.of_mut(bytes).iter_mut().zip(stored()) {
            *entry = Entry { coord: tile.coord(), offset, len: tile.as_bytes().len() as u32 };
        }
        sort_by(directory.of_mut(bytes), |left, right| left.coord < right.coord);
        require(is_ordered(directory.of(bytes)), "each tile of a set", "in a place of its own")?;
        for index in 0..directory.len() {
            let Some(entry) = directory.of_mut(bytes).get_mut(index) else { break };
            let tile = tiles.get(entry.offset as usize).map(Tile::as_bytes).unwrap_or_default();
            let place = arena.take(tile.len())?;
            entry.offset = place.offset() as u32;
            place.of_mut(bytes).copy_from_slice(tile);
        }
        FORMAT.seal(Extent::new(0, directory.end()).of_mut(bytes));
        Self::from_bytes(storage)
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
        let Header { grid, tiles, .. } = *reader.one().ok_or(MISFIT)?;
        let entries: &[Entry] = reader.many(tiles).ok_or(MISFIT)?;
        grid.check()?;
        intact(is_ordered(entries), "its directory is out of order")?;
        let directory = Extent::new(size_of::<Header>(), entries.len());
        let len = entries.iter().try_fold(directory.end(), |end, entry| {
            end.checked_add(entry.len as usize).filter(|_| entry.offset as usize == end)
        });
        let len = len.ok_or(Error::Damaged("its directory has gaps"))?;
        intact(len <= storage.bytes().len(), "it is cut short")?;
        Ok(Self { storage, grid, directory, len })
    }

    /// The set as bytes, to store.
    pub fn as_bytes(&self) -> &[u8] {
        self.storage.bytes().get(..self.len).unwrap_or_default()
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
        self.locate(coord).map(|place| self.check_tile(coord, place)).transpose()
    }

    /// Checks and returns each tile, in order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = Result<Tile<'_>>> {
        self.entries().iter().map(|entry| self.check_tile(entry.coord, entry.place()))
    }

    pub(crate) fn coord(&self, index: usize) -> Option<TileCoord> {
        self.entries().get(index).map(|entry| entry.coord)
    }

    pub(crate) fn check_tile(&self, coord: TileCoord, place: Extent<u8>) -> Result<Tile<'_>> {
        let tile = Tile::from_bytes(place.of(self.storage.bytes()))?;
        intact(tile.coord() == coord, "a tile isn't the one that the directory lists")?;
        if *tile.grid() == self.grid { Ok(tile) } else { Err(Error::OtherSettings) }
    }

    pub(crate) fn locate(&self, coord: TileCoord) -> Option<Extent<u8>> {
        let entries = self.entries();
        entries
            .get(entries.binary_search_by_key(&coord, |entry| entry.coord).ok()?)
            .map(Entry::place)
    }

    fn entries(&self) -> &[Entry] {
        self.directory.of(self.storage.bytes())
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
