//! A compacting heap for copies of meshes, tiles and drawn geometry, with one block for each slot
//! of a pool.
//!
//! Owners find a block through its slot, so blocks are free to move. When no gap is wide enough the
//! heap is compacted, so a block fits whenever the free bytes add up.

use bytemuck::{Pod, Zeroable};

use super::{Extent, Layout, NONE, SplitBorrow, Usage};
use crate::error::{Buffer, Result};

/// A block's byte range, and the slots of its neighbours in a list that is in address order.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct HeapEntry {
    start: u32,
    len: u32,
    previous: u32,
    next: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Heap {
    buffer: Buffer,
    /// Indexed by slot. The entry of a slot without a block is garbage.
    blocks: Extent<HeapEntry>,
    space: Extent<u8>,
    /// The slots of the lowest and the highest block, or [`NONE`].
    first: u32,
    last: u32,
    used: u32,
    high_water: u32,
}

impl Heap {
    /// Takes a table for `slots` blocks, and then all that is left of the layout. So a heap must be
    /// laid out last.
    pub(crate) const fn new(buffer: Buffer, layout: &mut Layout, slots: usize) -> Self {
        let blocks = layout.take(slots);
        let space = layout.rest();
        Self { buffer, blocks, space, first: NONE, last: NONE, used: 0, high_water: 0 }
    }

    pub(crate) fn usage(&self) -> Usage {
        let used = self.used as usize;
        let high_water = self.high_water as usize;
        Usage { used, high_water, capacity: self.space.len() }
    }

    /// Fails unless `len` bytes fit once `freed` have been given back.
    pub(crate) fn check_room(&self, len: usize, freed: usize) -> Result<()> {
        debug_assert!(freed <= self.used as usize);
        let had = self.space.len();
        let needed = (self.used as usize - freed).saturating_add(len);
        self.buffer.check(had, needed)
    }

    /// Copies `data`, a multiple of four bytes, into a new block for `slot`.
    pub(crate) fn store(&mut self, bytes: &mut [u8], slot: u32, data: &[u8]) -> Result<()> {
        self.reserve(bytes, slot, data.len()).map(|block| block.copy_from_slice(data))
    }

    /// Allocates an uninitialised block for `slot`, which has none. `len` is a multiple of four.
    pub(crate) fn reserve<'a>(
        &mut self,
        bytes: &'a mut [u8],
        slot: u32,
        len: usize,
    ) -> Result<&'a mut [u8]> {
        debug_assert!((slot as usize) < self.blocks.len());
        self.check_room(len, 0)?;
        let len = len as u32;
        debug_assert!(len.is_multiple_of(4), "blocks stay aligned");
        let (blocks, space) = (self.blocks, self.space).split(bytes);
        let previous = self.find_gap(blocks, len).unwrap_or_else(|| self.compact(blocks, space));
        let start = end_of(blocks, previous);
        let next = core::mem::replace(self.next_link(blocks, previous), slot);
        debug_assert!(previous != slot && next != slot, "the slot already has a block");
        debug_assert_eq!(*self.previous_link(blocks, next), previous, "links are mutual");
        debug_assert!(
            start + len <= blocks.get(next as usize).map_or(space.len() as u32, |next| next.start),
            "the block fits its gap"
        );
        *self.previous_link(blocks, next) = slot;
        blocks[slot as usize] = HeapEntry { start, len, previous, next };
        self.used += len;
        self.high_water = self.high_water.max(self.used);
        Ok(&mut space[start as usize..][..len as usize])
    }

    /// Frees the block of `slot`, which must have one.
    pub(crate) fn free(&mut self, bytes: &mut [u8], slot: u32) {
        debug_assert!((slot as usize) < self.blocks.len());
        let blocks = self.blocks.slice_mut(bytes);
        let Some(&HeapEntry { len, previous, next, .. }) = blocks.get(slot as usize) else {
            return;
        };
        debug_assert_eq!(*self.next_link(blocks, previous), slot, "the slot has no block");
        debug_assert_eq!(*self.previous_link(blocks, next), slot, "links are mutual");
        *self.next_link(blocks, previous) = next;
        *self.previous_link(blocks, next) = previous;
        self.used -= len;
        debug_assert_eq!(self.first == NONE, self.last == NONE);
    }

    pub(crate) fn check_room_for(&self, other: &Self) -> Result<()> {
        self.buffer.check(self.space.len(), other.used as usize)
    }

    /// Replaces all the blocks with those of a heap that it has room for.
    pub(crate) fn copy_from(
        &mut self,
        bytes: &mut [u8],
        from: &Self,
        from_bytes: &[u8],
    ) -> Result<()> {
        *self = Self { first: NONE, last: NONE, used: 0, ..*self };
        let mut slot = from.first;
        while let Some(block) = from.blocks.slice(from_bytes).get(slot as usize) {
            self.store(bytes, slot, from.block(from_bytes, slot))?;
            slot = block.next;
        }
        Ok(())
    }

    /// A view of all the blocks, which is cheaper than [`Self::block`] for many lookups.
    #[inline]
    pub(crate) fn blocks<'a>(&self, bytes: &'a [u8]) -> HeapBlocks<'a> {
        HeapBlocks { blocks: self.blocks.slice(bytes), space: self.space.slice(bytes) }
    }

    #[inline]
    pub(crate) fn block<'a>(&self, bytes: &'a [u8], slot: u32) -> &'a [u8] {
        let Some(block) = self.blocks.get(bytes, slot) else { return &[] };
        let start = self.space.offset().wrapping_add(block.start as usize);
        Extent::new(start, block.len as usize).slice(bytes)
    }

    pub(crate) fn block_mut<'a>(&self, bytes: &'a mut [u8], slot: u32) -> &'a mut [u8] {
        self.blocks(bytes).extent(slot).slice_mut(self.space.slice_mut(bytes))
    }

    /// The slot of a block that is followed by `len` free bytes, or [`NONE`] for a gap at the
    /// start. The search runs from the end, so filling an empty heap takes linear time.
    fn find_gap(&self, blocks: &[HeapEntry], len: u32) -> Option<u32> {
        let mut previous = self.last;
        let mut gap_end = self.space.len() as u32;
        while gap_end - end_of(blocks, previous) < len {
            let block = blocks.get(previous as usize)?;
            previous = block.previous;
            gap_end = block.start;
        }
        Some(previous)
    }

    /// Slides every block down to close the gaps, and returns the slot of the last.
    fn compact(&self, blocks: &mut [HeapEntry], space: &mut [u8]) -> u32 {
        let mut slot = self.first;
        let mut end = 0;
        while let Some(block) = blocks.get_mut(slot as usize) {
            debug_assert!(end <= block.start, "the list is in address order");
            let from = block.start as usize;
            space.copy_within(from..from + block.len as usize, end as usize);
            block.start = end;
            slot = block.next;
            end += block.len;
        }
        debug_assert_eq!(end, self.used, "the list holds every block");
        self.last
    }

    /// The `next` link of `slot`, or the list's head for [`NONE`].
    fn next_link<'a>(&'a mut self, blocks: &'a mut [HeapEntry], slot: u32) -> &'a mut u32 {
        blocks.get_mut(slot as usize).map_or(&mut self.first, |block| &mut block.next)
    }

    /// The `previous` link of `slot`, or the list's tail for [`NONE`].
    fn previous_link<'a>(&'a mut self, blocks: &'a mut [HeapEntry], slot: u32) -> &'a mut u32 {
        blocks.get_mut(slot as usize).map_or(&mut self.last, |block| &mut block.previous)
    }
}

/// A read-only view of a heap's blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HeapBlocks<'a> {
    blocks: &'a [HeapEntry],
    space: &'a [u8],
}

impl<'a> HeapBlocks<'a> {
    #[inline]
    pub(crate) fn get(&self, slot: u32) -> &'a [u8] {
        self.extent(slot).slice(self.space)
    }

    #[inline]
    fn extent(&self, slot: u32) -> Extent<u8> {
        let block = self.blocks.get(slot as usize);
        block.map_or(Extent::default(), |block| {
            Extent::new(block.start as usize, block.len as usize)
        })
    }
}

/// The offset just past the block of `slot`, or 0 for [`NONE`].
fn end_of(blocks: &[HeapEntry], slot: u32) -> u32 {
    blocks.get(slot as usize).map_or(0, |block| block.start + block.len)
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;

    #[test]
    fn blocks_survive_churn_and_fit_whenever_the_free_bytes_add_up() {
        let mut rng = fastrand::Rng::with_seed(1);
        let bytes = &mut vec![0xff; 8 * size_of::<HeapEntry>() + 200];
        let mut layout = Layout::over(Buffer::NavMeshStorage, bytes, bytes.len()).unwrap();
        let mut heap = Heap::new(Buffer::TilePool, &mut layout, 8);
        let mut model: [Option<Vec<u8>>; 8] = Default::default();
        for _ in 0..5000 {
            let slot = rng.usize(..8);
            if model[slot].take().is_some() {
                heap.free(bytes, slot as u32);
            } else {
                let data: Vec<u8> = (0..4 * rng.usize(..20)).map(|_| rng.u8(..)).collect();
                let needed = data.len() + model.iter().flatten().map(Vec::len).sum::<usize>();
                let stored = heap.store(bytes, slot as u32, &data);
                assert_eq!(stored.is_ok(), needed <= 200);
                model[slot] = stored.ok().map(|()| data);
            }
            for (slot, data) in (0..).zip(&model) {
                assert!(data.as_ref().is_none_or(|data| heap.block(bytes, slot) == data));
            }
        }
        assert_eq!(heap.usage().high_water, 200);
    }
}
