//! A fixed-capacity vector in a storage. It inserts and removes in order, so its owner can keep it
//! sorted.
#![deny(clippy::indexing_slicing)]

use bytemuck::Pod;

use super::{Extent, Layout, Usage};
use crate::error::{Buffer, Error, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct StorageVec<T> {
    buffer: Buffer,
    slots: Extent<T>,
    len: u32,
    high_water: u32,
}

impl<T: Pod> StorageVec<T> {
    pub(crate) const fn new(buffer: Buffer, layout: &mut Layout, capacity: usize) -> Self {
        Self { buffer, slots: layout.take(capacity), len: 0, high_water: 0 }
    }

    pub(crate) fn usage(&self) -> Usage {
        let used = self.len as usize;
        let high_water = self.high_water as usize;
        Usage { used, high_water, capacity: self.slots.len() }
    }

    #[inline]
    pub(crate) fn slice<'a>(&self, bytes: &'a [u8]) -> &'a [T] {
        self.slots.with_len(self.len as usize).slice(bytes)
    }

    pub(crate) fn slice_mut<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [T] {
        self.slots.with_len(self.len as usize).slice_mut(bytes)
    }

    pub(crate) fn insert(&mut self, bytes: &mut [u8], index: usize, value: T) -> Result<()> {
        let had = self.slots.len();
        let len = self.len as usize;
        debug_assert!(index <= len && len <= had);
        let shifted = self.slots.slice_mut(bytes).get_mut(index..=len);
        let shifted = shifted.ok_or(Error::Full { buffer: self.buffer, had, needed: len + 1 })?;
        shifted.iter_mut().fold(value, |before, item| core::mem::replace(item, before));
        self.len += 1;
        self.high_water = self.high_water.max(self.len);
        Ok(())
    }

    pub(crate) fn check_room_for(&self, other: &Self) -> Result<()> {
        self.buffer.check(self.slots.len(), other.len as usize)
    }

    /// Becomes a copy of a vector that it has room for.
    pub(crate) fn copy_from(&mut self, bytes: &mut [u8], from: &Self, from_bytes: &[u8]) {
        self.slots.copy_from(bytes, from.slots.with_len(from.len as usize), from_bytes);
        self.len = from.len;
        self.high_water = self.high_water.max(from.len);
    }

    pub(crate) fn remove(&mut self, bytes: &mut [u8], index: usize) {
        debug_assert!(index < self.len as usize);
        if let Some([shifted @ .., last]) = self.slice_mut(bytes).get_mut(index..) {
            shifted.iter_mut().rfold(*last, |after, item| core::mem::replace(item, after));
            self.len -= 1;
        }
    }
}
