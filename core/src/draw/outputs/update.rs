//! One update, by mark and sweep: each extracted output claims its record, and unclaimed records
//! are removed.
//!
//! Outputs arrive in source order, so the order of their claims is the scene order, with no sort.

use super::{
    geometry::GeometryCounts,
    output::{OutputRecord, state},
    size::OutputsSize,
    tables::OutputTables,
};
use crate::{
    draw::{
        Camera, Extract, Extractor,
        extract::{EmitGeometry, OutputConsumer, OutputHeader, hash_pair},
    },
    error::{Buffer, Error, Result},
    memory::Handle,
};

/// The results of the last update, apart from the flags in each record.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct UpdateReport {
    /// The length of the list of removed slots.
    pub(super) removed: usize,
    pub(super) written_bytes: usize,
    pub(super) is_reordered: bool,
    pub(super) needed: OutputsSize,
    pub(super) camera: Option<Camera>,
}

pub(super) struct OutputsUpdate<'a> {
    bytes: &'a mut [u8],
    tables: &'a mut OutputTables,
    report: &'a mut UpdateReport,
    /// How many records this pass has claimed, which is the next index in scene order.
    claimed: usize,
}

impl<'a> OutputsUpdate<'a> {
    pub(super) fn run(
        subject: &(impl Extract + ?Sized),
        bytes: &'a mut [u8],
        tables: &'a mut OutputTables,
        report: &'a mut UpdateReport,
    ) -> Result<()> {
        *report = UpdateReport::default();
        let mut update = Self { bytes, tables, report, claimed: 0 };
        update.retain_flags(0);
        let mut result = update.pass(subject);
        // Outputs that were removed or shrank during the pass have freed storage, so the dropped
        // ones may fit in a second pass.
        if update.has_dropped() && update.report.removed + update.report.written_bytes > 0 {
            update.retain_flags(!state::CLAIMED);
            result = update.pass(subject);
        }
        update.capacity_error().map_or(result, Err)
    }

    fn pass(&mut self, subject: &(impl Extract + ?Sized)) -> Result<()> {
        self.claimed = 0;
        self.report.needed = OutputsSize::default();
        let result = Extractor::run(subject, self);
        for slot in 0..self.tables.records.usage().high_water as u32 {
            if self.record(slot).is_some_and(|record| !record.has(state::CLAIMED)) {
                self.remove(slot);
            }
        }
        debug_assert_eq!(
            self.tables.records.usage().used,
            self.claimed,
            "only claimed records remain"
        );
        debug_assert!(self.claimed <= self.report.needed.outputs());
        result
    }

    fn retain_flags(&mut self, flags: u8) {
        let used = self.tables.records.usage().high_water;
        let records = self.tables.records.values_mut(self.bytes).iter_mut().take(used);
        records.for_each(|record| record.state &= flags);
    }

    fn has_dropped(&self) -> bool {
        self.claimed < self.report.needed.outputs()
    }

    fn capacity_error(&self) -> Option<Error> {
        let slots = self.tables.records.usage().capacity;
        let needed = self.report.needed;
        let (buffer, had, needed) = if needed.outputs() > slots {
            (Buffer::Outputs, slots, needed.outputs())
        } else {
            (Buffer::OutputGeometry, self.tables.geometry.usage().capacity, needed.geometry_bytes())
        };
        self.has_dropped().then_some(Error::Full { buffer, had, needed })
    }

    fn record(&self, slot: u32) -> Option<OutputRecord> {
        let handle: Handle<()> = self.tables.records.handle_at(self.bytes, slot)?;
        self.tables.records.get(self.bytes, handle).ok().copied()
    }

    /// The first unclaimed key in the sequence that starts at `key`, and its record if it has one.
    /// So members of a group that share a key are told apart by their order.
    fn find(&self, mut key: u64) -> (u64, Option<(u32, OutputRecord)>) {
        loop {
            let has_key = |slot| self.record(slot).is_some_and(|record| record.key() == key);
            let slot = self.tables.by_key.find(self.bytes, key, has_key);
            match slot.and_then(|slot| Some((slot, self.record(slot)?))) {
                Some((_, record)) if record.has(state::CLAIMED) => key = hash_pair(key, 0),
                found => return (key, found),
            }
        }
    }

    /// Stores a new record and reserves its block, still unfilled. Returns the slot.
    fn add(&mut self, record: OutputRecord) -> Option<u32> {
        let OutputTables { records, by_key, geometry, .. } = self.tables;
        geometry.check_room(record.counts.bytes(), 0).ok()?;
        let slot = records.insert::<()>(self.bytes, record).ok()?.slot();
        by_key.insert(self.bytes, record.key(), slot);
        geometry.reserve(self.bytes, slot, record.counts.bytes()).ok().map(|_| slot)
    }

    /// Reallocates a slot's block if its size in bytes changes. The contents are then lost.
    fn resize(&mut self, slot: u32, [old, new]: [usize; 2]) -> Option<u32> {
        if old != new {
            self.tables.geometry.check_room(new, old).ok()?;
            self.tables.geometry.free(self.bytes, slot);
            self.tables.geometry.reserve(self.bytes, slot, new).ok()?;
        }
        Some(slot)
    }

    fn remove(&mut self, slot: u32) -> Option<()> {
        let OutputTables { records, by_key, geometry, removed, .. } = self.tables;
        let record = records.remove::<()>(self.bytes, records.handle_at(self.bytes, slot)?).ok()?;
        by_key.remove(self.bytes, record.key(), slot);
        geometry.free(self.bytes, slot);
        self.report.is_reordered = true;
        // An output that the first pass added was never reported, so its removal isn't either.
        if !record.has(state::ADDED) {
            debug_assert!(self.report.removed < removed.len(), "a slot is reported removed once");
            *removed.slice_mut(self.bytes).get_mut(self.report.removed)? = slot;
            self.report.removed += 1;
        }
        Some(())
    }

    /// Creates or updates an output's record. An output that is empty or doesn't fit gets none.
    fn claim(&mut self, header: &OutputHeader<'_>, fill: EmitGeometry<'_>) -> Option<()> {
        // The kind is part of the key, so changing it removes one output and adds another.
        let (key, old) = self.find(hash_pair(header.key, header.kind as u64));
        let (counts, is_same) = match old {
            Some((_, old)) if old.is_current(header.inherited.revision) => (old.counts, true),
            Some((slot, old)) => {
                old.counts.compare(self.tables.geometry.block(self.bytes, slot), header.text, fill)
            }
            None => GeometryCounts::default().compare(&[], header.text, fill),
        };
        self.report.needed.add(&counts);
        let mut record =
            Some(OutputRecord::new(key, header, counts)).filter(|_| !counts.is_empty())?;
        let slot = match old {
            Some((slot, old)) => {
                record.state |= old.state | record.change_flags(&old);
                self.resize(slot, [old.counts.bytes(), counts.bytes()])?
            }
            None => {
                record.state |= state::ADDED;
                self.add(record)?
            }
        };
        if !is_same {
            counts.write(self.tables.geometry.block_mut(self.bytes, slot), header.text, fill);
            self.report.written_bytes += counts.bytes();
            record.state |= state::GEOMETRY_CHANGED;
        }
        debug_assert!(self.claimed < self.tables.order.len(), "a record is claimed once a pass");
        *self.tables.records.values_mut(self.bytes).get_mut(slot as usize)? = record;
        let position = self.tables.order.slice_mut(self.bytes).get_mut(self.claimed)?;
        self.report.is_reordered |= core::mem::replace(position, slot) != slot || old.is_none();
        self.claimed += 1;
        Some(())
    }
}

impl OutputConsumer for OutputsUpdate<'_> {
    fn output(&mut self, header: &OutputHeader<'_>, fill: EmitGeometry<'_>) {
        self.claim(header, fill);
    }

    fn camera(&mut self, camera: &Camera) {
        self.report.camera = Some(*camera);
    }
}
