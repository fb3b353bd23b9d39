//! Assigns offsets to the tables in a long-lived type's storage.
//!
//! Laying out can't fail, and is `const`. So a sizing function and its constructor are the same
//! code, and firmware can size a static with it.

use bytemuck::Pod;

use super::{Arena, Extent, SLACK, arena::padded_bytes};
use crate::error::{Buffer, Result};

/// A double-ended bump allocator that only counts. Its sums saturate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    capacity: usize,
    front: usize,
    back: usize,
}

impl Layout {
    /// A layout over no storage, for measuring.
    pub(crate) const MEASURE: Self = Self { capacity: 0, front: 0, back: 0 };

    /// A layout over `storage`. Fails if that is misaligned, or smaller than the `needed` bytes
    /// that a pass with [`Self::MEASURE`] found.
    pub(crate) fn over(buffer: Buffer, storage: &[u8], needed: usize) -> Result<Self> {
        let arena = Arena::new(buffer, storage)?;
        arena.check_room(needed)?;
        // The slack stays unused, since a clone of the storage may need it.
        let capacity = arena.free_bytes().saturating_sub(SLACK).max(needed);
        Ok(Self { capacity, ..Self::MEASURE })
    }

    /// The bytes of all the tables taken so far, plus a pool of `pool_bytes`.
    pub(crate) const fn bytes_with(&self, pool_bytes: usize) -> usize {
        self.front.saturating_add(self.back).saturating_add(padded_bytes::<u8>(pool_bytes))
    }

    pub(crate) const fn take<T: Pod>(&mut self, len: usize) -> Extent<T> {
        let extent = Extent::new(self.front, len);
        self.front = self.front.saturating_add(padded_bytes::<T>(len));
        extent
    }

    /// Takes a table from the back, just below the last one taken there.
    pub(crate) const fn take_back<T: Pod>(&mut self, len: usize) -> Extent<T> {
        self.back = self.back.saturating_add(padded_bytes::<T>(len));
        Extent::new(self.capacity.saturating_sub(self.back), len)
    }

    /// Pads the front so that the next table starts on a cache line, if the storage does.
    pub(crate) const fn skip_to_cache_line(&mut self) {
        self.take::<u8>(self.front.wrapping_neg() % 64);
    }

    /// The bytes between the front and the back.
    pub(crate) const fn rest(&self) -> Extent<u8> {
        Extent::new(self.front, self.capacity.saturating_sub(self.bytes_with(0)))
    }
}

/// A `const` form of `usize::min`.
pub(crate) const fn const_min(left: usize, right: usize) -> usize {
    if left < right { left } else { right }
}

/// A `const` form of `usize::clamp`.
pub(crate) const fn const_clamp(value: usize, low: usize, high: usize) -> usize {
    if value < low { low } else { const_min(value, high) }
}

/// The result of a sizing function: `bytes` and their slack, or 0 if that is too many. A caller who
/// allocates 0 gets the constructor's error rather than the allocator's.
pub(crate) const fn size_to_allocate(bytes: usize) -> usize {
    addressable_or_zero(super::with_slack(bytes))
}

/// `bytes`, or 0 if 32-bit offsets can't address so many.
pub(crate) const fn addressable_or_zero(bytes: usize) -> usize {
    if bytes < u32::MAX as usize & !3 { bytes } else { 0 }
}
