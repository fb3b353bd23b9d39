//! Blocks that name their corners in a shared list of vertices, in place of holding them.
//!
//! The list is in the order of the blocks, so a block's vertices lie close together in it and a byte
//! names each. A query unpacks the blocks that it reaches, to the bit, and goes on as ever.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::{MeshData, leaf::Block};
use crate::{
    error::Result,
    math::{
        Vec3,
        lanes::{Lanes, lane},
    },
    memory::{Arena, Extent, NONE},
};

/// How far back a block looks for a vertex. Its own new ones take the rest of a byte's range.
const WINDOW: usize = 256 - 24;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CompactBlock {
    pub(super) triangles: [u32; 8],
    first_vertex: u32,
    /// For each lane, its corners' vertices, counted from the first.
    corners: [[u8; 3]; 8],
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

/// Gives corners to blocks that have only their triangles' numbers. The vertices are taken from the
/// arena, and counted.
pub(super) fn add_vertices(
    data: &MeshData<'_>,
    blocks: Extent<CompactBlock>,
    arena: &mut Arena,
    storage: &mut [u8],
) -> Result<u32> {
    // Compared as bits, so that the sign of a zero is kept too.
    let mut vertices = arena.take::<[u32; 3]>(0)?;
    for number in 0..blocks.len() {
        let Some(mut block) = blocks.of(storage).get(number).copied() else { break };
        let first = vertices.len().saturating_sub(WINDOW);
        block.first_vertex = first as u32;
        let used = block.triangles.into_iter().take_while(|&triangle| triangle != NONE);
        for (offset, corner) in block
            .corners
            .as_flattened_mut()
            .iter_mut()
            .zip(used.flat_map(|triangle| data.corners(triangle)))
        {
            let bits = corner.to_array().map(f32::to_bits);
            let recent = vertices.of(storage).get(first..).unwrap_or_default();
            let known = recent.iter().rposition(|vertex| *vertex == bits);
            let next = recent.len();
            *offset = known.unwrap_or(next) as u8;
            if known.is_none() {
                arena.take(1)?.of_mut(storage).fill(bits);
                vertices = vertices.with_len(vertices.len() + 1);
            }
        }
        blocks.of_mut(storage).get_mut(number).into_iter().for_each(|stored| *stored = block);
    }
    Ok(vertices.len() as u32)
}
