//! The link from a child up to its parent.

use bytemuck::{Pod, Zeroable};

/// A child's parent node, and the child's lane in that node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ParentLink(pub(super) u32);

impl ParentLink {
    pub(super) fn new(node: u32, lane: usize) -> Self {
        debug_assert!(lane < 8);
        Self(node << 3 | lane as u32)
    }

    pub(super) fn node(self) -> u32 {
        self.0 >> 3
    }

    pub(super) fn lane(self) -> usize {
        self.0 as usize % 8
    }
}
