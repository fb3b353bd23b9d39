//! A batch of rays at a scene. A flight goes down the scene's tree, into the tree of each mesh that
//! it reaches, and out again.

use super::{
    flight::{Flight, NearestTriangle, flights_for},
    queues::{MAX_IN_FLIGHT, Queue, Slots},
    scheduler::{BatchTarget, Scheduler, fly},
    solid_cull::clear_misses,
};
use crate::{
    bvh::{BvhNode, MeshTree},
    error::Result,
    geometry::{Ray, SlabRay, TriangleHit},
    math::{max, min},
    memory::{NONE, Storage},
    scene::{
        Filter, Hit, Query, Response, Scene,
        hit_buffer::{Collector, CollectorState},
        posed::{MeshInstance, PosedGeometry},
        query::{HitFilter, PreparedRay, ray_against_solid},
        stored_shape::{StoredShape, StoredShape8},
    },
};

impl<S: Storage, R: Storage> Scene<S, R> {
    /// Sets each of `hits` to what [`Self::raycast_block`] gives for the ray at the same index, to
    /// the bit. For lines of sight, ask for [any hit](Query::any_hit).
    /// [`Ray::batch_scratch_bytes`] gives the size of `scratch`.
    ///
    /// With SIMD, a long batch is faster than single rays, unless the query asks for every
    /// crossing, or for any hit with a cached shape.
    ///
    /// ```
    /// use trailcast::{Geometry, Query, Ray, Scene, SceneSize, Shape};
    ///
    /// let size = SceneSize::new(1, 0, 0);
    /// let mut scene = Scene::new(&size, vec![0; size.storage_bytes()])?;
    /// scene.add_shape(&Shape::new(7, Geometry::sphere(1.0)).at([9., 0., 0.]))?;
    ///
    /// let pellet = |index: i8| Ray::new([0., 0., 0.], [1., 0., 0.05 * f32::from(index)], 50.0);
    /// let pellets = (-4..=4).map(pellet).collect::<Result<Vec<_>, _>>()?;
    /// let mut hits = vec![None; pellets.len()];
    /// let mut scratch = vec![0; Ray::batch_scratch_bytes(pellets.len())];
    /// scene.raycast_batch(&pellets, &Query::new(), &mut hits, &mut scratch)?;
    /// assert_eq!(hits.iter().flatten().count(), 5);
    /// # Ok::<(), trailcast::Error>(())
    /// ```
    ///
    /// # Errors
    /// The two slices differ in length, or the scratch is too small for one ray.
    pub fn raycast_batch(
        &self,
        rays: &[Ray],
        query: &Query<impl Filter>,
        hits: &mut [Option<Hit>],
        scratch: &mut [u8],
    ) -> Result<()> {
        let flags = &query.flags;
        // A flight doesn't look for exits, and doesn't try the cached shape first, which can change
        // an any-hit query's answer.
        let can_fly = !(flags.every_crossing || flags.any_hit && flags.cached.is_some());
        match flights_for(rays.len(), hits.len(), scratch)? {
            Some(flights) if can_fly => {
                SceneTarget::cast(&self.borrowed(), query, rays, hits, flights);
                if self.tables.first_plane != NONE {
                    for (hit, ray) in hits.iter_mut().zip(rays) {
                        *hit = self.block_with_planes(ray, query, *hit);
                    }
                }
            }
            _ => hits
                .iter_mut()
                .zip(rays)
                .for_each(|(hit, ray)| *hit = self.raycast_block(ray, query)),
        }
        Ok(())
    }

    /// A ray's block, given its block among the shapes of the tree.
    fn block_with_planes(
        &self,
        ray: &Ray,
        query: &Query<impl Filter>,
        block: Option<Hit>,
    ) -> Option<Hit> {
        let state = &mut CollectorState::starting_from(block);
        let collector = Collector { slots: &mut [], state, callback: None };
        let hit_filter = &mut HitFilter::new(query, collector, ray.max_distance(), false);
        self.visit_planes(&PreparedRay::new(ray), query, hit_filter);
        state.block
    }
}

/// A shape that a ray has reached, and that the pre-filter has kept.
#[derive(Clone, Copy)]
struct Reached {
    slot: u32,
    /// The distance to the shape's box.
    entry: f32,
    /// The pre-filter's response.
    response: Response,
}

/// A flight's way through one mesh.
#[derive(Clone, Copy)]
struct MeshVisit<'a> {
    mesh: MeshInstance<'a>,
    shape: Reached,
    /// The cutoff in the scene. A touch on the mesh shrinks only the mesh's own.
    outer_cutoff: f32,
    /// Whether the best hit so far blocks.
    blocks: bool,
}

impl MeshVisit<'_> {
    const NONE: Self = Self {
        mesh: MeshInstance { tree: MeshTree::EMPTY, frame: None },
        shape: Reached { slot: NONE, entry: 0.0, response: Response::Ignore },
        outer_cutoff: 0.0,
        blocks: false,
    };
}

struct SceneTarget<'a, F> {
    scene: &'a Scene<&'a [u8], &'a [u8]>,
    nodes: &'a [BvhNode],
    shapes: &'a [StoredShape],
    query: &'a Query<F>,
    rays: &'a [Ray],
    /// Each ray's nearest block so far.
    hits: &'a mut [Option<Hit>],
    in_mesh: Slots,
    /// For each flight, the tree that it is in and the last mesh that it entered. They hold
    /// references, so they can't be in the scratch.
    trees: [&'a [BvhNode]; MAX_IN_FLIGHT],
    visits: [MeshVisit<'a>; MAX_IN_FLIGHT],
}

impl<'a, F: Filter> SceneTarget<'a, F> {
    /// It isn't inlined, so that only a batch with rays in flight takes its stack.
    #[inline(never)]
    fn cast(
        scene: &'a Scene<&'a [u8], &'a [u8]>,
        query: &'a Query<F>,
        rays: &'a [Ray],
        hits: &'a mut [Option<Hit>],
        flights: &mut [Flight],
    ) {
        let nodes = scene.tables.tree.nodes(scene.storage.bytes());
        let mut target = Self {
            scene,
            nodes,
            shapes: scene.tables.shapes.values(scene.storage.bytes()),
            query,
            rays,
            hits,
            in_mesh: Slots::NONE,
            trees: [nodes; MAX_IN_FLIGHT],
            visits: [MeshVisit::NONE; MAX_IN_FLIGHT],
        };
        fly(&mut target, flights, rays.len());
    }

    /// Sorts the rays that are at a shape by its kind, and tests each kind in a loop of its own.
    #[inline(always)]
    fn test_shapes(&mut self, scheduler: &mut Scheduler<'_>) {
        let mut at_shapes = scheduler.queues.slots_in(Queue::LEAF).without(self.in_mesh);
        while let Some(first) = at_shapes.next() {
            let slots = core::array::from_fn(|lane| {
                if lane == 0 { first } else { at_shapes.next().unwrap_or(first) }
            });
            self.sort_by_kind(scheduler, slots);
        }
        self.test_solids::<{ StoredShape::SPHERE }>(scheduler);
        self.test_solids::<{ StoredShape::CAPSULE }>(scheduler);
        self.test_solids::<{ StoredShape::CUBOID }>(scheduler);
        self.test_solids::<{ StoredShape::HULL }>(scheduler);
        self.test_solids::<{ StoredShape::CYLINDER }>(scheduler);
        scheduler.run(Queue::at_shape(StoredShape::MESH), |slot, flight| {
            self.enter_mesh(slot, flight).unwrap_or(Queue::RESUME)
        });
    }

    /// Puts eight flights, which needn't differ, each in the queue for its shape's kind, unless it
    /// clearly misses the shape.
    #[inline(always)]
    fn sort_by_kind(&self, scheduler: &mut Scheduler<'_>, slots: [usize; 8]) -> Option<()> {
        let mut rays = [self.rays.first()?; 8];
        let mut shapes = [self.shapes.first()?; 8];
        for ((&slot, ray), shape) in slots.iter().zip(&mut rays).zip(&mut shapes) {
            let flight = scheduler.flights.get(slot)?;
            *ray = self.rays.get(flight.ray as usize)?;
            *shape = self.shapes.get(flight.traversal.leaf().0 as usize)?;
        }
        let misses = clear_misses(rays, &StoredShape8::new(shapes));
        for (lane, (slot, shape)) in slots.into_iter().zip(shapes).enumerate() {
            let at_shape = Queue::at_shape(shape.kind());
            scheduler
                .queues
                .set(slot, Queue::select(misses >> lane & 1 == 1, Queue::RESUME, at_shape));
        }
        Some(())
    }

    /// The shape that a flight is at and the flight's ray, unless the shape is filtered out.
    #[inline(always)]
    fn reach(&self, flight: &Flight) -> Option<(&'a StoredShape, Reached, &'a Ray)> {
        let (slot, entry) = flight.traversal.leaf();
        let shape = self.shapes.get(slot as usize)?;
        let response = self.query.pre_filter(shape, || self.scene.unpack(slot, shape))?;
        Some((shape, Reached { slot, entry, response }, self.rays.get(flight.ray as usize)?))
    }

    #[inline(always)]
    fn test_solids<const KIND: u8>(&mut self, scheduler: &mut Scheduler<'_>) {
        scheduler.run(
            Queue::at_shape(KIND),
            #[inline(always)]
            |_, flight| {
                if let Some((shape, reached, ray)) = self.reach(flight)
                    && let PosedGeometry::Solid(solid) =
                        self.scene.pose(&shape.geometry_of_kind(KIND), &shape.transform)
                {
                    ray_against_solid(
                        ray,
                        &solid,
                        flight.traversal.cutoff(),
                        #[inline(always)]
                        |hit| {
                            let hit = self.on_shape(hit, &reached);
                            if self.post_filter(&hit, &reached) == Response::Block {
                                self.add_block(flight, &hit);
                            }
                        },
                    );
                }
                Queue::RESUME
            },
        );
    }

    /// Returns the flight's next queue, unless the mesh is filtered out.
    #[inline(always)]
    fn enter_mesh(&mut self, slot: usize, flight: &mut Flight) -> Option<Queue> {
        let (shape, reached, ray) = self.reach(flight)?;
        let visit = self.visits.get_mut(slot)?;
        // Most rays enter the mesh that the one before them did: the level.
        if visit.shape.slot != reached.slot {
            let tree = MeshTree::from_checked_bytes(self.scene.asset_bytes_of(&shape.geometry()));
            visit.mesh = MeshInstance::new(tree, &shape.transform);
        }
        visit.shape = reached;
        visit.outer_cutoff = flight.traversal.cutoff();
        visit.blocks = false;
        *self.trees.get_mut(slot)? = visit.mesh.tree.nodes;
        if let Some(frame) = &visit.mesh.frame {
            let local = ray.to_local(frame);
            flight.traversal.aim(SlabRay::new(&local));
            flight.aim_at_mesh(&local);
        } else {
            flight.aim_at_mesh(ray);
        }
        self.in_mesh.set(slot, true);
        Some(Queue::after(flight.traversal.enter()))
    }

    /// Takes the mesh's best hit, and goes back to the scene's tree.
    #[inline(always)]
    fn end_mesh(&mut self, slot: usize, flight: &mut Flight) -> Option<()> {
        let ray = self.rays.get(flight.ray as usize)?;
        let visit = self.visits.get(slot)?;
        *self.trees.get_mut(slot)? = self.nodes;
        if visit.mesh.frame.is_some() {
            flight.traversal.aim(SlabRay::new(ray));
        }
        flight.traversal.leave();
        flight.traversal.set_cutoff(visit.outer_cutoff);
        self.in_mesh.set(slot, false);
        if visit.blocks {
            let hit = visit.mesh.ray_hit(ray, flight.nearest.triangle, flight.nearest.hit());
            self.add_block(flight, &self.on_shape(hit, &visit.shape));
        }
        Some(())
    }

    /// Stamps a hit with its shape, and clamps it to the shape's box, as a single ray's is.
    #[inline(always)]
    fn on_shape(&self, mut hit: Hit, reached: &Reached) -> Hit {
        let handle = self.scene.tables.shapes.handle_at(self.scene.storage.bytes(), reached.slot);
        let shape = self.shapes.get(reached.slot as usize).unwrap_or(&StoredShape::BARE_MESH);
        hit.stamp((handle.unwrap_or(hit.shape), shape));
        Hit { distance: max(hit.distance, reached.entry), ..hit }
    }

    #[inline(always)]
    fn post_filter(&self, hit: &Hit, reached: &Reached) -> Response {
        self.query.flags.apply_to(self.query.filter.after(hit, reached.response))
    }

    #[inline(always)]
    fn add_block(&mut self, flight: &mut Flight, hit: &Hit) {
        if let Some(block) = self.hits.get_mut(flight.ray as usize)
            && block.as_ref().is_none_or(|block| hit.is_before(block))
        {
            *block = Some(*hit);
        }
        flight.traversal.set_cutoff(min(flight.traversal.cutoff(), hit.distance));
        if self.query.flags.any_hit {
            flight.stop();
        }
    }
}

impl<'a, F: Filter> BatchTarget<'a> for SceneTarget<'a, F> {
    #[inline(never)]
    fn cast_alone(&mut self, index: usize) {
        if let Some((ray, hit)) = self.rays.get(index).zip(self.hits.get_mut(index)) {
            *hit = self.scene.raycast_block(ray, self.query);
        }
    }

    #[inline(always)]
    fn launch(&mut self, slot: usize, flight: &mut Flight) {
        let index = flight.ray as usize;
        if let Some((ray, hit)) = self.rays.get(index).zip(self.hits.get_mut(index))
            && let Some(tree) = self.trees.get_mut(slot)
        {
            *hit = None;
            *tree = self.nodes;
            self.in_mesh.set(slot, false);
            flight.traversal.start(SlabRay::new(ray), ray.max_distance());
        }
    }

    #[inline(always)]
    fn nodes(&self, slot: usize) -> &[BvhNode] {
        self.trees.get(slot).unwrap_or(&self.nodes)
    }

    #[inline(always)]
    fn in_mesh(&self) -> Slots {
        self.in_mesh
    }

    #[inline(always)]
    #[expect(clippy::indexing_slicing, reason = "the remainder is in range")]
    fn mesh(&self, slot: usize) -> &MeshTree<'a> {
        &self.visits[slot % MAX_IN_FLIGHT].mesh.tree
    }

    #[inline(always)]
    fn offer(&mut self, slot: usize, flight: &mut Flight, triangle: u32, crossing: &TriangleHit) {
        let flags = &self.query.flags;
        let Some(visit) = self.visits.get(slot) else { return };
        let Some(ray) = self.rays.get(flight.ray as usize) else { return };
        if flags.cull_back_faces && !crossing.front_face {
            return;
        }
        // This hit is optimised away unless the post-filter reads it.
        let hit = self.on_shape(visit.mesh.ray_hit(ray, triangle, *crossing), &visit.shape);
        let response = self.post_filter(&hit, &visit.shape);
        if response != Response::Ignore
            && flight.is_nearest(hit.distance, triangle)
            && let Some(visit) = self.visits.get_mut(slot)
        {
            visit.blocks = response == Response::Block;
            flight.nearest = NearestTriangle::new(triangle, crossing);
            flight.traversal.set_cutoff(hit.distance);
            if flags.any_hit {
                flight.stop();
            }
        }
    }

    #[inline(always)]
    fn run_own_steps(&mut self, scheduler: &mut Scheduler<'_>) {
        self.test_shapes(scheduler);
        let through_mesh = scheduler.queues.slots_in(Queue::END_TREE).within(self.in_mesh);
        scheduler.run_slots(through_mesh, |slot, flight| {
            self.end_mesh(slot, flight).map_or(Queue::TOO_DEEP, |()| Queue::RESUME)
        });
    }
}
