//! Applies a query's post-filter and flags to each hit, passes the hits that remain to the
//! collector, and keeps the cutoff.

use crate::{
    bvh::STOP,
    math::{max, min},
    scene::{
        Filter, Hit, Query, Response, ShapeHandle,
        filter::QueryFlags,
        hit_buffer::{Collector, CollectorState},
        stored_shape::StoredShape,
    },
};

/// Stands between the exact tests and the collector. It isn't generic over the user's filter, so a
/// program has one copy of each exact test.
pub(in crate::scene) struct HitFilter<'a> {
    filter: &'a dyn Filter,
    flags: &'a QueryFlags,
    collector: Collector<'a>,
    only_touches: bool,
    /// The query's range, which shrinks as blocks are found. It is [`STOP`] once an any-hit query
    /// has its hit.
    cutoff: f32,
    /// The shape under test.
    shape: (ShapeHandle, &'a StoredShape),
    /// The pre-filter's response to the shape under test.
    response: Response,
    /// The distance to the bounding box of the shape under test.
    entry: f32,
    /// The best hit so far on the mesh under test, if the query reports only one hit for each mesh.
    nearest: Option<(Hit, Response)>,
}

impl<'a> HitFilter<'a> {
    /// Until [`Self::begin_shape`] is called, hits are reported as those of a bare mesh.
    #[inline]
    pub(in crate::scene) fn new(
        query: &'a Query<impl Filter>,
        collector: Collector<'a>,
        range: f32,
        only_touches: bool,
    ) -> Self {
        let is_answered = query.flags.any_hit
            && if only_touches {
                collector.state.has_touches()
            } else {
                collector.state.block.is_some()
            };
        let cutoff = if is_answered { STOP } else { min(collector.state.cutoff(), range) };
        Self {
            filter: &query.filter,
            flags: &query.flags,
            collector,
            only_touches,
            cutoff,
            shape: (Hit::EMPTY.shape, &StoredShape::BARE_MESH),
            response: Response::Block,
            entry: 0.0,
            nearest: None,
        }
    }

    #[inline]
    pub(super) fn flags(&self) -> &'a QueryFlags {
        self.flags
    }

    /// No hit beyond this distance can matter.
    #[inline]
    pub(super) fn cutoff(&self) -> f32 {
        self.nearest.as_ref().map_or(self.cutoff, |(nearest, _)| nearest.distance)
    }

    /// Whether an any-hit query has its hit.
    #[inline]
    pub(super) fn is_done(&self) -> bool {
        self.cutoff == STOP
    }

    /// Starts on a shape to which the pre-filter gave `response`, and whose box is `entry` away.
    #[inline]
    pub(super) fn begin_shape(
        &mut self,
        shape: (ShapeHandle, &'a StoredShape),
        response: Response,
        entry: f32,
    ) {
        debug_assert!(self.nearest.is_none(), "the previous mesh wasn't ended");
        debug_assert!(response != Response::Ignore, "an ignored shape is being tested");
        debug_assert!(!self.is_done(), "an any-hit query goes on after its hit");
        self.shape = shape;
        self.response = response;
        self.entry = entry;
    }

    /// Whether a triangle could beat the mesh's best hit so far. `bound` is a lower bound on the
    /// triangle's distance, or if negative, minus an upper bound on its penetration depth.
    #[inline]
    pub(super) fn could_improve(&self, triangle: u32, bound: f32) -> bool {
        let best_case =
            Hit { distance: max(bound, 0.0), depth: max(-bound, 0.0), triangle, ..Hit::EMPTY };
        self.beats_nearest(&best_case)
    }

    /// Takes a hit on a solid. Unlike a mesh's hits, it competes with no other hit on its shape.
    #[inline(always)]
    pub(super) fn offer_solid_hit(&mut self, mut hit: Hit) {
        let response = self.post_filter(&mut hit);
        self.collect(&hit, response);
    }

    /// Takes a hit on one of a mesh's triangles. Of the triangles that a ray meets at a shared edge
    /// or vertex, `owns` is true for only one.
    #[inline]
    pub(super) fn offer(&mut self, mut hit: Hit, owns: impl FnOnce() -> bool) {
        let QueryFlags { every_crossing, any_hit, .. } = *self.flags;
        match self.post_filter(&mut hit) {
            Response::Ignore => {}
            // Only touches need an owner. Any of the triangles may block, so that a ray along the
            // rim of a wall stops there under every flag.
            Response::Touch if every_crossing && !owns() => {}
            response if every_crossing || any_hit => self.collect(&hit, response),
            response if self.beats_nearest(&hit) => self.nearest = Some((hit, response)),
            _ => {}
        }
    }

    /// The best hit so far on the mesh under test.
    #[inline]
    pub(super) fn mesh_hit(&mut self) -> Option<&mut Hit> {
        self.nearest.as_mut().map(|(hit, _)| hit)
    }

    /// Runs a second overlap on the mesh under test, with the same post-filter and flags. Its best
    /// hit is returned, and not collected.
    pub(super) fn overlap_again(&self, run: impl FnOnce(&mut HitFilter<'_>)) -> Option<Hit> {
        let state = &mut CollectorState::new();
        let collector = Collector { slots: &mut [], state, callback: None };
        let mut nested = HitFilter {
            filter: self.filter,
            flags: self.flags,
            collector,
            only_touches: true,
            cutoff: 0.0,
            shape: self.shape,
            response: self.response,
            entry: 0.0,
            nearest: None,
        };
        run(&mut nested);
        nested.nearest.map(|(hit, _)| hit)
    }

    /// Ends a mesh, and passes its best hit to the collector.
    #[inline]
    pub(in crate::scene) fn end_mesh(&mut self) {
        if let Some((hit, response)) = self.nearest.take() {
            self.collect(&hit, response);
        }
    }

    #[inline]
    pub(super) fn finish(&mut self) {
        debug_assert!(self.nearest.is_none(), "the last mesh wasn't ended");
        self.collector.finish();
    }

    #[inline(always)]
    fn beats_nearest(&self, hit: &Hit) -> bool {
        let rank = |hit: &Hit| {
            (hit.distance, if self.flags.depth { -hit.depth } else { 0.0 }, hit.triangle)
        };
        self.nearest.as_ref().is_none_or(|(nearest, _)| rank(hit) < rank(nearest))
    }

    /// Stamps a hit with its shape, and gives its response under the post-filter and the flags.
    #[inline(always)]
    fn post_filter(&self, hit: &mut Hit) -> Response {
        hit.stamp(self.shape);
        // The hit is clamped to the distance of its shape's box. No ancestor's box is entered later
        // than that, so the layout of the tree can't change the answer.
        hit.distance = max(hit.distance, self.entry);
        match self.filter.after(hit, self.response) {
            Response::Ignore => Response::Ignore,
            _ if self.only_touches => Response::Touch,
            response => self.flags.apply_to(response),
        }
    }

    #[inline(always)]
    fn collect(&mut self, hit: &Hit, response: Response) {
        match response {
            Response::Ignore => return,
            Response::Touch => self.collector.add_touch(hit),
            Response::Block => {
                debug_assert!(!self.only_touches, "an overlap has no block");
                self.collector.add_block(hit);
                self.cutoff = min(self.cutoff, hit.distance);
            }
        }
        if self.flags.any_hit {
            self.cutoff = STOP;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::scene::HitBuffer;

    /// Offers hits on triangles 0, 1 and 2 of one mesh, at distances 5, 2 and 3. Returns the
    /// triangles of the block and of the touches.
    fn filter_mesh_hits(
        query: &Query<impl Filter>,
        pre_filter: Response,
    ) -> (Option<u32>, Vec<u32>) {
        let mut buffer = HitBuffer::new([Hit::EMPTY; 4]);
        let mut hit_filter = HitFilter::new(query, buffer.collector(), 10.0, false);
        hit_filter.begin_shape((Hit::EMPTY.shape, &StoredShape::BARE_MESH), pre_filter, 0.0);
        for (triangle, distance) in (0..).zip([5.0, 2.0, 3.0]) {
            if distance <= hit_filter.cutoff() {
                hit_filter.offer(Hit { distance, triangle, ..Hit::EMPTY }, || true);
            }
        }
        hit_filter.end_mesh();
        hit_filter.finish();
        (
            buffer.block().map(|hit| hit.triangle),
            buffer.touches().iter().map(|hit| hit.triangle).collect(),
        )
    }

    #[test]
    fn a_mesh_gives_only_its_nearest_hit_unless_every_crossing_is_asked_for() {
        assert_eq!(filter_mesh_hits(&Query::new(), Response::Block), (Some(1), [].into()));
        assert_eq!(filter_mesh_hits(&Query::new(), Response::Touch), (None, [1].into()));
        let every_crossing = Query::new().every_crossing(true);
        assert_eq!(filter_mesh_hits(&every_crossing, Response::Touch), (None, [1, 2, 0].into()));
    }

    #[test]
    fn any_hit_reports_the_first_hit_found_as_the_block() {
        let query = Query::new().any_hit(true);
        assert_eq!(filter_mesh_hits(&query, Response::Touch), (Some(0), [].into()));
    }

    #[test]
    fn no_block_turns_blocks_into_touches() {
        let query = Query::new().no_block(true);
        assert_eq!(filter_mesh_hits(&query, Response::Block), (None, [1].into()));
    }

    #[test]
    fn a_hit_that_the_post_filter_ignores_hides_nothing_behind_it() {
        struct IgnoreTriangle(u32);
        impl Filter for IgnoreTriangle {
            fn after(&self, hit: &Hit, response: Response) -> Response {
                if hit.triangle == self.0 { Response::Ignore } else { response }
            }
        }
        let query = Query::new().filter(IgnoreTriangle(1));
        assert_eq!(filter_mesh_hits(&query, Response::Block), (Some(2), [].into()));
    }
}
