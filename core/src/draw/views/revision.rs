//! Revisions of baked data, which let an update skip a mesh or a tile that hasn't changed.

use crate::{draw::extract::hash_pair, memory::Envelope};

/// The revision comes from the stored checksum and the length, so reloading doesn't change it.
pub(super) fn revision_of(baked: &[u8]) -> u64 {
    hash_pair(Envelope::checksum(baked).into(), baked.len() as u64)
}
