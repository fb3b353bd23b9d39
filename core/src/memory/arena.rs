//! A double-ended stack allocator over a caller's buffer, with a high-water mark.
//!
//! Two ends let two arrays of unknown length grow at once, and let a result outlive the working
//! set that made it.

use bytemuck::Pod;

use super::{Extent, SliceVec, Usage};
use crate::error::{Buffer, Error, Result};

/// The allocator's state. It hands out [`Extent`]s, and never borrows the buffer itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arena {
    /// The name that errors give to the buffer.
    buffer: Buffer,
    capacity: u32,
    /// Bytes in use at the front and at the back: multiples of four.
    front: u32,
    back: u32,
    high_water: u32,
}

/// The bytes in use at one end of an arena, saved in order to rewind to them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ArenaMark(u32);

/// The bytes that `len` values take, rounded up so that what follows is aligned.
pub(super) const fn padded_bytes<T>(len: usize) -> usize {
    len.saturating_mul(size_of::<T>()).saturating_add(3) & !3
}

impl Arena {
    pub(crate) fn new(buffer: Buffer, bytes: &[u8]) -> Result<Self> {
        if !bytes.is_empty() && !bytes.as_ptr().cast::<u32>().is_aligned() {
            return Err(Error::Misaligned);
        }
        let capacity = u32::try_from(bytes.len()).unwrap_or(u32::MAX);
        Ok(Self { buffer, capacity, front: 0, back: 0, high_water: 0 })
    }

    /// Whether `bytes` hold all that this arena hands out.
    pub(crate) fn fits(&self, bytes: &[u8]) -> bool {
        (self.capacity & !3) as usize <= bytes.len()
    }

    /// Fails unless `bytes` more would fit. The error gives the size that the whole buffer needs.
    pub(crate) fn check_room(&self, bytes: usize) -> Result<()> {
        if bytes <= self.free_bytes() { Ok(()) } else { Err(self.full_error(bytes)) }
    }

    /// The error for wanting `bytes` more than are in use.
    pub(crate) fn full_error(&self, bytes: usize) -> Error {
        let needed = self.used().saturating_add(padded_bytes::<u8>(bytes));
        Error::Full { buffer: self.buffer, had: self.capacity as usize, needed }
    }

    pub(crate) fn used(&self) -> usize {
        (self.front + self.back) as usize
    }

    /// The free bytes between the two ends.
    pub(crate) fn free_bytes(&self) -> usize {
        (self.capacity & !3) as usize - self.used()
    }

    pub(crate) fn usage(&self) -> Usage {
        let high_water = self.high_water as usize;
        let capacity = self.capacity as usize;
        Usage { used: self.used(), high_water, capacity }
    }

    /// Allocates `len` values at the front, without initialising them.
    pub(crate) fn take<T: Pod>(&mut self, len: usize) -> Result<Extent<T>> {
        let extent = Extent::new(self.front as usize, len);
        self.front += self.claim(padded_bytes::<T>(len))?;
        Ok(extent)
    }

    /// Allocates `len` values at the back, just below the last allocation there.
    pub(crate) fn take_back<T: Pod>(&mut self, len: usize) -> Result<Extent<T>> {
        self.back += self.claim(padded_bytes::<T>(len))?;
        Ok(Extent::new(self.back_offset(), len))
    }

    /// Checks that `bytes` more fit and raises the high-water mark. The caller moves its end.
    fn claim(&mut self, bytes: usize) -> Result<u32> {
        self.check_room(bytes)?;
        debug_assert!((self.used() | bytes).is_multiple_of(4), "both ends stay aligned");
        self.high_water = self.high_water.max((self.used() + bytes) as u32);
        Ok(bytes as u32)
    }

    /// The offset of the lowest byte allocated at the back.
    pub(crate) fn back_offset(&self) -> usize {
        ((self.capacity & !3) - self.back) as usize
    }

    /// `last`, the newest extent at the front, lengthened over all the free bytes. Nothing is
    /// allocated until [`Self::resize`] records the length that was used.
    pub(crate) fn with_free_space<T: Pod>(&self, last: Extent<T>) -> Extent<T> {
        debug_assert!(last.offset() <= self.front as usize, "the extent was freed");
        last.with_len((self.back_offset() - last.offset()) / size_of::<T>())
    }

    /// A vector that starts with the values of `last` and may grow to fill `slots`, which is
    /// usually the slice of [`Self::with_free_space`].
    pub(crate) fn slice_vec<'a, T: Pod>(
        &self,
        last: Extent<T>,
        slots: &'a mut [T],
    ) -> SliceVec<'a, T> {
        let other_bytes = last.offset() + self.back as usize;
        SliceVec::new(slots, last.len(), self.buffer, self.capacity as usize, other_bytes)
    }

    /// Changes the length of `last`, an extent at the front, and frees whatever was allocated after
    /// it there.
    pub(crate) fn resize<T: Pod>(&mut self, last: &mut Extent<T>, len: usize) -> Result<()> {
        debug_assert!(last.offset() <= self.front as usize, "the extent was freed");
        let mut resized = Self { front: last.offset() as u32, ..*self };
        *last = resized.take(len)?;
        *self = resized;
        Ok(())
    }

    pub(crate) fn mark(&self) -> ArenaMark {
        ArenaMark(self.front)
    }

    pub(crate) fn mark_back(&self) -> ArenaMark {
        ArenaMark(self.back)
    }

    /// Frees everything allocated at the front since `mark`.
    pub(crate) fn rewind(&mut self, mark: ArenaMark) {
        debug_assert!(mark.0 <= self.front, "the front was already rewound past the mark");
        self.front = mark.0;
    }

    /// Frees everything allocated at the back since `mark`.
    pub(crate) fn rewind_back(&mut self, mark: ArenaMark) {
        debug_assert!(mark.0 <= self.back, "the back was already rewound past the mark");
        self.back = mark.0;
    }

    /// Frees everything, and keeps the high-water mark.
    pub(crate) fn clear(&mut self) {
        self.front = 0;
        self.back = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::{Aligned, SplitBorrow};

    #[test]
    fn the_ends_meet_without_overlapping() {
        let mut bytes = Aligned([0; 22]);
        let mut arena = Arena::new(Buffer::BakeScratch, &bytes.0).unwrap();
        let front = arena.take::<u16>(3).unwrap();
        let back = arena.take_back::<u32>(3).unwrap();
        let (front, back) = (front, back).split(&mut bytes.0);
        front.fill(0x0101);
        back.fill(0x0202_0202);
        assert_eq!(bytes.0[4..10], [1, 1, 0, 0, 2, 2]);
        let full = Error::Full { buffer: Buffer::BakeScratch, had: 22, needed: 24 };
        assert_eq!(arena.take::<u8>(1).unwrap_err(), full);
    }

    #[test]
    fn rewinding_keeps_the_high_water_mark() {
        let mut arena = Arena::new(Buffer::BakeScratch, &Aligned([0; 64])[..]).unwrap();
        arena.take::<u32>(2).unwrap();
        let mark = arena.mark();
        arena.take::<u32>(10).unwrap();
        arena.rewind(mark);
        assert_eq!(arena.take::<u32>(1).unwrap().offset(), 8);
        assert_eq!((arena.usage().used, arena.usage().high_water), (12, 48));
    }

    #[test]
    fn a_vector_grows_to_the_back_and_then_reports_the_total_needed() {
        let mut bytes = Aligned([0; 24]);
        let mut arena = Arena::new(Buffer::BakeScratch, &bytes.0).unwrap();
        arena.take::<u32>(1).unwrap();
        arena.take_back::<u32>(2).unwrap();
        let list = arena.take::<u32>(0).unwrap();
        let mut vector = arena.slice_vec(list, arena.with_free_space(list).slice_mut(&mut bytes.0));
        assert_eq!([7, 8, 9].map(|value| vector.push(value).unwrap()), [0, 1, 2]);
        let full = Error::Full { buffer: Buffer::BakeScratch, had: 24, needed: 28 };
        assert_eq!(vector.push(10), Err(full));
        assert_eq!(*vector, [7, 8, 9]);
    }

    #[test]
    fn misaligned_and_absurd_requests_are_errors() {
        let bytes = Aligned([0; 16]);
        assert_eq!(Arena::new(Buffer::BakeScratch, &bytes[1..]).unwrap_err(), Error::Misaligned);
        assert!(
            Arena::new(Buffer::BakeScratch, &bytes.0).unwrap().take::<u32>(usize::MAX).is_err()
        );
    }
}
