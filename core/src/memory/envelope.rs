//! The first sixteen bytes of all baked data: its kind, version, length and checksum.

use core::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::{SectionReader, TaggedSections};
use crate::error::{Error, Result, require_intact};

#[cfg(target_endian = "big")]
compile_error!("baked data is little-endian and is used in place");

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Envelope {
    magic: [u8; 4],
    version: u32,
    /// The length in bytes, including the envelope.
    len: u32,
    /// The checksum of the words after the envelope.
    checksum: u32,
}

impl Envelope {
    pub(crate) const BLANK: Self = Self { magic: [0; 4], version: 0, len: 0, checksum: 0 };

    /// The prefix of `bytes` that their envelope covers. They must have passed
    /// [`StoredFormat::open`].
    #[inline]
    pub(crate) fn covered(bytes: &[u8]) -> &[u8] {
        let len = SectionReader(bytes).read::<Self>().map_or(0, |envelope| envelope.len);
        bytes.get(..len as usize).unwrap_or_default()
    }

    /// Checks what follows the parts of version 1, which had no tagged sections.
    pub(crate) fn check_sections(&self, sections: TaggedSections<'_>) -> Result<()> {
        require_intact(self.version > 1 || sections.0.is_empty(), "its sections are malformed")?;
        sections.check()
    }

    /// The version in the envelope of `bytes`, which must have passed [`StoredFormat::open`].
    pub(crate) fn version(bytes: &[u8]) -> u32 {
        SectionReader(bytes).read::<Self>().map_or(0, |envelope| envelope.version)
    }

    /// The checksum in the envelope of `bytes`, which must have passed [`StoredFormat::open`].
    pub(crate) fn checksum(bytes: &[u8]) -> u32 {
        SectionReader(bytes).read::<Self>().map_or(0, |envelope| envelope.checksum)
    }
}

const MIXER: u32 = 0x9e37_79b1;

/// A running checksum of 32-bit words. Each round is a bijection, so a change within any single
/// word is always detected.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checksum(pub(crate) u32);

impl Checksum {
    pub(crate) const START: Self = Self(0x811c_9dc5);

    /// Adds the whole words of `bytes`, and ignores any bytes left over.
    pub(crate) fn add(self, bytes: &[u8]) -> Self {
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        words.fold(self, Self::add_word)
    }

    #[inline(always)]
    fn add_word(self, word: u32) -> Self {
        Self((self.0 ^ word).wrapping_mul(MIXER).rotate_left(15))
    }
}

/// A checksum that is a sum of a term for each word, so that an edit can update it in the time of
/// the edit. Each term is a bijection of its word, so a change within one word is always detected.
///
/// This gives the terms of `bytes`, which start `offset` bytes into the data.
fn summed_checksum(bytes: &[u8], offset: usize) -> u32 {
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let (sum, _) = words.fold((0_u32, offset as u32), |(sum, offset), word| {
        let term = Checksum(offset.wrapping_mul(MIXER)).add_word(word).0.wrapping_mul(MIXER);
        (sum.wrapping_add(term), offset.wrapping_add(4))
    });
    sum
}

/// Edits data whose checksum is a sum, and keeps that checksum right.
pub(crate) struct SummedEditor<'a>(&'a mut [u8]);

impl SummedEditor<'_> {
    pub(crate) fn bytes(&self) -> &[u8] {
        self.0
    }

    /// Replaces the bytes at `offset`, which is past the envelope.
    pub(crate) fn write(&mut self, offset: usize, new: &[u8]) {
        let words = offset / 4 * 4..(offset + new.len()).next_multiple_of(4);
        let before = summed_checksum(&self.0[words.clone()], words.start);
        self.0[offset..][..new.len()].copy_from_slice(new);
        let after = summed_checksum(&self.0[words.clone()], words.start);
        let checksum = Envelope::checksum(self.0).wrapping_add(after).wrapping_sub(before);
        self.0[offset_of!(Envelope, checksum)..][..4].copy_from_slice(&checksum.to_le_bytes());
    }
}

/// A kind of baked data.
pub(crate) struct StoredFormat {
    pub(crate) magic: [u8; 4],
    /// The version that is written. Every earlier one is read too.
    pub(crate) version: u32,
    /// Whether the checksum is a sum, from version 2 on.
    pub(crate) is_summed: bool,
    /// The reason that [`Error::Damaged`] gives when the magic number differs.
    pub(crate) wrong_magic_message: &'static str,
}

impl StoredFormat {
    pub(crate) fn envelope(&self, len: usize, checksum: Checksum) -> Envelope {
        Envelope { magic: self.magic, version: self.version, len: len as u32, checksum: checksum.0 }
    }

    /// Checksums `bytes`, and writes the envelope over their start.
    pub(crate) fn seal(&self, bytes: &mut [u8]) {
        let len = bytes.len();
        debug_assert!(len.is_multiple_of(4), "the checksum covers only whole words");
        let (envelope, contents) = bytes.split_at_mut(size_of::<Envelope>());
        let checksum = self.checksum(self.version, contents);
        envelope.copy_from_slice(bytemuck::bytes_of(&self.envelope(len, checksum)));
    }

    fn checksum(&self, version: u32, contents: &[u8]) -> Checksum {
        match self.is_summed && version > 1 {
            true => Checksum(summed_checksum(contents, size_of::<Envelope>())),
            false => Checksum::START.add(contents),
        }
    }

    /// An editor of the data at the start of `bytes`. Data of an earlier version is sealed anew.
    pub(crate) fn editor<'a>(&self, bytes: &'a mut [u8]) -> SummedEditor<'a> {
        debug_assert!(self.is_summed);
        if Envelope::version(bytes) != self.version {
            let len = Envelope::covered(bytes).len();
            self.seal(&mut bytes[..len]);
        }
        SummedEditor(bytes)
    }

    /// Checks the envelope at the start of `bytes`, and returns the bytes that it covers.
    pub(crate) fn open<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8]> {
        const TRUNCATED: Error = Error::Damaged("it is cut short");
        require_intact(bytes.starts_with(&self.magic), self.wrong_magic_message)?;
        let envelope = bytes.get(..size_of::<Envelope>()).ok_or(TRUNCATED)?;
        let envelope: &Envelope = bytemuck::try_from_bytes(envelope).or(Err(Error::Misaligned))?;
        if !(1..=self.version).contains(&envelope.version) {
            return Err(Error::Version(envelope.version));
        }
        let covered = bytes.get(..envelope.len as usize).ok_or(TRUNCATED)?;
        let contents = covered.get(size_of::<Envelope>()..).ok_or(TRUNCATED)?;
        let matches = self.checksum(envelope.version, contents).0 == envelope.checksum;
        require_intact(matches && contents.len() % 4 == 0, "its checksum doesn't match")?;
        Ok(covered)
    }
}
