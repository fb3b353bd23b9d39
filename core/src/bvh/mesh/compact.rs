//! Blocks that name their corners in a shared list of vertices, in place of holding them.
//!
//! The list is in the order of the blocks, so a block's vertices lie close together in it and a byte
//! names each. A query unpacks the blocks that it reaches, to the bit, and goes on as ever.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::leaf::Block;
use crate::{
    math::{
        Vec3,
        lanes::{Lanes, lane},
    },
    memory::NONE,
};

/// How far back a block looks for a vertex. Its own new ones take the rest of a byte's range.
pub(super) const WINDOW: usize = 256 - 24;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CompactBlock {
    pub(super) triangles: [u32; 8],
    pub(super) first_vertex: u32,
    /// For each lane, its corners' vertices, counted from the first.
    pub(super) corners: [[u8; 3]; 8],
}

const _: () = assert!(size_of::<CompactBlock>() == 60);

impl CompactBlock {
    pub(super) const EMPTY: Self =
        Self { triangles: [NONE; 8], first_vertex: 0, corners: [[0; 3]; 8] };

    /// Fills in an empty block, unless it names a vertex that isn't there.
    #[inline]
    pub(super) fn unpack(&self, vertices: &[Vec3], block: &mut Block) -> Option<()> {
        let vertices = vertices.get(self.first_vertex as usize..)?;
        block.triangles = self.triangles;
        for index in Lanes(block.used()) {
            let [a, b, c] = lane(&self.corners, index);
            let vertex = |at: u8| vertices.get(usize::from(at));
            block.corners.set(index, [*vertex(a)?, *vertex(b)?, *vertex(c)?]);
        }
        Some(())
    }
}
