//! A bump allocator over the host's one buffer.

/// The part of the buffer that is still free.
pub struct Arena<'a>(pub &'a mut [u8]);

impl<'a> Arena<'a> {
    /// Allocates `bytes` bytes, aligned to four. They hold whatever an earlier trial left.
    pub fn alloc(&mut self, bytes: usize) -> &'a mut [u8] {
        let piece = self.0.split_off_mut(..bytes.next_multiple_of(4));
        &mut piece.expect("the host's memory is too small for this level")[..bytes]
    }

    /// Allocates `len` values.
    pub fn alloc_values<T: bytemuck::Pod>(&mut self, len: usize) -> &'a mut [T] {
        bytemuck::cast_slice_mut(self.alloc(len * size_of::<T>()))
    }

    /// An arena over the free part, whose allocations are all freed when its borrow ends.
    pub fn scope(&mut self) -> Arena<'_> {
        Arena(self.0)
    }
}
