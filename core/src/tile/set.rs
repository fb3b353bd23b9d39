//! All the tiles of a level in one run of bytes: a navmesh file.
//!
//! The bytes are a [`SetHeader`], a directory sorted by coordinate, links sorted by id, and the
//! tiles. The set's checksum covers all but the tiles. Each tile has its own, and is checked when
//! it is asked for.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::{Grid, Link, StoredLink, StoredPolygon, Tile, TileCoord};
use crate::{
    error::{Buffer, Error, Result, require, require_intact},
    memory::{
        Arena, Envelope, Extent, SectionReader, SplitBorrow, Storage, StorageMut, StoredFormat,
        sort_by,
    },
};

const SET_FORMAT: StoredFormat = StoredFormat {
    magic: *b"TCNV",
    version: 1,
    wrong_magic_message: "it is not a Trailcast navmesh",
};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct SetHeader {
    envelope: Envelope,
    grid: Grid,
    tiles: u32,
    links: u32,
    /// The number of polygons in all the tiles together.
    polygons: u32,
}

/// Where one tile's bytes lie in the set.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct DirectoryEntry {
    coord: TileCoord,
    /// In bytes, from the start of the set.
    offset: u32,
    len: u32,
}

const _: () = assert!(size_of::<SetHeader>() == 96 && size_of::<DirectoryEntry>() == 16);

/// A whole navmesh in stored form. A tile that the set doesn't list is known to be empty.
#[derive(Clone, Debug)]
pub struct TileSet<S> {
    storage: S,
    grid: Grid,
    directory: Extent<DirectoryEntry>,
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
    /// Writes tiles and links into `storage`, leaving out empty tiles. The order in which they are
    /// given doesn't change the bytes.
    ///
    /// # Errors
    /// The storage is too small or misaligned, a tile is of another grid, two tiles have the same
    /// coordinates, a link is invalid, or two links have the same id.
    pub fn write(grid: &Grid, tiles: &[Tile<'_>], links: &[Link], mut storage: S) -> Result<Self> {
        let bytes = storage.bytes_mut();
        Arena::new(Buffer::TileSet, bytes)?.check_room(TileSet::storage_bytes(tiles, links))?;
        if tiles.iter().any(|tile| tile.grid() != grid) {
            return Err(Error::OtherSettings);
        }
        let stored = (0..).zip(tiles).filter(|(_, tile)| !tile.is_empty());
        let coords = stored.map(|(key, tile)| (key, tile.coord()));
        let links = links.iter().copied();
        SetWriter::new(bytes, coords, links)?.finish(grid, |key, rest| {
            let tile = tiles.get(key as usize).map(Tile::as_bytes).unwrap_or_default();
            rest.iter_mut().zip(tile).for_each(|(copy, byte)| *copy = *byte);
            Ok(tile.len())
        })?;
        Self::from_bytes(storage)
    }
}

/// Writes a set in two steps: first the directory and the links, then the tiles. The caller must
/// have checked that the bytes have room for the tiles.
pub(crate) struct SetWriter<'a> {
    bytes: &'a mut [u8],
    /// Until a tile is written, its entry's offset holds the caller's key for that tile.
    directory: Extent<DirectoryEntry>,
    links: Extent<StoredLink>,
}

impl<'a> SetWriter<'a> {
    /// The size of a set of these tiles and `links` links.
    pub(crate) fn bytes_for<'b>(tiles: impl Iterator<Item = Tile<'b>>, links: usize) -> usize {
        let size = |tile: Tile<'_>| size_of::<DirectoryEntry>() + tile.as_bytes().len();
        let fixed =
            links.saturating_mul(size_of::<StoredLink>()).saturating_add(size_of::<SetHeader>());
        tiles.filter(|tile| !tile.is_empty()).map(size).fold(fixed, usize::saturating_add)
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
        sort_by(stored_links, |left, right| left.id < right.id);
        match stored_links.iter().zip(stored_links.iter().skip(1)).find(|(a, b)| a.id == b.id) {
            Some((duplicate, _)) => Err(Error::DuplicateId(duplicate.id)),
            None => Ok(Self { bytes, directory, links }),
        }
    }

    /// A writer for a set with no links, whose `tiles` tiles already lie in order after the first
    /// [`Self::directory_bytes`] bytes.
    pub(crate) fn before_tiles(bytes: &'a mut [u8], tiles: usize) -> Self {
        let directory = Extent::new(size_of::<SetHeader>(), tiles);
        Self { bytes, directory, links: Extent::new(directory.end(), 0) }
    }

    /// The bytes that the header and a directory of `tiles` entries take.
    pub(crate) fn directory_bytes(tiles: usize) -> usize {
        size_of::<SetHeader>() + tiles * size_of::<DirectoryEntry>()
    }

    /// Writes the tiles in order, and seals the set. `write_tile` is given each tile's key and the
    /// bytes that are left, and returns the tile's length.
    pub(crate) fn finish(
        self,
        grid: &Grid,
        mut write_tile: impl FnMut(u32, &mut [u8]) -> Result<usize>,
    ) -> Result<()> {
        let mut end = self.links.end();
        let mut polygons = 0_u32;
        let (tables, mut rest) = self.bytes.split_at_mut_checked(end).unwrap_or_default();
        for entry in self.directory.slice_mut(tables) {
            let len = write_tile(entry.offset, rest)?;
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

impl<S: Storage> TileSet<S> {
    /// Checks a set's directory and links, and uses the bytes in place.
    ///
    /// # Errors
    /// The bytes are misaligned, cut short, damaged or of another kind or version.
    pub fn from_bytes(storage: S) -> Result<Self> {
        const TRUNCATED: Error = Error::Damaged("its directory doesn't fit in it");
        let mut reader = SectionReader(SET_FORMAT.open(storage.bytes())?);
        let SetHeader { grid, tiles, links, polygons, .. } = *reader.read().ok_or(TRUNCATED)?;
        let entries: &[DirectoryEntry] = reader.read_slice(tiles).ok_or(TRUNCATED)?;
        let links: &[StoredLink] = reader.read_slice(links).ok_or(TRUNCATED)?;
        grid.check()?;
        let in_order = links.is_sorted_by(|left, right| left.id < right.id);
        let are_valid = links.iter().all(|link| link.unpack().validate().is_ok());
        require_intact(in_order && are_valid, "its links are impossible")?;
        require_intact(is_strictly_sorted(entries), "its directory is out of order")?;
        let directory = Extent::new(size_of::<SetHeader>(), entries.len());
        let links = Extent::new(directory.end(), links.len());
        let len = entries.iter().try_fold(links.end(), |end, entry| {
            end.checked_add(entry.len as usize).filter(|_| entry.offset as usize == end)
        });
        let len = len.ok_or(Error::Damaged("its directory has gaps"))?;
        require_intact(len <= storage.bytes().len(), "it is cut short")?;
        require_intact(
            polygons as usize <= len / size_of::<StoredPolygon>(),
            "it has too many polygons",
        )?;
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

    /// The grid that the set's tiles were baked on.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The coordinates of the set's tiles, in order.
    pub fn coords(&self) -> impl ExactSizeIterator<Item = TileCoord> {
        self.entries().iter().map(|entry| entry.coord)
    }

    /// Checks and returns the tile at `coord`, or `None` if that tile is empty.
    ///
    /// # Errors
    /// The tile is damaged.
    pub fn tile(&self, coord: TileCoord) -> Result<Option<Tile<'_>>> {
        self.directory().locate(coord).map(|extent| self.check_tile(coord, extent)).transpose()
    }

    /// Checks and returns each tile, in order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = Result<Tile<'_>>> {
        self.entries().iter().map(|entry| self.check_tile(entry.coord, entry.extent()))
    }

    /// The set's off-mesh links, in order of id.
    pub fn links(&self) -> impl ExactSizeIterator<Item = Link> {
        self.links.slice(self.storage.bytes()).iter().map(StoredLink::unpack)
    }

    /// How many polygons the set's tiles have in all.
    pub fn polygon_count(&self) -> usize {
        self.polygons as usize
    }

    pub(crate) fn borrowed(&self) -> TileSet<&[u8]> {
        let Self { grid, directory, links, polygons, len, .. } = *self;
        TileSet { storage: self.storage.bytes(), grid, directory, links, polygons, len }
    }

    #[inline]
    pub(crate) fn directory(&self) -> SetDirectory<'_> {
        SetDirectory { entries: self.entries(), bytes: self.storage.bytes() }
    }

    /// The coordinates of the directory's entry at `index`.
    pub(crate) fn coord(&self, index: usize) -> Option<TileCoord> {
        self.entries().get(index).map(|entry| entry.coord)
    }

    /// Checks the tile in `extent`, and that it has these coordinates and the set's grid.
    pub(crate) fn check_tile(&self, coord: TileCoord, extent: Extent<u8>) -> Result<Tile<'_>> {
        let tile = Tile::from_bytes(extent.slice(self.storage.bytes()))?;
        require_intact(tile.coord() == coord, "a tile isn't the one that the directory lists")?;
        if *tile.grid() == self.grid { Ok(tile) } else { Err(Error::OtherSettings) }
    }

    fn entries(&self) -> &[DirectoryEntry] {
        self.directory.slice(self.storage.bytes())
    }
}

/// A view of a set's directory and bytes that isn't generic over the storage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SetDirectory<'a> {
    entries: &'a [DirectoryEntry],
    pub(crate) bytes: &'a [u8],
}

impl SetDirectory<'_> {
    /// Where the tile at `coord` lies in the set's bytes, if the set has that tile.
    pub(crate) fn locate(&self, coord: TileCoord) -> Option<Extent<u8>> {
        let index = self.entries.binary_search_by_key(&coord, |entry| entry.coord).ok()?;
        self.entries.get(index).map(DirectoryEntry::extent)
    }
}

impl DirectoryEntry {
    fn extent(&self) -> Extent<u8> {
        Extent::new(self.offset as usize, self.len as usize)
    }
}

fn is_strictly_sorted(entries: &[DirectoryEntry]) -> bool {
    entries.is_sorted_by(|left, right| left.coord < right.coord)
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;
    use crate::tile::fixtures::{GRID, two_halves};

    /// A set with a tile in each of these columns of row 0, and a link with each of these ids.
    fn write(columns: &[i32], link_ids: &[u32]) -> Result<TileSet<Vec<u8>>> {
        let bytes: Vec<_> =
            columns.iter().map(|&x| two_halves(TileCoord::new(x, 0), |_| {})).collect();
        let tiles: Vec<_> = bytes.iter().map(|bytes| Tile::from_bytes(bytes).unwrap()).collect();
        let links: Vec<_> =
            link_ids.iter().map(|&id| Link::one_way(id, [0.0; 3], [1.0; 3], 1.0)).collect();
        TileSet::write(&GRID, &tiles, &links, vec![0xff; TileSet::storage_bytes(&tiles, &links)])
    }

    #[test]
    fn a_set_is_sorted_whatever_the_order_of_its_input() {
        let set = write(&[3, -2, 0], &[8, 5]).unwrap();
        assert_eq!(set.as_bytes(), write(&[0, 3, -2], &[5, 8]).unwrap().as_bytes());
        assert!(set.coords().map(|coord| coord.x).eq([-2, 0, 3]));
        assert!(set.links().map(|link| link.id).eq([5, 8]));
        assert_eq!(set.polygon_count(), 6);
        let tile_bytes = 112 + 2 * 68 + 2 * 16 + 12;
        assert_eq!(set.as_bytes().len(), 96 + 3 * 16 + 2 * 40 + 3 * tile_bytes);
    }

    #[test]
    fn a_set_finds_exactly_the_tiles_that_were_written() {
        let columns = [3, -2, 0];
        let set = write(&columns, &[]).unwrap();
        for coord in GRID.range.iter() {
            let expected = (coord.z == 0 && columns.contains(&coord.x)).then_some(coord);
            assert_eq!(set.tile(coord).unwrap().map(|tile| tile.coord()), expected);
        }
    }

    #[test]
    fn duplicate_coordinates_and_link_ids_are_refused() {
        assert!(write(&[1, 2, 1], &[]).is_err());
        assert_eq!(write(&[], &[4, 6, 4]).err(), Some(Error::DuplicateId(4)));
    }

    #[test]
    fn damage_to_one_tile_leaves_the_others_readable() {
        let mut bytes = write(&[0, 1], &[]).unwrap().into_storage();
        assert!(TileSet::from_bytes(&bytes[..bytes.len() - 4]).is_err());
        *bytes.last_mut().unwrap() ^= 1;
        let set = TileSet::from_bytes(bytes).unwrap();
        assert!(set.tiles().map(|tile| tile.is_ok()).eq([true, false]));
    }
}
