//! A hook on the nodes that a query visits. Untraced queries pass `()`, which compiles to nothing.

use crate::{
    bvh::Probe,
    geometry::{Aabb8, BoxHits},
    math::Transform,
};

pub(in crate::scene) trait NodeObserver: Copy {
    /// Called for each visited node, with the boxes of the node's children.
    fn visit(self, children: &Aabb8);

    /// The same observer, for the tree of a mesh that has this transform.
    fn for_mesh(self, transform: &Transform) -> Self;
}

impl NodeObserver for () {
    #[inline(always)]
    fn visit(self, _children: &Aabb8) {}

    #[inline(always)]
    fn for_mesh(self, _transform: &Transform) {}
}

/// A probe that shows an observer each node that it is tested against.
pub(in crate::scene) struct ObservedProbe<'a, P, W>(pub(super) &'a P, pub(super) W);

impl<P: Probe, W: NodeObserver> Probe for ObservedProbe<'_, P, W> {
    type Order = P::Order;

    #[inline(always)]
    fn test_boxes(&self, boxes: &Aabb8, cutoff: f32) -> BoxHits {
        self.1.visit(boxes);
        self.0.test_boxes(boxes, cutoff)
    }
}
