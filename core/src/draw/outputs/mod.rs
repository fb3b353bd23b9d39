//! Outputs that persist from frame to frame, and the report of what each frame did to them.

mod geometry;
mod output;
mod size;
mod update;

pub use geometry::Vertex;
pub use output::{Change, Changed, Output, OutputId};
pub use size::OutputsSize;

use super::{Camera, Extract};
use crate::{
    error::{Buffer, Result},
    memory::{Extent, Heap, Index, Layout, Pool, Storage, StorageMut},
};
use output::Record;
use update::Update;

/// What was last drawn, as a vertex buffer, an index buffer and a transform for each output.
///
/// An output is reused when the same input yields the same kind at the same position. An engine
/// that applies the [changes](Self::changes) after every update has all that it needs.
#[derive(Debug)]
pub struct Outputs<S> {
    storage: S,
    tables: Tables,
    report: Report,
}

#[derive(Clone, Copy, Debug)]
struct Tables {
    records: Pool<Record>,
    by_key: Index,
    /// The filled slots, in scene order.
    order: Extent<u32>,
    /// The slots whose outputs the last update removed.
    removed: Extent<u32>,
    geometry: Heap,
}

/// What the last update did, besides what its records say.
#[derive(Clone, Copy, Debug, Default)]
struct Report {
    removed: usize,
    written_bytes: usize,
    is_reordered: bool,
    needed: OutputsSize,
    camera: Option<Camera>,
}

impl Tables {
    const fn new(layout: &mut Layout, slots: usize) -> Self {
        Self {
            records: Pool::new(Buffer::Outputs, layout, slots),
            by_key: Index::new(layout, slots),
            order: layout.take(slots),
            removed: layout.take(slots),
            geometry: Heap::new(Buffer::OutputGeometry, layout, slots),
        }
    }
}

impl<S: StorageMut> Outputs<S> {
    /// No outputs yet. Storage beyond [`OutputsSize::storage_bytes`] is more room for geometry.
    ///
    /// # Errors
    /// The storage is too small or misaligned.
    pub fn new(size: &OutputsSize, mut storage: S) -> Result<Self> {
        let mut layout = Layout::over(Buffer::OutputStorage, storage.bytes(), size.need())?;
        let tables = Tables::new(&mut layout, size.outputs());
        tables.by_key.clear(storage.bytes_mut());
        Ok(Self { storage, tables, report: Report::default() })
    }

    /// Makes the outputs those of a frame, or of anything else that can be drawn.
    ///
    /// # Errors
    /// There wasn't room, and whole outputs were dropped: [`Self::needed`] is a size that holds them
    /// all. Or a transform or an index of the subject's is unsound. Either way the rest are up to
    /// date, and the changes are to be applied as ever.
    pub fn update(&mut self, subject: &(impl Extract + ?Sized)) -> Result<()> {
        Update::run(subject, self.storage.bytes_mut(), &mut self.tables, &mut self.report)
    }
}

impl<S: Storage> Outputs<S> {
    /// Every output, in scene order. That is the order in which to draw them, and where two lie in
    /// one plane the later should win.
    pub fn iter(&self) -> impl Iterator<Item = Output<'_>> {
        self.records().map(|(output, _)| output)
    }

    /// What the last update did: the removals first, since a new output may take an id from those.
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let removed = self.tables.removed.with_len(self.report.removed).of(self.storage.bytes());
        let removed = removed.iter().map(|&slot| Change::Removed(OutputId(slot)));
        removed.chain(self.records().filter_map(|(output, record)| record.change(output)))
    }

    /// How many outputs there are.
    pub fn len(&self) -> usize {
        self.tables.records.usage().used
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the last update changed the list of ids in scene order. An output whose place has
    /// merely shifted is not among the changes.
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
        self.storage
    }

    fn records(&self) -> impl Iterator<Item = (Output<'_>, &Record)> {
        let bytes = self.storage.bytes();
        let Tables { records, order, geometry, .. } = &self.tables;
        (0..).zip(order.with_len(self.len()).of(bytes)).filter_map(|(place, &slot)| {
            let record = records.values(bytes).get(slot as usize)?;
            Some((record.output(OutputId(slot), place, geometry.block(bytes, slot)), record))
        })
    }
}
