//! A stage's marks, kept for any number of tiles. Each tile is a heading and then its marks.

use bytemuck::{Pod, Zeroable, bytes_of, cast};

use super::{BakeView, marker::Marker, marks::Mark};
use crate::{
    bake::{Event, Observer, Stage},
    draw::{Extract, Extractor, extract::mix},
    error::{Buffer, Error, Result},
    memory::{Arena, Checksum, Extent, Storage, StorageMut},
    tile::{Grid, TileCoord},
};

/// It takes the place of one mark.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Heading {
    pub(super) coord: TileCoord,
    marks: u32,
    checksum: u32,
    padding: [u32; 7],
}

impl Heading {
    pub(super) fn revision(&self) -> u64 {
        mix(self.checksum.into(), self.marks.into())
    }
}

pub(super) fn tiles(mut rest: &[Mark]) -> impl Iterator<Item = (Heading, &[Mark])> {
    core::iter::from_fn(move || {
        let (&first, after) = rest.split_first()?;
        let heading: Heading = cast(first);
        let (marks, later) = after.split_at_checked(heading.marks as usize)?;
        rest = later;
        Some((heading, marks))
    })
}

/// An [`Observer`] that keeps the look of one stage, for each tile that it sees baked to the end.
///
/// ```
/// use trailcast::{Baker, BakeSettings, Stage, Triangle, draw::{OutputsSize, Recording}};
///
/// let floor = [Triangle::new([[0., 0., 0.], [0., 0., 9.], [9., 0., 0.]])];
/// let settings = BakeSettings::default();
/// let mut baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)])?;
///
/// let room = vec![0; Recording::storage_bytes(baker.grid(), 1)];
/// let mut regions = Recording::new(baker.grid(), Stage::Regions, room)?;
/// while baker.step(&floor[..], 2000, &mut regions)?.tile.is_none() {}
/// regions.check_room()?;
/// assert_eq!(OutputsSize::of(&regions.view()).outputs(), 1);
/// # Ok::<(), trailcast::Error>(())
/// ```
#[derive(Debug)]
pub struct Recording<S> {
    storage: S,
    marker: Marker,
    /// The places that finished tiles take, and those that the dropped ones would.
    kept: usize,
    dropped: usize,
    /// The tile in hand, whose marks follow those.
    open: Heading,
}

impl Recording<()> {
    /// Bytes that are as a rule enough for any stage, when the tiles have so many floors in all.
    /// [`Self::check_room`] gives the true need.
    pub fn storage_bytes(grid: &Grid, floors: usize) -> usize {
        let [width, depth] = grid.tile_cells.map(usize::from);
        (2 * width * depth + 64).saturating_mul(floors).saturating_mul(size_of::<Mark>())
    }
}

impl<S: StorageMut> Recording<S> {
    /// An empty recording, for a baker of this grid.
    ///
    /// # Errors
    /// The storage is misaligned.
    pub fn new(grid: &Grid, stage: Stage, storage: S) -> Result<Self> {
        Arena::new(Buffer::Recording, storage.bytes())?;
        Ok(Self {
            storage,
            marker: Marker::new(grid, stage),
            kept: 0,
            dropped: 0,
            open: Heading::zeroed(),
        })
    }

    /// Forgets every tile. None may be in the middle of its bake.
    pub fn clear(&mut self) {
        (self.kept, self.dropped) = (0, 0);
    }

    /// Keeps the tile in hand if it fits, in place of any earlier bake of it.
    fn finish_tile(&mut self) {
        let len = 1 + self.open.marks as usize;
        let room = room_in(self.storage.bytes_mut());
        let Some([first, ..]) = room.get_mut(self.kept..self.kept + len) else {
            self.dropped += len;
            return;
        };
        *first = cast(self.open);
        let mut start = 0;
        let end = self.kept + len;
        let earlier =
            tiles(room.get(..self.kept).unwrap_or_default()).find_map(|(heading, marks)| {
                start += 1 + marks.len();
                (heading.coord == self.open.coord).then_some(1 + marks.len())
            });
        let freed = earlier.inspect(|freed| room.copy_within(start..end, start - freed));
        self.kept = end - freed.unwrap_or(0);
    }
}

fn room_in(bytes: &mut [u8]) -> &mut [Mark] {
    Extent::new(0, bytes.len() / size_of::<Mark>()).of_mut(bytes)
}

impl<S: StorageMut> Observer for Recording<S> {
    fn observe(&mut self, event: Event<'_>) {
        let room = room_in(self.storage.bytes_mut());
        let open = &mut self.open;
        self.marker.mark(event, |mark| {
            open.marks = open.marks.saturating_add(1);
            open.checksum = Checksum(open.checksum).add(bytes_of(&mark)).0;
            room.get_mut(self.kept + open.marks as usize).into_iter().for_each(|slot| *slot = mark);
        });
        match event {
            Event::Started(coord) => {
                *open = Heading { coord, checksum: Checksum::START.0, ..Heading::zeroed() }
            }
            Event::Finished(Stage::Seal) => self.finish_tile(),
            _ => {}
        }
    }
}

impl<S: Storage> Recording<S> {
    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage
    }

    /// Its tiles, to draw.
    pub fn view(&self) -> BakeView<'_> {
        BakeView {
            grid: &self.marker.grid,
            marks: Extent::new(0, self.kept).of(self.storage.bytes()),
        }
    }

    /// Says whether it has every tile.
    ///
    /// # Errors
    /// Whole tiles were dropped for want of room. The error gives the bytes that hold them all.
    pub fn check_room(&self) -> Result<()> {
        let had = self.storage.bytes().len();
        let needed = (self.kept + self.dropped).saturating_mul(size_of::<Mark>());
        if self.dropped == 0 {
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
