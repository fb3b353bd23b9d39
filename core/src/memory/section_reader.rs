//! Reads the records of baked data where they lie.

use bytemuck::Pod;

/// Reads the sections of baked data in place, front to back. A read gives `None` if the section is
/// truncated or misaligned.
pub(crate) struct SectionReader<'a>(pub(crate) &'a [u8]);

impl<'a> SectionReader<'a> {
    #[inline]
    pub(crate) fn read<T: Pod>(&mut self) -> Option<&'a T> {
        self.read_slice(1)?.first()
    }

    #[inline]
    pub(crate) fn read_slice<T: Pod>(&mut self, len: u32) -> Option<&'a [T]> {
        let (section, rest) =
            self.0.split_at_checked((len as usize).checked_mul(size_of::<T>())?)?;
        self.0 = rest;
        bytemuck::try_cast_slice(section).ok()
    }
}
