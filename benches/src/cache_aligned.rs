//! Storage that starts on a cache line, as the manual advises and as the peers' allocators give.

use std::ops::{Deref, DerefMut, Range};

use trailcast::{Mesh, MeshData};

const LINE: usize = 64;

/// Zeroed bytes that start on a cache line.
pub struct Lines {
    bytes: Vec<u8>,
    used: Range<usize>,
}

impl Lines {
    /// So many bytes.
    pub fn new(len: usize) -> Self {
        let bytes = vec![0; len + LINE];
        let start = bytes.as_ptr().align_offset(LINE);
        Self { bytes, used: start..start + len }
    }

    /// A mesh in such bytes.
    pub fn mesh(data: &MeshData<'_>) -> Mesh<Self> {
        Mesh::build(data, Self::new(data.storage_bytes()), &mut vec![0; data.scratch_bytes()])
            .expect("a sound level")
    }
}

impl Deref for Lines {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[self.used.clone()]
    }
}

impl DerefMut for Lines {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.used.clone()]
    }
}
