//! A 64-bit hash of contents. Stored data holds its values, so it must never change.

/// A running hash of 32-bit words, four to a round. A round is one wide multiplication, whose two
/// halves are folded together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContentHash(pub(crate) u64);

impl ContentHash {
    pub(crate) const START: Self = Self(0x243f_6a88_85a3_08d3);

    #[inline(always)]
    pub(crate) const fn add(self, [a, b, c, d]: [u32; 4]) -> Self {
        // Its high half is a NaN, so no coordinate can cancel it and make the product zero.
        const KEY: u64 = 0xffd3_a5c7_9e37_79b9;
        let left = (a as u64 | (b as u64) << 32) ^ KEY;
        let right = (c as u64 | (d as u64) << 32) ^ self.0;
        let product = left as u128 * right as u128;
        Self(product as u64 ^ (product >> 64) as u64)
    }

    /// A number's bits, with one form for zero.
    #[inline(always)]
    pub(crate) const fn word(value: f32) -> u32 {
        // With no FPU, this is far cheaper than adding zero.
        if value.to_bits() << 1 == 0 { 0 } else { value.to_bits() }
    }
}

/// Folds a hash into 32 bits, for tables that only compare it with its next value.
pub(crate) const fn short_hash(value: u64) -> u32 {
    (super::hash_index::hash_u64(value) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn mirrored_and_permuted_coordinates_never_collide() {
        let values = [-2.0, -1.0, 0.0, 1.0, 2.0].map(ContentHash::word);
        let count = values.len().pow(8);
        let hash = |mut index: usize| {
            let mut next = |()| values[(index % 5, index /= 5).0];
            ContentHash::START.add([(); 4].map(&mut next)).add([(); 4].map(&mut next)).0
        };
        assert_eq!((0..count).map(hash).collect::<HashSet<_>>().len(), count);
        assert_eq!(ContentHash::word(-0.0), ContentHash::word(0.0));
    }
}
