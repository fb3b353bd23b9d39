//! Things that hold others, and draw them. Each member is known by its place, so one that comes or
//! goes, as an `Option` does, leaves the outputs of the rest alone.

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

/// Calls a macro for each size of tuple, with its members' types and places.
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
    ($($member:ident $place:tt),+) => {
        impl<$($member: Extract),+> Extract for ($($member,)+) {
            fn extract(&self, out: &mut Extractor<'_>) {
                <[&dyn Extract]>::extract(&[$(&self.$place),+], out);
            }
        }
    };
}

for_tuples!(extract_tuple);

/// A value in a place. When only the place changes, so do only its outputs' transforms.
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

/// One node of a [`NodeTree`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Node<T> {
    /// Its parent's place in the list, which must be before its own. A root has none.
    pub parent: Option<usize>,
    /// From its space to its parent's.
    pub transform: Transform,
    /// What is drawn there.
    pub value: T,
}

/// A tree of nodes as a list, parents first. Nothing recurses, so it can be of any depth, but each
/// node takes time in proportion to its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct NodeTree<'a, T>(pub &'a [Node<T>]);

impl<T> NodeTree<'_, T> {
    /// The transforms from a root down to a node, as one.
    fn placement(&self, mut place: usize) -> Option<Matrix> {
        let mut placement = Matrix::IDENTITY;
        loop {
            let node = self.0.get(place)?;
            placement = Matrix::from(node.transform) * placement;
            let Some(parent) = node.parent else { return Some(placement) };
            place = (parent < place).then_some(parent)?;
        }
    }
}

impl<T: Extract> Extract for NodeTree<'_, T> {
    fn extract(&self, out: &mut Extractor<'_>) {
        out.group((0..).zip(self.0.iter().enumerate()), |out, (place, node)| {
            match self.placement(place) {
                Some(placement) => out.with_transform(placement, |out| node.value.extract(out)),
                None => out.refuse("a node's parent", "earlier in the list"),
            }
        });
    }
}
