//! A hook on the nodes that a query visits. Untraced queries pass `()`, which compiles to nothing.

use crate::{
    bvh::Probe,
    geometry::{Boxes, Reach},
    math::Transform,
};

pub(in crate::scene) trait NodeObserver: Copy {
    /// Called for each visited node, with the boxes of the node's children.
    fn visit(self, children: &Boxes);

    /// The same observer, for the tree of a mesh that has this transform.
    fn for_mesh(self, transform: &Transform) -> Self;
}

impl NodeObserver for () {
    #[inline(always)]
    fn visit(self, _children: &Boxes) {}

    #[inline(always)]
    fn for_mesh(self, _transform: &Transform) {}
}

/// A probe that shows an observer each node that it is tested against.
pub(in crate::scene) struct ObservedProbe<'a, P, W>(pub(super) &'a P, pub(super) W);

impl<P: Probe, W: NodeObserver> Probe for ObservedProbe<'_, P, W> {
    type Order = P::Order;

    #[inline(always)]
    fn enter(&self, boxes: &Boxes, cutoff: f32) -> Reach {
        self.1.visit(boxes);
        self.0.enter(boxes, cutoff)
    }
}
