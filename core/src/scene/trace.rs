//! Tracing a query for debugging: the usual traversal, which reports each node and touch on the
//! way.

use core::cell::RefCell;

use super::{
    Cast, Filter, Hit, Query, Scene,
    hit_buffer::{Collector, CollectorState},
    query::NodeObserver,
};
use crate::{
    geometry::Aabb8,
    math::{Aabb, Transform},
    memory::Storage,
};

/// One step of a query that [`Scene::trace`] runs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Trace {
    /// The query visited a node of the scene's tree, or of a mesh's tree.
    #[non_exhaustive]
    Node {
        /// The node's box, in its tree's space.
        bounds: Aabb,
        /// The transform from that tree's space to the world.
        transform: Transform,
    },
    /// The query found a touch. If the block turns out to be nearer, the touch is purged.
    Touch(Hit),
}

/// Reports each visited node as a [`Trace::Node`].
#[derive(Clone, Copy)]
struct NodeTracer<'a> {
    report: &'a dyn Fn(Trace),
    transform: Transform,
}

impl NodeObserver for NodeTracer<'_> {
    fn visit(self, children: &Aabb8) {
        let bounds = children.union();
        if !bounds.is_empty() {
            (self.report)(Trace::Node { bounds, transform: self.transform });
        }
    }

    fn for_mesh(self, &transform: &Transform) -> Self {
        Self { transform, ..self }
    }
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Runs a raycast, a sweep or an overlap, passes each step to `observer`, and returns the
    /// block. The steps are the same as those of an untraced query.
    pub fn trace<'a>(
        &self,
        cast: impl Into<Cast<'a>>,
        query: &Query<impl Filter>,
        observer: impl FnMut(Trace),
    ) -> Option<Hit> {
        let observer = RefCell::new(observer);
        let report = |step: Trace| _ = observer.try_borrow_mut().map(|mut observer| observer(step));
        let mut report_touches =
            |touches: &[Hit]| touches.iter().for_each(|&hit| report(Trace::Touch(hit)));
        let mut state = CollectorState::new();
        let collector =
            Collector { slots: &mut [], state: &mut state, callback: Some(&mut report_touches) };
        self.run_cast(
            cast.into(),
            query,
            collector,
            NodeTracer { report: &report, transform: Transform::IDENTITY },
        );
        state.block
    }
}
