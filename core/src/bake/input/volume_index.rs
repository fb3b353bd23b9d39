//! A spatial index of volumes, so that a tile looks only at those near it.

use bytemuck::{Pod, Zeroable};

use super::volume::Volume;
use crate::{
    error::{Buffer, Result},
    math::Aabb,
    memory::{Arena, aligned, hash_u64, sort_by, with_slack},
    tile::{Grid, LooseCell},
};

/// A list of volumes, sorted by place. With a plain list every tile looks at every volume, so give
/// a [`Baker`](crate::Baker) or a [`Streamer`](crate::Streamer) an index if there are more than a
/// few hundred. [`TileSet::bake`](crate::TileSet::bake) and a set's stored volumes need none.
///
/// ```
/// use trailcast::{TileCoord, VolumeIndex, prelude::*};
///
/// let settings = BakeSettings::default();
/// let puddle = |x| Volume::cylinder([2. + 5. * x as f32, -1., 2.], 1.0, 2.0).with_tag(1);
/// let puddles: Vec<_> = (0..10_000).map(puddle).collect();
/// let mut storage = vec![0; VolumeIndex::storage_bytes(puddles.len())];
/// let index = VolumeIndex::new(&puddles, &settings.grid()?, &mut storage)?;
///
/// let floor = [Triangle::new([[0., 0., 0.], [0., 0., 9.], [9., 0., 0.]])];
/// let world = WithVolumes::indexed(&floor[..], &index);
/// let mut baker = Baker::new(&settings, vec![0; settings.scratch_bytes(1)])?;
/// assert!(baker.bake(TileCoord::new(0, 0), &world)?.polygons().any(|it| it.tag() == 1));
/// # Ok::<(), trailcast::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct VolumeIndex<'a> {
    pub(super) volumes: &'a [Volume<'a>],
    pub(super) order: VolumeOrder<'a>,
    pub(super) hash: u64,
}

impl<'a> VolumeIndex<'a> {
    /// The bytes of storage for the index of so many volumes.
    pub const fn storage_bytes(volumes: usize) -> usize {
        with_slack(volumes.saturating_mul(size_of::<OrderEntry>()))
    }

    /// Sorts the volumes by the tiles of `grid`.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(volumes: &'a [Volume<'a>], grid: &Grid, storage: &'a mut [u8]) -> Result<Self> {
        let order = VolumeOrder::sort(volumes.iter().copied(), grid, aligned(storage))?;
        Ok(Self { volumes, order, hash: hash_of_list(volumes) })
    }
}

/// A hash of a list of volumes, and of their order.
pub(super) fn hash_of_list(volumes: &[Volume<'_>]) -> u64 {
    volumes.iter().fold(0, |hash, volume| hash_u64(hash ^ volume.content_hash().0))
}

/// The indices of some volumes, sorted by place. A *rank* is a position in that order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VolumeOrder<'a> {
    grid: Grid,
    entries: &'a [OrderEntry],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
struct OrderEntry {
    cell: LooseCell,
    index: u32,
}

impl<'a> VolumeOrder<'a> {
    pub(crate) fn sort<'v>(
        volumes: impl Iterator<Item = Volume<'v>> + Clone,
        grid: &Grid,
        storage: &'a mut [u8],
    ) -> Result<Self> {
        let mut arena = Arena::new(Buffer::VolumeIndex, storage)?;
        let entries = arena.take(volumes.clone().count())?.slice_mut(storage);
        for (entry, (volume, index)) in entries.iter_mut().zip(volumes.zip(0..)) {
            *entry = OrderEntry { cell: volume.loose_cell(grid), index };
        }
        sort_by(entries, |left, right| left < right);
        Ok(Self { grid: *grid, entries })
    }

    /// The same order again, from the bytes that [`Self::sort`] filled.
    pub(crate) fn resume(grid: &Grid, filled: &'a [u8]) -> Self {
        let entries = &filled[..filled.len() - filled.len() % size_of::<OrderEntry>()];
        Self { grid: *grid, entries: bytemuck::try_cast_slice(entries).unwrap_or_default() }
    }

    pub(crate) fn index_at(&self, rank: u32) -> Option<u32> {
        self.entries.get(rank as usize).map(|entry| entry.index)
    }

    /// The first rank from `first` on whose volume may overlap `bounds`, or one that is too high.
    pub(crate) fn next_near(&self, first: u32, bounds: &Aabb) -> u32 {
        let cell_at =
            |rank: u32| self.entries.get(rank as usize).map_or(LooseCell::EVERYWHERE, |it| it.cell);
        let tiles = self.grid.tiles_under(bounds);
        LooseCell::next_near(tiles, first, self.entries.len() as u32, cell_at)
    }
}
