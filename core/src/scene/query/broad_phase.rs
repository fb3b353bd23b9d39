//! The broad phase: one traversal of the scene's tree for every kind of query, with the layer mask
//! and the pre-filter applied to each shape that it reaches.

use super::{HitFilter, NodeObserver, QueryKind, observer::ObservedProbe};
use crate::{
    bvh::traverse,
    memory::{NONE, Storage},
    scene::{Filter, Query, Scene, hit_buffer::Collector},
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
        let bytes = self.storage.bytes();
        let tree = &self.tables.tree;
        let flags = &query.flags;
        let mut hit_filter = HitFilter::new(query, collector, kind.range(), kind.only_touches());
        let mut cached_slot = NONE;
        if let Some(handle) = flags.cached
            && !hit_filter.is_done()
            && let Ok(shape) = self.tables.shapes.get(bytes, handle)
            && shape.is_in_tree()
            && let Some(entry) =
                tree.leaf_distance(bytes, handle.slot(), kind.probe(), hit_filter.cutoff())
        {
            cached_slot = handle.slot();
            self.visit_shape(kind, query, (cached_slot, entry), &mut hit_filter, observer);
        }
        traverse(
            tree.nodes(bytes),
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
        if let Some(shape) = shapes.values(bytes).get(slot as usize)
            && let Some(response) = query.pre_filter(shape, || self.unpack(slot, shape))
            && let Some(handle) = shapes.handle_at(bytes, slot)
        {
            hit_filter.begin_shape((handle, shape), response, entry);
            let asset = self.asset_bytes_of(&shape.geometry());
            kind.against_shape(shape, asset, hit_filter, observer);
            if query.flags.every_crossing && !query.flags.cull_back_faces && !hit_filter.is_done() {
                kind.offer_exit_hit(shape, asset, hit_filter);
            }
        }
    }
}
