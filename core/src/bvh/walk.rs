//! The public view of a tree: an iterator over its nodes and leaves, in pre-order.

use core::ops::{ControlFlow, Range};

use super::{
    MeshTree,
    mesh::LeafId,
    node::{BvhChild, BvhNode, MAX_DEPTH, ROOT},
};
use crate::math::Aabb;

/// A node or a leaf of a tree.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Branch {
    /// 1 for the root, 2 for its children, and so on.
    pub depth: u32,
    /// A box around the whole subtree, in the mesh's local space or the scene's.
    pub bounds: Aabb,
    /// For a leaf, the range of its items, to pass to
    /// [`Mesh::triangles_in`](crate::Mesh::triangles_in) or
    /// [`Scene::shapes_in`](crate::Scene::shapes_in). For a node, `None`.
    pub leaf: Option<Range<u32>>,
}

/// How a box relates to the query region of a custom traversal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Containment {
    /// The box is outside the region, so its subtree is skipped.
    Miss,
    /// The box may be partly inside the region, so its children are tested.
    Intersects,
    /// The box is wholly inside the region, so its subtree is accepted without further tests.
    Contained,
}

/// An iterator over the branches of a tree, parents before children. Empty branches, such as those
/// over a heightfield's holes, are left out.
#[derive(Clone, Debug)]
pub struct Walk<'a> {
    nodes: &'a [BvhNode],
    /// `None` for a scene's tree, in which each leaf is one shape.
    mesh: Option<MeshTree<'a>>,
    root: Option<BvhChild>,
    /// The ancestors of the next branch, and the next lane of each.
    ancestors: heapless::Vec<(&'a BvhNode, u8), MAX_DEPTH>,
    /// The last branch, if it is a node that isn't to be skipped.
    entering: Option<&'a BvhNode>,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(nodes: &'a [BvhNode], mesh: Option<MeshTree<'a>>) -> Self {
        let root = nodes.first().map(|node| BvhChild { id: ROOT, bounds: node.boxes.union() });
        Self { nodes, mesh, root, ancestors: heapless::Vec::new(), entering: None }
    }

    /// Skips the descendants of the branch that was returned last.
    pub fn skip_subtree(&mut self) {
        self.entering = None;
    }

    /// Gives `visit` each leaf whose box `classify` doesn't rule out, and whether it is contained.
    pub(crate) fn for_each_classified_leaf<B>(
        mut self,
        mut classify: impl FnMut(&Aabb) -> Containment,
        mut visit: impl FnMut(Range<u32>, bool) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        // Branches deeper than this have an ancestor that is contained.
        let mut contained_below = u32::MAX;
        while let Some(Branch { depth, bounds, leaf }) = self.next() {
            let containment =
                if depth > contained_below { Containment::Contained } else { classify(&bounds) };
            let is_contained = containment == Containment::Contained;
            contained_below = if is_contained { contained_below.min(depth) } else { u32::MAX };
            match leaf {
                _ if containment == Containment::Miss => self.skip_subtree(),
                Some(items) => visit(items, is_contained)?,
                None => {}
            }
        }
        ControlFlow::Continue(())
    }

    fn next_child(&mut self) -> Option<BvhChild> {
        if let Some(node) = self.entering.take() {
            let pushed = self.ancestors.push((node, 0));
            debug_assert!(pushed.is_ok(), "no tree is deeper than MAX_DEPTH");
        }
        self.root.take().or_else(|| {
            loop {
                let (node, lane) = self.ancestors.last_mut()?;
                *lane += 1;
                if *lane <= 8 {
                    return Some(node.child(usize::from(*lane - 1)));
                }
                self.ancestors.pop();
            }
        })
    }

    fn item_range(&self, leaf: u32) -> Range<u32> {
        let Some(mesh) = &self.mesh else { return leaf..leaf + 1 };
        let first = 8 * LeafId(leaf).block() + LeafId(leaf).lanes().trailing_zeros();
        first..first + mesh.leaf(leaf, &mut None).map_or(0, |leaf| leaf.lanes.count_ones())
    }
}

impl Iterator for Walk<'_> {
    type Item = Branch;

    fn next(&mut self) -> Option<Branch> {
        let child =
            core::iter::from_fn(|| self.next_child()).find(|child| !child.bounds.is_empty())?;
        self.entering = self.nodes.get(child.id as usize);
        Some(Branch {
            depth: self.ancestors.len() as u32 + 1,
            bounds: child.bounds,
            leaf: child.leaf().map(|leaf| self.item_range(leaf)),
        })
    }
}
