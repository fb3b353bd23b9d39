//! The capacity of a set of outputs, and how to measure what a subject needs.

use super::{geometry::GeometryCounts, tables::OutputTables};
use crate::{
    draw::{
        Extract, Extractor,
        extract::{EmitGeometry, OutputConsumer, OutputHeader},
    },
    memory::{Layout, size_to_allocate},
};

/// The capacity of [`Outputs`](super::Outputs).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct OutputsSize {
    outputs: usize,
    geometry_bytes: usize,
}

impl OutputsSize {
    /// A capacity of `outputs` outputs and their geometry: 16 bytes a vertex and 4 an index.
    pub const fn new(outputs: usize, geometry_bytes: usize) -> Self {
        Self { outputs, geometry_bytes }
    }

    /// Exactly the capacity that `subject` needs in its current state.
    pub fn of(subject: &(impl Extract + ?Sized)) -> Self {
        let mut size = Self::default();
        // Invalid parts need no storage, and `Outputs::update` reports them.
        let _ = Extractor::run(subject, &mut size);
        size
    }

    /// This capacity multiplied by `factor`, for a subject that will grow.
    pub const fn times(self, factor: usize) -> Self {
        Self::new(self.outputs.saturating_mul(factor), self.geometry_bytes.saturating_mul(factor))
    }

    /// The most outputs that fit. Every [id's index](super::OutputId::index) is less than this.
    pub const fn outputs(&self) -> usize {
        self.outputs
    }

    /// The capacity for vertices, indices and text, in bytes.
    pub const fn geometry_bytes(&self) -> usize {
        self.geometry_bytes
    }

    /// The bytes of storage that this capacity needs, or 0 if that is too large to address.
    pub const fn storage_bytes(&self) -> usize {
        size_to_allocate(self.required_bytes())
    }

    pub(super) const fn required_bytes(&self) -> usize {
        let mut layout = Layout::MEASURE;
        OutputTables::new(&mut layout, self.outputs);
        layout.bytes_with(self.geometry_bytes)
    }

    pub(super) fn add(&mut self, counts: &GeometryCounts) {
        self.outputs = self.outputs.saturating_add(usize::from(!counts.is_empty()));
        self.geometry_bytes = self.geometry_bytes.saturating_add(counts.bytes());
    }
}

impl OutputConsumer for OutputsSize {
    fn output(&mut self, header: &OutputHeader<'_>, fill: EmitGeometry<'_>) {
        self.add(&GeometryCounts::default().compare(&[], header.text, fill).0);
    }
}
