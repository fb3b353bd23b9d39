//! Persistent outputs. Anything that can be extracted comes in; vertex and index buffers go out,
//! with a list of what changed since the last update.

mod geometry;
mod output;
mod size;
mod tables;
mod update;

pub use geometry::Vertex;
pub use output::{Change, Changed, Output, OutputId};
pub use size::OutputsSize;

use super::{Camera, Extract};
use crate::{
    error::{Buffer, Result},
    memory::{Held, Layout, Storage, StorageMut},
};
use output::OutputRecord;
use tables::OutputTables;
use update::{OutputsUpdate, UpdateReport};

/// What was last drawn, as a vertex buffer, an index buffer and a transform for each output.
///
/// An output is reused when the same input yields the same kind at the same position. An engine
/// stays in sync by applying the [changes](Self::changes) after every update.
#[derive(Debug)]
pub struct Outputs<S> {
    storage: Held<S>,
    tables: OutputTables,
    report: UpdateReport,
}

impl<S: StorageMut> Outputs<S> {
    /// An empty set of outputs. Storage beyond [`OutputsSize::storage_bytes`] holds more geometry.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(size: &OutputsSize, storage: S) -> Result<Self> {
        let mut storage = Held::new(storage);
        let mut layout =
            Layout::over(Buffer::OutputStorage, storage.bytes(), size.required_bytes())?;
        let tables = OutputTables::new(&mut layout, size.outputs());
        tables.by_key.clear(storage.bytes_mut());
        Ok(Self { storage, tables, report: UpdateReport::default() })
    }

    /// Extracts a frame, or anything else that can be drawn, and updates the outputs to match.
    ///
    /// # Errors
    /// The storage is full, and whole outputs were dropped: [`Self::needed`] gives a size that
    /// holds them all. Or the subject has an invalid transform or index. In both cases the other
    /// outputs are up to date, and the changes must still be applied.
    pub fn update(&mut self, subject: &(impl Extract + ?Sized)) -> Result<()> {
        OutputsUpdate::run(subject, self.storage.bytes_mut(), &mut self.tables, &mut self.report)
    }
}

impl<S: Storage> Outputs<S> {
    /// Every output, in scene order. Draw them in this order, and let the later of two coplanar
    /// outputs win the depth test.
    pub fn iter(&self) -> impl Iterator<Item = Output<'_>> {
        self.records().map(|(output, _)| output)
    }

    /// The last update's changes. Removals come first, since a new output may reuse a removed id.
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let removed = self.tables.removed.with_len(self.report.removed).slice(self.storage.bytes());
        let removed = removed.iter().map(|&slot| Change::Removed(OutputId(slot)));
        removed.chain(self.records().filter_map(|(output, record)| record.change(output)))
    }

    /// How many outputs there are.
    pub fn len(&self) -> usize {
        self.tables.records.usage().used
    }

    /// Whether there are no outputs.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the last update changed the list of ids in scene order. An output that only moved
    /// within that list is not among the [changes](Self::changes).
    pub fn is_reordered(&self) -> bool {
        self.report.is_reordered
    }

    /// The bytes of geometry that the last update wrote.
    pub fn written_bytes(&self) -> usize {
        self.report.written_bytes
    }

    /// The size that holds all of the last update's outputs, dropped ones included.
    pub fn needed(&self) -> OutputsSize {
        self.report.needed
    }

    /// The camera that the last update set, if it set one.
    pub fn camera(&self) -> Option<Camera> {
        self.report.camera
    }

    /// Gives the storage back.
    pub fn into_storage(self) -> S {
        self.storage.into_inner()
    }

    fn records(&self) -> impl Iterator<Item = (Output<'_>, &OutputRecord)> {
        let bytes = self.storage.bytes();
        let OutputTables { records, order, geometry, .. } = &self.tables;
        (0..).zip(order.with_len(self.len()).slice(bytes)).filter_map(|(position, &slot)| {
            let record = records.values(bytes).get(slot as usize)?;
            Some((record.output(OutputId(slot), position, geometry.block(bytes, slot)), record))
        })
    }
}
