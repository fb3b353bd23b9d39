//! The eight-wide BVH node: a box and a child id in each lane.

use bytemuck::{Pod, Zeroable};
use wide::i32x8;

use crate::{
    geometry::Aabb8,
    math::{Aabb, lanes::lane},
    memory::NONE,
};

/// The most nodes on a path from the root to a leaf. It is part of the stored format, because it
/// sizes the traversal stack. A scene's stack and a mesh's together take under 2 KiB.
pub(super) const MAX_DEPTH: usize = 18;

/// The most children that can be on the stack of a depth-first walk.
pub(super) const MAX_PENDING: usize = 7 * MAX_DEPTH + 1;

/// The first node of every tree.
pub(super) const ROOT: u32 = 0;

/// The bit that marks a child id as a leaf. The other bits are the leaf's id. Without it, the id is
/// a node's index.
pub(super) const LEAF: u32 = 1 << 31;

/// Children fill the first lanes. The others hold an empty box and [`NONE`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BvhNode {
    pub(super) boxes: Aabb8,
    pub(super) children: [u32; 8],
}

const _: () = assert!(size_of::<BvhNode>() == 224);

/// One lane of a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct BvhChild {
    pub(super) id: u32,
    pub(super) bounds: Aabb,
}

impl BvhChild {
    /// The leaf's id, unless the child is a node.
    pub(super) fn leaf(&self) -> Option<u32> {
        (self.id & LEAF != 0).then_some(self.id ^ LEAF)
    }
}

/// Recomputes every box from the leaves up. Children must come after their parents in `nodes`.
pub(super) fn refit(nodes: &mut [BvhNode], leaf_bounds: impl Fn(u32) -> Aabb) {
    for index in (0..nodes.len()).rev() {
        for lane in 0..nodes[index].len() {
            let child = nodes[index].child(lane);
            debug_assert!(child.id as usize > index, "children come after their parents");
            let bounds =
                child.leaf().map_or_else(|| nodes[child.id as usize].boxes.union(), &leaf_bounds);
            nodes[index].boxes.set(lane, &bounds);
        }
    }
}

impl BvhNode {
    pub(super) const EMPTY: Self = Self { boxes: Aabb8::EMPTY, children: [NONE; 8] };

    #[inline]
    pub(super) fn len(&self) -> usize {
        let unused = i32x8::from_array(bytemuck::cast(self.children)).simd_eq(-1).to_bitmask();
        (unused | 1 << 8).trailing_zeros() as usize
    }

    /// Each child, and its box.
    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = BvhChild> + use<'_> {
        (0..self.len()).map(|lane| self.child(lane))
    }

    #[inline]
    pub(super) fn child(&self, index: usize) -> BvhChild {
        BvhChild { id: lane(&self.children, index), bounds: self.boxes.get(index) }
    }

    #[inline]
    pub(super) fn set(&mut self, lane: usize, child: u32, bounds: &Aabb) {
        self.children[lane % 8] = child;
        self.boxes.set(lane, bounds);
    }
}
