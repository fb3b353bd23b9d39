//! Who is told of the nodes that a search visits. As a rule no one is, and that compiles to nothing.

use crate::{
    bvh::Probe,
    geometry::{Boxes, Reach},
    math::Transform,
};

pub(in crate::scene) trait Watch: Copy {
    /// Is given the boxes of a node's children.
    fn visit(self, children: &Boxes);

    /// The same watch, for the tree of a mesh that has this transform.
    fn within(self, transform: &Transform) -> Self;
}

impl Watch for () {
    #[inline(always)]
    fn visit(self, _children: &Boxes) {}

    #[inline(always)]
    fn within(self, _transform: &Transform) {}
}

pub(in crate::scene) struct Watched<'a, P, W>(pub(super) &'a P, pub(super) W);

impl<P: Probe, W: Watch> Probe for Watched<'_, P, W> {
    type Order = P::Order;

    #[inline(always)]
    fn enter(&self, boxes: &Boxes, cutoff: f32) -> Reach {
        self.1.visit(boxes);
        self.0.enter(boxes, cutoff)
    }
}
