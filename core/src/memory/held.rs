//! Keeps a caller's storage aligned, wherever its allocator put it.
//!
//! Rust promises a `Vec<u8>` no alignment. So an owned buffer is used from its first multiple of
//! four, and every sizing function leaves [`SLACK`] for that.

use core::{fmt, mem::needs_drop};

use super::{Storage, StorageMut};
use crate::error::{Buffer, Result};

/// The bytes that a size includes for reaching a multiple of four. Three would do, but sizes stay
/// multiples of four, so that a caller can cut several buffers from one.
pub(crate) const SLACK: usize = 4;

/// A size with its [`SLACK`]. Zero stays zero, since it stands for a size that is out of range.
pub(crate) const fn with_slack(bytes: usize) -> usize {
    if bytes == 0 { 0 } else { bytes.saturating_add(SLACK) }
}

/// Scratch, from its first multiple of four.
#[inline]
pub(crate) fn aligned(scratch: &mut [u8]) -> &mut [u8] {
    scratch.get_mut(padding(scratch)..).unwrap_or_default()
}

/// As [`aligned`], for reading what a call has left in its scratch.
#[inline]
pub(crate) fn aligned_ref(scratch: &[u8]) -> &[u8] {
    scratch.get(padding(scratch)..).unwrap_or_default()
}

#[inline]
fn padding(bytes: &[u8]) -> usize {
    bytes.as_ptr().addr().wrapping_neg() % 4
}

/// The bytes that are skipped at the start of a storage. A borrowed one lies where its caller chose,
/// so it is used as it is, and firmware pays nothing for this file. So is a type of a lesser alignment
/// than a pointer's, whose bytes lie within it and would change their padding as it moves.
#[inline]
fn skipped<S: Storage>(storage: &S) -> usize {
    if needs_drop::<S>() && align_of::<S>() >= 4 { padding(storage.bytes()) } else { 0 }
}

/// Moves a storage's contents from one offset to another.
fn shift<S: StorageMut>(storage: &mut S, from: usize, to: usize) {
    let bytes = storage.bytes_mut();
    if let Some(len) = bytes.len().checked_sub(from.max(to)).filter(|_| from != to) {
        bytes.copy_within(from..from + len, to);
    }
}

/// The storage of a long-lived type.
pub(crate) struct Held<S> {
    storage: S,
    /// Whether the contents start at the first multiple of four, and not at the first byte.
    is_padded: bool,
}

impl<S> Held<S> {
    /// Bytes that are used from their start: stored data, or a view of another storage.
    #[inline]
    pub(crate) const fn as_given(storage: S) -> Self {
        Self { storage, is_padded: false }
    }

    #[inline]
    pub(crate) fn into_inner(self) -> S {
        self.storage
    }
}

impl<S: Storage> Held<S> {
    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        self.storage.bytes().get(self.start()..).unwrap_or_default()
    }

    #[inline]
    fn start(&self) -> usize {
        if needs_drop::<S>() && self.is_padded { skipped(&self.storage) } else { 0 }
    }

    /// A clone of stored data. Its storage may be read-only, so the bytes can't be moved within it.
    pub(crate) fn clone_in_place(&self) -> Self
    where
        S: Clone,
    {
        let storage = self.storage.clone();
        assert!(
            skipped(&storage) == skipped(&self.storage),
            "the allocator misaligned a clone of stored data; copy `as_bytes` and use `from_vec`"
        );
        Self { storage, is_padded: self.is_padded }
    }
}

impl<S: StorageMut> Held<S> {
    /// Storage whose contents are yet to be written, or were written through a [`Growable`].
    #[inline]
    pub(crate) const fn new(storage: S) -> Self {
        Self { storage, is_padded: needs_drop::<S>() }
    }

    /// Gives stored data its slack, and moves it to a multiple of four.
    pub(crate) fn realigned(mut storage: S) -> Self
    where
        S: Extend<u8>,
    {
        storage.extend([0; SLACK]);
        let to = skipped(&storage);
        shift(&mut storage, 0, to);
        Self::new(storage)
    }

    #[inline]
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        let start = self.start();
        self.storage.bytes_mut().get_mut(start..).unwrap_or_default()
    }
}

impl<S: StorageMut + Clone> Clone for Held<S> {
    fn clone(&self) -> Self {
        let mut clone = Self { storage: self.storage.clone(), is_padded: self.is_padded };
        let to = clone.start();
        shift(&mut clone.storage, self.start(), to);
        clone
    }
}

impl<S: fmt::Debug> fmt::Debug for Held<S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.storage.fmt(out)
    }
}

/// A buffer that grows on demand if it can, and keeps its contents aligned as it moves.
pub(crate) struct Growable<'a, S> {
    storage: &'a mut S,
    extend: fn(&mut S, usize),
}

impl<'a, S: StorageMut> Growable<'a, S> {
    pub(crate) fn new(storage: &'a mut S) -> Self
    where
        S: Extend<u8>,
    {
        Self { storage, extend: |storage, more| storage.extend(core::iter::repeat_n(0, more)) }
    }

    /// A buffer that stays as it is.
    pub(crate) fn fixed(storage: &'a mut S) -> Self {
        Self { storage, extend: |_, _| {} }
    }

    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        let start = skipped(self.storage);
        self.storage.bytes_mut().get_mut(start..).unwrap_or_default()
    }

    /// Grows to `wanted` bytes, or as near as it can, and returns all its bytes.
    pub(crate) fn grow_towards(&mut self, wanted: usize) -> &mut [u8] {
        let from = skipped(self.storage);
        let mut had = None;
        // The buffer may move to where it has to skip more.
        while let Some(more @ 1..) = wanted.checked_sub(self.bytes().len())
            && wanted < u32::MAX as usize
            && had.replace(self.storage.bytes().len()) != had
        {
            (self.extend)(self.storage, more);
        }
        let to = skipped(self.storage);
        shift(self.storage, from, to);
        self.bytes()
    }

    /// As [`Self::grow_towards`], but fails if it can't reach `needed`.
    pub(crate) fn grow_to(&mut self, needed: usize, buffer: Buffer) -> Result<&mut [u8]> {
        let bytes = self.grow_towards(needed);
        buffer.check(bytes.len().min(u32::MAX as usize), needed).map(|()| bytes)
    }
}
