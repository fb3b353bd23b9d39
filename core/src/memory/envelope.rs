//! The first sixteen bytes of all baked data: its kind, version, length and checksum.

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, Result, intact};

#[cfg(target_endian = "big")]
compile_error!("baked data is little-endian and is used in place");

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Envelope {
    magic: [u8; 4],
    version: u32,
    /// Bytes, the envelope's own included.
    len: u32,
    /// Of the words after the envelope.
    checksum: u32,
}

impl Envelope {
    pub(crate) const BLANK: Self = Self { magic: [0; 4], version: 0, len: 0, checksum: 0 };

    /// The part of checked `bytes` that the envelope at their start covers.
    #[inline]
    pub(crate) fn covered(bytes: &[u8]) -> &[u8] {
        let len = Reader(bytes).one::<Self>().map_or(0, |envelope| envelope.len);
        bytes.get(..len as usize).unwrap_or_default()
    }

    /// The checksum at the start of checked `bytes`.
    pub(crate) fn checksum(bytes: &[u8]) -> u32 {
        Reader(bytes).one::<Self>().map_or(0, |envelope| envelope.checksum)
    }
}

/// Each round is one to one, so a change within any single word always shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checksum(pub(crate) u32);

impl Checksum {
    pub(crate) const START: Self = Self(0x811c_9dc5);

    /// Takes in whole words of `bytes`.
    pub(crate) fn add(self, bytes: &[u8]) -> Self {
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        Self(words.fold(self.0, |sum, word| (sum ^ word).wrapping_mul(0x9e37_79b1).rotate_left(15)))
    }
}

/// A kind of baked data.
pub(crate) struct Format {
    pub(crate) magic: [u8; 4],
    pub(crate) version: u32,
    /// What to say of data of another kind.
    pub(crate) other_kind: &'static str,
}

impl Format {
    pub(crate) fn envelope(&self, len: usize, checksum: Checksum) -> Envelope {
        Envelope { magic: self.magic, version: self.version, len: len as u32, checksum: checksum.0 }
    }

    /// Writes the envelope over the start of `bytes`.
    pub(crate) fn seal(&self, bytes: &mut [u8]) {
        let len = bytes.len();
        let (envelope, contents) = bytes.split_at_mut(size_of::<Envelope>());
        let checksum = Checksum::START.add(contents);
        envelope.copy_from_slice(bytemuck::bytes_of(&self.envelope(len, checksum)));
    }

    /// Checks the envelope at the start of `bytes`, and returns the bytes that it covers.
    pub(crate) fn open<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8]> {
        const CUT: Error = Error::Damaged("it is cut short");
        intact(bytes.starts_with(&self.magic), self.other_kind)?;
        let envelope = bytes.get(..size_of::<Envelope>()).ok_or(CUT)?;
        let envelope: &Envelope = bytemuck::try_from_bytes(envelope).or(Err(Error::Misaligned))?;
        if envelope.version != self.version {
            return Err(Error::Version(envelope.version));
        }
        let covered = bytes.get(..envelope.len as usize).ok_or(CUT)?;
        let contents = covered.get(size_of::<Envelope>()..).ok_or(CUT)?;
        let matches = Checksum::START.add(contents).0 == envelope.checksum;
        intact(matches && contents.len() % 4 == 0, "its checksum doesn't match")?;
        Ok(covered)
    }
}

/// Cuts baked data into its sections, front to back.
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn one<T: Pod>(&mut self) -> Option<&'a T> {
        self.many(1)?.first()
    }

    #[inline]
    pub(crate) fn many<T: Pod>(&mut self, len: u32) -> Option<&'a [T]> {
        let (section, rest) =
            self.0.split_at_checked((len as usize).checked_mul(size_of::<T>())?)?;
        self.0 = rest;
        bytemuck::try_cast_slice(section).ok()
    }
}
