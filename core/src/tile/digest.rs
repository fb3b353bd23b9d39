//! What a tile remembers of the world that it was baked from.

use bytemuck::{Pod, Zeroable};

use super::TileCoord;
use crate::memory::{SectionHeader, SectionTag};

/// The sum of the hashes of the triangles and volumes that reach a tile, and so free of their
/// order. Two bakes with the same settings and the same digest give the same tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(crate) struct TileDigest(u64);

impl TileDigest {
    /// No triangle lies over the tile itself, so it is empty whatever is in its border.
    pub(crate) const VOID: Self = Self(0);
    /// Matches no world. A tile has it if its world changed while it was baked.
    pub(crate) const STALE: Self = Self(1);

    /// The digest of a tile that isn't void.
    pub(crate) fn of_sum(sum: u64) -> Self {
        Self(sum.max(2))
    }
}

/// The tagged section of a tile that holds its digest.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DigestSection {
    header: SectionHeader,
    digest: TileDigest,
}

impl DigestSection {
    pub(super) const TAG: SectionTag = *b"dgst";

    pub(crate) const fn new(digest: TileDigest) -> Self {
        Self {
            header: SectionHeader { tag: Self::TAG, len: size_of::<TileDigest>() as u32 },
            digest,
        }
    }
}

/// All that a set keeps of a tile that has triangles but no polygons.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct EmptyTile {
    pub(crate) coord: TileCoord,
    pub(crate) digest: TileDigest,
}
