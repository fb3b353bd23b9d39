//! A mesh's leaves, and the blocks of eight triangles that hold them.
//!
//! A leaf is a run of lanes in one block. Small leaves share a block, so the builder can cut where
//! rays cost least and still leave few lanes empty.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};
use wide::i32x8;

use crate::{
    geometry::{Triangles, padded_bounds},
    math::{
        Aabb, Vec3,
        lanes::{Lanes, lane},
    },
    memory::NONE,
};

/// Up to eight triangles. Their corners are here, so a test reads nothing else.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    pub(crate) corners: Triangles,
    /// Each triangle's place in the caller's list, or [`NONE`].
    pub(crate) triangles: [u32; 8],
}

const _: () = assert!(size_of::<Block>() == 320);

impl Block {
    pub(super) const EMPTY: Self =
        Self { corners: Triangles([[[0.0; 8]; 3]; 3]), triangles: [NONE; 8] };

    /// A bit for each lane that holds a triangle.
    #[inline(always)]
    pub(super) fn used(&self) -> u32 {
        // Of the numbers that can be here, only `NONE` has its top bit set.
        i32x8::from_array(bytemuck::cast(self.triangles)).to_bitmask() ^ 0xff
    }

    /// The number and the corners of the triangle in a lane.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> (u32, [Vec3; 3]) {
        (lane(&self.triangles, index), self.corners.get(index))
    }

    /// The same for each triangle.
    pub(crate) fn into_triangles(self) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        Lanes(self.used()).map(move |index| self.get(index))
    }
}

/// What a node holds of a leaf: the number of its block, and then a bit for each of its lanes.
#[derive(Clone, Copy)]
pub(in crate::bvh) struct LeafId(pub(in crate::bvh) u32);

impl LeafId {
    pub(super) fn new(block: u32, lanes: u32) -> Self {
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

#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub(crate) block: &'a Block,
    /// A bit for each lane that is the leaf's.
    pub(crate) lanes: u32,
}

impl Leaf<'_> {
    pub(super) fn bounds(&self) -> Aabb {
        let union = |union: Aabb, index| union.union(&padded_bounds(self.block.corners.get(index)));
        let Aabb { min, max } = Lanes(self.lanes).fold(Aabb::EMPTY, union);
        // Adding zero turns -0 into +0: which of them a minimum picks depends on the CPU.
        Aabb::new(min + 0.0, max + 0.0)
    }
}

/// Gives each new leaf its lanes, in the fullest recent block that has room.
#[derive(Default)]
pub(super) struct Packer {
    /// The last block that was left with so many free lanes.
    open: [Option<u32>; 8],
    pub(super) blocks: u32,
}

impl Packer {
    /// The most blocks that so many triangles take. A block is given up only for another that is as
    /// full, whose last leaf didn't fit in it: so it holds at least five.
    pub(super) const fn max_blocks(triangles: usize) -> usize {
        triangles / 5 + 4
    }

    /// Places a leaf of one to eight triangles.
    pub(super) fn place(&mut self, len: usize) -> LeafId {
        let mut roomy = self.open.iter_mut().enumerate().skip(len);
        let (free, block) =
            roomy.find_map(|(free, block)| Some((free, block.take()?))).unwrap_or((8, self.blocks));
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
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let mut packer = Packer::default();
            let mut taken = [0; 64];
            let mut triangles = 0;
            let sizes = [(); 3].map(|()| random.usize(1..=8));
            for _ in 0..64 {
                let len = sizes[random.usize(..3)];
                let leaf = packer.place(len);
                let lanes = &mut taken[leaf.block() as usize];
                assert_eq!((*lanes & leaf.lanes(), leaf.lanes().count_ones()), (0, len as u32));
                (*lanes, triangles) = (*lanes | leaf.lanes(), triangles + len);
                assert!(packer.blocks as usize <= Packer::max_blocks(triangles));
            }
        }
    }
}
