//! Stores one bake stage's primitives for any number of tiles: a header and then the primitives for
//! each tile.

use bytemuck::{Pod, Zeroable, bytes_of, cast};

use super::{
    bake_events::EventConverter,
    bake_primitive::{self, BakePrimitive},
};
use crate::{
    bake::{Event, Observer, Stage},
    draw::{Extract, Extractor, extract::hash_pair},
    error::{Buffer, Error, Result},
    memory::{Arena, Checksum, Extent, Held, Storage, StorageMut},
    tile::{Grid, TileCoord},
};

/// Precedes a tile's primitives. It is padded to the size of a primitive, and stored in one's slot.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct RecordedTileHeader {
    coord: TileCoord,
    primitives: u32,
    checksum: u32,
    padding: [u32; 7],
}

impl RecordedTileHeader {
    fn revision(&self) -> u64 {
        hash_pair(self.checksum.into(), self.primitives.into())
    }
}

fn recorded_tiles(
    mut rest: &[BakePrimitive],
) -> impl Iterator<Item = (RecordedTileHeader, &[BakePrimitive])> {
    core::iter::from_fn(move || {
        let (&first, after) = rest.split_first()?;
        let header: RecordedTileHeader = cast(first);
        let (primitives, later) = after.split_at_checked(header.primitives as usize)?;
        rest = later;
        Some((header, primitives))
    })
}

/// The tiles of a [`Recording`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BakeView<'a> {
    grid: &'a Grid,
    primitives: &'a [BakePrimitive],
}

impl Extract for BakeView<'_> {
    fn extract(&self, out: &mut Extractor<'_>) {
        let tiles = recorded_tiles(self.primitives).map(|tile| (tile.0.coord.key(), tile));
        out.group(tiles, |out, (header, primitives)| {
            out.with_revision(header.revision(), |out| {
                bake_primitive::draw(out, primitives, self.grid);
            });
        });
    }
}

/// An [`Observer`] that records how one stage looks, for each tile whose bake it sees finish.
///
/// ```
/// use trailcast::{Baker, BakeSettings, Stage, Triangle, draw::{OutputsSize, Recording}};
///
/// let floor = [Triangle::new([[0., 0., 0.], [0., 0., 9.], [9., 0., 0.]])];
/// let settings = BakeSettings::default();
/// let mut baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)])?;
///
/// let storage = vec![0; Recording::storage_bytes(baker.grid(), 1)];
/// let mut regions = Recording::new(baker.grid(), Stage::Regions, storage)?;
/// while baker.step(&floor[..], 2000, &mut regions)?.tile.is_none() {}
/// regions.check_room()?;
/// assert_eq!(OutputsSize::of(&regions.view()).outputs(), 1);
/// # Ok::<(), trailcast::Error>(())
/// ```
#[derive(Debug)]
pub struct Recording<S> {
    storage: Held<S>,
    converter: EventConverter,
    /// The slots that finished tiles occupy.
    kept_slots: usize,
    /// The slots that the tiles which didn't fit would occupy.
    dropped_slots: usize,
    /// The tile being baked. Its header's slot and its primitives follow the kept slots.
    current_tile: RecordedTileHeader,
}

impl Recording<()> {
    /// Bytes that are usually enough for any stage. `floors` is the number of storeys, summed over
    /// all tiles. [`Self::check_room`] gives the exact need.
    pub fn storage_bytes(grid: &Grid, floors: usize) -> usize {
        let [width, depth] = grid.tile_cells.map(usize::from);
        (2 * width * depth + 64).saturating_mul(floors).saturating_mul(size_of::<BakePrimitive>())
    }
}

impl<S: StorageMut> Recording<S> {
    /// An empty recording, for a baker of this grid.
    ///
    /// # Errors
    /// The storage is misaligned.
    pub fn new(grid: &Grid, stage: Stage, storage: S) -> Result<Self> {
        let storage = Held::new(storage);
        Arena::new(Buffer::Recording, storage.bytes())?;
        Ok(Self {
            storage,
            converter: EventConverter::new(grid, stage),
            kept_slots: 0,
            dropped_slots: 0,
            current_tile: RecordedTileHeader::zeroed(),
        })
    }

    /// Keeps the current tile if it fits, replacing any earlier recording of the same tile.
    fn finish_tile(&mut self) {
        let len = 1 + self.current_tile.primitives as usize;
        let slots = slots_in(self.storage.bytes_mut());
        let Some([first, ..]) = slots.get_mut(self.kept_slots..self.kept_slots + len) else {
            self.dropped_slots += len;
            return;
        };
        *first = cast(self.current_tile);
        let mut start = 0;
        let end = self.kept_slots + len;
        let earlier = recorded_tiles(slots.get(..self.kept_slots).unwrap_or_default()).find_map(
            |(header, primitives)| {
                start += 1 + primitives.len();
                (header.coord == self.current_tile.coord).then_some(1 + primitives.len())
            },
        );
        let freed = earlier.inspect(|freed| slots.copy_within(start..end, start - freed));
        self.kept_slots = end - freed.unwrap_or(0);
        debug_assert!((len..=slots.len()).contains(&self.kept_slots), "the new tile is kept whole");
    }
}

fn slots_in(bytes: &mut [u8]) -> &mut [BakePrimitive] {
    Extent::new(0, bytes.len() / size_of::<BakePrimitive>()).slice_mut(bytes)
}

impl<S: StorageMut> Observer for Recording<S> {
    fn observe(&mut self, event: Event<'_>) {
        let slots = slots_in(self.storage.bytes_mut());
        let current_tile = &mut self.current_tile;
        self.converter.convert(event, |primitive| {
            current_tile.primitives = current_tile.primitives.saturating_add(1);
            current_tile.checksum = Checksum(current_tile.checksum).add(bytes_of(&primitive)).0;
            slots
                .get_mut(self.kept_slots + current_tile.primitives as usize)
                .into_iter()
                .for_each(|slot| *slot = primitive);
        });
        match event {
            Event::Started(coord) => {
                *current_tile = RecordedTileHeader {
                    coord,
                    checksum: Checksum::START.0,
                    ..RecordedTileHeader::zeroed()
                }
            }
            Event::Finished(Stage::Seal) => self.finish_tile(),
            _ => {}
        }
    }
}

impl<S: Storage> Recording<S> {
    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage.into_inner()
    }

    /// A view of the recorded tiles.
    pub fn view(&self) -> BakeView<'_> {
        BakeView {
            grid: &self.converter.grid,
            primitives: Extent::new(0, self.kept_slots).slice(self.storage.bytes()),
        }
    }

    /// Checks that every tile fitted in the storage.
    ///
    /// # Errors
    /// Whole tiles were dropped. The error gives the bytes that would hold them all.
    pub fn check_room(&self) -> Result<()> {
        let had = self.storage.bytes().len();
        let needed =
            (self.kept_slots + self.dropped_slots).saturating_mul(size_of::<BakePrimitive>());
        if self.dropped_slots == 0 {
            Ok(())
        } else {
            Err(Error::Full { buffer: Buffer::Recording, had, needed })
        }
    }
}

impl<S: Storage> Extract for Recording<S> {
    fn extract(&self, out: &mut Extractor<'_>) {
        self.view().extract(out);
    }
}
