//! Finds a pool's slots by key: a hash table whose chains run through the slots' own numbers.
#![deny(clippy::indexing_slicing)]

use super::{Extent, Layout, NONE, Split};

/// Spreads a key's bits over the whole word, one to one.
#[inline]
pub(crate) const fn scramble(key: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let spread = key.wrapping_mul(GOLDEN_RATIO);
    (spread ^ spread >> 32).wrapping_mul(GOLDEN_RATIO)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Index {
    buckets: Extent<u32>,
    chains: Extent<u32>,
}

impl Index {
    /// The index must be [cleared](Self::clear) before use.
    pub(crate) const fn new(layout: &mut Layout, slots: usize) -> Self {
        Self { buckets: layout.take(slots), chains: layout.take(slots) }
    }

    pub(crate) fn clear(&self, bytes: &mut [u8]) {
        self.buckets.of_mut(bytes).fill(NONE);
    }

    #[inline]
    fn bucket(&self, key: u64) -> usize {
        (((scramble(key) >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    pub(crate) fn insert(&self, bytes: &mut [u8], key: u64, slot: u32) {
        let (buckets, chains) = (self.buckets, self.chains).split(bytes);
        if let Some((first, next)) =
            buckets.get_mut(self.bucket(key)).zip(chains.get_mut(slot as usize))
        {
            *next = core::mem::replace(first, slot);
        }
    }

    pub(crate) fn remove(&self, bytes: &mut [u8], key: u64, slot: u32) {
        let (buckets, chains) = (self.buckets, self.chains).split(bytes);
        let after = chains.get(slot as usize).map_or(NONE, |&next| next);
        let mut link = buckets.get_mut(self.bucket(key));
        while let Some(next) = link {
            if *next == slot {
                *next = after;
                return;
            }
            let next = *next as usize;
            link = chains.get_mut(next);
        }
    }

    /// The slot inserted under `key`, told from others in its bucket by `has_key`.
    #[inline]
    pub(crate) fn find(
        &self,
        bytes: &[u8],
        key: u64,
        has_key: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let chains = self.chains.of(bytes);
        let mut slot = *self.buckets.of(bytes).get(self.bucket(key))?;
        loop {
            let next = *chains.get(slot as usize)?;
            if has_key(slot) {
                return Some(slot);
            }
            slot = next;
        }
    }
}
