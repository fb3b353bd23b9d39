//! A typed range of a buffer, kept as an offset so that the buffer can move.

use core::{marker::PhantomData, ops::Range, slice::GetDisjointMutError};

use bytemuck::Pod;

/// Where `len` values of `T` lie in some buffer.
///
/// An extent that is out of range or misaligned reads as empty, so no access can panic. Its owner
/// checks the buffer once, up front, so that this doesn't happen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent<T> {
    offset: u32,
    len: u32,
    item: PhantomData<T>,
}

impl<T> Default for Extent<T> {
    fn default() -> Self {
        Self { offset: 0, len: 0, item: PhantomData }
    }
}

impl<T: Pod> Extent<T> {
    pub(crate) const fn new(offset: usize, len: usize) -> Self {
        const { assert!(align_of::<T>() <= 4, "stored types need at most 4-byte alignment") };
        Self { offset: offset as u32, len: len as u32, item: PhantomData }
    }

    pub(crate) const fn len(self) -> usize {
        self.len as usize
    }

    /// The byte offset of the first value.
    pub(crate) const fn offset(self) -> usize {
        self.offset as usize
    }

    /// The byte offset just past the last value.
    pub(crate) const fn end(self) -> usize {
        self.offset().wrapping_add(self.len().wrapping_mul(size_of::<T>()))
    }

    pub(crate) const fn with_len(self, len: usize) -> Self {
        Self::new(self.offset(), len)
    }

    #[inline]
    pub(crate) fn slice(self, bytes: &[u8]) -> &[T] {
        let bytes = bytes.get(self.offset()..self.end()).unwrap_or_default();
        bytemuck::try_cast_slice(bytes).unwrap_or_default()
    }

    /// One value, for less than the whole slice costs.
    #[inline(always)]
    pub(crate) fn get(self, bytes: &[u8], index: u32) -> Option<&T> {
        /// Being cold, it makes each check a branch, which is half the size of a conditional move.
        #[cold]
        fn out_of_buffer<T>() -> Option<T> {
            None
        }

        if index >= self.len {
            return None;
        }
        let start = self.with_len(index as usize).end();
        let value = bytes.get(start..start.wrapping_add(size_of::<T>()));
        let Some(value) = value else { return out_of_buffer() };
        let Ok(value) = bytemuck::try_from_bytes(value) else { return out_of_buffer() };
        Some(value)
    }

    #[inline]
    pub(crate) fn slice_mut(self, bytes: &mut [u8]) -> &mut [T] {
        cast_mut(bytes.get_mut(self.offset()..self.end()).unwrap_or_default())
    }

    /// Copies as many values as fit from an extent of another buffer.
    pub(crate) fn copy_from(self, bytes: &mut [u8], from: Self, from_bytes: &[u8]) {
        self.slice_mut(bytes).iter_mut().zip(from.slice(from_bytes)).for_each(|(to, it)| *to = *it);
    }

    /// The byte range for `get_disjoint_mut`. An empty extent gives `0..0`, since an empty range
    /// inside another would count as overlapping it.
    fn disjoint_range(self) -> Range<usize> {
        if self.len == 0 { 0..0 } else { self.offset()..self.end() }
    }
}

#[inline]
fn cast_mut<T: Pod>(bytes: &mut [u8]) -> &mut [T] {
    bytemuck::try_cast_slice_mut(bytes).unwrap_or_default()
}

/// A tuple of extents that don't overlap, borrowed from one buffer all at once.
pub(crate) trait SplitBorrow<'a> {
    type Slices;

    fn split(self, bytes: &'a mut [u8]) -> Self::Slices;
}

/// The bytes in some ranges, or none at all if any is out of bounds.
#[inline(always)]
fn carve<const N: usize>(bytes: &mut [u8], ranges: [Range<usize>; N]) -> [&mut [u8]; N]
where
    for<'a> [&'a mut [u8]; N]: Default,
{
    let parts = bytes.get_disjoint_mut(ranges);
    debug_assert!(!matches!(parts, Err(GetDisjointMutError::OverlappingIndices)));
    parts.unwrap_or_default()
}

/// Every pair of ranges is compared, which for many is too much code to repeat at each call.
#[inline(never)]
fn carve_many<const N: usize>(bytes: &mut [u8], ranges: [Range<usize>; N]) -> [&mut [u8]; N]
where
    for<'a> [&'a mut [u8]; N]: Default,
{
    carve(bytes, ranges)
}

macro_rules! split_tuple {
    ($($item:ident $index:tt),+) => {
        impl<'a, $($item: Pod),+> SplitBorrow<'a> for ($(Extent<$item>,)+) {
            type Slices = ($(&'a mut [$item],)+);

            #[inline]
            fn split(self, bytes: &'a mut [u8]) -> Self::Slices {
                let ranges = [$(self.$index.disjoint_range()),+];
                let mut parts =
                    if ranges.len() < 4 { carve(bytes, ranges) } else { carve_many(bytes, ranges) };
                ($(cast_mut(core::mem::take(&mut parts[$index])),)+)
            }
        }
    };
}

split_tuple!(A 0, B 1);
split_tuple!(A 0, B 1, C 2);
split_tuple!(A 0, B 1, C 2, D 3);
split_tuple!(A 0, B 1, C 2, D 3, E 4);
split_tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
split_tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
split_tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
split_tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8);
