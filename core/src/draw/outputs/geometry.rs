//! An output's block of bytes: its vertices, its indices and its text. It is counted and compared
//! in one go, and filled in a second only if it differs.

use bytemuck::{Pod, Zeroable, bytes_of};

use crate::{
    draw::{Color, extract::Fill, pen::Piece},
    math::Vec3,
    memory::{Extent, Split},
};

/// A corner, as a vertex buffer holds it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Vertex {
    /// Where it is, before its output's transform.
    pub position: Vec3,
    /// Its colour, which is that of all its primitive's corners.
    pub color: Color,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Counts {
    vertices: u32,
    indices: u32,
    text: u32,
}

impl Counts {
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
        let (vertices, indices, text) = self.sections();
        (vertices.of(block), indices.of(block), str::from_utf8(text.of(block)).unwrap_or_default())
    }

    /// The counts of new geometry, and whether it is to the bit what `block` holds.
    pub(super) fn compare(&self, block: &[u8], text: &str, fill: Fill<'_>) -> (Self, bool) {
        let (vertices, indices, old_text) = self.read(block);
        let mut vertices = vertices.iter();
        let mut indices = indices.iter();
        let mut new = Self { text: text.len() as u32, ..Self::default() };
        let mut is_same = text == old_text;
        fill(&mut |piece| {
            let (mut corners, mut shifted) = new.append(piece);
            is_same = is_same
                && corners
                    .all(|new| vertices.next().is_some_and(|old| bytes_of(old) == bytes_of(&new)))
                && shifted.all(|new| indices.next() == Some(&new));
        });
        (new, is_same && new == *self)
    }

    /// Fills a block that has these counts.
    pub(super) fn write(&self, block: &mut [u8], text: &str, fill: Fill<'_>) {
        let (vertices, indices, letters) = self.sections().split(block);
        letters.iter_mut().zip(text.bytes()).for_each(|(slot, letter)| *slot = letter);
        let mut vertices = vertices.iter_mut();
        let mut indices = indices.iter_mut();
        let mut written = Self::default();
        // Should `fill` not do as it did when it was counted, every index is still in range.
        let last = self.vertices.saturating_sub(1);
        fill(&mut |piece| {
            let (corners, shifted) = written.append(piece);
            corners.zip(&mut vertices).for_each(|(vertex, slot)| *slot = vertex);
            shifted.zip(&mut indices).for_each(|(index, slot)| *slot = index.min(last));
        });
        vertices.for_each(|slot| *slot = Vertex::zeroed());
        indices.for_each(|slot| *slot = 0);
    }

    /// Counts a piece, and returns what it adds to the buffers.
    #[inline]
    fn append<'a>(
        &mut self,
        Piece { corners, indices, color }: Piece<'a>,
    ) -> (impl Iterator<Item = Vertex> + use<'a>, impl Iterator<Item = u32> + use<'a>) {
        let first = self.vertices;
        self.vertices = first.saturating_add(corners.len() as u32);
        self.indices = self.indices.saturating_add(indices.len() as u32);
        let vertices = corners.iter().map(move |&position| Vertex { position, color });
        (vertices, indices.iter().map(move |index| first.wrapping_add(*index)))
    }
}
