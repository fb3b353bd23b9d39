//! The broad phase: one traversal of the scene's tree for every kind of query, with the layer mask
//! and the pre-filter applied to each shape that it reaches.

use super::{HitFilter, NodeObserver, QueryKind, observer::ObservedProbe};
use crate::{
    bvh::traverse,
    memory::{NONE, Storage},
    scene::{Filter, Query, Scene, ShapeHandle, hit_buffer::Collector},
};

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Runs a query over the scene, and adds its hits to those that `collector` holds.
    pub(in crate::scene) fn run_query<'a>(
        &'a self,
        kind: &impl QueryKind,
        query: &'a Query<impl Filter>,
        collector: Collector<'a>,
        observer: impl NodeObserver,
    ) {
        // A tree always has a root. Saying so takes the storage's checks out of the traversal's loop.
        let nodes @ [_, ..] = self.tables.tree.nodes(self.storage.bytes()) else { return };
        let mut hit_filter = HitFilter::new(query, collector, kind.range(), kind.only_touches());
        let cached_slot = match query.flags.cached {
            Some(handle) => self.visit_cached(kind, query, handle, &mut hit_filter, observer),
            None => NONE,
        };
        traverse(
            nodes,
            &ObservedProbe(kind.probe(), observer),
            hit_filter.cutoff(),
            |slot, entry, _| {
                if slot != cached_slot && !hit_filter.is_done() {
                    self.visit_shape(kind, query, (slot, entry), &mut hit_filter, observer);
                }
                hit_filter.cutoff()
            },
        );
        if self.tables.first_plane != NONE {
            self.visit_planes(kind, query, &mut hit_filter);
        }
        hit_filter.finish();
    }

    /// Tests a shape ahead of the traversal, if that would reach it. Returns its slot, or [`NONE`].
    #[inline(never)]
    fn visit_cached<'a>(
        &'a self,
        kind: &impl QueryKind,
        query: &Query<impl Filter>,
        handle: ShapeHandle,
        hit_filter: &mut HitFilter<'a>,
        observer: impl NodeObserver,
    ) -> u32 {
        let bytes = self.storage.bytes();
        let slot = handle.slot();
        if !hit_filter.is_done()
            && self.tables.shapes.get(bytes, handle).is_ok_and(|shape| shape.is_in_tree())
            && let Some(entry) =
                self.tables.tree.leaf_distance(bytes, slot, kind.probe(), hit_filter.cutoff())
        {
            self.visit_shape(kind, query, (slot, entry), hit_filter, observer);
            return slot;
        }
        NONE
    }

    /// Tests every plane. They come after the tree, so that a batch of rays can do the same.
    #[cold]
    #[inline(never)]
    pub(in crate::scene) fn visit_planes<'a>(
        &'a self,
        kind: &impl QueryKind,
        query: &Query<impl Filter>,
        hit_filter: &mut HitFilter<'a>,
    ) {
        for slot in self.tables.plane_slots(self.storage.bytes()) {
            if !hit_filter.is_done() {
                self.visit_shape(kind, query, (slot, 0.0), hit_filter, ());
            }
        }
    }

    /// Pre-filters the shape in `slot`, and tests it if it passes. `entry` is the distance to the
    /// shape's box.
    #[inline(always)]
    fn visit_shape<'a>(
        &'a self,
        kind: &impl QueryKind,
        query: &Query<impl Filter>,
        (slot, entry): (u32, f32),
        hit_filter: &mut HitFilter<'a>,
        observer: impl NodeObserver,
    ) {
        let bytes = self.storage.bytes();
        let shapes = &self.tables.shapes;
        debug_assert!(shapes.handle_at::<()>(bytes, slot).is_some(), "a leaf has no shape");
        if let Some(shape) = shapes.value(bytes, slot)
            && let Some(response) = query.pre_filter(shape, || self.unpack(slot, shape))
            && let Some(handle) = shapes.handle_at(bytes, slot)
        {
            hit_filter.begin_shape((handle, shape), response, entry);
            let asset = self.asset_bytes_in(shape.asset_slot());
            kind.against_shape(shape, asset, hit_filter, observer);
            if query.flags.every_crossing && !query.flags.cull_back_faces && !hit_filter.is_done() {
                kind.offer_exit_hit(shape, asset, hit_filter);
            }
        }
    }
}
