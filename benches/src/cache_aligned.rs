//! Storage that starts on a cache line, as the manual advises and as the peers' allocators give.

use std::ops::{Deref, DerefMut, Range};

use trailcast::{Mesh, MeshData};

const CACHE_LINE_BYTES: usize = 64;

/// Zeroed bytes that start on a cache line.
pub struct CacheAligned {
    bytes: Vec<u8>,
    used: Range<usize>,
}

impl CacheAligned {
    /// Allocates `len` bytes.
    pub fn new(len: usize) -> Self {
        let bytes = vec![0; len + CACHE_LINE_BYTES];
        let start = bytes.as_ptr().align_offset(CACHE_LINE_BYTES);
        Self { bytes, used: start..start + len }
    }

    /// Builds a mesh in cache-aligned storage.
    pub fn mesh(data: &MeshData<'_>) -> Mesh<Self> {
        Mesh::build(data, Self::new(data.storage_bytes()), &mut vec![0; data.scratch_bytes()])
            .expect("a sound level")
    }
}

impl Deref for CacheAligned {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[self.used.clone()]
    }
}

impl DerefMut for CacheAligned {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.used.clone()]
    }
}
