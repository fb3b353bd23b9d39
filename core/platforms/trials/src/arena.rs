//! The host's one buffer, handed out in pieces.

/// What is left of it.
pub struct Memory<'a>(pub &'a mut [u8]);

impl<'a> Memory<'a> {
    /// So many bytes, at a multiple of four. They hold whatever an earlier trial left.
    pub fn take(&mut self, bytes: usize) -> &'a mut [u8] {
        let piece = self.0.split_off_mut(..bytes.next_multiple_of(4));
        &mut piece.expect("the host's memory is too small for this level")[..bytes]
    }

    /// So many values.
    pub fn take_values<T: bytemuck::Pod>(&mut self, len: usize) -> &'a mut [T] {
        bytemuck::cast_slice_mut(self.take(len * size_of::<T>()))
    }

    /// The same memory, of which all that is taken comes back afterwards.
    pub fn lend(&mut self) -> Memory<'_> {
        Memory(self.0)
    }
}
