//! [`Extract`] for slices, tuples, `Option` and transform wrappers. A member's outputs are keyed by
//! its index, so a member that appears or disappears leaves the others' outputs unchanged.

use super::{Extract, Extractor, Matrix};
use crate::math::Transform;

impl<T: Extract + ?Sized> Extract for &T {
    fn extract(&self, out: &mut Extractor<'_>) {
        (**self).extract(out);
    }
}

impl<T: Extract> Extract for [T] {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.group((0..).zip(self), |out, member| member.extract(out));
    }
}

impl<T: Extract, const LEN: usize> Extract for [T; LEN] {
    fn extract(&self, out: &mut Extractor<'_>) {
        self.as_slice().extract(out);
    }
}

impl<T: Extract, const LEN: usize, L: heapless::LenType> Extract for heapless::Vec<T, LEN, L> {
    fn extract(&self, out: &mut Extractor<'_>) {
        self.as_slice().extract(out);
    }
}

impl<T: Extract> Extract for Option<T> {
    fn extract(&self, out: &mut Extractor<'_>) {
        self.as_slice().extract(out);
    }
}

/// Calls a macro for each size of tuple, with its members' types and indices.
macro_rules! for_tuples {
    ($implement:ident) => {
        $implement!(A 0);
        $implement!(A 0, B 1);
        $implement!(A 0, B 1, C 2);
        $implement!(A 0, B 1, C 2, D 3);
        $implement!(A 0, B 1, C 2, D 3, E 4);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $implement!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
    };
}

pub(super) use for_tuples;

macro_rules! extract_tuple {
    ($($member:ident $index:tt),+) => {
        impl<$($member: Extract),+> Extract for ($($member,)+) {
            fn extract(&self, out: &mut Extractor<'_>) {
                <[&dyn Extract]>::extract(&[$(&self.$index),+], out);
            }
        }
    };
}

for_tuples!(extract_tuple);

/// A value under a transform. Changing only the transform rewrites no geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Transformed<T> {
    /// From the value's space to its parent's.
    pub transform: Transform,
    /// What is drawn.
    pub value: T,
}

impl<T> Transformed<T> {
    /// A value at a position, or under a whole [`Transform`].
    pub fn new(transform: impl Into<Transform>, value: T) -> Self {
        Self { transform: transform.into(), value }
    }
}

impl<T: Extract> Extract for Transformed<T> {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.with_transform(self.transform, |out| self.value.extract(out));
    }
}

/// One node of a [`TransformHierarchy`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TransformNode<T> {
    /// The parent's index in the list, which must be less than this node's. `None` for a root.
    pub parent: Option<usize>,
    /// From the node's space to its parent's.
    pub transform: Transform,
    /// What is drawn in the node's space.
    pub value: T,
}

/// A scene graph stored as a list, parents first. Extraction doesn't recurse, so any depth works,
/// but each node takes time in proportion to its depth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TransformHierarchy<'a, T>(pub &'a [TransformNode<T>]);

impl<T> TransformHierarchy<'_, T> {
    /// The product of the transforms from the root to a node, or `None` if a parent is out of
    /// order.
    fn world_transform(&self, mut index: usize) -> Option<Matrix> {
        let mut world_transform = Matrix::IDENTITY;
        loop {
            let node = self.0.get(index)?;
            world_transform = Matrix::from(node.transform) * world_transform;
            let Some(parent) = node.parent else { return Some(world_transform) };
            index = (parent < index).then_some(parent)?;
        }
    }
}

impl<T: Extract> Extract for TransformHierarchy<'_, T> {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.group((0..).zip(self.0.iter().enumerate()), |out, (index, node)| {
            match self.world_transform(index) {
                Some(world_transform) => {
                    out.with_transform(world_transform, |out| node.value.extract(out));
                }
                None => out.report_invalid("a node's parent", "earlier in the list"),
            }
        });
    }
}
