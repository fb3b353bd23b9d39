//! Repairs the checksums of mutated stored data, so that the fuzzer reaches the code behind them.

const MIXER: u32 = 0x9e37_79b1;

/// Recomputes the checksum of every envelope in `bytes`, and clamps a length that runs past the
/// end.
pub fn with_valid_checksums(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    // Goes backwards, since an envelope's checksum covers any envelope nested after it.
    for start in (0..bytes.len().saturating_sub(15)).step_by(4).rev() {
        let (envelope, rest) = bytes[start..].split_at_mut(16);
        if ![b"TCMS", b"TCHL", b"TCTL", b"TCNV"].iter().any(|magic| envelope.starts_with(*magic)) {
            continue;
        }
        let stated = u32::from_le_bytes([8, 9, 10, 11].map(|at| envelope[at])) as usize;
        let covered = &rest[..stated.saturating_sub(16).min(rest.len())];
        let words = covered.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let mix = |sum: u32, word: u32| (sum ^ word).wrapping_mul(MIXER).rotate_left(15);
        let term = |(at, word): (u32, u32)| mix(at.wrapping_mul(MIXER), word).wrapping_mul(MIXER);
        let sum = match envelope.starts_with(b"TCMS\x02") {
            true => (16..).step_by(4).zip(words).map(term).fold(0, u32::wrapping_add),
            false => words.fold(0x811c_9dc5, mix),
        };
        envelope[8..12].copy_from_slice(&(stated.min(16 + covered.len()) as u32).to_le_bytes());
        envelope[12..].copy_from_slice(&sum.to_le_bytes());
    }
    bytes
}
