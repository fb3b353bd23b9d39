//! Buffers that grow

use core::{
    ffi::c_void,
    ops::{Deref, DerefMut},
};

use crate::ffi::{Memory, Out, Result, require};

/// Does what `realloc` does.
pub type tc_grow_fn =
    Option<extern "C" fn(data: Memory, bytes: usize, context: *mut c_void) -> Memory>;

/// Memory whose need depends on the level. With `grow` it may start as NULL. Without, it is fixed,
/// and `trailcast budget` measures the need. You free `data`, whether or not the call succeeds.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tc_buffer {
    /// It moves as it grows.
    pub data: Memory,
    /// How many bytes are there.
    pub capacity: usize,
    /// How many hold the result.
    pub used: usize,
    /// It may be NULL.
    pub grow: tc_grow_fn,
    /// For `grow`.
    pub context: *mut c_void,
}

/// A `tc_buffer` during a call. The caller's own is updated when this is dropped.
pub(crate) struct Growing {
    home: Out<tc_buffer>,
    pub(crate) buffer: tc_buffer,
    pub(crate) bytes: &'static mut [u8],
}

impl Growing {
    /// A buffer that doesn't hold `input`, which the call reads.
    pub(crate) fn apart_from(home: Out<tc_buffer>, input: &[u8]) -> Result<Self> {
        let buffer = home.as_input().get()?;
        let offset = input.as_ptr().addr().wrapping_sub(buffer.data.address());
        require(
            input.is_empty() || offset >= buffer.capacity,
            "an output",
            "apart from its input",
        )?;
        let is_new = buffer.capacity == 0 && buffer.data.is_null() && buffer.grow.is_some();
        // SAFETY: it is the caller's length for it, and the slice goes with `self`.
        let bytes = if is_new { &mut [] } else { unsafe { buffer.data.claim(buffer.capacity) }? };
        Ok(Self { home, buffer, bytes })
    }

    /// Two buffers that must not be the same one.
    pub(crate) fn pair([first, second]: [Out<tc_buffer>; 2], input: &[u8]) -> Result<[Self; 2]> {
        let data = [first.as_input().get()?.data, second.as_input().get()?.data];
        let are_apart = first != second && (data[0].is_null() || data[0] != data[1]);
        require(are_apart, "the scratch and the output", "two buffers")?;
        Ok([Self::apart_from(first, input)?, Self::apart_from(second, input)?])
    }

    /// Grows to at least `needed` bytes if it can. If not, the core finds it too small.
    pub(crate) fn grow_to(&mut self, needed: usize) {
        let tc_buffer { data, capacity, grow: Some(grow), context, .. } = self.buffer else {
            return;
        };
        if needed <= capacity {
            return;
        }
        // Growing by half keeps the copying linear.
        let wanted = needed.max(capacity.saturating_add(capacity / 2));
        self.bytes = &mut [];
        let grown = grow(data, wanted, context);
        if !grown.is_null() {
            self.buffer = tc_buffer { data: grown, capacity: wanted, ..self.buffer };
        }
        // SAFETY: the memory is what the caller gave, or what `grow` has put in its place. The
        // slice of the old memory was dropped first.
        self.bytes = unsafe { self.buffer.data.claim(self.buffer.capacity) }.unwrap_or_default();
    }
}

impl Drop for Growing {
    fn drop(&mut self) {
        _ = self.home.slot().and_then(|home| home.set(self.buffer));
    }
}

/// A buffer as the core takes one that grows.
pub(crate) struct Lent<'a>(pub(crate) &'a mut Growing);

impl Deref for Lent<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.bytes
    }
}

impl DerefMut for Lent<'_> {
    fn deref_mut(&mut self) -> &mut [u8] {
        self.0.bytes
    }
}

/// The core extends a buffer only for room, so the bytes themselves are dropped.
impl Extend<u8> for Lent<'_> {
    fn extend<I: IntoIterator<Item = u8>>(&mut self, more: I) {
        self.0.grow_to(self.0.bytes.len().saturating_add(more.into_iter().size_hint().0));
    }
}
