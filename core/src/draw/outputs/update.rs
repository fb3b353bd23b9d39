//! One update: each output that is yielded claims its record, and the unclaimed ones are removed.
//!
//! Outputs arrive in source order, so the order of their claims is the scene order, with no sort.

use super::{
    OutputsSize, Report, Tables,
    geometry::Counts,
    output::{Record, state},
};
use crate::{
    draw::{
        Camera, Extract, Extractor,
        extract::{Fill, Head, Target, mix},
    },
    error::{Buffer, Error, Result},
    memory::Handle,
};

pub(super) struct Update<'a> {
    bytes: &'a mut [u8],
    tables: &'a mut Tables,
    report: &'a mut Report,
    claimed: usize,
}

impl<'a> Update<'a> {
    pub(super) fn run(
        subject: &(impl Extract + ?Sized),
        bytes: &'a mut [u8],
        tables: &'a mut Tables,
        report: &'a mut Report,
    ) -> Result<()> {
        *report = Report::default();
        let mut update = Self { bytes, tables, report, claimed: 0 };
        update.keep_marks(0);
        let mut outcome = update.pass(subject);
        // What has gone or shrunk held its room while the others looked for theirs.
        if update.has_dropped() && update.report.removed + update.report.written_bytes > 0 {
            update.keep_marks(!state::CLAIMED);
            outcome = update.pass(subject);
        }
        update.shortage().map_or(outcome, Err)
    }

    fn pass(&mut self, subject: &(impl Extract + ?Sized)) -> Result<()> {
        (self.claimed, self.report.needed) = (0, OutputsSize::default());
        let outcome = Extractor::run(subject, self);
        for slot in 0..self.tables.records.usage().high_water as u32 {
            if self.record(slot).is_some_and(|record| !record.has(state::CLAIMED)) {
                self.remove(slot);
            }
        }
        outcome
    }

    fn keep_marks(&mut self, marks: u8) {
        let used = self.tables.records.usage().high_water;
        let records = self.tables.records.values_mut(self.bytes).iter_mut().take(used);
        records.for_each(|record| record.state &= marks);
    }

    fn has_dropped(&self) -> bool {
        self.claimed < self.report.needed.outputs()
    }

    fn shortage(&self) -> Option<Error> {
        let slots = self.tables.records.usage().capacity;
        let needed = self.report.needed;
        let (buffer, had, needed) = if needed.outputs() > slots {
            (Buffer::Outputs, slots, needed.outputs())
        } else {
            (Buffer::OutputGeometry, self.tables.geometry.usage().capacity, needed.geometry_bytes())
        };
        self.has_dropped().then_some(Error::Full { buffer, had, needed })
    }

    fn record(&self, slot: u32) -> Option<Record> {
        let handle: Handle<()> = self.tables.records.handle_at(self.bytes, slot)?;
        self.tables.records.get(self.bytes, handle).ok().copied()
    }

    /// The key that an output goes by, and the record that has it. Members of a group that were
    /// given the same key are told apart by their order.
    fn find(&self, mut key: u64) -> (u64, Option<(u32, Record)>) {
        loop {
            let has_key = |slot| self.record(slot).is_some_and(|record| record.key() == key);
            let slot = self.tables.by_key.find(self.bytes, key, has_key);
            match slot.and_then(|slot| Some((slot, self.record(slot)?))) {
                Some((_, record)) if record.has(state::CLAIMED) => key = mix(key, 0),
                found => return (key, found),
            }
        }
    }

    /// Gives a record a slot, with a block that is yet to be filled.
    fn add(&mut self, record: Record) -> Option<u32> {
        let Tables { records, by_key, geometry, .. } = self.tables;
        geometry.check_room(record.counts.bytes(), 0).ok()?;
        let slot = records.insert::<()>(self.bytes, record).ok()?.slot();
        by_key.insert(self.bytes, record.key(), slot);
        geometry.reserve(self.bytes, slot, record.counts.bytes()).ok().map(|_| slot)
    }

    /// Gives a slot a block of another size.
    fn resize(&mut self, slot: u32, [old, new]: [usize; 2]) -> Option<u32> {
        if old != new {
            self.tables.geometry.check_room(new, old).ok()?;
            self.tables.geometry.free(self.bytes, slot);
            self.tables.geometry.reserve(self.bytes, slot, new).ok()?;
        }
        Some(slot)
    }

    fn remove(&mut self, slot: u32) -> Option<()> {
        let Tables { records, by_key, geometry, removed, .. } = self.tables;
        let record = records.remove::<()>(self.bytes, records.handle_at(self.bytes, slot)?).ok()?;
        by_key.remove(self.bytes, record.key(), slot);
        geometry.free(self.bytes, slot);
        self.report.is_reordered = true;
        // One that the first pass added has yet to be reported.
        if !record.has(state::ADDED) {
            *removed.of_mut(self.bytes).get_mut(self.report.removed)? = slot;
            self.report.removed += 1;
        }
        Some(())
    }

    /// An output that is empty or doesn't fit claims nothing.
    fn claim(&mut self, head: &Head<'_>, fill: Fill<'_>) -> Option<()> {
        // Another kind has another key, and so is another output.
        let (key, old) = self.find(mix(head.key, head.kind as u64));
        let (counts, is_same) = match old {
            Some((_, old)) if old.is_current(head.context.revision) => (old.counts, true),
            Some((slot, old)) => {
                old.counts.compare(self.tables.geometry.block(self.bytes, slot), head.text, fill)
            }
            None => Counts::default().compare(&[], head.text, fill),
        };
        self.report.needed.add(&counts);
        let mut record = Some(Record::new(key, head, counts)).filter(|_| !counts.is_empty())?;
        let slot = match old {
            Some((slot, old)) => {
                record.state |= old.state | record.differences_from(&old);
                self.resize(slot, [old.counts.bytes(), counts.bytes()])?
            }
            None => {
                record.state |= state::ADDED;
                self.add(record)?
            }
        };
        if !is_same {
            counts.write(self.tables.geometry.block_mut(self.bytes, slot), head.text, fill);
            self.report.written_bytes += counts.bytes();
            record.state |= state::REFILLED;
        }
        *self.tables.records.values_mut(self.bytes).get_mut(slot as usize)? = record;
        let place = self.tables.order.of_mut(self.bytes).get_mut(self.claimed)?;
        self.report.is_reordered |= core::mem::replace(place, slot) != slot || old.is_none();
        self.claimed += 1;
        Some(())
    }
}

impl Target for Update<'_> {
    fn output(&mut self, head: &Head<'_>, fill: Fill<'_>) {
        self.claim(head, fill);
    }

    fn camera(&mut self, camera: &Camera) {
        self.report.camera = Some(*camera);
    }
}
