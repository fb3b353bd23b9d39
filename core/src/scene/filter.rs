//! A query's options: its flags, and the pre-filter and post-filter that class each hit as ignored,
//! touching or blocking, as in PhysX.

use super::{Hit, Motion, Shape, ShapeHandle, stored_shape::StoredShape};

/// What a hit does to a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Response {
    /// The hit is dropped.
    Ignore,
    /// The hit is recorded, and the query goes on: a leaf, a pane.
    Touch,
    /// The query ends at the hit: a wall.
    Block,
}

/// Decides each hit's [`Response`]. A filter must be pure: it is called in no set order, and for
/// hits that don't end up in the answer.
///
/// A closure from `&Shape` to `Response` is a pre-filter, and `()` is the filter under which every
/// shape blocks. A query takes its filter by value, so implement this trait for `&YourState` to
/// lend a query something large.
pub trait Filter {
    /// The pre-filter: classes a shape before the exact test. An ignored shape isn't tested.
    fn before(&self, _shape: &Shape) -> Response {
        Response::Block
    }

    /// The post-filter: gives a hit its final response. `response` is what [`Self::before`]
    /// returned for the hit's shape.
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

/// A reference to another query's filter, which can also turn that filter's touches into ignores.
pub(crate) struct BorrowedFilter<'a, F: ?Sized> {
    filter: &'a F,
    ignores_touches: bool,
}

/// A filter whose type is erased.
pub(crate) type ErasedFilter<'a> = BorrowedFilter<'a, dyn Filter + 'a>;

impl<F: ?Sized> Clone for BorrowedFilter<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: ?Sized> Copy for BorrowedFilter<'_, F> {}

impl<F: Filter + ?Sized> Filter for BorrowedFilter<'_, F> {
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
    pub(super) flags: QueryFlags,
}

/// All of a query's options but its filter. Each is described at the [`Query`] method that sets it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct QueryFlags {
    pub(super) layers: u32,
    /// The [flags](StoredShape::flag_of) of the motions that are seen.
    motions: u8,
    /// The id of the ignored shape, or a number too large for an id.
    ignored_id: u64,
    pub(super) cached: Option<ShapeHandle>,
    pub(super) any_hit: bool,
    pub(super) no_block: bool,
    pub(super) every_crossing: bool,
    pub(super) cull_back_faces: bool,
    pub(super) depth: bool,
    pub(super) sliding: bool,
}

impl QueryFlags {
    /// A hit's final response, given the post-filter's.
    #[inline(always)]
    pub(super) fn apply_to(&self, response: Response) -> Response {
        match response {
            Response::Ignore => Response::Ignore,
            _ if self.any_hit => Response::Block,
            _ if self.no_block => Response::Touch,
            response => response,
        }
    }
}

impl Query {
    /// The default query.
    #[inline]
    pub const fn new() -> Self {
        let flags = QueryFlags {
            layers: u32::MAX,
            motions: StoredShape::ANY_MOTION,
            ignored_id: u64::MAX,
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
    /// The pre-filter's response to a shape, unless the flags or the filter rule the shape out.
    #[inline(always)]
    pub(super) fn pre_filter(
        &self,
        shape: &StoredShape,
        unpack: impl FnOnce() -> Shape,
    ) -> Option<Response>
    where
        F: Filter,
    {
        let is_seen = shape.layers & self.flags.layers != 0
            && shape.has_motion(self.flags.motions)
            && u64::from(shape.id) != self.flags.ignored_id;
        is_seen.then(|| self.filter.before(&unpack())).filter(|&it| it != Response::Ignore)
    }

    /// A copy that borrows the filter, so that its flags can be changed.
    pub(super) fn borrowed(&self) -> Query<BorrowedFilter<'_, F>> {
        Query {
            filter: BorrowedFilter { filter: &self.filter, ignores_touches: false },
            flags: self.flags,
        }
    }

    /// A copy that doesn't name the filter's type.
    pub(crate) fn erased(&self) -> Query<ErasedFilter<'_>>
    where
        F: Filter,
    {
        let filter: &dyn Filter = &self.filter;
        Query { filter: BorrowedFilter { filter, ignores_touches: false }, flags: self.flags }
    }

    /// A query for only the blocking hits on the shapes that this query sees. Flags that change how
    /// hits are reported are reset.
    pub(super) fn blocks_only(&self) -> Query<BorrowedFilter<'_, F>> {
        let QueryFlags { layers, motions, ignored_id, cull_back_faces, .. } = self.flags;
        let flags =
            QueryFlags { layers, motions, ignored_id, cull_back_faces, ..Query::new().flags };
        Query { filter: BorrowedFilter { filter: &self.filter, ignores_touches: true }, flags }
    }

    /// Classes shapes and hits with `filter`.
    pub fn filter<G: Filter>(self, filter: G) -> Query<G> {
        Query { filter, flags: self.flags }
    }

    /// Sees only shapes that are in one of these layers. A mask of zero sees nothing.
    pub const fn layers(mut self, mask: u32) -> Self {
        self.flags.layers = mask;
        self
    }

    /// Sees only static shapes, or only dynamic ones. The others are still visited and rejected one
    /// by one, as with a layer mask: to skip them outright, keep them in a [scene of their
    /// own](super::Scene::gather).
    pub const fn only(mut self, motion: Motion) -> Self {
        self.flags.motions = StoredShape::flag_of(motion);
        self
    }

    /// Ignores the shape with this id, such as the shooter's own, in place of any that was ignored
    /// before. To ignore several, use a [filter](Self::filter).
    pub const fn ignoring(mut self, id: u32) -> Self {
        self.flags.ignored_id = id as u64;
        self
    }

    /// Tests this shape first, such as the last frame's block. If the shape still blocks, less of
    /// the scene is searched. It is filtered like any other and never changes the answer. A stale
    /// handle is ignored.
    pub const fn cached(mut self, shape: ShapeHandle) -> Self {
        self.flags.cached = Some(shape);
        self
    }

    /// Stops at the first hit found that the filter keeps, touch or block, near or far. That hit is
    /// reported as the block, or as an overlap's only touch. This is the fastest way to ask whether
    /// anything is in the way.
    pub const fn any_hit(mut self, on: bool) -> Self {
        self.flags.any_hit = on;
        self
    }

    /// Turns blocks into touches. Ignored hits stay ignored.
    pub const fn no_block(mut self, on: bool) -> Self {
        self.flags.no_block = on;
        self
    }

    /// Reports every point where a ray passes through a mesh, not just the nearest, and also where
    /// it leaves a solid. A crossing at an edge or a vertex counts once. A sweep or an overlap
    /// reports each triangle that it meets.
    pub const fn every_crossing(mut self, on: bool) -> Self {
        self.flags.every_crossing = on;
        self
    }

    /// Ignores hits that would not be [entering](Hit::entering): those on the back of a triangle,
    /// and those where a ray leaves a solid.
    pub const fn cull_back_faces(mut self, on: bool) -> Self {
        self.flags.cull_back_faces = on;
        self
    }

    /// Computes the minimum translational distance (MTD) for an overlap, or for a sweep that starts
    /// in overlap. The hit then has the penetration [depth](Hit::depth), and the direction to push
    /// out in as its normal. A mesh's hit is on its deepest triangle, and its depth and normal lead
    /// out of the whole mesh, unless the solid is wedged in it. The post-filter,
    /// [`Self::every_crossing`] and [`Self::any_hit`] get the way out of one triangle.
    pub const fn depth(mut self, on: bool) -> Self {
        self.flags.depth = on;
        self
    }

    /// Makes a sweep ignore contacts that it moves away from or along, so that a solid which rests
    /// on a floor can move. An initial contact that the sweep moves into is reported with its depth
    /// and true normal.
    pub const fn sliding(mut self, on: bool) -> Self {
        self.flags.sliding = on;
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blocks_only_query_drops_touches_and_keeps_blocks() {
        let query = Query::new();
        let filter = query.blocks_only().filter;
        assert_eq!(filter.after(&Hit::EMPTY, Response::Touch), Response::Ignore);
        assert_eq!(filter.after(&Hit::EMPTY, Response::Block), Response::Block);
        assert_eq!(query.borrowed().filter.after(&Hit::EMPTY, Response::Touch), Response::Touch);
    }

    #[test]
    fn a_blocks_only_query_sees_the_same_shapes_and_resets_reporting_flags() {
        let query = Query::new()
            .layers(6)
            .only(Motion::Dynamic)
            .ignoring(9)
            .cull_back_faces(true)
            .any_hit(true)
            .no_block(true)
            .every_crossing(true)
            .depth(true)
            .sliding(true);
        let flags = query.blocks_only().flags;
        assert_eq!(
            (flags.layers, flags.motions, flags.ignored_id, flags.cull_back_faces),
            (6, StoredShape::flag_of(Motion::Dynamic), 9, true)
        );
        assert!(
            !(flags.any_hit
                || flags.no_block
                || flags.every_crossing
                || flags.depth
                || flags.sliding)
        );
    }
}
