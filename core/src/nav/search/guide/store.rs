//! A navmesh's own part of the guide: which blocks are stale, and the repaired records that stand in
//! for stored ones.

use bytemuck::{Pod, Zeroable};

use super::format::{BlockRecord, Blocks, DAMAGED_GUIDE, RecordHeader, Sample, StoredGuide};
use crate::{
    error::{Buffer, Result},
    memory::{Extent, SectionReader, SplitBorrow, Usage},
    nav::tiles::{GuideEdit, LoadedTiles},
    tile::{SetDirectory, TileRange, tag},
};

/// The start of the store. A [`BlockState`] for each block follows, and then the records.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoreHeader {
    /// Zero if the set has no guide.
    blocks: u32,
    /// The bytes of the repaired records, which lie together, and the most that they have been.
    used: u32,
    high_water: u32,
    /// The most nodes that a flood of any block takes.
    pub(super) block_nodes: u32,
    /// The block at which the search for work resumes.
    pub(super) cursor: u16,
    /// Zero only if no block needs repair.
    pub(super) may_need_repair: u16,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BlockState {
    /// Where the repaired record lies. With no length, the stored one counts.
    offset: u32,
    len: u32,
    /// A range round the block's tiles that have differed from the set's.
    pub(super) edited: TileRange,
    pub(super) is_stale: u32,
}

/// The guide as it now stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Guide<'a> {
    stored: StoredGuide<'a>,
    pub(super) header: &'a StoreHeader,
    states: &'a [BlockState],
    records: &'a [u8],
}

impl<'a> Guide<'a> {
    /// The navmesh's guide, if its set has one and its size has room for it.
    pub(super) fn of(tiles: &LoadedTiles<'a>) -> Option<Self> {
        Self::over(tiles.guide_store(), tiles.set()?)
    }

    pub(super) fn over(store: &'a [u8], set: SetDirectory<'a>) -> Option<Self> {
        let mut reader = SectionReader(store);
        let header: &StoreHeader = reader.read().filter(|it: &&StoreHeader| it.blocks > 0)?;
        let states = reader.read_slice(header.blocks)?;
        let stored = StoredGuide::read(set.sections().find(tag::GUIDE)?)?;
        Some(Self { stored, header, states, records: reader.0 })
    }

    pub(super) fn blocks(&self) -> &Blocks<'a> {
        &self.stored.blocks
    }

    pub(super) fn state(&self, block: u16) -> Option<&'a BlockState> {
        self.states.get(usize::from(block))
    }

    pub(super) fn record_bytes(&self, block: u16) -> &'a [u8] {
        match self.state(block).filter(|state| state.len > 0) {
            Some(state) => {
                Extent::new(state.offset as usize, state.len as usize).slice(self.records)
            }
            None => self.stored.record_bytes(block),
        }
    }

    pub(super) fn record(&self, block: u16) -> Option<BlockRecord<'a>> {
        BlockRecord::read(self.record_bytes(block))
    }

    pub(super) fn is_stale(&self, block: u16) -> bool {
        self.state(block).is_some_and(|state| state.is_stale != 0)
    }

    pub(super) fn needs_repair(&self, block: u16) -> bool {
        self.is_stale(block) || self.record(block).is_some_and(|record| record.is_unfinished())
    }

    /// In the bytes that [`NavMeshSize::with_guide`](crate::NavMeshSize::with_guide) counts.
    pub(super) fn usage(&self) -> Usage {
        let [used, high_water, capacity] =
            [self.header.used as usize, self.header.high_water as usize, self.records.len()]
                .map(|bytes| bytes + size_of_val(self.states));
        Usage { used, high_water, capacity }
    }
}

/// The store, borrowed for editing.
pub(super) struct GuideStore<'a> {
    pub(super) header: &'a mut StoreHeader,
    states: &'a mut [BlockState],
    records: &'a mut [u8],
}

impl<'a> GuideStore<'a> {
    /// Checks a set's guide, and starts a store for it in which nothing has changed.
    pub(super) fn open(store: &'a mut [u8], set: SetDirectory<'_>) -> Result<()> {
        let Some(section) = set.sections().find(tag::GUIDE) else { return Ok(()) };
        let stored = StoredGuide::checked(section)?;
        let blocks = stored.blocks.entries.len();
        Buffer::Guide
            .check(store.len() - size_of::<StoreHeader>(), blocks * size_of::<BlockState>())?;
        Extent::new(0, 1)
            .slice_mut(store)
            .fill(StoreHeader { blocks: blocks as u32, ..Zeroable::zeroed() });
        let Self { header, states, .. } = Self::over(store).ok_or(DAMAGED_GUIDE)?;
        for (state, block) in states.iter_mut().zip(0..u16::MAX) {
            let record = BlockRecord::read(stored.record_bytes(block)).ok_or(DAMAGED_GUIDE)?;
            let is_stale = record.header.flags & RecordHeader::IS_STALE != 0;
            *state = BlockState {
                offset: 0,
                len: 0,
                edited: TileRange::EMPTY,
                is_stale: is_stale.into(),
            };
            header.block_nodes = header.block_nodes.max(record.header.nodes);
            header.may_need_repair |= u16::from(is_stale || record.is_unfinished());
        }
        Ok(())
    }

    pub(super) fn over(store: &'a mut [u8]) -> Option<Self> {
        let blocks = SectionReader(store).read::<StoreHeader>()?.blocks;
        let states = Extent::new(size_of::<StoreHeader>(), blocks as usize);
        let records = Extent::new(states.end(), store.len().checked_sub(states.end())?);
        let (headers, states, records) = (Extent::new(0, 1), states, records).split(store);
        Some(Self { header: headers.first_mut()?, states, records })
    }

    /// Makes stale the blocks that an edit of the navmesh has changed.
    pub(super) fn note_edit(store: &mut [u8], set: SetDirectory<'_>, edit: GuideEdit) {
        let Some(stored) = set.sections().find(tag::GUIDE).and_then(StoredGuide::read) else {
            return;
        };
        if let GuideEdit::Tag(tag) = edit {
            for (block, _) in stored.blocks.iter() {
                let record = Guide::over(store, set).and_then(|guide| guide.record(block));
                let has_tag = |sample: &Sample| sample.key == tag && !sample.has(Sample::IS_LINK);
                if record.is_some_and(|record| record.samples.iter().any(has_tag)) {
                    GuideStore::over(store)
                        .into_iter()
                        .for_each(|mut store| store.mark_stale(block));
                }
            }
        } else if let Some(mut store) = GuideStore::over(store) {
            store.note_edit_in_place(&stored.blocks, set, edit);
        }
    }

    fn note_edit_in_place(
        &mut self,
        blocks: &Blocks<'_>,
        set: SetDirectory<'_>,
        edit: GuideEdit,
    ) -> Option<()> {
        let (coord, is_as_stored) = match edit {
            GuideEdit::LoadedTile(coord) => (coord, true),
            GuideEdit::AddedTile { coord, is_empty } => {
                (coord, is_empty && set.locate(coord).is_none())
            }
            GuideEdit::Link(ends) => {
                let is_near =
                    |range: TileRange| ends.iter().any(|end| end.intersection(&range).count() > 0);
                blocks
                    .iter()
                    .filter(|&(_, range)| is_near(range))
                    .for_each(|(block, _)| self.mark_stale(block));
                return Some(());
            }
            GuideEdit::Tag(_) => return None,
        };
        let block = blocks.at(coord)?;
        let edited = &mut self.states.get_mut(usize::from(block))?.edited;
        if !is_as_stored {
            *edited = edited.union(&TileRange::of(coord));
        }
        // A stored tile is news only where it may undo an edit.
        edited.contains(coord).then(|| self.mark_stale(block))
    }

    pub(super) fn mark_stale(&mut self, block: u16) {
        if let Some(state) = self.states.get_mut(usize::from(block)) {
            state.is_stale = 1;
            self.header.may_need_repair = 1;
        }
    }

    /// Gives a block a new record, which is up to date. If that doesn't fit, nothing changes.
    pub(super) fn replace(&mut self, block: u16, record: &[u8]) -> Result<()> {
        let old = *self.states.get(usize::from(block)).ok_or(DAMAGED_GUIDE)?;
        let offset = (self.header.used - old.len) as usize;
        let states = size_of_val(self.states);
        Buffer::Guide.check(states + self.records.len(), states + offset + record.len())?;
        // The newest record is last, so one that grows gate by gate moves no others.
        let after = (old.offset + old.len) as usize..self.header.used as usize;
        if old.len > 0 && !after.is_empty() {
            self.records.copy_within(after, old.offset as usize);
            let moved = self.states.iter_mut().filter(|state| state.offset > old.offset);
            moved.for_each(|state| state.offset -= old.len);
        }
        Extent::new(offset, record.len()).slice_mut(self.records).copy_from_slice(record);
        let new =
            BlockState { offset: offset as u32, len: record.len() as u32, is_stale: 0, ..old };
        self.states.get_mut(usize::from(block)).into_iter().for_each(|state| *state = new);
        self.header.used = new.offset + new.len;
        self.header.high_water = self.header.high_water.max(self.header.used);
        let nodes = BlockRecord::read(record).map_or(0, |record| record.header.nodes);
        self.header.block_nodes = self.header.block_nodes.max(nodes);
        Ok(())
    }
}
