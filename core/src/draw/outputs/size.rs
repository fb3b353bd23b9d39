//! How much room outputs take.

use super::{Tables, geometry::Counts};
use crate::{
    draw::{
        Extract, Extractor,
        extract::{Fill, Head, Target},
    },
    memory::{Layout, addressable},
};

/// What [`Outputs`](super::Outputs) have room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct OutputsSize {
    outputs: usize,
    geometry_bytes: usize,
}

impl OutputsSize {
    /// Room for so many outputs, and for their geometry: 16 bytes a vertex and 4 an index.
    pub const fn new(outputs: usize, geometry_bytes: usize) -> Self {
        Self { outputs, geometry_bytes }
    }

    /// Exactly the room that a subject takes as it is now.
    pub fn of(subject: &(impl Extract + ?Sized)) -> Self {
        let mut size = Self::default();
        // What is unsound takes no room, and an update will report it.
        let _ = Extractor::run(subject, &mut size);
        size
    }

    /// So many times the room, for a subject that will grow.
    pub const fn times(self, factor: usize) -> Self {
        Self::new(self.outputs.saturating_mul(factor), self.geometry_bytes.saturating_mul(factor))
    }

    /// How many outputs it holds. Every [id's index](super::OutputId::index) is under this.
    pub const fn outputs(&self) -> usize {
        self.outputs
    }

    /// The bytes that it has for their geometry.
    pub const fn geometry_bytes(&self) -> usize {
        self.geometry_bytes
    }

    /// The bytes of storage that such outputs take, or 0 if none can be so large.
    pub const fn storage_bytes(&self) -> usize {
        addressable(self.need())
    }

    pub(super) const fn need(&self) -> usize {
        let mut layout = Layout::MEASURE;
        Tables::new(&mut layout, self.outputs);
        layout.bytes_with(self.geometry_bytes)
    }

    pub(super) fn add(&mut self, counts: &Counts) {
        self.outputs = self.outputs.saturating_add(usize::from(!counts.is_empty()));
        self.geometry_bytes = self.geometry_bytes.saturating_add(counts.bytes());
    }
}

impl Target for OutputsSize {
    fn output(&mut self, head: &Head<'_>, fill: Fill<'_>) {
        self.add(&Counts::default().compare(&[], head.text, fill).0);
    }
}
