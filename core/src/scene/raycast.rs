//! A ray through a scene: down the scene's tree, through the filters, down each mesh's tree.
#![deny(clippy::indexing_slicing)]

use super::{Filter, Hit, HitBuffer, Query, Response, Scene, ShapeHandle};
use crate::{
    bvh::{MeshTree, STOP, traverse},
    geometry::{Ray, ShearedRay},
    math::{lanes::lane, min},
    memory::Storage,
};

impl<S: Storage, R: Storage> Scene<S, R> {
    /// The nearest hit that blocks, if touches are of no interest.
    pub fn raycast_block(&self, ray: &Ray, query: &Query<impl Filter>) -> Option<Hit> {
        let mut hits = HitBuffer::new([]);
        self.gather_ray(ray, query, &mut hits);
        hits.block().copied()
    }

    /// Replaces what `hits` holds with the nearest block and the touches no farther than it.
    ///
    /// Unless the query is [any-hit](Query::any_hit), the answer doesn't depend on the order in
    /// which shapes were added, nor on the shape of any tree.
    pub fn raycast<Slots>(&self, ray: &Ray, query: &Query<impl Filter>, hits: &mut HitBuffer<Slots>)
    where
        Slots: AsRef<[Hit]> + AsMut<[Hit]>,
    {
        hits.clear();
        self.gather_ray(ray, query, hits);
    }

    /// Like [`Self::raycast`], but keeps what `hits` holds. Gathering one ray from two scenes gives
    /// what one scene with all their shapes would.
    pub fn gather_ray<Slots>(
        &self,
        ray: &Ray,
        query: &Query<impl Filter>,
        hits: &mut HitBuffer<Slots>,
    ) where
        Slots: AsRef<[Hit]> + AsMut<[Hit]>,
    {
        let (bytes, shapes) = (self.storage.bytes(), &self.tables.shapes);
        let sheared = ShearedRay::new(ray);
        let mut cast = Cast { sheared: &sheared, query, hits };
        traverse(self.tables.tree.nodes(bytes), &sheared.slabs, cast.cutoff(), |slot, _| {
            if let Some(shape) = shapes.values(bytes).get(slot as usize)
                && shape.layers & query.flags.layers != 0
                && let response @ (Response::Touch | Response::Block) =
                    query.filter.before(&shape.unpack())
                && let Some(tree) = self.mesh_tree(shape.mesh_slot)
                && let Some(handle) = shapes.handle_at(bytes, slot)
            {
                cast.through_mesh(&tree, (handle, shape.id), response);
            }
            cast.cutoff()
        });
        hits.finish();
    }
}

struct Cast<'a, F, Slots> {
    sheared: &'a ShearedRay,
    query: &'a Query<F>,
    hits: &'a mut HitBuffer<Slots>,
}

impl<F: Filter, Slots: AsRef<[Hit]> + AsMut<[Hit]>> Cast<'_, F, Slots> {
    #[inline]
    fn cutoff(&self) -> f32 {
        let answered = self.query.flags.any_hit && self.hits.block().is_some();
        if answered { STOP } else { min(self.hits.cutoff(), self.sheared.ray.max_distance()) }
    }

    fn through_mesh(
        &mut self,
        tree: &MeshTree<'_>,
        (shape, id): (ShapeHandle, u32),
        response: Response,
    ) {
        let (flags, sheared) = (self.query.flags, self.sheared);
        let mut nearest: Option<(Hit, Response)> = None;
        tree.cast(sheared, self.cutoff(), |leaf, index, crossing| {
            if crossing.front_face || !flags.cull_back_faces {
                let hit = Hit {
                    shape,
                    id,
                    ..Hit::on_triangle(&sheared.ray, tree, lane(&leaf.triangles, index), &crossing)
                };
                match self.judge(&hit, response) {
                    Response::Ignore => {}
                    // Of the triangles at an edge only one may touch. Any may block, so that a ray
                    // along the rim of a wall stops there under every flag.
                    Response::Touch
                        if flags.every_crossing
                            && !sheared.owns(leaf.corners.get(index), &crossing) => {}
                    Response::Touch if flags.every_crossing => self.hits.add_touch(&hit),
                    Response::Block if flags.every_crossing || flags.any_hit => {
                        self.hits.add_block(&hit);
                    }
                    kept if nearest.is_none_or(|(best, _)| hit.is_before(&best)) => {
                        nearest = Some((hit, kept));
                    }
                    _ => {}
                }
            }
            nearest.as_ref().map_or(self.cutoff(), |(best, _)| best.distance)
        });
        match &nearest {
            Some((hit, Response::Block)) => self.hits.add_block(hit),
            Some((hit, _)) => self.hits.add_touch(hit),
            None => {}
        }
    }

    #[inline]
    fn judge(&self, hit: &Hit, response: Response) -> Response {
        match self.query.filter.after(hit, response) {
            Response::Ignore => Response::Ignore,
            _ if self.query.flags.any_hit => Response::Block,
            _ if self.query.flags.no_block => Response::Touch,
            response => response,
        }
    }
}
