//! Large allocations that fail with a message, where the standard ones abort the process.

use std::hint::black_box;

use anyhow::{Error, Result, anyhow};

/// A buffer of zeros, whose pages cost nothing until they are written. `purpose` completes "there is
/// not enough memory to".
pub fn zeroed(bytes: usize, purpose: &str) -> Result<Vec<u8>> {
    bytemuck::try_zeroed_vec(bytes).map_err(|()| shortage(bytes, purpose))
}

/// Fails unless the process could allocate so many `items` of `bytes_each` now. Call it before work
/// that makes many allocations, with an upper estimate of their sum.
pub fn check(items: usize, bytes_each: usize, purpose: &str) -> Result<()> {
    /// Less than this isn't worth a system call.
    const LEAST_CHECKED: usize = 1 << 22;
    let bytes = items.saturating_mul(bytes_each);
    let mut probe = Vec::<u8>::new();
    let fits = bytes < LEAST_CHECKED || black_box(&mut probe).try_reserve_exact(bytes).is_ok();
    if fits { Ok(()) } else { Err(shortage(bytes, purpose)) }
}

fn shortage(bytes: usize, purpose: &str) -> Error {
    anyhow!("it would take {} MiB, and there is not enough memory to {purpose}", bytes >> 20)
}
