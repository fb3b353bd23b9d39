//! How a query sorts its hits: ignored, touching or blocking.

use super::{Hit, Motion, Shape, ShapeHandle};

/// What a hit does to a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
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
/// A closure from `&Shape` to `Response` is a filter, and `()` is one under which all blocks. A query
/// takes its filter by value, so implement this for `&YourState` to lend it something large.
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

/// Another query's filter, perhaps without its touches.
pub(crate) struct Borrowed<'a, F: ?Sized> {
    filter: &'a F,
    ignores_touches: bool,
}

/// A filter of any type.
pub(crate) type AnyFilter<'a> = Borrowed<'a, dyn Filter + 'a>;

impl<F: ?Sized> Clone for Borrowed<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: ?Sized> Copy for Borrowed<'_, F> {}

impl<F: Filter + ?Sized> Filter for Borrowed<'_, F> {
    #[inline]
    fn before(&self, shape: &Shape) -> Response {
        self.filter.before(shape)
    }

    #[inline]
    fn after(&self, hit: &Hit, response: Response) -> Response {
        match self.filter.after(hit, response) {
            Response::Touch if self.ignores_touches => Response::Ignore,
            response => response,
        }
    }
}

/// What a query looks for. By default every shape blocks, from both sides.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Query<F = ()> {
    pub(super) filter: F,
    pub(super) flags: Flags,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Flags {
    pub(super) layers: u32,
    pub(super) only: Option<Motion>,
    pub(super) cached: Option<ShapeHandle>,
    pub(super) any_hit: bool,
    pub(super) no_block: bool,
    pub(super) every_crossing: bool,
    pub(super) cull_back_faces: bool,
    pub(super) depth: bool,
    pub(super) sliding: bool,
}

impl Query {
    /// The default query.
    pub const fn new() -> Self {
        let flags = Flags {
            layers: u32::MAX,
            only: None,
            cached: None,
            any_hit: false,
            no_block: false,
            every_crossing: false,
            cull_back_faces: false,
            depth: false,
            sliding: false,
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
    /// A copy whose flags can be changed.
    pub(super) fn borrowed(&self) -> Query<Borrowed<'_, F>> {
        Query {
            filter: Borrowed { filter: &self.filter, ignores_touches: false },
            flags: self.flags,
        }
    }

    /// A copy that doesn't name the filter's type.
    pub(crate) fn erased(&self) -> Query<AnyFilter<'_>>
    where
        F: Filter,
    {
        let filter: &dyn Filter = &self.filter;
        Query { filter: Borrowed { filter, ignores_touches: false }, flags: self.flags }
    }

    /// The blocks among the shapes that this query sees, with no flag that changes what is
    /// reported.
    pub(super) fn obstacles(&self) -> Query<Borrowed<'_, F>> {
        let Flags { layers, only, cull_back_faces, .. } = self.flags;
        let flags = Flags { layers, only, cull_back_faces, ..Query::new().flags };
        Query { filter: Borrowed { filter: &self.filter, ignores_touches: true }, flags }
    }

    /// Sorts hits with `filter`.
    pub fn filter<G: Filter>(self, filter: G) -> Query<G> {
        Query { filter, flags: self.flags }
    }

    /// Sees only shapes that are in one of these layers.
    pub const fn layers(mut self, mask: u32) -> Self {
        self.flags.layers = mask;
        self
    }

    /// Sees only static shapes, or only dynamic ones. The others are passed over one by one, as by a
    /// layer mask: to skip them outright, keep them in a [scene of their own](super::Scene::gather).
    pub const fn only(mut self, motion: Motion) -> Self {
        self.flags.only = Some(motion);
        self
    }

    /// Tests this shape first: the last frame's block, say. If it still blocks, less of the scene
    /// is searched. It is filtered like any other and never changes the answer, and a stale one is
    /// ignored.
    pub const fn cached(mut self, shape: ShapeHandle) -> Self {
        self.flags.cached = Some(shape);
        self
    }

    /// Stops at the first hit found that the filter keeps, touch or block, near or far, and reports
    /// it as the block, or as an overlap's one touch. It is the fastest way to ask whether anything
    /// is in the way.
    pub const fn any_hit(mut self, on: bool) -> Self {
        self.flags.any_hit = on;
        self
    }

    /// Turns blocks into touches. Ignored hits stay ignored.
    pub const fn no_block(mut self, on: bool) -> Self {
        self.flags.no_block = on;
        self
    }

    /// Reports each place where a ray passes through a mesh, not just the nearest, and where it
    /// leaves a solid too. A crossing at an edge or a vertex counts once. A sweep or an overlap
    /// reports each triangle that it meets.
    pub const fn every_crossing(mut self, on: bool) -> Self {
        self.flags.every_crossing = on;
        self
    }

    /// Ignores hits that would not be [entering](Hit::entering): triangles that are met from behind,
    /// and the way out of a solid.
    pub const fn cull_back_faces(mut self, on: bool) -> Self {
        self.flags.cull_back_faces = on;
        self
    }

    /// Gives an overlap, or a sweep that starts in one, its [depth](Hit::depth), and the direction
    /// to push out in as its normal. A mesh's hit is then on its deepest triangle.
    pub const fn depth(mut self, on: bool) -> Self {
        self.flags.depth = on;
        self
    }

    /// Makes a sweep pass over contacts that it leaves or runs along, so that a solid which rests
    /// on a floor can move. One at the start that it digs into comes with its depth and true
    /// normal.
    pub const fn sliding(mut self, on: bool) -> Self {
        self.flags.sliding = on;
        self
    }
}
