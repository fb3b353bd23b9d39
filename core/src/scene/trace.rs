//! A query under observation: the same search, which tells of all that it does on the way.

use core::cell::RefCell;

use super::{
    Cast, Filter, Hit, Query, Scene,
    hit_buffer::{Collector, Tally},
    query::Watch,
};
use crate::{
    geometry::Boxes,
    math::{Aabb, Transform},
    memory::Storage,
};

/// Something that a query did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Trace {
    /// It looked into a node of the scene's tree, or of a mesh's.
    #[non_exhaustive]
    Node {
        /// The node's box, in its tree's space.
        bounds: Aabb,
        /// Where that tree is in the world.
        transform: Transform,
    },
    /// It found a touch. If the block turns out to be nearer, the touch is purged.
    Touch(Hit),
}

#[derive(Clone, Copy)]
struct Spy<'a> {
    tell: &'a dyn Fn(Trace),
    transform: Transform,
}

impl Watch for Spy<'_> {
    fn visit(self, children: &Boxes) {
        let bounds = children.union();
        if !bounds.is_empty() {
            (self.tell)(Trace::Node { bounds, transform: self.transform });
        }
    }

    fn within(self, &transform: &Transform) -> Self {
        Self { transform, ..self }
    }
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Makes a ray, a sweep or an overlap, tells `observer` of each step, and returns the block.
    /// The steps are those that the query takes when no one watches.
    pub fn trace<'a>(
        &self,
        cast: impl Into<Cast<'a>>,
        query: &Query<impl Filter>,
        observer: impl FnMut(Trace),
    ) -> Option<Hit> {
        let observer = RefCell::new(observer);
        let tell = |step: Trace| _ = observer.try_borrow_mut().map(|mut observer| observer(step));
        let mut found = |touches: &[Hit]| touches.iter().for_each(|&hit| tell(Trace::Touch(hit)));
        let mut tally = Tally::starting_from(None);
        let hits = Collector { slots: &mut [], tally: &mut tally, drain: Some(&mut found) };
        self.collect(cast.into(), query, hits, Spy { tell: &tell, transform: Transform::IDENTITY });
        tally.block
    }
}
