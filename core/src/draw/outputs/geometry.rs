//! An output's block of bytes: its vertices, indices and text. One pass counts new geometry and
//! compares it with the block. A second pass writes it, only if it differs.

use bytemuck::{Pod, Zeroable, bytes_of};

use crate::{
    draw::{Color, extract::EmitGeometry, primitive::IndexedPrimitives},
    math::Vec3,
    memory::{Extent, SplitBorrow},
};

/// One element of an output's vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Vertex {
    /// The position, before the output's transform.
    pub position: Vec3,
    /// The colour. All the vertices of a primitive have the same one.
    pub color: Color,
}

/// The lengths of a block's three sections. The text's length is in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GeometryCounts {
    vertices: u32,
    indices: u32,
    text: u32,
}

impl GeometryCounts {
    pub(super) fn is_empty(&self) -> bool {
        self.indices == 0
    }

    pub(super) fn bytes(&self) -> usize {
        let words = 4 * u64::from(self.vertices)
            + u64::from(self.indices)
            + u64::from(self.text.div_ceil(4));
        usize::try_from(4 * words).unwrap_or(usize::MAX)
    }

    fn sections(&self) -> (Extent<Vertex>, Extent<u32>, Extent<u8>) {
        let vertices = Extent::new(0, self.vertices as usize);
        let indices = Extent::new(vertices.end(), self.indices as usize);
        (vertices, indices, Extent::new(indices.end(), self.text as usize))
    }

    pub(super) fn read<'a>(&self, block: &'a [u8]) -> (&'a [Vertex], &'a [u32], &'a str) {
        debug_assert_eq!(block.len(), self.bytes(), "a block is sized by its counts");
        let (vertices, indices, text) = self.sections();
        (
            vertices.slice(block),
            indices.slice(block),
            str::from_utf8(text.slice(block)).unwrap_or_default(),
        )
    }

    /// Counts the geometry that `fill` emits, and says whether `block` already holds it, bit for
    /// bit.
    pub(super) fn compare(&self, block: &[u8], text: &str, fill: EmitGeometry<'_>) -> (Self, bool) {
        let (vertices, indices, old_text) = self.read(block);
        let mut vertices = vertices.iter();
        let mut indices = indices.iter();
        let mut new = Self { text: text.len() as u32, ..Self::default() };
        let mut is_same = text == old_text;
        fill(&mut |primitives| {
            let (mut positions, mut rebased) = new.append(primitives);
            is_same = is_same
                && positions
                    .all(|new| vertices.next().is_some_and(|old| bytes_of(old) == bytes_of(&new)))
                && rebased.all(|new| indices.next() == Some(&new));
        });
        (new, is_same && new == *self)
    }

    /// Writes `text` and the geometry that `fill` emits to a block that has these counts.
    pub(super) fn write(&self, block: &mut [u8], text: &str, fill: EmitGeometry<'_>) {
        debug_assert_eq!(block.len(), self.bytes(), "a block is sized by its counts");
        let (vertices, indices, text_bytes) = self.sections().split(block);
        text_bytes.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
        let mut vertices = vertices.iter_mut();
        let mut indices = indices.iter_mut();
        let mut written = Self::default();
        // Indices are clamped, in case `fill` emits other geometry than when it was counted.
        let last = self.vertices.saturating_sub(1);
        fill(&mut |primitives| {
            let (positions, rebased) = written.append(primitives);
            positions.zip(&mut vertices).for_each(|(vertex, slot)| *slot = vertex);
            rebased.zip(&mut indices).for_each(|(index, slot)| *slot = index.min(last));
        });
        vertices.for_each(|slot| *slot = Vertex::zeroed());
        indices.for_each(|slot| *slot = 0);
    }

    /// Adds primitives to the counts, and returns their vertices and their rebased indices.
    #[inline]
    fn append<'a>(
        &mut self,
        IndexedPrimitives { vertices: positions, indices, color }: IndexedPrimitives<'a>,
    ) -> (impl Iterator<Item = Vertex> + use<'a>, impl Iterator<Item = u32> + use<'a>) {
        let first = self.vertices;
        self.vertices = first.saturating_add(positions.len() as u32);
        self.indices = self.indices.saturating_add(indices.len() as u32);
        let vertices = positions.iter().map(move |&position| Vertex { position, color });
        (vertices, indices.iter().map(move |index| first.wrapping_add(*index)))
    }
}
