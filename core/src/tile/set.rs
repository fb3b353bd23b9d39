//! All the tiles of a level in one run of bytes: a navmesh file.
//!
//! The bytes are a [`SetHeader`], a directory sorted by coordinate, links sorted by id, tagged
//! sections, and the tiles. The set's checksum covers all but the tiles. Each tile has its own, and
//! is checked when it is asked for.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::{
    EmptyTiles, Grid, Link, Side, StoredLink, StoredPolygon, Tile, TileCoord, TileDigest, TileRange,
};
use crate::{
    error::{Error, Limit, Result, require_intact},
    memory::{
        Envelope, Extent, Held, SectionReader, Storage, StorageMut, StoredFormat, TaggedSections,
    },
};

pub(super) const SET_FORMAT: StoredFormat = StoredFormat {
    magic: *b"TCNV",
    version: 2,
    is_summed: false,
    wrong_magic_message: "it is not a Trailcast navmesh",
};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SetHeader {
    pub(super) envelope: Envelope,
    pub(super) grid: Grid,
    pub(super) tiles: u32,
    pub(super) links: u32,
    /// The number of polygons in all the tiles together.
    pub(super) polygons: u32,
}

/// Where one tile's bytes lie in the set.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DirectoryEntry {
    pub(super) coord: TileCoord,
    /// In bytes, from the start of the set.
    pub(super) offset: u32,
    pub(super) len: u32,
}

const _: () = assert!(size_of::<SetHeader>() == 96 && size_of::<DirectoryEntry>() == 16);

/// A whole navmesh in stored form. A tile that the set doesn't list is known to be empty.
#[derive(Debug)]
pub struct TileSet<S> {
    storage: Held<S>,
    grid: Grid,
    directory: Extent<DirectoryEntry>,
    links: Extent<StoredLink>,
    polygons: u32,
    len: usize,
}

impl<S: Storage + Clone> Clone for TileSet<S> {
    fn clone(&self) -> Self {
        Self { storage: self.storage.clone_in_place(), ..*self }
    }
}

impl<S: Storage> TileSet<S> {
    /// Checks a set's directory and links, and uses the bytes in place.
    ///
    /// # Errors
    /// The bytes are misaligned, cut short, damaged, of another kind or version, or need a section
    /// that this release doesn't know.
    pub fn from_bytes(storage: S) -> Result<Self> {
        Self::open(Held::as_given(storage))
    }

    /// As [`Self::from_bytes`], for a `Vec` under an allocator that doesn't align bytes. If need be,
    /// they are first moved to a multiple of four.
    ///
    /// # Errors
    /// As [`Self::from_bytes`].
    pub fn from_vec(storage: S) -> Result<Self>
    where
        S: StorageMut + Extend<u8>,
    {
        Self::open(Held::realigned(storage))
    }

    #[inline(always)]
    pub(crate) fn open(storage: Held<S>) -> Result<Self> {
        const TRUNCATED: Error = Error::Damaged("its directory doesn't fit in it");
        let tables = SET_FORMAT.open(storage.bytes())?;
        let mut reader = SectionReader(tables);
        let SetHeader { envelope, grid, tiles, links, polygons } =
            *reader.read().ok_or(TRUNCATED)?;
        let entries: &[DirectoryEntry] = reader.read_slice(tiles).ok_or(TRUNCATED)?;
        let links: &[StoredLink] = reader.read_slice(links).ok_or(TRUNCATED)?;
        envelope.check_sections(TaggedSections(reader.0))?;
        grid.check()?;
        let in_order = links.is_sorted_by(|left, right| left.id < right.id);
        let are_valid = links.iter().all(|link| link.unpack().validate().is_ok());
        require_intact(in_order && are_valid, "its links are impossible")?;
        require_intact(is_strictly_sorted(entries), "its directory is out of order")?;
        let directory = Extent::new(size_of::<SetHeader>(), entries.len());
        let links = Extent::new(directory.end(), links.len());
        let len = entries.iter().try_fold(tables.len(), |end, entry| {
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

    /// Gives the storage back. It may hold padding besides [`Self::as_bytes`].
    pub fn into_storage(self) -> S {
        self.storage.into_inner()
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
    pub fn links(&self) -> impl ExactSizeIterator<Item = Link> + Clone {
        self.links.slice(self.storage.bytes()).iter().map(StoredLink::unpack)
    }

    /// How many polygons the set's tiles have in all.
    pub fn polygon_count(&self) -> usize {
        self.polygons as usize
    }

    /// The most portals that the set's polygons have in all, for
    /// [`NavMeshSize::with_portal_table`](crate::NavMeshSize::with_portal_table). It reads every
    /// polygon.
    pub fn portal_count(&self) -> usize {
        let set = self.directory();
        let edges_on = |tile: Tile<'_>, side: Side| {
            tile.portals_on(side).chunk_by(|left, right| left.polygon == right.polygon).count()
        };
        let facing = |tile: Tile<'_>, side: Side| {
            set.peek(tile.coord().neighbor(side)).map_or(0, |it| edges_on(it, side.turned(2)))
        };
        // Two rows of edges overlap in fewer pairs than they have edges together.
        let across = |tile: Tile<'_>, side: Side| match [edges_on(tile, side), facing(tile, side)] {
            [0, _] | [_, 0] => 0,
            [own, other] => own + other - 1,
        };
        let in_tile = |tile: Tile<'_>| {
            let edges = tile
                .polygons
                .iter()
                .flat_map(|polygon| polygon.neighbors.iter().take(polygon.len.into()));
            edges.filter(|&&packed| usize::from(packed) < tile.polygons.len()).count()
                + Side::ALL.iter().map(|&side| across(tile, side)).sum::<usize>()
        };
        set.coords().filter_map(|coord| set.peek(coord)).map(in_tile).sum()
    }

    /// How many of the set's bytes are its own tagged sections: its settings, volumes and rules,
    /// and the digests of its empty tiles.
    pub fn section_bytes(&self) -> usize {
        self.sections().0.len()
    }

    pub(crate) fn borrowed(&self) -> TileSet<&[u8]> {
        let Self { grid, directory, links, polygons, len, .. } = *self;
        TileSet {
            storage: Held::as_given(self.storage.bytes()),
            grid,
            directory,
            links,
            polygons,
            len,
        }
    }

    #[inline]
    pub(crate) fn directory(&self) -> SetDirectory<'_> {
        SetDirectory { entries: self.entries(), bytes: self.storage.bytes() }
    }

    pub(crate) fn sections(&self) -> TaggedSections<'_> {
        TaggedSections(
            Envelope::covered(self.storage.bytes()).get(self.links.end()..).unwrap_or_default(),
        )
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

impl<'a> SetDirectory<'a> {
    pub(crate) fn sections(&self) -> TaggedSections<'a> {
        let mut reader = SectionReader(Envelope::covered(self.bytes));
        let links = reader.read::<SetHeader>().map_or(0, |header| header.links);
        reader.read_slice::<DirectoryEntry>(self.entries.len() as u32);
        reader.read_slice::<StoredLink>(links);
        TaggedSections(reader.0)
    }

    /// The coordinates of the tiles that aren't empty, in order.
    pub(crate) fn coords(&self) -> impl Iterator<Item = TileCoord> + Clone + use<'a> {
        self.entries.iter().map(|entry| entry.coord)
    }

    /// A view of a tile that hasn't been checked. Only its bytes and its digest may be used.
    pub(crate) fn peek(&self, coord: TileCoord) -> Option<Tile<'a>> {
        Tile::view(self.locate(coord)?.slice(self.bytes))
    }

    /// The digest of any tile, empty ones too, if the set knows it.
    pub(crate) fn digest(&self, coord: TileCoord) -> Option<TileDigest> {
        match self.peek(coord) {
            Some(tile) => tile.digest(),
            None => Some(EmptyTiles::read(self.sections())?.digest(coord)),
        }
    }

    /// Where the tile at `coord` lies in the set's bytes, if the set has that tile.
    pub(crate) fn locate(&self, coord: TileCoord) -> Option<Extent<u8>> {
        self.entries.get(self.index_of(coord)?).map(DirectoryEntry::extent)
    }

    pub(crate) fn index_of(&self, coord: TileCoord) -> Option<usize> {
        self.entries.binary_search_by_key(&coord, |entry| entry.coord).ok()
    }

    /// How many of the set's tiles sort before `coord`.
    pub(crate) fn rank(&self, coord: TileCoord) -> usize {
        self.entries.partition_point(|entry| entry.coord < coord)
    }

    /// The index and the coordinates of each of the set's tiles in `range`, in order.
    pub(crate) fn entries_in(
        self,
        range: TileRange,
    ) -> impl Iterator<Item = (usize, TileCoord)> + use<'a> {
        let mut next = self.rank(range.first);
        core::iter::from_fn(move || {
            loop {
                let coord =
                    self.entries.get(next).map(|it| it.coord).filter(|it| it.x <= range.last.x)?;
                if range.contains(coord) {
                    next += 1;
                    return Some((next - 1, coord));
                }
                let column = coord.x.checked_add((coord.z >= range.first.z).into())?;
                next = self.rank(TileCoord::new(column, range.first.z));
            }
        })
    }

    /// The tile at an index, checked only so far that no query on it can panic.
    pub(crate) fn tile_at(&self, index: usize, grid: &Grid) -> Option<Tile<'a>> {
        let entry = self.entries.get(index)?;
        Tile::view(entry.extent().slice(self.bytes)).filter(|tile| {
            tile.coord() == entry.coord
                && bytemuck::bytes_of(tile.grid()) == bytemuck::bytes_of(grid)
                && tile.polygons.len() <= Limit::TilePolygons.maximum()
        })
    }
}

impl DirectoryEntry {
    fn extent(&self) -> Extent<u8> {
        Extent::new(self.offset as usize, self.len as usize)
    }
}

pub(super) fn is_strictly_sorted(entries: &[DirectoryEntry]) -> bool {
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
        let mut bytes = write(&[0, 1], &[]).unwrap().as_bytes().to_vec();
        assert!(TileSet::from_bytes(&bytes[..bytes.len() - 4]).is_err());
        *bytes.last_mut().unwrap() ^= 1;
        let set = TileSet::from_bytes(bytes).unwrap();
        assert!(set.tiles().map(|tile| tile.is_ok()).eq([true, false]));
    }
}
