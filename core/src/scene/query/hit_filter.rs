//! Applies a query's filters and flags to one shape after another, and keeps the cutoff.

use crate::{
    bvh::STOP,
    math::{max, min},
    scene::{Filter, Hit, Query, Response, ShapeHandle, filter::Flags, hit_buffer::Collector},
};

/// It isn't generic over the filter, so a program has one copy of each exact test.
pub(in crate::scene) struct Judge<'a> {
    filter: &'a dyn Filter,
    flags: &'a Flags,
    hits: Collector<'a>,
    only_touches: bool,
    /// The range, or less as blocks are found.
    cutoff: f32,
    /// The shape at hand, what the filter said of it, and the distance to its box.
    shape: (ShapeHandle, u32),
    response: Response,
    entry: f32,
    /// The best hit so far on a mesh that gives only one.
    nearest: Option<(Hit, Response)>,
}

impl<'a> Judge<'a> {
    /// Until a shape is opened, hits are those of a bare mesh.
    #[inline]
    pub(in crate::scene) fn new(
        query: &'a Query<impl Filter>,
        hits: Collector<'a>,
        range: f32,
        only_touches: bool,
    ) -> Self {
        let is_answered = query.flags.any_hit
            && if only_touches { hits.tally.has_touches() } else { hits.tally.block.is_some() };
        let cutoff = if is_answered { STOP } else { min(hits.tally.cutoff(), range) };
        Self {
            filter: &query.filter,
            flags: &query.flags,
            hits,
            only_touches,
            cutoff,
            shape: (Hit::EMPTY.shape, 0),
            response: Response::Block,
            entry: 0.0,
            nearest: None,
        }
    }

    #[inline]
    pub(super) fn flags(&self) -> &'a Flags {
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

    /// Turns to a shape, of which the filter has said `response`.
    #[inline]
    pub(super) fn open_shape(&mut self, shape: (ShapeHandle, u32), response: Response, entry: f32) {
        (self.shape, self.response, self.entry) = (shape, response, entry);
    }

    /// Whether a triangle could give the mesh's hit, if `bound` is its least distance or minus its
    /// greatest depth.
    #[inline]
    pub(super) fn could_use(&self, triangle: u32, bound: f32) -> bool {
        let best_case =
            Hit { distance: max(bound, 0.0), depth: max(-bound, 0.0), triangle, ..Hit::EMPTY };
        self.beats_nearest(&best_case)
    }

    /// Takes a hit on a solid, which has no rival among the solid's own.
    #[inline(always)]
    pub(super) fn offer_solid_hit(&mut self, mut hit: Hit) {
        let response = self.respond(&mut hit);
        self.keep(&hit, response);
    }

    /// Takes one of a mesh's hits. Of the triangles that a ray meets at one edge, only one `owns`
    /// the hit.
    #[inline]
    pub(super) fn offer(&mut self, mut hit: Hit, owns: impl FnOnce() -> bool) {
        let Flags { every_crossing, any_hit, .. } = *self.flags;
        match self.respond(&mut hit) {
            Response::Ignore => {}
            // Any of them may block, so that a ray along the rim of a wall stops there under every
            // flag.
            Response::Touch if every_crossing && !owns() => {}
            response if every_crossing || any_hit => self.keep(&hit, response),
            response if self.beats_nearest(&hit) => self.nearest = Some((hit, response)),
            _ => {}
        }
    }

    /// Keeps the best of a mesh's hits.
    #[inline]
    pub(in crate::scene) fn close_shape(&mut self) {
        if let Some((hit, response)) = self.nearest.take() {
            self.keep(&hit, response);
        }
    }

    #[inline]
    pub(super) fn finish(&mut self) {
        self.hits.finish();
    }

    #[inline(always)]
    fn beats_nearest(&self, hit: &Hit) -> bool {
        let rank = |hit: &Hit| {
            (hit.distance, if self.flags.depth { -hit.depth } else { 0.0 }, hit.triangle)
        };
        self.nearest.as_ref().is_none_or(|(nearest, _)| rank(hit) < rank(nearest))
    }

    #[inline(always)]
    fn respond(&self, hit: &mut Hit) -> Response {
        (hit.shape, hit.id) = self.shape;
        // No box above the shape is entered later than its own. So if no hit comes before that, the
        // tree's shape can't change the answer.
        hit.distance = max(hit.distance, self.entry);
        match self.filter.after(hit, self.response) {
            Response::Ignore => Response::Ignore,
            _ if self.only_touches => Response::Touch,
            _ if self.flags.any_hit => Response::Block,
            _ if self.flags.no_block => Response::Touch,
            response => response,
        }
    }

    #[inline(always)]
    fn keep(&mut self, hit: &Hit, response: Response) {
        match response {
            Response::Ignore => return,
            Response::Touch => self.hits.add_touch(hit),
            Response::Block => {
                self.hits.add_block(hit);
                self.cutoff = min(self.cutoff, hit.distance);
            }
        }
        if self.flags.any_hit {
            self.cutoff = STOP;
        }
    }
}
