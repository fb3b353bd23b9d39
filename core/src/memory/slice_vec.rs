//! A vector over a slice of an arena.

use core::ops::{Deref, DerefMut};

use crate::error::{Buffer, Error, Result};

/// A vector that grows within `slots`. When they run out, the error gives the sizes of the whole
/// buffer that they are part of.
pub(crate) struct SliceVec<'a, T> {
    slots: &'a mut [T],
    len: usize,
    buffer: Buffer,
    buffer_bytes: usize,
    /// The bytes that the buffer's other allocations take.
    other_bytes: usize,
}

impl<'a, T: Copy> SliceVec<'a, T> {
    pub(super) fn new(
        slots: &'a mut [T],
        len: usize,
        buffer: Buffer,
        buffer_bytes: usize,
        other_bytes: usize,
    ) -> Self {
        debug_assert!(len <= slots.len());
        Self { slots, len, buffer, buffer_bytes, other_bytes }
    }

    /// Appends `value` and returns its index.
    #[inline]
    pub(crate) fn push(&mut self, value: T) -> Result<usize> {
        let Some(slot) = self.slots.get_mut(self.len) else { return Err(self.full_error()) };
        *slot = value;
        self.len += 1;
        Ok(self.len - 1)
    }

    #[cold]
    fn full_error(&self) -> Error {
        let needed = self.other_bytes + ((self.len + 1) * size_of::<T>()).next_multiple_of(4);
        Error::Full { buffer: self.buffer, had: self.buffer_bytes, needed }
    }
}

impl<T> Deref for SliceVec<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.slots.get(..self.len).unwrap_or_default()
    }
}

impl<T> DerefMut for SliceVec<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.slots.get_mut(..self.len).unwrap_or_default()
    }
}
