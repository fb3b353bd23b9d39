//! The node: eight boxes, and what each one holds.

use bytemuck::{Pod, Zeroable};

use crate::{geometry::Boxes, math::Aabb, memory::NONE};

/// The most nodes on a way from the root to a leaf. It is part of the format: it sizes the
/// traversal's stack, of which a scene's and a mesh's together take 2 KiB.
pub(super) const MAX_DEPTH: usize = 18;

/// The most children that can wait their turn during a depth-first walk.
pub(super) const MAX_PENDING: usize = 7 * MAX_DEPTH + 1;

/// Marks a child as a leaf. The other bits are the leaf's number, or else a node's.
pub(super) const LEAF: u32 = 1 << 31;

/// Children fill the first lanes. The others hold an empty box and [`NONE`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    pub(super) boxes: Boxes,
    pub(super) children: [u32; 8],
}

const _: () = assert!(size_of::<Node>() == 224);

impl Node {
    pub(super) const EMPTY: Self = Self { boxes: Boxes::EMPTY, children: [NONE; 8] };

    pub(super) fn len(&self) -> usize {
        self.children.iter().take_while(|&&child| child != NONE).count()
    }

    pub(super) fn set(&mut self, lane: usize, child: u32, bounds: &Aabb) {
        self.children[lane] = child;
        self.boxes.set(lane, bounds);
    }
}
