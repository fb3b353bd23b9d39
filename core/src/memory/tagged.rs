//! Tagged sections: the part of baked data that can grow without a new format version.
//!
//! A section is a tag of four letters, a length in bytes, and that many bytes. A reader passes over
//! a section that it doesn't know, unless the tag starts with a capital, which makes it required.
#![deny(clippy::indexing_slicing)]

use bytemuck::{Pod, Zeroable};

use super::SectionReader;
use crate::error::{Error, Result};

/// The most sections that a tile or a set has, so that finding one takes constant time.
const MAX_SECTIONS: usize = 64;

/// The name of a section.
pub(crate) type SectionTag = [u8; 4];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SectionHeader {
    pub(crate) tag: SectionTag,
    /// The bytes that follow the header: a multiple of four.
    pub(crate) len: u32,
}

/// A run of sections, read in place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TaggedSections<'a>(pub(crate) &'a [u8]);

impl<'a> TaggedSections<'a> {
    /// Checks that the sections fill their bytes. No section of today's formats is required, so any
    /// that is required is unknown.
    pub(crate) fn check(mut self) -> Result<()> {
        for _ in 0..MAX_SECTIONS {
            match self.take_first() {
                Some((tag @ [b'A'..=b'Z', ..], _)) => return Err(Error::UnknownSection(tag)),
                Some(_) => {}
                None => break,
            }
        }
        if self.0.is_empty() { Ok(()) } else { Err(Error::Damaged("its sections are malformed")) }
    }

    /// The bytes of the first section with this tag.
    pub(crate) fn find(mut self, wanted: SectionTag) -> Option<&'a [u8]> {
        loop {
            let (tag, contents) = self.take_first()?;
            if tag == wanted {
                return Some(contents);
            }
        }
    }

    /// A section that is an array of `T`. One that isn't there is empty.
    pub(crate) fn array<T: Pod>(self, tag: SectionTag) -> Result<&'a [T]> {
        let Some(contents) = self.find(tag) else { return Ok(&[]) };
        bytemuck::try_cast_slice(contents).or(Err(Error::Damaged("a section is cut short")))
    }

    #[inline(never)]
    fn take_first(&mut self) -> Option<(SectionTag, &'a [u8])> {
        let mut reader = SectionReader(self.0);
        let header: &SectionHeader = reader.read()?;
        let (contents, rest) = reader.0.split_at_checked(header.len as usize)?;
        header.len.is_multiple_of(4).then(|| {
            self.0 = rest;
            (header.tag, contents)
        })
    }
}

/// Writes sections while they fit, and counts their bytes regardless. So the code that writes a
/// file's sections also sizes them, over no bytes.
#[derive(Debug, Default)]
pub(crate) struct TaggedWriter<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl<'a> TaggedWriter<'a> {
    pub(crate) fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, len: 0 }
    }

    /// The bytes that the sections so far take.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Adds a section of `count` items, and returns them to be filled in. There are none if the
    /// section doesn't fit. Padding is zeros.
    pub(crate) fn add<T: Pod>(&mut self, tag: SectionTag, count: usize) -> &mut [T] {
        let items_len = count.saturating_mul(size_of::<T>());
        let len = items_len.checked_next_multiple_of(4).unwrap_or(usize::MAX);
        let start = self.len;
        self.len = start.saturating_add(size_of::<SectionHeader>()).saturating_add(len);
        let Some(section) = self.bytes.get_mut(start..self.len) else { return &mut [] };
        let (header, contents) = section.split_at_mut(size_of::<SectionHeader>());
        header.copy_from_slice(bytemuck::bytes_of(&SectionHeader { tag, len: len as u32 }));
        let (items, padding) = contents.split_at_mut(items_len);
        padding.fill(0);
        bytemuck::try_cast_slice_mut(items).unwrap_or_default()
    }

    /// Adds a section with these items, and returns them as [`Self::add`] does.
    pub(crate) fn collect<T: Pod>(
        &mut self,
        tag: SectionTag,
        items: impl Iterator<Item = T> + Clone,
    ) -> &mut [T] {
        let stored = self.add(tag, items.clone().count());
        stored.iter_mut().zip(items).for_each(|(copy, item)| *copy = item);
        stored
    }

    /// Copies all the sections of other data, but for any with one tag.
    pub(crate) fn copy_all_but(&mut self, unwanted: SectionTag, mut from: TaggedSections<'_>) {
        while let Some((tag, contents)) = from.take_first() {
            if tag != unwanted {
                self.collect(tag, contents.iter().copied());
            }
        }
    }

    /// Copies a section of other data, if that has it.
    pub(crate) fn copy(&mut self, tag: SectionTag, from: TaggedSections<'_>) {
        if let Some(contents) = from.find(tag) {
            self.collect(tag, contents.iter().copied());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use super::*;

    fn written(write: impl Fn(&mut TaggedWriter<'_>)) -> Vec<u8> {
        let mut measure = TaggedWriter::default();
        write(&mut measure);
        let mut bytes = vec![0xff; measure.len()];
        write(&mut TaggedWriter::new(&mut bytes));
        bytes
    }

    #[test]
    fn a_section_is_its_tag_its_length_and_its_padded_bytes() {
        let bytes = written(|writer| {
            writer.collect(*b"ones", [1_u8; 5].into_iter());
            writer.add::<u32>(*b"none", 0);
        });
        assert_eq!(bytes, *b"ones\x08\0\0\0\x01\x01\x01\x01\x01\0\0\0none\0\0\0\0");
        let sections = TaggedSections(&bytes);
        assert_eq!(sections.check(), Ok(()));
        assert_eq!(sections.array::<u32>(*b"ones"), Ok(&[0x0101_0101, 1][..]));
        assert_eq!([*b"none", *b"else"].map(|tag| sections.find(tag)), [Some(&[][..]), None]);
        assert!(sections.array::<[u32; 3]>(*b"ones").is_err());
    }

    #[test]
    fn a_required_section_is_refused_by_name() {
        let bytes = written(|writer| {
            writer.add::<u32>(*b"soon", 0);
            writer.add::<u32>(*b"Next", 0);
        });
        assert_eq!(TaggedSections(&bytes).check(), Err(Error::UnknownSection(*b"Next")));
    }

    #[test]
    fn sections_that_are_cut_short_unpadded_or_too_many_are_damaged() {
        let many =
            |count| written(|writer| (0..count).for_each(|_| _ = writer.add::<u8>(*b"many", 0)));
        assert_eq!(TaggedSections(&many(MAX_SECTIONS)).check(), Ok(()));
        for bytes in
            [many(MAX_SECTIONS + 1), b"long\x08\0\0\0abcd".into(), b"tiny\x01\0\0\0a".into()]
        {
            assert!(matches!(TaggedSections(&bytes).check(), Err(Error::Damaged(_))));
        }
    }
}
