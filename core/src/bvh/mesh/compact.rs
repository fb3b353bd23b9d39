//! Compact blocks, which index a shared list of vertices instead of holding their positions.
//!
//! The list is in block order, so a block's vertices lie close together in it and one byte indexes
//! each. A query unpacks each block that it reaches, exactly, and then tests it as an ordinary
//! block.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::leaf::TriangleBlock;
use crate::{
    math::{
        Vec3,
        lanes::{LaneIndices, lane},
    },
    memory::NONE,
};

/// How far back in the list a block may reuse a vertex. Its own new vertices, at most 24, take the
/// rest of a byte's range.
pub(super) const VERTEX_WINDOW: usize = 256 - 24;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CompactBlock {
    pub(super) triangles: [u32; 8],
    pub(super) first_vertex: u32,
    /// For each lane, the indices of its three vertices, relative to `first_vertex`.
    pub(super) vertex_offsets: [[u8; 3]; 8],
}

const _: () = assert!(size_of::<CompactBlock>() == 60);

impl CompactBlock {
    pub(super) const EMPTY: Self =
        Self { triangles: [NONE; 8], first_vertex: 0, vertex_offsets: [[0; 3]; 8] };

    /// Unpacks into `block`, which is empty. Fails if a vertex index is out of range.
    #[inline]
    pub(super) fn unpack(&self, vertices: &[Vec3], block: &mut TriangleBlock) -> Option<()> {
        let vertices = vertices.get(self.first_vertex as usize..)?;
        block.triangles = self.triangles;
        for index in LaneIndices(block.used()) {
            let [a, b, c] = lane(&self.vertex_offsets, index);
            let vertex = |offset: u8| vertices.get(usize::from(offset));
            block.vertices.set(index, [*vertex(a)?, *vertex(b)?, *vertex(c)?]);
        }
        Some(())
    }
}
