//! One way for every query: down the scene's tree, through the filters, and to each shape's exact
//! test.
//!
//! A kind of query is a [`Search`]: a probe for boxes, a test against a solid and a test against a
//! mesh. Its hits go to a [`Judge`], which knows the filters and the flags, and keeps the cutoff.
#![deny(clippy::indexing_slicing)]

mod closest;
mod cull;
mod hit_filter;
mod midphase;
mod observer;
mod overlap;
mod ray;
mod sweep;

pub(super) use closest::Closest;
pub(super) use hit_filter::Judge;
pub(super) use observer::Watch;
pub(super) use overlap::Overlap;
pub(super) use ray::Beam;
pub(super) use sweep::Swept;

use self::observer::Watched;
use super::{
    Filter, Hit, Query, Response, Scene,
    filter::Flags,
    hit_buffer::Collector,
    posed::{Instance, Placed},
    shape::StoredShape,
};
use crate::{
    bvh::{Probe, traverse},
    geometry::Convex,
    memory::{NONE, Storage},
};

pub(super) trait Search {
    /// Whether blocks count as touches.
    const ONLY_TOUCHES: bool = false;

    /// The distance beyond which nothing is hit.
    fn range(&self) -> f32;

    /// What goes through the scene's tree.
    fn probe(&self) -> &impl Probe;

    /// Gives `found` the hit on a solid, if it is within `cutoff`. Handing it on, in place of
    /// returning it, spares copies that the CPU is slow to forward.
    fn against_solid(
        &self,
        target: &Convex<'_>,
        flags: &Flags,
        cutoff: f32,
        found: impl FnOnce(Hit),
    );

    /// Offers the judge each hit on a mesh that is within its cutoff.
    fn against_mesh(&self, mesh: &Instance<'_>, judge: &mut Judge<'_>, watch: impl Watch);

    /// Offers the judge the place where the query leaves a solid, if it is one that does.
    fn out_of_solid(&self, _shape: &StoredShape, _asset: &[u8], _judge: &mut Judge<'_>) {}

    /// `asset` is the bytes of the shape's mesh or hull.
    #[inline(never)]
    fn against_shape(
        &self,
        shape: &StoredShape,
        asset: &[u8],
        judge: &mut Judge<'_>,
        watch: impl Watch,
    ) {
        match Placed::new(&shape.geometry(), &shape.transform, asset) {
            Placed::Solid(solid) => {
                self.against_solid(&solid, judge.flags(), judge.cutoff(), |hit| {
                    judge.offer_solid_hit(hit);
                });
            }
            Placed::Mesh(mesh) => {
                self.against_mesh(&mesh, judge, watch.within(&shape.transform));
                judge.close_shape();
            }
        }
    }
}

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Adds a search's hits to those that `hits` holds.
    pub(super) fn search<'a, Kind: Search>(
        &self,
        search: &Kind,
        query: &'a Query<impl Filter>,
        hits: Collector<'a>,
        watch: impl Watch,
    ) {
        let bytes = self.storage.bytes();
        let tree = &self.tables.tree;
        let flags = &query.flags;
        let mut judge = Judge::new(query, hits, search.range(), Kind::ONLY_TOUCHES);
        let mut cached = NONE;
        if let Some(handle) = flags.cached
            && !judge.is_done()
            && let Ok(shape) = self.tables.shapes.get(bytes, handle)
            && shape.is_in_tree()
            && let Some(entry) =
                tree.reach_leaf(bytes, handle.slot(), search.probe(), judge.cutoff())
        {
            cached = handle.slot();
            self.visit(search, query, (cached, entry), &mut judge, watch);
        }
        traverse(
            tree.nodes(bytes),
            &Watched(search.probe(), watch),
            judge.cutoff(),
            |slot, entry, _| {
                if slot != cached && !judge.is_done() {
                    self.visit(search, query, (slot, entry), &mut judge, watch);
                }
                judge.cutoff()
            },
        );
        judge.finish();
    }

    /// `entry` is the distance to the shape's box.
    #[inline(always)]
    fn visit(
        &self,
        search: &impl Search,
        query: &Query<impl Filter>,
        (slot, entry): (u32, f32),
        judge: &mut Judge<'_>,
        watch: impl Watch,
    ) {
        let bytes = self.storage.bytes();
        let shapes = &self.tables.shapes;
        if let Some(shape) = shapes.values(bytes).get(slot as usize)
            && shape.layers & query.flags.layers != 0
            && query.flags.only.is_none_or(|only| only == shape.motion())
            && let response @ (Response::Touch | Response::Block) =
                query.filter.before(&shape.unpack())
            && let Some(handle) = shapes.handle_at(bytes, slot)
        {
            judge.open_shape((handle, shape.id), response, entry);
            let asset = self.asset_of(&shape.geometry());
            search.against_shape(shape, asset, judge, watch);
            if query.flags.every_crossing && !query.flags.cull_back_faces && !judge.is_done() {
                search.out_of_solid(shape, asset, judge);
            }
        }
    }
}
