//! A section of a tile set that holds volumes: their count, their records, and then the points of
//! the prisms' outlines.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use crate::{
    bake::input::{PackedVolume, Source, Volume},
    error::{Error, Result},
    math::Vec3,
    memory::{SectionReader, SectionTag, Storage, TaggedSections, TaggedWriter, sort_by},
    tile::{Grid, LooseCell, TileRange, TileSet, tag},
};

const DAMAGED: Error = Error::Damaged("its volumes are impossible");

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct VolumeRecord {
    volume: PackedVolume,
    /// Where a prism's outline starts among the points.
    first_point: u32,
    key: VolumeKey,
}

const _: () = assert!(size_of::<VolumeRecord>() == 52);

/// What a level's volumes are sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
struct VolumeKey {
    /// Zeros for a saved obstacle.
    cell: LooseCell,
    /// For a level's volume, a hash. For a saved obstacle, the generation of its slot.
    number: u32,
}

impl VolumeKey {
    fn in_level(volume: &Volume<'_>, grid: &Grid) -> Self {
        Self { cell: volume.loose_cell(grid), number: volume.content_hash().0 as u32 }
    }
}

/// A section's volumes, in place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct VolumeList<'a> {
    records: &'a [VolumeRecord],
    points: &'a [Vec3],
}

impl<'a> VolumeList<'a> {
    /// Finds the section, in constant time. One that isn't there is empty.
    pub(crate) fn read(sections: TaggedSections<'a>, tag: SectionTag) -> Result<Self> {
        let Some(contents) = sections.find(tag) else { return Ok(Self::default()) };
        let mut reader = SectionReader(contents);
        let count = *reader.read::<u32>().ok_or(DAMAGED)?;
        let records = reader.read_slice(count).ok_or(DAMAGED)?;
        Ok(Self { records, points: bytemuck::try_cast_slice(reader.0).or(Err(DAMAGED))? })
    }

    /// Checks that every record can be read. The baker checks the numbers.
    pub(crate) fn checked(self) -> Result<Self> {
        (self.iter().count() == self.len()).then_some(self).ok_or(DAMAGED)
    }

    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    pub(crate) fn get(&self, index: usize) -> Option<Volume<'a>> {
        let record = self.records.get(index)?;
        record.volume.unpack(self.points.get(record.first_point as usize..)?)
    }

    /// Each volume with its key's number.
    pub(crate) fn iter(self) -> impl Iterator<Item = (u32, Volume<'a>)> + Clone {
        let keys = self.records.iter().map(|record| record.key.number);
        keys.zip((0..self.len()).map_while(move |index| self.get(index)))
    }

    /// Whether a level's volumes include this one.
    pub(crate) fn contains(&self, volume: &Volume<'_>, grid: &Grid) -> bool {
        let key = VolumeKey::in_level(volume, grid);
        let first = self.records.partition_point(|record| record.key < key);
        let end = self.records.partition_point(|record| record.key <= key);
        (first..end).any(|index| self.get(index) == Some(*volume))
    }

    /// The index of the first of a level's volumes from `first` on that may overlap `tiles`.
    pub(super) fn next_near(&self, first: u32, tiles: TileRange) -> u32 {
        let cell_at = |index: u32| {
            self.records.get(index as usize).map_or(LooseCell::EVERYWHERE, |it| it.key.cell)
        };
        LooseCell::next_near(tiles, first, self.len() as u32, cell_at)
    }

    /// Writes a level's volumes by place, in an order that doesn't depend on theirs.
    pub(super) fn write_level(
        writer: &mut TaggedWriter<'_>,
        grid: &Grid,
        source: &(impl Source + ?Sized),
    ) {
        let keyed = |index| source.volume(index).map(|it| (VolumeKey::in_level(&it, grid), it));
        Self::write(writer, tag::VOLUMES, keyed, VolumeKey::lt);
    }

    /// Writes the generation and the volume of each of a streamer's obstacle slots, in order.
    pub(crate) fn write_obstacles<'v>(
        writer: &mut TaggedWriter<'_>,
        in_slot: impl Fn(u32) -> Option<(u32, Volume<'v>)>,
    ) {
        let key = |number| VolumeKey { number, ..Zeroable::zeroed() };
        let keyed = |slot| in_slot(slot).map(|(generation, volume)| (key(generation), volume));
        Self::write(writer, tag::OBSTACLES, keyed, |_, _| false);
    }

    /// Writes the keys and volumes that `item_at` gives from index 0 on, unless there are none.
    /// `before` sorts them by key.
    fn write<'v>(
        writer: &mut TaggedWriter<'_>,
        tag: SectionTag,
        item_at: impl Fn(u32) -> Option<(VolumeKey, Volume<'v>)>,
        before: fn(&VolumeKey, &VolumeKey) -> bool,
    ) {
        let items = (0..u32::MAX).map_while(&item_at);
        let count = items.clone().count();
        if count == 0 {
            return;
        }
        let points_len: usize =
            items.clone().map(|(_, volume)| size_of_val(volume.outline())).sum();
        let records_len = count * size_of::<VolumeRecord>();
        let bytes = writer.add::<u8>(tag, size_of::<u32>() + records_len + points_len);
        let Some((head, rest)) = bytes.split_first_chunk_mut() else { return };
        *head = (count as u32).to_le_bytes();
        let (records, points) = rest.split_at_mut(records_len);
        let records: &mut [VolumeRecord] =
            bytemuck::try_cast_slice_mut(records).unwrap_or_default();
        let points: &mut [Vec3] = bytemuck::try_cast_slice_mut(points).unwrap_or_default();

        // Until the records are sorted, `first_point` holds a volume's index.
        for (record, (index, (key, volume))) in records.iter_mut().zip((0..).zip(items)) {
            *record = VolumeRecord { volume: PackedVolume::new(&volume), first_point: index, key };
        }
        sort_by(records, |left, right| before(&left.key, &right.key));
        let mut first_point = 0;
        for record in records {
            let outline =
                item_at(record.first_point).map_or(&[][..], |(_, volume)| volume.outline());
            let room = points.get_mut(first_point..).unwrap_or_default();
            room.iter_mut().zip(outline).for_each(|(copy, point)| *copy = *point);
            record.first_point = first_point as u32;
            first_point += outline.len();
        }
    }
}

impl<S: Storage> TileSet<S> {
    /// The volumes that the set was baked with, in no set order.
    ///
    /// # Errors
    /// The stored volumes are damaged.
    pub fn volumes(&self) -> Result<impl Iterator<Item = Volume<'_>>> {
        let volumes = VolumeList::read(self.sections(), tag::VOLUMES)?.checked()?;
        Ok(volumes.iter().map(|(_, volume)| volume))
    }
}
