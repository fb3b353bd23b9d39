//! How a query sorts its hits: ignored, touching or blocking.

use super::{Hit, Shape};

/// What a hit does to a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    /// Nothing.
    Ignore,
    /// It is recorded, and the query goes on: a leaf, a pane.
    Touch,
    /// The query ends there: a wall.
    Block,
}

/// Decides each hit's [`Response`]. It must be pure: it is called in no set order, and for hits
/// that don't end up in the answer.
///
/// A closure from `&Shape` to `Response` is a filter, and `()` is one under which all blocks.
pub trait Filter {
    /// Judges a shape before the exact test.
    fn before(&self, _shape: &Shape) -> Response {
        Response::Block
    }

    /// Judges a hit on a shape that [`Self::before`] gave `response`. Its word is final.
    fn after(&self, _hit: &Hit, response: Response) -> Response {
        response
    }
}

impl Filter for () {}

impl<F: Fn(&Shape) -> Response> Filter for F {
    #[inline]
    fn before(&self, shape: &Shape) -> Response {
        self(shape)
    }
}

/// What a query looks for. By default every shape blocks, from both sides.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Query<F = ()> {
    pub(super) filter: F,
    pub(super) flags: Flags,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Flags {
    pub(super) layers: u32,
    pub(super) any_hit: bool,
    pub(super) no_block: bool,
    pub(super) every_crossing: bool,
    pub(super) cull_back_faces: bool,
}

impl Query {
    /// The default query.
    pub const fn new() -> Self {
        let flags = Flags {
            layers: u32::MAX,
            any_hit: false,
            no_block: false,
            every_crossing: false,
            cull_back_faces: false,
        };
        Self { filter: (), flags }
    }
}

impl Default for Query {
    fn default() -> Self {
        Self::new()
    }
}

impl<F> Query<F> {
    /// Sorts hits with `filter`.
    pub fn filter<G: Filter>(self, filter: G) -> Query<G> {
        Query { filter, flags: self.flags }
    }

    /// Sees only shapes that are in one of these layers.
    pub const fn layers(mut self, mask: u32) -> Self {
        self.flags.layers = mask;
        self
    }

    /// Stops at the first hit found that the filter keeps, touch or block, near or far, and reports
    /// it as the block. It is the fastest way to ask whether anything is in the way.
    pub const fn any_hit(mut self, on: bool) -> Self {
        self.flags.any_hit = on;
        self
    }

    /// Turns blocks into touches. Ignored hits stay ignored.
    pub const fn no_block(mut self, on: bool) -> Self {
        self.flags.no_block = on;
        self
    }

    /// Reports each place where the ray passes through a mesh, not just the nearest. A crossing at
    /// an edge or a vertex counts once.
    pub const fn every_crossing(mut self, on: bool) -> Self {
        self.flags.every_crossing = on;
        self
    }

    /// Ignores triangles that are met from behind.
    pub const fn cull_back_faces(mut self, on: bool) -> Self {
        self.flags.cull_back_faces = on;
        self
    }
}
