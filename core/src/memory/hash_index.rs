//! A chained hash table from keys to a pool's slots. It stores no keys: the pool's values have
//! them.
#![deny(clippy::indexing_slicing)]

use super::{Extent, Layout, NONE, Pool, SplitBorrow};

/// A bijective hash that spreads a key's bits over the whole word.
#[inline]
pub(crate) const fn hash_u64(key: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let spread = key.wrapping_mul(GOLDEN_RATIO);
    (spread ^ spread >> 32).wrapping_mul(GOLDEN_RATIO)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HashIndex {
    /// The first slot in each bucket.
    buckets: Extent<u32>,
    /// For each slot, the next slot in its bucket.
    chains: Extent<u32>,
}

impl HashIndex {
    /// The index must be [cleared](Self::clear) before use.
    pub(crate) const fn new(layout: &mut Layout, slots: usize) -> Self {
        Self { buckets: layout.take(slots), chains: layout.take(slots) }
    }

    pub(crate) fn clear(&self, bytes: &mut [u8]) {
        self.buckets.slice_mut(bytes).fill(NONE);
    }

    #[inline]
    fn bucket(&self, key: u64) -> usize {
        (((hash_u64(key) >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    pub(crate) fn insert(&self, bytes: &mut [u8], key: u64, slot: u32) {
        debug_assert!((slot as usize) < self.chains.len());
        let (buckets, chains) = (self.buckets, self.chains).split(bytes);
        if let Some((first, next)) =
            buckets.get_mut(self.bucket(key)).zip(chains.get_mut(slot as usize))
        {
            debug_assert_ne!(*first, slot, "the slot is already in the index");
            *next = core::mem::replace(first, slot);
        }
    }

    /// Replaces the index with one of a pool's filled slots.
    pub(crate) fn rebuild<T: bytemuck::Pod>(
        &self,
        bytes: &mut [u8],
        pool: &Pool<T>,
        key_of: impl Fn(&T) -> u64,
    ) {
        self.clear(bytes);
        for slot in 0..pool.usage().high_water as u32 {
            let value = pool.handle_at::<T>(bytes, slot).and_then(|it| pool.get(bytes, it).ok());
            if let Some(key) = value.map(&key_of) {
                self.insert(bytes, key, slot);
            }
        }
    }

    /// Removes `slot`, which must have been inserted under `key`.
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
        debug_assert!(false, "the slot isn't in the index under this key");
    }

    /// The slot inserted under `key`. `has_key` tells it from the other slots in its bucket.
    #[inline]
    pub(crate) fn find(
        &self,
        bytes: &[u8],
        key: u64,
        has_key: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let chains = self.chains.slice(bytes);
        let mut slot = *self.buckets.slice(bytes).get(self.bucket(key))?;
        loop {
            let next = *chains.get(slot as usize)?;
            if has_key(slot) {
                return Some(slot);
            }
            slot = next;
        }
    }
}
