//! A mesh's leaves, and the blocks of eight triangles that hold them.
//!
//! A leaf is a range of lanes in one block. Small leaves share a block, so the builder can split
//! where rays cost least and still leave few lanes empty.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};
use wide::i32x8;

use crate::{
    geometry::{Triangle8, padded_bounds},
    math::{
        Aabb, Vec3,
        lanes::{LaneIndices, lane},
    },
    memory::NONE,
};

/// Up to eight triangles. The block holds their vertices, so a test reads nothing else.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TriangleBlock {
    pub(crate) vertices: Triangle8,
    /// Each triangle's index in the caller's list, or [`NONE`] in an unused lane.
    pub(crate) triangles: [u32; 8],
}

const _: () = assert!(size_of::<TriangleBlock>() == 320);

impl TriangleBlock {
    pub(super) const EMPTY: Self =
        Self { vertices: Triangle8([[[0.0; 8]; 3]; 3]), triangles: [NONE; 8] };

    /// A bit for each lane that holds a triangle.
    #[inline(always)]
    pub(super) fn used(&self) -> u32 {
        // `NONE` is the only value here that has its top bit set.
        i32x8::from_array(bytemuck::cast(self.triangles)).is_negative().to_bitmask() ^ 0xff
    }

    /// The index and the vertices of the triangle in a lane.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> (u32, [Vec3; 3]) {
        (lane(&self.triangles, index), self.vertices.get(index))
    }

    /// The index and the vertices of each triangle in the block.
    pub(crate) fn into_triangles(self) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        LaneIndices(self.used()).map(move |index| self.get(index))
    }
}

/// A leaf's id in a node: the index of its block, above eight bits that mark its lanes.
#[derive(Clone, Copy)]
pub(in crate::bvh) struct LeafId(pub(in crate::bvh) u32);

impl LeafId {
    pub(super) fn new(block: u32, lanes: u32) -> Self {
        debug_assert!(
            block < 1 << 23 && (1..=0xff).contains(&lanes),
            "the id leaves the top bit free"
        );
        Self(block << 8 | lanes)
    }

    #[inline(always)]
    pub(in crate::bvh) fn block(self) -> u32 {
        self.0 >> 8
    }

    #[inline(always)]
    pub(in crate::bvh) fn lanes(self) -> u32 {
        self.0 & 0xff
    }
}

/// A leaf with its block looked up or unpacked.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub(crate) block: &'a TriangleBlock,
    /// A bit for each lane of the block that belongs to this leaf.
    pub(crate) lanes: u32,
}

impl Leaf<'_> {
    pub(super) fn bounds(&self) -> Aabb {
        let union =
            |union: Aabb, index| union.union(&padded_bounds(self.block.vertices.get(index)));
        let Aabb { min, max } = LaneIndices(self.lanes).fold(Aabb::EMPTY, union);
        // Adding zero turns -0 into +0: which of them a minimum picks depends on the CPU.
        Aabb::new(min + 0.0, max + 0.0)
    }
}

/// Packs leaves into blocks by best fit: each goes in the fullest recent block that has room.
#[derive(Default)]
pub(super) struct LeafPacker {
    /// Indexed by a number of free lanes: the last block that was left with that many.
    open: [Option<u32>; 8],
    pub(super) blocks: u32,
}

impl LeafPacker {
    /// The most blocks that `triangles` can take. A block is abandoned only for another that is
    /// equally full, whose last leaf didn't fit in the first. So an abandoned block holds at least
    /// five.
    pub(super) const fn max_blocks(triangles: usize) -> usize {
        triangles / 5 + 4
    }

    /// Allocates lanes for a leaf of one to eight triangles.
    pub(super) fn allocate(&mut self, len: usize) -> LeafId {
        debug_assert!((1..=8).contains(&len));
        let mut candidates = self.open.iter_mut().enumerate().skip(len);
        let (free, block) = candidates
            .find_map(|(free, block)| Some((free, block.take()?)))
            .unwrap_or((8, self.blocks));
        self.blocks = self.blocks.max(block + 1);
        if let Some(open) = self.open.get_mut(free - len) {
            *open = Some(block);
        }
        LeafId::new(block, ((1 << len) - 1) << (8 - free))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_never_share_a_lane_and_keep_within_the_bound() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let mut packer = LeafPacker::default();
            let mut taken = [0; 64];
            let mut triangles = 0;
            let sizes = [(); 3].map(|()| rng.usize(1..=8));
            for _ in 0..64 {
                let len = sizes[rng.usize(..3)];
                let leaf = packer.allocate(len);
                let lanes = &mut taken[leaf.block() as usize];
                assert_eq!((*lanes & leaf.lanes(), leaf.lanes().count_ones()), (0, len as u32));
                *lanes |= leaf.lanes();
                triangles += len;
                assert!(packer.blocks as usize <= LeafPacker::max_blocks(triangles));
            }
        }
    }
}
