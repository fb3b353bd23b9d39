//! Where a long-lived type's tables lie in its storage.
//!
//! Laying out can't fail, and is `const`. So a sizing function and its constructor are the same
//! code, and firmware can size a static with it.

use bytemuck::Pod;

use super::{Arena, Extent, arena::padded};
use crate::error::{Buffer, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    capacity: usize,
    front: usize,
    back: usize,
}

impl Layout {
    /// A layout over no storage, for measuring.
    pub(crate) const MEASURE: Self = Self { capacity: 0, front: 0, back: 0 };

    /// A layout over a storage, if that has the bytes that a measure found to be `needed`.
    pub(crate) fn over(buffer: Buffer, storage: &[u8], needed: usize) -> Result<Self> {
        let arena = Arena::new(buffer, storage)?;
        arena.check_room(needed)?;
        Ok(Self { capacity: arena.room(), ..Self::MEASURE })
    }

    /// The bytes for all that was taken, and for a pool of so many more.
    pub(crate) const fn bytes_with(&self, pool_bytes: usize) -> usize {
        self.front.saturating_add(self.back).saturating_add(padded::<u8>(pool_bytes))
    }

    pub(crate) const fn take<T: Pod>(&mut self, len: usize) -> Extent<T> {
        let extent = Extent::new(self.front, len);
        self.front = self.front.saturating_add(padded::<T>(len));
        extent
    }

    /// Takes room just below what was last taken from the end.
    pub(crate) const fn take_back<T: Pod>(&mut self, len: usize) -> Extent<T> {
        self.back = self.back.saturating_add(padded::<T>(len));
        Extent::new(self.capacity.saturating_sub(self.back), len)
    }

    /// Makes what is taken next start on a cache line, if the storage does.
    pub(crate) const fn skip_to_cache_line(&mut self) {
        self.take::<u8>(self.front.wrapping_neg() % 64);
    }

    /// All that is left.
    pub(crate) const fn rest(&self) -> Extent<u8> {
        Extent::new(self.front, self.capacity.saturating_sub(self.bytes_with(0)))
    }
}

/// `usize::min`, which isn't `const`.
pub(crate) const fn least(left: usize, right: usize) -> usize {
    if left < right { left } else { right }
}

/// `usize::clamp`, likewise.
pub(crate) const fn within(value: usize, low: usize, high: usize) -> usize {
    if value < low { low } else { least(value, high) }
}

/// What a sizing function gives for a need: 0 if no buffer can meet it, so that a caller who
/// allocates that much gets the constructor's error and not the allocator's.
pub(crate) const fn addressable(bytes: usize) -> usize {
    if bytes < u32::MAX as usize & !3 { bytes } else { 0 }
}
