//! A tree as callers see it: branch by branch, parents first.

use core::ops::{ControlFlow, Range};

use super::{
    MeshTree,
    mesh::LeafId,
    node::{Child, MAX_DEPTH, Node, ROOT},
};
use crate::math::Aabb;

/// A node or a leaf of a tree.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Branch {
    /// 1 for the root, 2 for its children, and so on.
    pub depth: u32,
    /// A box around all that it holds, in the mesh's own space or the scene's.
    pub bounds: Aabb,
    /// For a leaf, the places of what it holds, which
    /// [`Mesh::triangles_in`](crate::Mesh::triangles_in) or
    /// [`Scene::shapes_in`](crate::Scene::shapes_in) looks up. For a node, `None`.
    pub leaf: Option<Range<u32>>,
}

/// How a box lies to the region of a traversal of your own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Containment {
    /// Outside: skip all that it holds.
    Miss,
    /// Perhaps partly inside: look further.
    Intersects,
    /// Wholly inside: take all that it holds, and ask no more.
    Contained,
}

/// The branches of a tree, each before those that it holds. Branches that hold nothing, as over a
/// heightfield's holes, are left out.
#[derive(Clone, Debug)]
pub struct Walk<'a> {
    nodes: &'a [Node],
    /// Without a mesh, each leaf is one shape.
    mesh: Option<MeshTree<'a>>,
    root: Option<Child>,
    /// The nodes above the next branch, and the next lane of each.
    way: heapless::Vec<(&'a Node, u8), MAX_DEPTH>,
    /// The last branch, if it is a node that isn't to be skipped.
    entering: Option<&'a Node>,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(nodes: &'a [Node], mesh: Option<MeshTree<'a>>) -> Self {
        let root = nodes.first().map(|node| Child { id: ROOT, bounds: node.boxes.union() });
        Self { nodes, mesh, root, way: heapless::Vec::new(), entering: None }
    }

    /// Passes over all that the last branch holds.
    pub fn skip_subtree(&mut self) {
        self.entering = None;
    }

    /// Gives `visit` each leaf whose box `classify` doesn't rule out, and whether it is contained.
    pub(crate) fn search<B>(
        mut self,
        mut classify: impl FnMut(&Aabb) -> Containment,
        mut visit: impl FnMut(Range<u32>, bool) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        // Branches deeper than this are inside one that is contained.
        let mut contained_below = u32::MAX;
        while let Some(Branch { depth, bounds, leaf }) = self.next() {
            let answer =
                if depth > contained_below { Containment::Contained } else { classify(&bounds) };
            let is_contained = answer == Containment::Contained;
            contained_below = if is_contained { contained_below.min(depth) } else { u32::MAX };
            match leaf {
                _ if answer == Containment::Miss => self.skip_subtree(),
                Some(places) => visit(places, is_contained)?,
                None => {}
            }
        }
        ControlFlow::Continue(())
    }

    fn next_child(&mut self) -> Option<Child> {
        if let Some(node) = self.entering.take() {
            // No tree is deeper than there is room for.
            let _ = self.way.push((node, 0));
        }
        self.root.take().or_else(|| {
            loop {
                let (node, lane) = self.way.last_mut()?;
                *lane += 1;
                if *lane <= 8 {
                    return Some(node.child(usize::from(*lane - 1)));
                }
                self.way.pop();
            }
        })
    }

    fn places(&self, leaf: u32) -> Range<u32> {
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
            depth: self.way.len() as u32 + 1,
            bounds: child.bounds,
            leaf: child.leaf().map(|leaf| self.places(leaf)),
        })
    }
}
