//! A pool of fixed slots with a free list, and generational handles to them.
#![deny(clippy::indexing_slicing)]

use core::{fmt, hash, marker::PhantomData};

use bytemuck::{Pod, Zeroable};

use super::{Extent, Layout, NONE, Usage};
use crate::error::{Buffer, Error, Result};

/// Names one object in the container that issued it. Once that object is gone the handle is
/// refused, even if its slot has been filled again.
pub struct Handle<Kind> {
    slot: u32,
    generation: u32,
    kind: PhantomData<fn() -> Kind>,
}

impl<Kind> Handle<Kind> {
    pub(crate) const fn new(slot: u32, generation: u32) -> Self {
        Self { slot, generation, kind: PhantomData }
    }

    pub(crate) const fn slot(self) -> u32 {
        self.slot
    }

    pub(crate) const fn generation(self) -> u32 {
        self.generation
    }

    /// The handle as a number, to store in a table or pass through a script.
    pub const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.slot as u64
    }

    /// The handle that [`Self::to_bits`] gave `bits` for. Zero is a handle that is always refused.
    pub const fn from_bits(bits: u64) -> Self {
        Self::new(bits as u32, (bits >> 32) as u32)
    }
}

// These are written out because a derive would require the same trait of `Kind`.
impl<Kind> Clone for Handle<Kind> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Kind> Copy for Handle<Kind> {}

impl<Kind> PartialEq for Handle<Kind> {
    fn eq(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl<Kind> Eq for Handle<Kind> {}

impl<Kind> hash::Hash for Handle<Kind> {
    fn hash<H: hash::Hasher>(&self, hasher: &mut H) {
        self.to_bits().hash(hasher);
    }
}

impl<Kind> fmt::Debug for Handle<Kind> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Handle({}v{})", self.slot, self.generation)
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct PoolSlot {
    /// Odd while the slot is filled.
    generation: u32,
    /// The next free slot. While the slot is filled, it is the owner's [link](Pool::link).
    next_free: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pool<T> {
    buffer: Buffer,
    slots: Extent<PoolSlot>,
    values: Extent<T>,
    /// The head of the list of slots that were filled and then freed.
    first_free: u32,
    len: u32,
    /// Slots from here on have never been written, so a new pool needs no clearing.
    high_water: u32,
}

impl<T: Pod> Pool<T> {
    pub(crate) const fn new(buffer: Buffer, layout: &mut Layout, capacity: usize) -> Self {
        let values = layout.take(capacity);
        let slots = layout.take(capacity);
        Self { buffer, slots, values, first_free: NONE, len: 0, high_water: 0 }
    }

    pub(crate) fn usage(&self) -> Usage {
        let used = self.len as usize;
        let high_water = self.high_water as usize;
        Usage { used, high_water, capacity: self.slots.len() }
    }

    pub(crate) fn insert<Kind>(&mut self, bytes: &mut [u8], value: T) -> Result<Handle<Kind>> {
        let had = self.slots.len();
        let is_fresh = self.first_free == NONE;
        debug_assert_eq!(is_fresh, self.len == self.high_water, "every freed slot is listed");
        let full = Error::Full { buffer: self.buffer, had, needed: had + 1 };
        let index = if is_fresh { self.high_water } else { self.first_free };
        *self.values.slice_mut(bytes).get_mut(index as usize).ok_or(full)? = value;
        let slot = self.slots.slice_mut(bytes).get_mut(index as usize).ok_or(full)?;
        if is_fresh {
            *slot = PoolSlot { generation: 0, next_free: NONE };
            self.high_water += 1;
        }
        debug_assert!(index < self.high_water);
        debug_assert!(slot.generation.is_multiple_of(2), "a filled slot is on the free list");
        self.first_free = slot.next_free;
        slot.generation += 1;
        self.len += 1;
        Ok(Handle::new(index, slot.generation))
    }

    /// The generation of a slot that has ever been filled. It is odd while the slot is filled.
    #[inline]
    pub(crate) fn generation(&self, bytes: &[u8], slot: u32) -> Option<u32> {
        Some(self.slots.with_len(self.high_water as usize).get(bytes, slot)?.generation)
    }

    /// Appends a slot of a saved pool, filled or free as its generation says, so that the handles
    /// of that pool mean the same in this one. The caller must have checked that there is room.
    pub(crate) fn restore_slot(&mut self, bytes: &mut [u8], generation: u32) {
        let Some(slot) = self.slots.slice_mut(bytes).get_mut(self.high_water as usize) else {
            return;
        };
        *slot = PoolSlot { generation, next_free: self.first_free };
        if generation.is_multiple_of(2) {
            self.first_free = self.high_water;
        } else {
            self.len += 1;
        }
        self.high_water += 1;
    }

    /// Fails unless there is a slot for each that `other` has ever filled.
    pub(crate) fn check_room_for(&self, other: &Self) -> Result<()> {
        self.buffer.check(self.slots.len(), other.high_water as usize)
    }

    /// Becomes a copy of a pool that it has room for, whose handles then mean the same here.
    pub(crate) fn copy_from(&mut self, bytes: &mut [u8], from: &Self, from_bytes: &[u8]) {
        self.slots.copy_from(bytes, from.slots.with_len(from.high_water as usize), from_bytes);
        self.values.copy_from(bytes, from.used_values(), from_bytes);
        *self = Self { slots: self.slots, values: self.values, ..*from };
    }

    pub(crate) fn remove<Kind>(&mut self, bytes: &mut [u8], handle: Handle<Kind>) -> Result<T> {
        let value = *self.get(bytes, handle)?;
        let slot =
            self.slots.slice_mut(bytes).get_mut(handle.slot as usize).ok_or(Error::StaleHandle)?;
        *slot =
            PoolSlot { generation: handle.generation.wrapping_add(1), next_free: self.first_free };
        debug_assert!(0 < self.len && self.len <= self.high_water);
        debug_assert_ne!(self.first_free, handle.slot, "the slot is already free");
        self.first_free = handle.slot;
        self.len -= 1;
        Ok(value)
    }

    pub(crate) fn get<'a, Kind>(&self, bytes: &'a [u8], handle: Handle<Kind>) -> Result<&'a T> {
        let current = self.handle_at(bytes, handle.slot).filter(|&current| current == handle);
        current.and(self.value(bytes, handle.slot)).ok_or(Error::StaleHandle)
    }

    /// The handle of the value in `slot`, unless the slot is free.
    #[inline]
    pub(crate) fn handle_at<Kind>(&self, bytes: &[u8], slot: u32) -> Option<Handle<Kind>> {
        let generation = self.generation(bytes, slot)?;
        (generation % 2 == 1).then_some(Handle::new(slot, generation))
    }

    /// The word that a filled slot has to spare, for a linked list of the owner's.
    #[inline]
    pub(crate) fn link(&self, bytes: &[u8], slot: u32) -> u32 {
        self.slots.get(bytes, slot).map_or(NONE, |slot| slot.next_free)
    }

    pub(crate) fn set_link(&self, bytes: &mut [u8], slot: u32, link: u32) {
        debug_assert!(self.handle_at::<()>(bytes, slot).is_some(), "it would cut the free list");
        if let Some(slot) = self.slots.slice_mut(bytes).get_mut(slot as usize) {
            slot.next_free = link;
        }
    }

    /// The values by slot. Those of free slots are garbage, so the caller must know which are
    /// filled.
    #[inline]
    pub(crate) fn values<'a>(&self, bytes: &'a [u8]) -> &'a [T] {
        self.values.slice(bytes)
    }

    /// The value in a slot, filled or not.
    #[inline(always)]
    pub(crate) fn value<'a>(&self, bytes: &'a [u8], slot: u32) -> Option<&'a T> {
        self.values.get(bytes, slot)
    }

    /// Where the values of all the slots that were ever filled lie.
    pub(crate) fn used_values(&self) -> Extent<T> {
        self.values.with_len(self.high_water as usize)
    }

    pub(crate) fn values_mut<'a>(&self, bytes: &'a mut [u8]) -> &'a mut [T] {
        self.values.slice_mut(bytes)
    }

    /// The filled slots, in slot order.
    pub(crate) fn iter<Kind>(
        self,
        bytes: &[u8],
    ) -> impl Iterator<Item = (Handle<Kind>, &T)> + Clone {
        let slots = (0..self.high_water).zip(self.values(bytes));
        slots.filter_map(move |(slot, value)| Some((self.handle_at(bytes, slot)?, value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Aligned;

    #[test]
    fn a_reused_slot_refuses_its_old_handle() {
        let bytes = &mut Aligned([0xff; 24]).0;
        let mut layout = Layout::over(Buffer::SceneStorage, bytes, 0).unwrap();
        let mut pool = Pool::<u32>::new(Buffer::Shapes, &mut layout, 2);
        assert_eq!(
            pool.get(bytes, Handle::<()>::from_bits(u64::MAX << 32)),
            Err(Error::StaleHandle)
        );

        let [first, second] = [10, 20].map(|value| pool.insert::<()>(bytes, value).unwrap());
        let full = Error::Full { buffer: Buffer::Shapes, had: 2, needed: 3 };
        assert_eq!(pool.insert::<()>(bytes, 30), Err(full));

        assert_eq!(pool.remove(bytes, first), Ok(10));
        let third = pool.insert::<()>(bytes, 30).unwrap();
        assert_eq!(third.slot(), first.slot());
        assert_eq!(pool.remove(bytes, first), Err(Error::StaleHandle));
        assert_eq!([second, third].map(|handle| *pool.get(bytes, handle).unwrap()), [20, 30]);
        assert_eq!(pool.usage().high_water, 2);
    }
}
