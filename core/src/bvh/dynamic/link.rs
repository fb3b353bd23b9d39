//! The link from a child up to its parent.

use bytemuck::{Pod, Zeroable};

/// Where a child hangs: its parent, and its lane there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Link(pub(super) u32);

impl Link {
    pub(super) fn new(node: u32, lane: usize) -> Self {
        Self(node << 3 | lane as u32)
    }

    pub(super) fn node(self) -> u32 {
        self.0 >> 3
    }

    pub(super) fn lane(self) -> usize {
        self.0 as usize % 8
    }
}
